package kernel

import "math"

// Split sets cells[i] to twice the leading 16 bits of Key(x[i]) plus class[i], and low[i] to its other bits.
func Split(cells []uint32, low []uint16, x []float32, class []uint8) {
	n := bulk(len(x), 8)
	if n > 0 {
		splitAVX2(cells[:n], low[:n], x[:n], class[:n])
	}
	splitGo(cells[n:], low[n:], x[n:], class[n:])
}

func splitGo(cells []uint32, low []uint16, x []float32, class []uint8) {
	cells = cells[:len(x)]
	low = low[:len(x)]
	class = class[:len(x)]
	for i, v := range x {
		key := Key(v)
		cells[i] = key>>16<<1 + uint32(class[i])
		low[i] = uint16(key)
	}
}

// Key returns an integer that orders as x does. -0 and +0 get one key.
func Key(x float32) uint32 {
	b := math.Float32bits(x)
	sign := uint32(int32(b) >> 31)
	return (b&(1<<31-1) ^ sign - sign) ^ 1<<31
}

// FromKey is the inverse of Key.
func FromKey(key uint32) float32 {
	v := key ^ 1<<31
	sign := uint32(int32(v) >> 31)
	return math.Float32frombits((v ^ sign - sign) | sign<<31)
}

// Key64 is Key for a float64.
func Key64(x float64) uint64 {
	b := math.Float64bits(x)
	sign := uint64(int64(b) >> 63)
	return (b&(1<<63-1) ^ sign - sign) ^ 1<<63
}

// FromKey64 is the inverse of Key64.
func FromKey64(key uint64) float64 {
	v := key ^ 1<<63
	sign := uint64(int64(v) >> 63)
	return math.Float64frombits((v ^ sign - sign) | sign<<63)
}

// Cells sets dst[i] to 2·bin + class[i], where bin is min(floor(p[i]·bins), bins-1).
// Each p[i] must be in [0,1], and bins at most 2^30.
func Cells(dst []uint32, p []float64, class []uint8, bins int) {
	n := bulk(len(p), 4)
	if n > 0 {
		cellsAVX2(dst[:n], p[:n], class[:n], float64(bins))
	}
	cellsGo(dst[n:], p[n:], class[n:], float64(bins))
}

func cellsGo(dst []uint32, p []float64, class []uint8, bins float64) {
	dst = dst[:len(p)]
	class = class[:len(p)]
	last := int32(bins) - 1
	for i, v := range p {
		dst[i] = 2*uint32(min(int32(v*bins), last)) + uint32(class[i])
	}
}

// Cells32 is Cells with the bin min(floor(p[i]·scale), last), the product rounded to float32.
func Cells32(dst []uint32, p []float32, class []uint8, scale, last float32) {
	n := bulk(len(p), 8)
	if n > 0 {
		cells32AVX2(dst[:n], p[:n], class[:n], scale, last)
	}
	cells32Go(dst[n:], p[n:], class[n:], scale, last)
}

func cells32Go(dst []uint32, p []float32, class []uint8, scale, last float32) {
	dst = dst[:len(p)]
	class = class[:len(p)]
	for i, v := range p {
		dst[i] = 2*uint32(min(int32(float32(v*scale)), int32(last))) + uint32(class[i])
	}
}
