package fill

import (
	"slices"
	"sync"

	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/totals"
)

// A Window keeps the last few steps, at a cost per step that does not grow with
// their number, and so that nothing drifts. Once full it reuses its memory.
//
// The totals of the newer steps are merged into back as they come. Those of the
// older ones are in front, merged newest first, so that the oldest expires by
// undoing the last merge. When front runs out, it is built again from all the
// steps. States that keep rows stay in their steps until they are read.
type Window struct {
	size        int    // 0 keeps everything, in back
	steps       []*Set // a ring
	oldest      int
	spare       *Set
	front, back *Set
	filler      *Filler
	totals      sync.Pool // of sets that reports are done with
}

// NewWindow returns an empty window of size steps, or of all if size is 0.
func NewWindow(p *plan.Plan, size int) *Window {
	return &Window{size: size, front: NewSet(p), back: NewSet(p), filler: New(p)}
}

// Extend adds rows to the step that End will end.
func (w *Window) Extend(rows *Set) {
	switch {
	case w.size == 0 && rows.index == nil:
		w.keep(rows, 0)
	case w.spare == nil:
		w.spare = NewSet(w.filler.plan)
		fallthrough
	default:
		w.filler.Merge(w.spare, rows, 0)
	}
}

// End adds the step, and expires the oldest if the window is full.
func (w *Window) End() {
	if w.spare != nil {
		_ = w.filler.Settle(w.spare) // The step keeps the error, for whatever reads it.
	}
	if w.size == 0 {
		w.absorbSpare()
		return
	}
	step := w.spare
	w.spare = nil
	if step == nil {
		step = NewSet(w.filler.plan)
	}
	w.bound(step)
	if len(w.steps) < w.size {
		w.steps = append(w.steps, step)
		w.filler.merge(w.back, step, 0, totalsOnly)
		return
	}
	old := w.steps[w.oldest]
	w.steps[w.oldest] = step
	w.oldest = (w.oldest + 1) % w.size
	if len(w.front.marks) == 0 {
		w.rebuild()
	} else {
		w.front.undo(old)
		w.filler.merge(w.back, step, 0, totalsOnly)
	}
	old.Reset()
	w.spare = old
}

// keep adds settled rows to a window that keeps every step.
func (w *Window) keep(rows *Set, epochs int64) {
	w.filler.Merge(w.back, rows, epochs)
	w.filler.noteScores(w.back, rows)
	w.filler.FlushIfFull(w.back, 1)
}

func (w *Window) absorbSpare() {
	if w.spare != nil {
		w.Extend(w.spare)
		w.spare.Reset()
	}
}

// HasSlice reports whether a window that keeps all steps has rows of a slice. Other windows limit the slices of each step.
func (w *Window) HasSlice(key string) bool { return w.size == 0 && w.back.settled[key] != nil }

// bound moves a step's waiting rows into runs if a window of such steps would hold too many that the budget cannot see.
func (w *Window) bound(step *Set) {
	const waitingRowBytes = 64
	p := w.filler.plan
	if step.Rows*waitingRowBytes*int64(len(p.Nodes)+p.ScoreColumns()) > p.Store.Work(1)/int64(w.size) {
		w.filler.Flush(step)
	}
}

// step returns the i-th from the oldest.
func (w *Window) step(i int) *Set { return w.steps[(w.oldest+i)%len(w.steps)] }

func (w *Window) rebuild() {
	w.front.Reset()
	w.back.Reset()
	for i := len(w.steps) - 1; i >= 0; i-- {
		w.front.mark(w.filler.plan, w.step(i))
		w.filler.merge(w.front, w.step(i), 0, totalsOnly)
	}
}

// Total returns the rows in the window, in a new set.
func (w *Window) Total() *Set {
	total, ok := w.totals.Get().(*Set)
	if !ok {
		total = NewSet(w.filler.plan)
	}
	w.filler.Merge(total, w.front, 0)
	w.filler.Merge(total, w.back, 0)
	if !slices.ContainsFunc(total.states, keepsRows) {
		return total
	}
	for i := range w.steps {
		w.filler.merge(total, w.step(i), 0, rowsOnly)
	}
	return total
}

// Read is Total for a report.
func (w *Window) Read(threads int) *Set {
	total := w.Total()
	if w.size == 0 {
		w.filler.countPairs(w.back, total, threads)
	}
	return total
}

// Recycle takes back what Read gave, since fresh bins cost more than filling them. Any goroutine may call it.
func (w *Window) Recycle(total *Set) {
	if slices.ContainsFunc(total.states, keepsRows) {
		return
	}
	total.Reset()
	w.totals.Put(total)
}

// Steps returns what Merge takes, in new sets.
func (w *Window) Steps() (steps []*Set) {
	if w.size == 0 {
		return []*Set{w.Total()}
	}
	for i := range w.steps {
		steps = append(steps, NewSet(w.filler.plan))
		w.filler.Merge(steps[i], w.step(i), 0)
	}
	return steps
}

// Merge adds, step by step, the Steps of a window of the same size and age.
func (w *Window) Merge(steps []*Set, epochs int64) {
	if w.size == 0 {
		w.keep(steps[0], epochs)
		return
	}
	for i, theirs := range steps {
		w.filler.Merge(w.step(i), theirs, epochs)
		w.bound(w.step(i))
	}
	w.rebuild()
}

// mark notes what the merge of next's totals that follows will overwrite.
func (s *Set) mark(p *plan.Plan, next *Set) {
	s.marks = append(s.marks, s.Rows)
	s.oldRanges = append(s.oldRanges, s.ranges...)
	for i, st := range s.states {
		if bounded, ok := st.(totals.Totals); ok {
			bounded.Mark(next.states[i], &s.journal)
		}
	}
	for value, slice := range next.settled {
		s.ensureSlice(p, value).mark(p, slice)
	}
}

// undo takes back the last merge that was marked, which was of next.
func (s *Set) undo(next *Set) {
	s.Rows = totals.Pop(&s.marks, 1)[0]
	copy(s.ranges, totals.Pop(&s.oldRanges, len(s.ranges)))
	for i := len(s.states) - 1; i >= 0; i-- {
		if bounded, ok := s.states[i].(totals.Totals); ok {
			bounded.Undo(next.states[i], &s.journal)
		}
	}
	for value, slice := range next.settled {
		own := s.settled[value]
		own.undo(slice)
		if len(own.marks) == 0 {
			delete(s.settled, value)
		}
	}
}
