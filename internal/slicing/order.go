package slicing

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/radix"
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

// SortKey orders values as InOrder does, but for those that it leaves to their bytes. It keeps no text.
func SortKey(text string) uint64 { return keyOfOrder(orderOf(text)) }

func keyOfOrder(order float64) uint64 {
	if math.IsNaN(order) {
		return 0
	}
	return kernel.Key64(order)
}

func (f Facet) orderOf(value string) float64 {
	if f.names != nil && value != "" {
		return float64(slices.Index(f.names, value))
	}
	return orderOf(value)
}

// Ranked reads back n keys, and returns their names and the place of each in a report:
// by slicing, and then facet by facet as InOrder would.
func (by By) Ranked(n int, keyOf func(i int) string) (names []Name, ranks []int) {
	r := ranker{by: by, names: make([]Name, n)}
	items := make([]radix.Item, n)
	for i := range items {
		r.names[i], _ = by.ParseKey(keyOf(i)) // Loading has refused any other key.
		items[i] = radix.Item{Key: uint64(r.names[i].Slicing), Row: i}
	}
	r.sorter.Sort(items)
	for tier := range radix.Tiers(items) {
		r.sort(tier, 0)
	}
	ranks = make([]int, n)
	for rank, it := range items {
		ranks[it.Row] = rank
	}
	return r.names, ranks
}

type ranker struct {
	by     By
	names  []Name
	sorter radix.Sorter
}

// sort orders slices of one slicing that agree on all facets before some one. It changes their keys.
func (r *ranker) sort(items []radix.Item, facet int) {
	facets := r.by[r.names[items[0].Row].Slicing]
	if len(items) == 1 || facet == len(facets) {
		return
	}
	value := func(it radix.Item) string { return r.names[it.Row].Values[facet] }
	for i, it := range items {
		items[i].Key = keyOfOrder(facets[facet].orderOf(value(it)))
	}
	r.sorter.Sort(items)
	for tier := range radix.Tiers(items) {
		slices.SortFunc(tier, func(a, b radix.Item) int { return strings.Compare(value(a), value(b)) })
		for len(tier) > 0 {
			n := 1
			for n < len(tier) && value(tier[n]) == value(tier[0]) {
				n++
			}
			r.sort(tier[:n], facet+1)
			tier = tier[n:]
		}
	}
}
