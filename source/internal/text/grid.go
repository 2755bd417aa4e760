package text

import (
	"unsafe"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/table"
)

// Cells is one column of a block whose separators have been indexed. Cell i lies
// between the bytes at Bounds[i·Stride] and Bounds[i·Stride+1].
type Cells struct {
	Text   []byte
	Bounds []uint32
	Stride int
	Len    int
	Padded bool // a cell may have spaces around it, or the \r of \r\n
	Quoted bool // a cell may have stood between quotes
}

// IsPadding reports whether a byte may stand around a cell.
func IsPadding(b byte) bool { return b == ' ' || b == '\t' || b == '\r' }

// Trim returns the bounds of text[from:to] without its padding.
func Trim(text []byte, from, to int) (int, int) {
	for to > from && IsPadding(text[to-1]) {
		to--
	}
	for from < to && IsPadding(text[from]) {
		from++
	}
	return from, to
}

// At returns a cell without copying it.
func (c *Cells) At(i int) string {
	from := int(c.Bounds[i*c.Stride] + 1)
	to := int(c.Bounds[i*c.Stride+1])
	if c.Padded {
		from, to = Trim(c.Text, from, to)
	}
	return unsafe.String(&c.Text[from], to-from)
}

// Texts returns the cells as they are written. An empty one is missing.
func (c *Cells) Texts(s *column.Scratch) column.Column {
	texts := column.Take[string](s, c.Len)
	for i := range texts {
		texts[i] = c.At(i)
	}
	return table.Texts(texts, s)
}

// IDs returns the cells as integers if all are written plainly, and else as Texts does.
func (c *Cells) IDs(s *column.Scratch) column.Column {
	ids := column.Take[int64](s, c.Len)
	if c.integers(ids) {
		return column.Of(ids)
	}
	return c.Texts(s)
}

// Digits reads cells that are each one digit, as labels are. It is dense for speed.
//
//go:noinline
func (c *Cells) Digits(dst []uint8) bool {
	text := c.Text
	bounds := c.Bounds
	stride := c.Stride
	for i, at := 0, 0; i < len(dst); i, at = i+1, at+stride {
		from, to := bounds[at]+1, bounds[at+1]
		digit := text[from] - '0'
		dst[i] = digit
		if digit > 9 || to-from != 1 && (to-from != 2 || !IsPadding(text[from+1])) {
			return false
		}
	}
	return true
}

// suitsKernel reports whether a kernel may start at a cell. It is not asked again and again about a column that is written another way.
func (c *Cells) suitsKernel(i, misses int) bool {
	return misses < 8+i/4 && c.Bounds[i*c.Stride]+1 >= 16
}

// Numbers reads cells as number.Cell does, and reports whether all are numbers.
func (c *Cells) Numbers(dst []float64) bool {
	for i, misses := 0, 0; i < len(dst); i++ {
		if c.suitsKernel(i, misses) {
			i += kernel.Decimals(dst[i:], c.Text, c.Bounds[i*c.Stride:], c.Stride)
			if i < len(dst) {
				i += kernel.Numerals(dst[i:], c.Text, c.Bounds[i*c.Stride:], c.Stride)
			}
			if i == len(dst) {
				break
			}
			misses++
		}
		v, ok := number.Cell(c.At(i))
		if !ok {
			return false
		}
		dst[i] = v
	}
	return true
}

func (c *Cells) integers(dst []int64) bool {
	for i, misses := 0, 0; i < len(dst); i++ {
		// Between quotes, a \r is part of an id, and the kernel would drop it.
		if !c.Quoted && c.suitsKernel(i, misses) {
			i += kernel.Naturals(dst[i:], c.Text, c.Bounds[i*c.Stride:], c.Stride)
			if i == len(dst) {
				break
			}
			misses++
		}
		magnitude, negative, ok := number.Integer(c.At(i))
		if !ok || magnitude >= 1<<63 {
			return false
		}
		dst[i] = int64(magnitude)
		if negative {
			dst[i] = -dst[i]
		}
	}
	return true
}
