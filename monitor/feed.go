package monitor

import (
	"errors"
	"fmt"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/shape"
)

// A feed is the memory for one batch.
type feed struct {
	scratch column.Scratch
	preds   []assay.Column
	batches []assay.Batch
	owners  []*monitor // of each batch
}

// Add gives a batch's Columns, with its Weight, Keep and Position, to the tasks and the current
// phase's monitors. If one refuses it, none takes it. With a window it ends a step of those monitors.
func (r *Registry) Add(b assay.Batch) error { return r.feed(&b, adding) }

// Extend is Add, except that it leaves a window's step open.
func (r *Registry) Extend(b assay.Batch) error { return r.feed(&b, extending) }

// EndStep ends a window's step for the current phase's monitors.
func (r *Registry) EndStep() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.endStep()
}

func (r *Registry) endStep() {
	for _, m := range r.monitors {
		if m.isIn(r.phase) {
			m.ev.EndStep()
		}
	}
}

// A feeding is a way to give a batch.
type feeding int

const (
	adding feeding = iota
	extending
	pouring
)

// errNewShape says that a task's evaluator must be replaced, which takes the registry's lock alone.
var errNewShape = errors.New("the lists have a new length")

func (r *Registry) feed(b *assay.Batch, how feeding) error {
	endsStep := how == adding && r.base.Window != nil && r.base.Clock == nil
	if !endsStep {
		err := r.feedBesideOthers(b, how)
		if !errors.Is(err, errNewShape) {
			return err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.give(b, how, true); err != nil {
		return err
	}
	if endsStep {
		r.endStep()
	}
	return nil
}

func (r *Registry) feedBesideOthers(b *assay.Batch, how feeding) error {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.give(b, how, false)
}

// give needs the lock. alone says that it is not shared.
func (r *Registry) give(b *assay.Batch, how feeding, alone bool) error {
	f := r.pool.Get().(*feed)
	defer r.pool.Put(f)
	defer f.clear()
	if err := f.split(r, b, alone); err != nil {
		return err
	}
	if len(f.batches) > 1 && how != pouring { // One evaluator checks before it adds anyway.
		if err := f.each(b, (*assay.Evaluator).Check); err != nil {
			return err
		}
	}
	return f.each(b, (*assay.Evaluator).Extend)
}

func (f *feed) split(r *Registry, b *assay.Batch, alone bool) (err error) {
	for _, m := range r.monitors {
		switch {
		case m.Task != nil:
			err = f.pickTask(m, r.base, b, alone)
		case m.Phase == r.phase:
			from := len(f.preds)
			f.preds = append(f.preds, make([]assay.Column, len(m.selector.targets))...)
			f.batches, err = m.selector.split(f.batches, b, &f.scratch, f.preds[from:])
		}
		if err != nil {
			return fmt.Errorf("%v: %w", m.entry, err)
		}
		for len(f.owners) < len(f.batches) {
			f.owners = append(f.owners, m)
		}
	}
	return nil
}

// pickTask adds a task's batch. While the task has no rows, it takes the shape of that.
func (f *feed) pickTask(m *monitor, base assay.Config, b *assay.Batch, alone bool) error {
	own, widths, err := m.Task.pick(b)
	if err != nil {
		return err
	}
	f.batches = append(f.batches, own)
	wanted := m.Task.shapeOf(widths, base, m.config.Positive)
	switch {
	case sameShape(wanted, &m.config):
		return nil
	case m.ev.Rows() > 0:
		const problem = "the lists have another length from this row on; give each row one element for every class"
		return &assay.InputError{File: b.Position.File, Row: max(b.Position.Row, 1), Problem: problem}
	case !alone:
		return errNewShape
	}
	ev, err := shape.Refit(m.ev, wanted)
	if err != nil {
		return err
	}
	m.use(ev)
	return nil
}

// each returns the refusal of the earliest row.
func (f *feed) each(b *assay.Batch, do func(*assay.Evaluator, assay.Batch) error) (first error) {
	var firstRow int64
	for i, m := range f.owners {
		err := do(m.ev, f.batches[i])
		if err == nil {
			continue
		}
		var bad *assay.InputError
		if !errors.As(err, &bad) {
			return fmt.Errorf("%v: %w", m.entry, err)
		}
		m.blame(bad, b)
		if first == nil || bad.Row < firstRow {
			first = err
			firstRow = bad.Row
		}
	}
	return first
}

func (f *feed) clear() {
	clear(f.preds)
	clear(f.batches)
	f.preds = f.preds[:0]
	f.batches = f.batches[:0]
	f.owners = f.owners[:0]
	f.scratch.Reset()
}
