// Package topk finds the items that score highest for a user, in one pass over a row of scores.
package topk

import (
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/kernel"
)

// A Finder keeps its memory from one row to the next.
type Finder[T float32 | float64] struct {
	lowest []T      // a heap of the k highest scores so far
	items  []uint32 // all that were once among those
}

// Find returns the items that are not excluded and reach the k-th highest score of those, in order. They last until the next call.
// If such an item's score is NaN, it returns that item as bad, which is otherwise -1.
func (f *Finder[T]) Find(scores []T, k int, excluded []bool) (items []uint32, bad int) {
	f.lowest = f.lowest[:0]
	f.items = f.items[:0]
	floor := T(math.Inf(-1))
	for item := kernel.FirstNotBelow(scores, floor); item < len(scores); item += 1 + kernel.FirstNotBelow(scores[item+1:], floor) {
		if excluded[item] {
			continue
		}
		if math.IsNaN(float64(scores[item])) {
			return nil, item
		}
		f.items = append(f.items, uint32(item))
		if k < len(scores) {
			floor = f.offer(scores[item], k, floor)
		}
	}
	return slices.DeleteFunc(f.items, func(item uint32) bool { return scores[item] < floor }), -1
}

// offer takes a score that is not below the floor, and returns the new floor.
func (f *Finder[T]) offer(score T, k int, floor T) T {
	if len(f.lowest) == k {
		f.replaceLowest(score)
		return f.lowest[0]
	}
	f.lowest = append(f.lowest, score)
	if len(f.lowest) < k {
		return floor
	}
	slices.Sort(f.lowest) // That makes a heap.
	return f.lowest[0]
}

func (f *Finder[T]) replaceLowest(score T) {
	heap := f.lowest
	at := 0
	for child := 1; child < len(heap); child = 2*at + 1 {
		if child+1 < len(heap) {
			child += kernel.Bit(heap[child+1] < heap[child])
		}
		if heap[child] >= score {
			break
		}
		heap[at] = heap[child]
		at = child
	}
	heap[at] = score
}
