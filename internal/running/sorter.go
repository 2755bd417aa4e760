package running

import (
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/radix"
	"github.com/assay-eval/assay/internal/spill"
)

// A sorter makes a level of scores that come in any order. Its memory is reused.
type sorter[K key] struct {
	keys    []K
	weights []float64 // empty while all are 1
	rounded bool      // some score does not fit a key

	spare  []K
	digits []uint32
	items  []radix.Item
	radix  radix.Sorter
}

// reset readies it for at most n scores.
func (s *sorter[K]) reset(n int) {
	s.keys = column.Resize(s.keys, n)[:0]
	s.weights = s.weights[:0]
	s.rounded = false
}

func (s *sorter[K]) add(scores, weights []float64) {
	from := len(s.keys)
	s.keys = s.keys[:from+len(scores)]
	keys := s.keys[from:]
	for i, score := range scores {
		if !isNarrow[K]() {
			keys[i] = K(kernel.Key64(score))
			continue
		}
		keys[i] = K(kernel.Key(float32(score)))
		if float64(float32(score)) != score {
			s.rounded = true
		}
	}
	if weights != nil {
		s.padWeights(from)
		s.weights = append(s.weights, weights...)
	}
}

func (s *sorter[K]) padWeights(n int) {
	for len(s.weights) < n {
		s.weights = append(s.weights, 1)
	}
}

// sorted returns nil if the cap has no room.
func (s *sorter[K]) sorted(store *spill.Store) *level[K] {
	l := newLevel[K](len(s.keys), len(s.weights) > 0, store)
	if l == nil {
		return nil
	}
	if l.weights == nil && isNarrow[K]() && len(s.keys) >= 1<<digitBits {
		s.sortByDigits(l.keys)
		return l.finish()
	}
	s.items = column.Resize(s.items, len(s.keys))
	for i, key := range s.keys {
		s.items[i] = radix.Item{Key: uint64(key), Row: i}
	}
	s.radix.Sort(s.items)
	for i, it := range s.items {
		l.keys[i] = K(it.Key)
	}
	if l.weights == nil {
		return l.finish()
	}
	s.padWeights(len(s.keys))
	for i, it := range s.items {
		l.weights[i] = s.weights[it.Row]
	}
	return l.finish()
}

const digitBits = 11

// sortByDigits puts narrow keys into dst, in three passes from the lowest digit.
func (s *sorter[K]) sortByDigits(dst []K) {
	s.spare = column.Resize(s.spare, len(dst))
	s.digits = column.Resize(s.digits, len(dst))
	from := s.keys
	for pass, to := range [][]K{dst, s.spare, dst} {
		var next [1 << digitBits]uint32
		shift := pass * digitBits & 31
		digits := s.digits[:len(from)]
		for i, key := range from {
			digits[i] = uint32(key>>shift) % (1 << digitBits)
		}
		kernel.Count(next[:], digits)
		radix.StartsFromCounts(next[:])
		kernel.Claim(next[:], digits)
		kernel.Put(to, from, digits)
		from = to
	}
}
