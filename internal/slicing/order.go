package slicing

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/number"
)

// InOrder sorts values as people expect: numbers in order, then texts.
func InOrder(values iter.Seq[string]) []string {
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

func (f Facet) orderOf(value string) float64 {
	if f.names != nil && value != "" {
		return float64(slices.Index(f.names, value))
	}
	return orderOf(value)
}

// Compare puts slices in the order of a report.
func Compare(a, b Name) int {
	if a.Slicing != b.Slicing {
		return cmp.Compare(a.Slicing, b.Slicing)
	}
	for i := range a.Values {
		if c := cmp.Or(cmp.Compare(a.order[i], b.order[i]), strings.Compare(a.Values[i], b.Values[i])); c != 0 {
			return c
		}
	}
	return 0
}
