package kernel

import (
	"encoding/binary"
	"math"
	"slices"
)

// Bounds32 returns the least and greatest of the x that are not NaN, and
// whether any is NaN. With no such x, lo is +Inf and hi is -Inf.
func Bounds32(x []float32) (lo, hi float32, nan bool) {
	n := bulk(len(x), 16)
	lo, hi, nan = boundsGo(x[n:])
	if n > 0 {
		l, h, bad := bounds32AVX2(x[:n])
		return min(lo, l), max(hi, h), nan || bad
	}
	return lo, hi, nan
}

// Bounds64 is Bounds32 for float64.
func Bounds64(x []float64) (lo, hi float64, nan bool) {
	n := bulk(len(x), 8)
	lo, hi, nan = boundsGo(x[n:])
	if n > 0 {
		l, h, bad := bounds64AVX2(x[:n])
		return min(lo, l), max(hi, h), nan || bad
	}
	return lo, hi, nan
}

func boundsGo[T float32 | float64](x []T) (lo, hi T, nan bool) {
	lo = T(math.Inf(1))
	hi = T(math.Inf(-1))
	for _, v := range x {
		if v >= lo && v <= hi { // as nearly all are
			continue
		}
		if v < lo {
			lo = v
		}
		if v > hi {
			hi = v
		}
		if math.IsNaN(float64(v)) {
			nan = true
		}
	}
	return lo, hi, nan
}

// MaxByte returns the greatest of x, or 0 if x is empty.
func MaxByte(x []uint8) uint8 {
	n := bulk(len(x), 32)
	hi := maxByteGo(x[n:])
	if n > 0 {
		return max(hi, maxByteAVX2(x[:n]))
	}
	return hi
}

func maxByteGo(x []uint8) uint8 {
	const ones = 0x0101010101010101
	var hi uint8
	for ; len(x) >= 8 && hi < 128; x = x[8:] {
		word := binary.LittleEndian.Uint64(x)
		lifted := word + uint64(127-hi)*ones // A byte above hi gains its top bit.
		if (word|lifted)&(128*ones) != 0 {
			hi = max(hi, slices.Max(x[:8]))
		}
	}
	for _, v := range x {
		hi = max(hi, v)
	}
	return hi
}
