package plan

import (
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

// A Set is one of each state that a plan needs.
type Set struct {
	Rows   int64
	states []state.State
}

// NewSet returns empty states.
func (p *Plan) NewSet() *Set {
	s := &Set{states: make([]state.State, len(p.nodes))}
	for i, n := range p.nodes {
		s.states[i] = n.newState()
	}
	return s
}

// Merge adds other's rows to s, as if they had come epochs merges later.
func (w *Worker) Merge(s, other *Set, epochs int64) {
	s.Rows += other.Rows
	for i, st := range s.states {
		w.work.Scratch.Reset()
		st.Merge(other.states[i], epochs, &w.work)
	}
}

// Fill adds the chunk that was just checked, and had no fault, to s.
func (w *Worker) Fill(s *Set, place state.Place) {
	s.Rows += int64(w.rows.Len)
	for v := range views {
		ready := false
		for i, n := range w.plan.nodes {
			if n.view != v {
				continue
			}
			if !ready {
				w.prepare(v, place)
				ready = true
			}
			if n.kind == groups {
				w.input.IDs = state.NewIDs(w.picked[pickedGroup], &w.work.Scratch)
			}
			if w.input.Len > 0 {
				s.states[i].Add(&w.input, &w.work)
			}
		}
	}
}

const (
	pickedGroup = iota
	pickedWeight
	pickedScores
)

// prepare sets w.input to the rows as a view sees them.
func (w *Worker) prepare(v view, place state.Place) {
	r, s := &w.rows, &w.work.Scratch
	w.picked = append(append(w.picked[:0], r.Group, r.Weight), r.Scores...)
	w.input = state.Input{Len: r.Len, Scores: w.picked[pickedScores:], Place: place, Extent: int64(w.extent)}
	switch {
	case w.plan.Needs.Label == metric.NoLabel:
	case v == bySign:
		class, rows := column.Take[uint8](s, r.Len), column.Take[uint32](s, r.Len)
		n := 0
		for i, y := range w.widen(r.Label) {
			class[n], rows[n] = uint8(kernel.Bit(y > 0)), uint32(i)
			n += kernel.Bit(y >= 0)
		}
		w.input.Len, w.input.Label = n, column.Of(class[:n])
		for i, c := range w.picked {
			if n < r.Len {
				w.picked[i] = s.Pick(c, rows[:n])
			}
		}
	case v == unsigned && w.verdict.Negatives[0].Value == "-1" && w.plan.Positive == "":
		class := column.Take[uint8](s, r.Len)
		for i, y := range column.As[float64](r.Label) {
			class[i] = uint8(kernel.Bit(y > 0))
		}
		w.input.Label = column.Of(class)
	default:
		w.input.Label = r.Label
	}
	if weight := w.picked[pickedWeight]; weight.Kind != column.None {
		w.input.Weight = w.widen(weight)
	}
}
