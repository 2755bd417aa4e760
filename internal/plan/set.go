package plan

import (
	"slices"

	"github.com/assay-eval/assay/internal/state"
)

// A Set is one of each state that a plan needs, and such a set for each slice.
type Set struct {
	Rows    int64
	extents []extent // of the labels, and then of each score column
	states  []state.State
	slices  map[string]*Set
	folds   []*fold // in place of the states that were scattered, if any were
}

// NewSet returns empty states.
func (p *Plan) NewSet() *Set {
	s := &Set{extents: slices.Repeat([]extent{noExtent}, 1+p.ScoreColumns()), states: make([]state.State, len(p.nodes))}
	for i, n := range p.nodes {
		s.states[i] = n.newState()
	}
	return s
}

// Merge adds other's rows to s, as if they had come epochs merges later.
func (w *Worker) Merge(s, other *Set, epochs int64) {
	s.Rows += other.Rows
	for i, e := range other.extents {
		s.extents[i].merge(e)
	}
	for i, st := range s.states {
		w.work.Scratch.Reset()
		st.Merge(other.states[i], epochs, &w.work)
	}
	for value, slice := range other.slices {
		w.Merge(w.plan.slice(s, value), slice, epochs)
	}
}

// mark returns a function that undoes the merge of next that follows.
func (s *Set) mark(next *Set) func() {
	rows, extents := s.Rows, slices.Clone(s.extents)
	undos := make([]func(), len(s.states), len(s.states)+len(next.slices))
	for i, st := range s.states {
		undos[i] = st.Mark(next.states[i])
	}
	for value, slice := range next.slices {
		if own, ok := s.slices[value]; ok {
			undos = append(undos, own.mark(slice))
		} else {
			undos = append(undos, func() { delete(s.slices, value) })
		}
	}
	return func() {
		s.Rows, s.extents = rows, extents
		for _, undo := range undos {
			undo()
		}
	}
}

// Relieve returns s, or if too many rows wait in its buffers, its rows in a set
// that has none. Many slices would otherwise hold rows that the budget cannot see.
func (w *Worker) Relieve(s *Set, threads int) *Set {
	if w.work.Waiting <= max(w.plan.Store.Work(threads)/2, 16<<20) {
		return s
	}
	relieved := w.plan.NewSet()
	w.Merge(relieved, s, 0)
	w.work.Waiting = 0
	return relieved
}
