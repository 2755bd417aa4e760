package wire

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// A field is the bits in which some values differ: each is base plus a number of width bits, shifted left.
type field struct {
	base         uint64
	shift, width int
}

// maxPackedWidth bits lie within 8 bytes, at whatever bit of the first they start.
const maxPackedWidth = 56

// fieldOf returns the whole width of T unless packing would save an eighth.
func fieldOf[T Unsigned](values []T) field {
	whole := field{width: bitsOf[T]()}
	if len(values) < shortList {
		return whole
	}
	first := uint64(values[0])
	lo, hi := first, first
	var varying uint64
	for _, v := range values {
		lo = min(lo, uint64(v))
		hi = max(hi, uint64(v))
		varying |= uint64(v) ^ first
	}
	shift := bits.TrailingZeros64(varying) % 64
	width := bits.Len64((hi - lo) >> shift)
	if width > whole.width/8*7 {
		return whole
	}
	return field{lo, shift, width}
}

// appendPacked appends each value's field, from the lowest bit of the first byte on.
func appendPacked[T Unsigned](dst []byte, values []T, f field) []byte {
	size := (len(values)*f.width + 7) / 8
	dst = slices.Grow(dst, size+8)
	out := dst[len(dst):cap(dst)]
	var word uint64
	at, used := 0, 0
	for _, v := range values {
		x := (uint64(v) - f.base) >> (f.shift & 63)
		word |= x << (used & 63)
		used += f.width
		if used >= 64 {
			binary.LittleEndian.PutUint64(out[at:], word)
			at += 8
			used -= 64
			word = x >> ((f.width - used) & 63)
		}
	}
	binary.LittleEndian.PutUint64(out[at:], word)
	return dst[:len(dst)+size]
}

// unpack is the reverse of appendPacked.
func unpack[T Unsigned](dst []T, data []byte, f field) {
	mask := uint64(1)<<f.width - 1
	var tail [16]byte
	bit := 0
	for i := range dst {
		if bit>>3+8 > len(data) { // The last values are read from a copy that has bytes to spare.
			copy(tail[:], data[bit>>3:])
			data = tail[:]
			bit &= 7
		}
		x := binary.LittleEndian.Uint64(data[bit>>3:]) >> (bit & 7) & mask
		dst[i] = T(f.base + x<<(f.shift&63))
		bit += f.width
	}
}
