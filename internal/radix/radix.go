// Package radix sorts rows by integer keys, stably.
package radix

import (
	"iter"
	"math/bits"

	"github.com/assay-eval/assay/internal/column"
)

// An Item is a row with its sort key.
type Item struct {
	Key uint64
	Row int
}

// A Sorter is a stable radix sort that starts from the leading bits in which the keys differ.
type Sorter struct {
	spare []Item
	ends  []int // a stack of bucket ends, one frame for each level
}

const insertionLimit = 16

// Sort orders items by rising key.
func (s *Sorter) Sort(items []Item) {
	s.spread(items)
	// Each item is now within a short bucket of its place.
	for i := 1; i < len(items); i++ {
		it, j := items[i], i
		for ; j > 0 && items[j-1].Key > it.Key; j-- {
			items[j] = items[j-1]
		}
		items[j] = it
	}
}

// spread orders items up to buckets that are short or hold one key.
func (s *Sorter) spread(items []Item) {
	if len(items) <= insertionLimit {
		return
	}
	lo, hi := items[0].Key, items[0].Key
	for _, it := range items {
		lo = min(lo, it.Key)
		hi = max(hi, it.Key)
	}
	if lo == hi {
		return
	}
	shift := max(bits.Len64(hi-lo)-min(bits.Len(uint(len(items)))+1, 12), 0) & 63
	frame := len(s.ends)
	buckets := int((hi-lo)>>shift) + 1
	s.ends = append(s.ends, make([]int, buckets)...)
	next := s.ends[frame:]
	for _, it := range items {
		next[(it.Key-lo)>>shift]++
	}
	StartsFromCounts(next)
	s.spare = column.Resize(s.spare, len(items))
	spare := s.spare
	for _, it := range items {
		spare[Claim(&next[(it.Key-lo)>>shift])] = it
	}
	copy(items, spare)
	from := 0
	for _, to := range next { // Deeper levels only append, so next stays whole.
		if to-from > insertionLimit {
			s.spread(items[from:to])
		}
		from = to
	}
	s.ends = s.ends[:frame]
}

// StartsFromCounts replaces each count by the total of those before it.
func StartsFromCounts[T int | int64 | uint32](counts []T) (total T) {
	for i, n := range counts {
		counts[i] = total
		total += n
	}
	return total
}

// Claim returns a bucket's next place and moves it on. Doing so before the item
// is stored matters: a load after that store would have to wait for its address.
func Claim[T int | uint32](next *T) T {
	at := *next
	*next = at + 1
	return at
}

// Tiers yields each stretch of items with one key.
func Tiers(items []Item) iter.Seq[[]Item] {
	return func(yield func([]Item) bool) {
		for from, to := 0, 0; from < len(items); from = to {
			for to++; to < len(items) && items[to].Key == items[from].Key; to++ {
			}
			if !yield(items[from:to]) {
				return
			}
		}
	}
}
