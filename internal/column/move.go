package column

import "github.com/assay-eval/assay/internal/kernel"

// Gather sets row i of dst to row rows[i] of src, a column of the same kind, such as Scratch.Like gives.
func Gather(dst, src Column, rows []uint32) {
	switch {
	case src.Kind == String:
		kernel.Pick(As[string](dst), As[string](src), rows)
	case src.Kind.Width() == 1:
		kernel.Pick(As[uint8](dst), As[uint8](src), rows)
	case src.Kind.Width() == 2:
		kernel.Pick(As[uint16](dst), As[uint16](src), rows)
	case src.Kind.Width() == 4:
		kernel.Pick(As[uint32](dst), As[uint32](src), rows)
	default:
		kernel.Pick(As[uint64](dst), As[uint64](src), rows)
	}
}

// Scatter sets row places[i] of dst to row i of src, a column of the same kind and 1, 4 or 8 bytes wide.
func Scatter(dst, src Column, places []uint32) {
	switch src.Kind.Width() {
	case 1:
		kernel.Put(As[uint8](dst), As[uint8](src), places)
	case 4:
		kernel.Put(As[uint32](dst), As[uint32](src), places)
	default:
		kernel.Put(As[uint64](dst), As[uint64](src), places)
	}
}

// Copy copies src to the start of dst, a column of the same kind.
func Copy(dst, src Column) {
	if src.Kind == String {
		copy(As[string](dst), As[string](src))
		return
	}
	copy(dst.Bytes(), src.Bytes())
}

// Append returns dst followed by src, numeric columns of one kind. buf is the
// memory behind dst, and grows as needed.
func Append(buf *[]uint64, dst, src Column) Column {
	if src.Kind == None {
		return src
	}
	n := dst.n + src.n
	if words := (n*src.Kind.Width() + 7) / 8; words > len(*buf) {
		*buf = append(*buf, make([]uint64, words-len(*buf))...)
	}
	all := Over(src.Kind, Of(*buf).Bytes()).Slice(0, n)
	Copy(all.Slice(dst.n, n), src)
	return all
}

// Clear sets every row of c to its zero value.
func Clear(c Column) {
	if c.Kind == String {
		clear(As[string](c))
		return
	}
	clear(c.Bytes())
}
