package kernel

import "encoding/binary"

// PickFew is Pick for at most 8 values, as the dictionary of a column of labels has.
// It reports false, and dst is then of no use, if a place is not among them.
func PickFew(dst, values, places []uint32) bool {
	var table [8]uint32
	copy(table[:], values)
	n := bulk(len(places), 8)
	var highest uint32
	if n > 0 {
		highest = pickFewAVX2(dst[:n], &table, places[:n])
	}
	highestOfRest := pickFewGo(dst[n:], &table, places[n:])
	return len(places) == 0 || uint64(max(highest, highestOfRest)) < uint64(len(values))
}

func pickFewGo(dst []uint32, table *[8]uint32, places []uint32) (highest uint32) {
	dst = dst[:len(places)]
	for i, at := range places {
		dst[i] = table[at%8]
		highest = max(highest, at)
	}
	return highest
}

// HighestLen is how many values Highest gives at most.
const HighestLen = 32

// Highest sets dst to the greatest of x, from the highest down and then zeros, and returns how many of x are above 0.
// len(dst) is a positive multiple of 4, at most HighestLen. No x is above most, which is below 128 and
// decides the time taken. It is quickest with 32 bytes of capacity past the end of x.
func Highest(dst []float64, x []uint8, most uint8) (positive int) {
	if !useAVX2 || len(x) == 0 || most == 0 || cap(x)-len(x) < 32 {
		return highestGo(dst, x, most)
	}
	return highestAVX2(dst, x, int(most))
}

func highestGo(dst []float64, x []uint8, most uint8) (positive int) {
	const ones = 0x0101010101010101
	var sorted [HighestLen / 8]uint64 // A byte counts the values v for which its place is among those of x >= v.
	for v := most; v > 0; v-- {
		positive = countAtLeast(x, v)
		for i := range (len(dst) + 7) / 8 {
			sorted[i&3] += ones >> uint(64-8*min(max(positive-8*i, 0), 8))
		}
	}
	for i := range dst {
		dst[i] = float64(uint8(sorted[i>>3&3] >> (i & 7 * 8)))
	}
	return positive
}

// countAtLeast takes eight bytes at a time. All are below 128, and v is above 0.
func countAtLeast(x []uint8, v uint8) (n int) {
	const ones = 0x0101010101010101
	lift := uint64(128-v) * ones
	for ; len(x) >= 8; x = x[8:] {
		n += int((binary.LittleEndian.Uint64(x) + lift) >> 7 & ones * ones >> 56)
	}
	for _, b := range x {
		n += Bit(b >= v)
	}
	return n
}
