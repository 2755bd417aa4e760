package csv

import (
	"strings"
	"unsafe"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/source/internal/table"
)

// cells is one column of a block. Cell i lies between the bytes at
// bounds[i·stride] and bounds[i·stride+1].
type cells struct {
	text    []byte
	bounds  []uint32
	stride  int
	n       int
	endsRow bool // so it may end in the \r of \r\n
}

// at returns a cell without copying it.
func (c *cells) at(i int) string {
	from, to := c.bounds[i*c.stride]+1, c.bounds[i*c.stride+1]
	if c.endsRow && to > from && c.text[to-1] == '\r' {
		to--
	}
	return unsafe.String(&c.text[from], to-from)
}

// decode returns the narrowest column that holds the cells. It leaves a cell
// that does not fit its use as text, for the evaluator to refuse in its turn.
func (c *cells) decode(use table.Use, s *column.Scratch) column.Column {
	switch use {
	case table.Number:
		if digits := column.Take[uint8](s, c.n); c.digits(digits) {
			return column.Of(digits)
		}
		if values := column.Take[float64](s, c.n); c.numbers(values) {
			return column.Of(values)
		}
	case table.ID:
		if ids := column.Take[int64](s, c.n); c.integers(ids) {
			return column.Of(ids)
		}
	case table.Text:
	}
	texts := column.Take[string](s, c.n)
	out := column.Of(texts)
	for i := range texts {
		if texts[i] = c.at(i); texts[i] == "" || texts[i][0] <= ' ' && strings.TrimSpace(texts[i]) == "" {
			if out.Missing == nil {
				out.Missing = column.Take[bool](s, c.n)
				clear(out.Missing)
			}
			out.Missing[i] = true
		}
	}
	return out
}

func (c *cells) digits(dst []uint8) bool {
	for i := range dst {
		cell := c.at(i)
		if len(cell) != 1 || cell[0]-'0' > 9 {
			return false
		}
		dst[i] = cell[0] - '0'
	}
	return true
}

func (c *cells) numbers(dst []float64) bool {
	for i := range dst {
		v, ok := number.Cell(c.at(i))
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
		if dst[i] = int64(magnitude); negative {
			dst[i] = -dst[i]
		}
	}
	return true
}
