package csv

import (
	"unsafe"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/table"
)

// cells is one column of a block. Cell i lies between the bytes at
// bounds[i·stride] and bounds[i·stride+1].
type cells struct {
	text   []byte
	bounds []uint32
	stride int
	n      int
	padded bool // a cell may have spaces around it, or the \r of \r\n
}

func isPadding(b byte) bool { return b == ' ' || b == '\t' || b == '\r' }

func trim(text []byte, from, to int) (int, int) {
	for to > from && isPadding(text[to-1]) {
		to--
	}
	for from < to && isPadding(text[from]) {
		from++
	}
	return from, to
}

// at returns a cell without copying it.
func (c *cells) at(i int) string {
	from := int(c.bounds[i*c.stride] + 1)
	to := int(c.bounds[i*c.stride+1])
	if c.padded {
		from, to = trim(c.text, from, to)
	}
	return unsafe.String(&c.text[from], to-from)
}

// decode returns the narrowest column that holds the cells. It leaves a cell
// that does not fit its use as text, for the evaluator to refuse in its turn.
// It also returns the first number whose marks can be read in two ways, or -1.
func (c *cells) decode(use table.Use, style decimalStyle, s *column.Scratch) (_ column.Column, unclear int) {
	unclear = -1
	switch use {
	case table.Number:
		var numbers column.Column
		numbers, unclear = c.decodeNumbers(style, s)
		if numbers.Kind != column.None {
			return numbers, unclear
		}
	case table.ID:
		ids := column.Take[int64](s, c.n)
		if c.integers(ids) {
			return column.Of(ids), -1
		}
	case table.Text:
	}
	texts := column.Take[string](s, c.n)
	for i := range texts {
		texts[i] = c.at(i)
	}
	return table.Texts(texts, s), unclear
}

// decodeNumbers is decode for numbers. It returns no column if a cell is not one.
func (c *cells) decodeNumbers(style decimalStyle, s *column.Scratch) (_ column.Column, unclear int) {
	digits := column.Take[uint8](s, c.n)
	if c.digits(digits) {
		return column.Of(digits), -1
	}
	if c.onlyNA() {
		return column.Column{}, -1
	}
	values := column.Take[float64](s, c.n)
	if style != commaSeen && c.numbers(values) {
		return column.Of(values), -1
	}
	unclear = c.withPoints(style)
	if c.numbers(values) {
		return column.Of(values), unclear
	}
	return column.Column{}, unclear
}

// onlyNA reports whether NA is all that the cells hold. With no number beside it, it may name a class.
func (c *cells) onlyNA() bool {
	seen := false
	for i := range c.n {
		cell := c.at(i)
		if cell != number.NA && cell != "" {
			return false
		}
		seen = seen || cell != ""
	}
	return seen
}

// digits reads cells that are each one digit, as labels are. It is dense for speed.
//
//go:noinline
func (c *cells) digits(dst []uint8) bool {
	text := c.text
	bounds := c.bounds
	stride := c.stride
	for i, at := 0, 0; i < len(dst); i, at = i+1, at+stride {
		from, to := bounds[at]+1, bounds[at+1]
		digit := text[from] - '0'
		dst[i] = digit
		if digit > 9 || to-from != 1 && (to-from != 2 || !isPadding(text[from+1])) {
			return false
		}
	}
	return true
}

// numbers leaves padding to number.Cell, but for the \r, which is too common for its slow path.
func (c *cells) numbers(dst []float64) bool {
	text := c.text
	bounds := c.bounds
	stride := c.stride
	for i, misses := 0, 0; i < len(dst); i++ {
		// The kernel is not asked again and again about a column that is written another way.
		if misses < 8+i/4 && bounds[i*stride]+1 >= 16 {
			i += kernel.Decimals(dst[i:], text, bounds[i*stride:], stride)
			if i == len(dst) {
				break
			}
			misses++
		}
		from := bounds[i*stride] + 1
		to := bounds[i*stride+1]
		if c.padded && to > from && text[to-1] == '\r' {
			to--
		}
		v, ok := number.Cell(unsafe.String(&text[from], to-from))
		if !ok {
			return false
		}
		dst[i] = v
	}
	return true
}

func (c *cells) integers(dst []int64) bool {
	for i := range dst {
		magnitude, negative, ok := number.Integer(c.at(i))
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
