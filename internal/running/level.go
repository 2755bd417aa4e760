package running

import (
	"sync"

	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/radix"
	"github.com/assay-eval/assay/internal/spill"
	"github.com/assay-eval/assay/internal/state"
)

// A level is some scores of one class, as rising keys. It never changes.
type level struct {
	keys    []uint64
	weights []float64 // nil means 1
	totals  []float64 // of the weights below each key, and then of all
}

// newLevel returns nil if the cap has no room.
func newLevel(n int, weighted bool, store *spill.Store) *level {
	bytes := 8 * n
	if weighted {
		bytes *= 3
	}
	if !store.Reserve(bytes) {
		return nil
	}
	l := &level{keys: make([]uint64, n)}
	if weighted {
		l.weights = make([]float64, n)
	}
	spill.ReleaseWith(store, l, bytes)
	return l
}

// below returns the weight of the first n scores.
func (l *level) below(n int) float64 {
	if l.weights == nil {
		return float64(n)
	}
	return l.totals[n]
}

func (l *level) addUpWeights() {
	l.totals = make([]float64, len(l.weights)+1)
	var sum kernel.Sum
	for i, weight := range l.weights {
		sum.Add(weight)
		l.totals[i+1] = sum.Value()
	}
}

// A sorter makes a level of scores that come in any order.
type sorter struct {
	items    []radix.Item
	weights  []float64
	weighted bool
	radix    radix.Sorter
}

var unsorted = sync.Pool{New: func() any { return new([2]sorter) }}

func (s *sorter) reset() {
	s.items = s.items[:0]
	s.weights = s.weights[:0]
	s.weighted = false
}

func (s *sorter) add(scores, weights []float64) {
	s.weighted = s.weighted || weights != nil
	for i, score := range scores {
		s.items = append(s.items, radix.Item{Key: kernel.Key64(score), Row: len(s.items)})
		s.weights = append(s.weights, state.WeightAt(weights, i))
	}
}

// sorted returns nil if the cap has no room.
func (s *sorter) sorted(store *spill.Store) *level {
	l := newLevel(len(s.items), s.weighted, store)
	if l == nil {
		return nil
	}
	s.radix.Sort(s.items)
	for i, it := range s.items {
		l.keys[i] = it.Key
	}
	if s.weighted {
		for i, it := range s.items {
			l.weights[i] = s.weights[it.Row]
		}
		l.addUpWeights()
	}
	return l
}

// merged returns nil if the cap has no room.
func merged(a, b *level, store *spill.Store) *level {
	l := newLevel(len(a.keys)+len(b.keys), a.weights != nil || b.weights != nil, store)
	if l == nil {
		return nil
	}
	if l.weights == nil {
		mergeKeys(l.keys, a.keys, b.keys)
		return l
	}
	var next [2]int
	both := [2]*level{a, b}
	for i := range l.keys {
		side := kernel.Bit(next[0] == len(a.keys))
		if next[0] < len(a.keys) && next[1] < len(b.keys) {
			side = kernel.Bit(b.keys[next[1]] < a.keys[next[0]])
		}
		l.keys[i] = both[side].keys[next[side]]
		l.weights[i] = state.WeightAt(both[side].weights, next[side])
		next[side]++
	}
	l.addUpWeights()
	return l
}

// mergeKeys works from both ends at once, and without branches, since each step must wait for the one before.
func mergeKeys(dst, a, b []uint64) {
	i, j := 0, 0
	lastA, lastB := len(a)-1, len(b)-1
	for i < lastA && j < lastB {
		lowA, lowB, highA, highB := a[i], b[j], a[lastA], b[lastB]
		dst[i+j] = min(lowA, lowB)
		dst[lastA+lastB+1] = max(highA, highB)
		lowIsB, highIsA := kernel.Bit(lowB < lowA), kernel.Bit(highA > highB)
		i, j = i+1-lowIsB, j+lowIsB
		lastA, lastB = lastA-highIsA, lastB-1+highIsA
	}
	for at, end := i+j, lastA+lastB+2; at < end; at++ {
		if j > lastB || i <= lastA && a[i] <= b[j] {
			dst[at] = a[i]
			i++
		} else {
			dst[at] = b[j]
			j++
		}
	}
}
