package table

import (
	"math"

	"github.com/x448/float16"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/number"
)

// Texts returns a column in which an empty text is missing.
func Texts(texts []string, s *column.Scratch) column.Column {
	out := column.Of(texts)
	for i, text := range texts {
		if text != "" {
			continue
		}
		if out.Missing == nil {
			out.Missing = column.Take[bool](s, len(texts))
			clear(out.Missing)
		}
		out.Missing[i] = true
	}
	return out
}

// Halves widens float16 values.
func Halves(bits []uint16) column.Column {
	values := make([]float32, len(bits))
	for i, b := range bits {
		values[i] = float16.Frombits(b).Float32()
	}
	return column.Of(values)
}

// FloatAt returns row i as a number, or NaN if it is missing.
// ok is false for other text, and for an integer that float64 rounds.
func FloatAt(c column.Column, i int) (v float64, ok bool) {
	switch {
	case c.IsMissing(i):
		return math.NaN(), true
	case c.Kind.IsText():
		return number.Cell(c.Text(i))
	}
	return c.Float(i), !c.Rounded(i)
}

// Floats is FloatAt for every row. bad is the first that is not ok, or -1, and all such are NaN.
func Floats(c column.Column) (values []float64, bad int) {
	values = make([]float64, c.Len())
	bad = -1
	widens := !c.Kind.IsText() || c.Kind == column.Decimal
	if widens {
		c.Widen(values)
	}
	for i, v := range values {
		if widens && !c.IsMissing(i) && math.Abs(v) < 1<<53 {
			continue
		}
		var ok bool
		values[i], ok = FloatAt(c, i)
		if !ok {
			values[i] = math.NaN()
			if bad < 0 {
				bad = i
			}
		}
	}
	return values, bad
}
