package kernel

// Index fills dst, which is as long as text, with the offset of each byte of
// text that is a, b or c, in order, and returns that part of it.
func Index(dst []uint32, text []byte, a, b, c byte) []uint32 {
	dst = dst[:len(text)]
	n := bulk(len(text), 64)
	found := 0
	if n > 0 {
		found = indexAVX2(dst, text[:n], a, b, c)
	}
	found += indexGo(dst[found:], text, a, b, c, n)
	return dst[:found]
}

func indexGo(dst []uint32, text []byte, a, b, c byte, from int) int {
	var wanted [256]uint8
	wanted[a] = 1
	wanted[b] = 1
	wanted[c] = 1
	n := 0
	for i := from; i < len(text); i++ {
		dst[n] = uint32(i)
		n += int(wanted[text[i]])
	}
	return n
}

// Blanks is Index for spaces and control characters.
func Blanks(dst []uint32, text []byte) []uint32 {
	dst = dst[:len(text)]
	n := bulk(len(text), 64)
	found := 0
	if n > 0 {
		found = blanksAVX2(dst, text[:n])
	}
	found += blanksGo(dst[found:], text, n)
	return dst[:found]
}

func blanksGo(dst []uint32, text []byte, from int) int {
	n := 0
	for i := from; i < len(text); i++ {
		dst[n] = uint32(i)
		n += Bit(text[i] <= ' ')
	}
	return n
}
