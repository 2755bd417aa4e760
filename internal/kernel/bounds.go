package kernel

import "math"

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
	var hi uint32
	for _, v := range x {
		hi = max(hi, uint32(v))
	}
	return uint8(hi)
}
