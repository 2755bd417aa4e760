package plan

import "slices"

// A Window keeps the last few steps, at a cost per step that does not grow with
// their number, and without ever subtracting, so that nothing drifts.
//
// The newer steps are merged into back as they come. The older ones are in front,
// merged newest first, so that the oldest expires by undoing the last merge. When
// front runs out, it is built again from all the steps.
type Window struct {
	size        int    // 0 keeps everything, in back
	steps       []*Set // oldest first; they never change
	front, back *Set
	undo        []func()
	worker      *Worker
}

// NewWindow returns an empty window of size steps, or of all if size is 0.
func (p *Plan) NewWindow(size int) *Window {
	return &Window{size: size, front: p.NewSet(), back: p.NewSet(), worker: p.NewWorker()}
}

// Push adds a step, made by merging alone, and expires the oldest if the window is full.
func (w *Window) Push(step *Set) {
	if w.size == 0 {
		w.worker.Merge(w.back, step, 0)
		return
	}
	if w.steps = append(w.steps, step); len(w.steps) > w.size {
		w.steps[0], w.steps = nil, w.steps[1:]
		if len(w.undo) == 0 {
			w.rebuild()
			return
		}
		last := len(w.undo) - 1
		w.undo[last]()
		w.undo[last], w.undo = nil, w.undo[:last]
	}
	w.worker.Merge(w.back, step, 0)
}

func (w *Window) rebuild() {
	w.front, w.back, w.undo = w.worker.plan.NewSet(), w.worker.plan.NewSet(), nil
	for _, step := range slices.Backward(w.steps) {
		w.undo = append(w.undo, w.front.mark(step))
		w.worker.Merge(w.front, step, 0)
	}
}

// Total returns the rows in the window, in a new set.
func (w *Window) Total() *Set {
	total := w.worker.plan.NewSet()
	w.worker.Merge(total, w.front, 0)
	w.worker.Merge(total, w.back, 0)
	return total
}

// Steps returns what Merge takes. Later changes to w leave it alone.
func (w *Window) Steps() []*Set {
	if w.size == 0 {
		return []*Set{w.Total()}
	}
	return slices.Clone(w.steps)
}

// Merge adds, step by step, the Steps of a window of the same size and age.
func (w *Window) Merge(steps []*Set, epochs int64) {
	if w.size == 0 {
		w.worker.Merge(w.back, steps[0], epochs)
		return
	}
	for i, theirs := range steps {
		both := w.worker.plan.NewSet()
		w.worker.Merge(both, w.steps[i], 0)
		w.worker.Merge(both, theirs, epochs)
		w.steps[i] = both
	}
	w.rebuild()
}
