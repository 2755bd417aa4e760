package scores

import (
	"sync"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/state"
)

// Pairs of plain float32 scores are integers, so any way of counting them gives the same bits.
// For as many scores as a slice has, it is quickest to index one class and look up the other, with no runs or ranges.

// directLen scores, if one class is rare, make an index that stays in cache.
const directLen = state.MaxRunLen

// ExpectPairs tells s that DirectPairs will be asked, so that it keeps more scores waiting.
func (s *Scores) ExpectPairs() { s.expectsPairs = true }

type directMemory struct {
	keys  [2][]int32 // by class
	index kernel.RankIndex
}

var directMemories = sync.Pool{New: func() any { return new(directMemory) }}

// DirectPairs reports false if the scores do not suit it, and must be read as a curve.
func (s *Scores) DirectPairs() (state.Mass, state.Pairs, bool) {
	if len(s.runs)+len(s.wide)+len(s.weight) > 0 {
		return state.Mass{}, state.Pairs{}, false
	}
	m := directMemories.Get().(*directMemory)
	defer directMemories.Put(m)
	neg, pos := m.split(s.cells, s.low)
	mass := state.Mass{Pos: float64(len(pos)), Neg: float64(len(neg))}
	if !mass.Both() {
		return mass, state.Pairs{}, true
	}
	fewer, more := pos, neg
	if len(pos) > len(neg) {
		fewer, more = neg, pos
	}
	if !m.index.Set(fewer) {
		return mass, state.Pairs{}, false
	}
	ranks := m.index.Rank(more)
	wrong := ranks.Below
	if len(pos) > len(neg) {
		wrong = uint64(len(pos))*uint64(len(neg)) - ranks.Below - ranks.Equal
	}
	counter := state.NewPairCounter(mass, true)
	counter.AddTotals(wrong, ranks.Equal, 0, 0)
	return mass, counter.Pairs(), true
}

// split returns the signed keys of each class.
func (m *directMemory) split(cells []uint32, low []uint16) (neg, pos []int32) {
	for class := range m.keys {
		m.keys[class] = column.Resize(m.keys[class], len(cells))
	}
	neg, pos, low = m.keys[0], m.keys[1], low[:len(cells)]
	positives := 0
	for i, cell := range cells { // Each key goes to both, so that there is no branch.
		key := int32((cell>>1<<16 | uint32(low[i])) ^ 1<<31)
		neg[i-positives] = key
		pos[positives] = key
		positives += int(cell & 1)
	}
	return neg[:len(cells)-positives], pos[:positives]
}
