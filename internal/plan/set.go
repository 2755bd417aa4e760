package plan

import (
	"slices"

	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/totals"
)

// A Set is one of each state that a plan needs, and such a set for each slice.
type Set struct {
	Rows    int64
	extents []extent // of the labels, and then of each score column
	states  []state.State
	slices  map[string]*Set
	kept    []kept  // with Config.KeepRows
	folds   []*fold // in place of the states that were scattered, if any were

	// What a window's merges overwrote.
	marks      []int64 // Rows
	oldExtents []extent
	journal    totals.Journal
}

// NewSet returns empty states.
func (p *Plan) NewSet() *Set {
	s := &Set{extents: slices.Repeat([]extent{noExtent}, 1+p.ScoreColumns()), states: make([]state.State, len(p.nodes))}
	for i, n := range p.nodes {
		s.states[i] = n.newState()
	}
	return s
}

// Reset empties the set, and keeps its memory.
func (s *Set) Reset() {
	s.Rows = 0
	s.slices = nil
	s.kept = nil
	s.marks = s.marks[:0]
	s.oldExtents = s.oldExtents[:0]
	for i := range s.extents {
		s.extents[i] = noExtent
	}
	for _, st := range s.states {
		st.Reset()
	}
	s.journal.Reset()
}

// Which states a merge takes. The counts go with the totals.
const (
	totalsOnly = 1 << iota
	rowsOnly
)

// Merge adds other's rows to s, as if they had come epochs merges later.
func (w *Worker) Merge(s, other *Set, epochs int64) { w.merge(s, other, epochs, totalsOnly|rowsOnly) }

func (w *Worker) merge(s, other *Set, epochs int64, which int) {
	if which&totalsOnly != 0 {
		s.Rows += other.Rows
		for i, e := range other.extents {
			s.extents[i].merge(e)
		}
	}
	for i, st := range s.states {
		_, keeps := st.(state.RowState)
		if keeps && which&rowsOnly != 0 || !keeps && which&totalsOnly != 0 {
			w.work.Scratch.Reset()
			st.Merge(other.states[i], epochs, &w.work)
		}
	}
	for _, k := range other.kept {
		k.place.Epoch += epochs
		s.kept = append(s.kept, k)
	}
	for value, slice := range other.slices {
		w.merge(w.plan.slice(s, value), slice, epochs, which)
	}
}

func (s *Set) keepsRows() bool {
	return slices.ContainsFunc(s.states, func(st state.State) bool { _, keeps := st.(state.RowState); return keeps })
}

// Slices returns how many values of Config.By have rows.
func (s *Set) Slices() int { return len(s.slices) }

// Relieve empties the buffers of s if too many rows wait in them. Many slices
// would otherwise hold rows that the budget cannot see.
func (w *Worker) Relieve(s *Set, threads int) {
	if w.work.Waiting > max(w.plan.Store.Work(threads)/2, 16<<20) {
		w.settle(s)
		w.work.Waiting = 0
	}
}

func (w *Worker) settle(s *Set) {
	for _, st := range s.states {
		if keeper, ok := st.(state.RowState); ok {
			w.work.Scratch.Reset()
			keeper.Flush(&w.work)
		}
	}
	for _, slice := range s.slices {
		w.settle(slice)
	}
}

// Adopt is Merge of a set that is of no further use. It also does now, in the caller's thread, what reading s would do.
func (w *Worker) Adopt(s, other *Set) {
	*s, *other = *other, *s // s is likely empty
	w.Merge(s, other, 0)
	if len(s.slices) < 256 { // More would be too short for runs.
		w.settle(s)
	}
}
