package kernel

import (
	"bytes"
	"slices"
	"unsafe"
)

// Widen32 sets dst[i] to x[i].
func Widen32(dst []float64, x []float32) {
	n := bulk(len(x), 4)
	if n > 0 {
		widen32AVX2(dst[:n], x[:n])
	}
	convertGo(dst[n:], x[n:])
}

// Widen8 sets dst[i] to x[i].
func Widen8(dst []float64, x []uint8) {
	n := bulk(len(x), 4)
	if n > 0 {
		widen8AVX2(dst[:n], x[:n])
	}
	convertGo(dst[n:], x[n:])
}

// Narrow sets dst[i] to the float32 nearest x[i].
func Narrow(dst []float32, x []float64) {
	n := bulk(len(x), 4)
	if n > 0 {
		narrowAVX2(dst[:n], x[:n])
	}
	convertGo(dst[n:], x[n:])
}

// NarrowExactly is Narrow that gives up, and reports false, unless every x[i] is a float32.
func NarrowExactly(dst []float32, x []float64) bool {
	var back [128]float64
	for part := range slices.Chunk(x, len(back)) {
		Narrow(dst, part)
		Widen32(back[:], dst[:len(part)])
		if !bytes.Equal(bytesOf(back[:len(part)]), bytesOf(part)) {
			return false
		}
		dst = dst[len(part):]
	}
	return true
}

func bytesOf(x []float64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(x))), 8*len(x))
}

func convertGo[To, From uint8 | float32 | float64](dst []To, x []From) {
	dst = dst[:len(x)]
	for i, v := range x {
		dst[i] = To(v)
	}
}

// LowBytes sets dst[i] to x[i] and reports true, if every x[i] is below 128.
func LowBytes[T uint16 | uint32 | uint64](dst []uint8, x []T) bool {
	n := 0
	small := true
	width := int(unsafe.Sizeof(x[0]))
	if width > 2 && bulk(len(x), 16) > 0 {
		n = bulk(len(x), 16)
		small = lowBytesAVX2(dst[:n], unsafe.Pointer(&x[0]), width)
	}
	restSmall := lowBytesGo(dst[n:], x[n:])
	return small && restSmall
}

func lowBytesGo[T uint16 | uint32 | uint64](dst []uint8, x []T) bool {
	var all T
	dst = dst[:len(x)]
	for i, v := range x {
		dst[i] = uint8(v)
		all |= v
	}
	return all < 128
}
