package running

import (
	"math"
	"unsafe"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/runs"
	"github.com/assay-eval/assay/internal/spill"
	"github.com/assay-eval/assay/internal/state"
)

// A key orders scores. Narrow ones are quicker, and do while every score is a float32.
type key interface{ uint32 | uint64 }

func isNarrow[K key]() bool { return uint64(^K(0)) == math.MaxUint32 }

const fenceLen = 32

// A level is some scores of one class, as rising keys. It never changes.
type level[K key] struct {
	keys    []K
	fences  []K       // the last key of each whole stretch of fenceLen, so that a search touches few pages
	weights []float64 // nil means 1
	totals  []float64 // of the weights below each key, and then of all
}

// newLevel returns nil if the cap has no room.
func newLevel[K key](n int, weighted bool, store *spill.Store) *level[K] {
	width := int(unsafe.Sizeof(K(0)))
	bytes := width * (n + n/fenceLen)
	if weighted {
		bytes += 16 * n
	}
	if !store.Reserve(bytes) {
		return nil
	}
	l := &level[K]{keys: column.As[K](runs.Lone(column.Of([]K(nil)).Kind, n))}
	if weighted {
		l.weights = make([]float64, n)
	}
	spill.ReleaseWith(store, l, bytes)
	return l
}

// below returns the weight of the first n scores.
func (l *level[K]) below(n int) float64 {
	if l.weights == nil {
		return float64(n)
	}
	return l.totals[n]
}

// finish follows the filling of keys and weights, and returns l.
func (l *level[K]) finish() *level[K] {
	l.fences = make([]K, len(l.keys)/fenceLen)
	for i := range l.fences {
		l.fences[i] = l.keys[i*fenceLen+fenceLen-1]
	}
	if l.weights == nil {
		return l
	}
	l.totals = make([]float64, len(l.weights)+1)
	var sum kernel.Sum
	for i, weight := range l.weights {
		sum.Add(weight)
		l.totals[i+1] = sum.Value()
	}
	return l
}

// merged returns nil if the cap has no room.
func merged[K key](a, b *level[K], store *spill.Store) *level[K] {
	l := newLevel[K](len(a.keys)+len(b.keys), a.weights != nil || b.weights != nil, store)
	if l == nil {
		return nil
	}
	if l.weights == nil {
		mergeKeys(l.keys, a.keys, b.keys)
		return l.finish()
	}
	var next [2]int
	both := [2]*level[K]{a, b}
	for i := range l.keys {
		side := kernel.Bit(next[0] == len(a.keys))
		if next[0] < len(a.keys) && next[1] < len(b.keys) {
			side = kernel.Bit(b.keys[next[1]] < a.keys[next[0]])
		}
		l.keys[i] = both[side].keys[next[side]]
		l.weights[i] = state.WeightAt(both[side].weights, next[side])
		next[side]++
	}
	return l.finish()
}

// mergeKeys works from both ends at once, and without branches, since each step must wait for the one before.
func mergeKeys[K key](dst, a, b []K) {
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
