package csv

import (
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/table"
	"github.com/assay-eval/assay/source/internal/text"
)

// cells adds what only tables have: decimal commas, and NA.
type cells struct{ text.Cells }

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
		return c.IDs(s), -1
	case table.Text:
	}
	return c.Texts(s), unclear
}

// decodeNumbers is decode for numbers. It returns no column if a cell is not one.
func (c *cells) decodeNumbers(style decimalStyle, s *column.Scratch) (_ column.Column, unclear int) {
	digits := column.Take[uint8](s, c.Len)
	if c.Digits(digits) {
		return column.Of(digits), -1
	}
	if c.onlyNA() {
		return column.Column{}, -1
	}
	values := column.Take[float64](s, c.Len)
	if style != commaSeen && c.Numbers(values) {
		return column.Of(values), -1
	}
	unclear = c.withPoints(style)
	if c.Numbers(values) {
		return column.Of(values), unclear
	}
	return column.Column{}, unclear
}

// onlyNA reports whether NA is all that the cells hold. With no number beside it, it may name a class.
func (c *cells) onlyNA() bool {
	seen := false
	for i := range c.Len {
		cell := c.At(i)
		if cell != number.NA && cell != "" {
			return false
		}
		seen = seen || cell != ""
	}
	return seen
}

func paddedCells(records []byte, bounds []uint32, stride, n int) cells {
	return cells{text.Cells{Text: records, Bounds: bounds, Stride: stride, Len: n, Padded: true}}
}

// splitCells are those whose padding and quotes have been taken off.
func splitCells(records []byte, bounds []uint32, stride, n int) cells {
	return cells{text.Cells{Text: records, Bounds: bounds, Stride: stride, Len: n, Quoted: true}}
}
