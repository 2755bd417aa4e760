package filter

import (
	"math"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/number"
)

// An exact is a number as the nearest float64 and what that leaves out, so that
// integers past 2^53 stay apart. A missing one is NaN.
type exact struct{ near, rest float64 }

func fromInteger(magnitude uint64, negative bool) exact {
	high := float64(magnitude &^ 0xfff)
	low := float64(magnitude & 0xfff)
	n := exact{high + low, low - ((high + low) - high)}
	if negative {
		return exact{-n.near, -n.rest}
	}
	return n
}

func parseExact(text string) (exact, bool) {
	if magnitude, negative, ok := number.Integer(text); ok {
		return fromInteger(magnitude, negative), true
	}
	v, ok := number.Cell(text)
	return exact{near: v}, ok
}

// A value is a literal.
type value struct {
	isText, isTime bool
	moment         // its text, and the time if it spells one
	number         exact
}

// A list is the literals after "in".
type list struct {
	numbers map[exact]bool
	texts   map[string]bool
	moments []moment // the texts that are times, in order
}

// numbers is a column, or a literal for every row.
type numbers struct {
	near, rest []float64 // rest is nil if it would be all 0
	mask       int       // of a row's index: 0 for a literal, and else all ones; for speed, in place of a branch
}

func (n *numbers) at(i int) exact {
	if n.rest == nil {
		return exact{near: n.near[i&n.mask]}
	}
	return exact{n.near[i&n.mask], n.rest[i&n.mask]}
}

// asNumbers also returns the first row that holds some other text, or -1. Such rows are NaN.
func asNumbers(c column.Column, s *column.Scratch) (n numbers, bad int) {
	if c.Kind == column.Decimal && c.Scale() == 0 {
		c.Kind = column.Int64
	} else if c.Kind != column.Decimal {
		c = s.Plain(c)
	}
	n = numbers{near: column.Take[float64](s, c.Len()), mask: -1}
	bad = -1
	if c.Kind == column.String {
		n.rest = column.Take[float64](s, c.Len())
		bad = n.parse(c)
	} else {
		c.Widen(n.near)
	}
	lo, hi, _ := column.Of(n.near).Bounds()
	if max(-lo, hi) >= 1<<53 && (c.Kind == column.Int64 || c.Kind == column.Uint64) {
		n.rest = integerRests(c, s)
	}
	for i, missing := range c.Missing {
		if missing {
			n.near[i] = math.NaN()
		}
	}
	return n, bad
}

// parse fills n from a column of text, and returns the first row that is neither a number nor missing, or -1.
func (n *numbers) parse(c column.Column) (bad int) {
	bad = -1
	for i, text := range column.As[string](c) {
		v, ok := parseExact(text)
		n.near[i], n.rest[i] = v.near, v.rest
		if ok {
			continue
		}
		n.near[i] = math.NaN()
		if bad < 0 && !c.IsMissing(i) {
			bad = i
		}
	}
	return bad
}

// integerRests returns what a float64 leaves out of each 64-bit integer.
func integerRests(c column.Column, s *column.Scratch) []float64 {
	rest := column.Take[float64](s, c.Len())
	for i, bits := range column.As[uint64](c) {
		if c.Kind == column.Int64 && int64(bits) < 0 {
			rest[i] = fromInteger(-bits, true).rest
		} else {
			rest[i] = fromInteger(bits, false).rest
		}
	}
	return rest
}

// narrowed rounds a literal as a float32 column's values were, so that pred == 0.1 finds them.
func narrowed(n exact, c column.Column) exact {
	near := float64(float32(n.near))
	if c.Kind == column.Float32 && !math.IsInf(near, 0) {
		return exact{near: near}
	}
	return n
}

// asTexts returns a column as its values would be written.
func asTexts(c column.Column, s *column.Scratch) []string {
	if c.Kind.IsText() {
		return column.As[string](s.Plain(c))
	}
	texts := column.Take[string](s, c.Len())
	for i := range texts {
		texts[i] = c.Text(i)
	}
	return texts
}

// missing reports whether a row has no value: it is marked so, or is a float that is NaN.
func missing(c column.Column, i int) bool {
	isFloat := c.Kind == column.Float32 || c.Kind == column.Float64
	return c.IsMissing(i) || isFloat && math.IsNaN(c.Float(i))
}
