package monitor

import (
	"errors"
	"fmt"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
)

// A feed is the memory for one batch.
type feed struct {
	scratch column.Scratch
	preds   []assay.Column
	batches []assay.Batch
	owners  []*monitor // of each batch
}

// Add gives a batch's Columns, with its Weight, Keep and Position, to the current
// phase's monitors. If one refuses it, none takes it. With a window it ends a step of those monitors.
func (r *Registry) Add(b assay.Batch) error { return r.feed(&b, true) }

// Extend is Add, except that it leaves a window's step open.
func (r *Registry) Extend(b assay.Batch) error { return r.feed(&b, false) }

// EndStep ends a window's step for the current phase's monitors.
func (r *Registry) EndStep() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.endStep()
}

func (r *Registry) endStep() {
	for _, m := range r.monitors {
		if m.Phase == r.phase {
			m.ev.EndStep()
		}
	}
}

func (r *Registry) feed(b *assay.Batch, endsStep bool) error {
	endsStep = endsStep && r.base.Window != nil
	if endsStep {
		r.mu.Lock()
		defer r.mu.Unlock()
	} else {
		r.mu.RLock()
		defer r.mu.RUnlock()
	}
	f := r.pool.Get().(*feed)
	defer r.pool.Put(f)
	defer f.clear()
	if err := f.split(r, b); err != nil {
		return err
	}
	if len(f.batches) > 1 { // One evaluator checks before it adds anyway.
		if err := f.each(b, (*assay.Evaluator).Check); err != nil {
			return err
		}
	}
	if err := f.each(b, (*assay.Evaluator).Extend); err != nil {
		return err
	}
	if endsStep {
		r.endStep()
	}
	return nil
}

func (f *feed) split(r *Registry, b *assay.Batch) (err error) {
	for _, m := range r.monitors {
		if m.Phase != r.phase {
			continue
		}
		from := len(f.preds)
		f.preds = append(f.preds, make([]assay.Column, len(m.targets))...)
		f.batches, err = m.split(f.batches, b, &f.scratch, f.preds[from:])
		if err != nil {
			return fmt.Errorf("monitor %q: %w", m.Name, err)
		}
		for len(f.owners) < len(f.batches) {
			f.owners = append(f.owners, m)
		}
	}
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
			return fmt.Errorf("monitor %q: %w", m.Name, err)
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
