package segment

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/number"
)

// A Facet is one way to sort a column's rows: by their frequent values, or into ranges.
type Facet struct {
	Column string
	Place  int // of the column among those searched
	// Codes has that of each row of the sample. 0 is for a row that has no frequent value, or lies in no range.
	Codes []uint16

	// These are for values, which have their codes from the most frequent down.
	tests    []string // such as "== 7", by code less 1
	byText   map[string]uint16
	byNumber map[float64]uint16
	null     uint16

	// These are for ranges. Code 1 is below the first cut.
	cuts  []float64
	times bool // the cuts are seconds since 1970
	exact bool // each range has one value

	// pairs says that the facet is worth crossing with every other.
	pairs bool
}

func (f *Facet) isRange() bool { return f.cuts != nil }

// size returns how many codes there are.
func (f *Facet) size() int {
	if f.isRange() {
		return len(f.cuts) + 2
	}
	return len(f.tests) + 1
}

// Code sets the codes of some rows, from a first one on. Many goroutines may set different rows.
func (f *Facet) Code(first int, c column.Column, s *column.Scratch) {
	defer s.Rewind(s.Used())
	dst := f.Codes[first:][:c.Len()]
	switch {
	case c.Kind == column.Coded:
		entries := column.Of(c.Dictionary().Texts())
		ofEntries := column.Take[uint16](s, entries.Len())
		f.codeTexts(ofEntries, entries)
		kernel.Pick(dst, ofEntries, column.As[uint32](c))
	case c.Kind == column.String:
		f.codeTexts(dst, c)
	case f.isRange():
		f.codeRanges(dst, s.Widen(c), c.Kind == column.Float32)
	default:
		f.codeNumbers(dst, c, s.Widen(c))
	}
	for row, missing := range c.Missing {
		if missing {
			dst[row] = f.null
		}
	}
}

func (f *Facet) codeTexts(dst []uint16, c column.Column) {
	for row, text := range column.As[string](c) {
		switch {
		case f.isRange():
			v, _ := magnitude(text, f.times)
			dst[row] = rangeOf(v, f.cuts)
		case isNull(text):
			dst[row] = f.null
		default:
			dst[row] = f.byText[text]
		}
	}
}

// codeNumbers spells only the values that a float64 may not tell apart.
func (f *Facet) codeNumbers(dst []uint16, c column.Column, values []float64) {
	for row, v := range values {
		switch {
		case math.IsNaN(v):
			dst[row] = f.null
		case math.Abs(v) >= 1<<53:
			dst[row] = f.byText[c.Text(row)]
		default:
			dst[row] = f.byNumber[v]
		}
	}
}

// codeRanges rounds the cuts for a narrow column, as a filter does.
func (f *Facet) codeRanges(dst []uint16, values []float64, narrow bool) {
	cuts := f.cuts
	if narrow {
		cuts = slices.Clone(cuts)
		for i, cut := range cuts {
			cuts[i] = float64(float32(cut))
		}
	}
	for row, v := range values {
		dst[row] = rangeOf(v, cuts)
	}
}

func rangeOf(v float64, cuts []float64) uint16 {
	if math.IsNaN(v) {
		return 0
	}
	return uint16(1 + kernel.Reached(v, cuts))
}

// isNull agrees with a filter's "is null".
func isNull(text string) bool { return len(text) == 3 && strings.EqualFold(text, "nan") }

// magnitude reads a number, or a time as seconds since 1970. It is NaN for a text that is neither.
func magnitude(text string, isTime bool) (v float64, ok bool) {
	v, ok = number.Cell(text)
	if ok && (!isTime || math.IsNaN(v)) {
		return v, true
	}
	if !isTime {
		return math.NaN(), false
	}
	t, ok := number.Time(strings.TrimSpace(text))
	if !ok {
		return math.NaN(), false
	}
	return column.Seconds(t), true
}

func (f *Facet) cutText(i int) string {
	if !f.times {
		return column.Of(f.cuts).Text(i)
	}
	text := column.TimeText(time.Unix(int64(f.cuts[i]), 0), time.Second)
	return quote(strings.TrimSuffix(text, " 00:00:00"), "'")
}
