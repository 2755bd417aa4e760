package radix

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSortIsStable(t *testing.T) {
	var s Sorter
	for trial := range uint64(100) {
		rng := rand.New(rand.NewPCG(trial, 0))
		items := make([]Item, rng.IntN(1<<rng.IntN(15)))
		for i := range items {
			items[i] = Item{rng.Uint64() >> rng.IntN(65) >> (trial % 64), i}
		}
		want := slices.SortedStableFunc(slices.Values(items), func(a, b Item) int { return cmp.Compare(a.Key, b.Key) })
		s.Sort(items)
		if !slices.Equal(items, want) {
			t.Fatalf("trial %d: %d items are out of order", trial, len(items))
		}
	}
}
