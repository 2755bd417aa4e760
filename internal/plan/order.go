package plan

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/number"
)

// inOrder sorts values as people expect: numbers in order, then texts.
func inOrder(values iter.Seq[string]) []string {
	type entry struct {
		number float64
		text   string
	}
	var entries []entry
	for text := range values {
		entries = append(entries, entry{orderOf(text), text})
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if c := cmp.Compare(a.number, b.number); c != 0 {
			return c
		}
		return strings.Compare(a.text, b.text)
	})
	texts := make([]string, len(entries))
	for i, e := range entries {
		texts[i] = e.text
	}
	return texts
}

// orderOf puts numbers in order, and texts after them.
func orderOf(text string) float64 {
	if v, ok := number.Parse(text); ok {
		return v
	}
	return math.Inf(1)
}

// shown returns the slices of s that have at least MinRows, in the order of a report.
func (p *Plan) shown(s *Set) (names []sliceName) {
	for key, slice := range s.slices {
		name, ok := p.parseKey(key)
		if ok && slice.Rows >= p.MinRows {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, func(a, b sliceName) int {
		c := cmp.Compare(a.slicing, b.slicing)
		for i := 0; c == 0 && i < len(a.values); i++ {
			c = cmp.Or(cmp.Compare(a.order[i], b.order[i]), strings.Compare(a.values[i], b.values[i]))
		}
		return c
	})
	return names
}
