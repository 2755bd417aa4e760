package monitor

import (
	"context"

	"github.com/assay-eval/assay"
)

// All feeds every row to every one of some monitors, whatever their phases, and
// reports on them together. It is how a file is evaluated under a monitor file.
type All struct {
	registry *Registry
	rows     *assay.Evaluator // counts those that base.Where leaves
}

// NewAll is New and Register, with all monitors in the current phase.
func NewAll(base assay.Config, specs ...Spec) (*All, error) {
	rows, err := newRowCounter(base)
	if err != nil {
		return nil, err
	}
	a := &All{New(base), rows}
	for _, s := range specs {
		s.Phase = Join
		if err := a.registry.Register(s); err != nil {
			return nil, err
		}
	}
	return a, nil
}

func newRowCounter(base assay.Config) (*assay.Evaluator, error) {
	return assay.New(assay.Config{Metrics: []string{"count"}, Where: base.Where, Window: base.Window, Threads: base.Threads})
}

// Extend feeds a batch, and leaves a window's step open.
func (a *All) Extend(b assay.Batch) error {
	if err := a.registry.Extend(b); err != nil {
		return err
	}
	return a.rows.Extend(assay.Batch{Columns: b.Columns, Keep: b.Keep, Position: b.Position})
}

// EndStep ends a window's step.
func (a *All) EndStep() {
	a.registry.EndStep()
	a.rows.EndStep()
}

// Rows returns how many rows have been offered to the monitors.
func (a *All) Rows() int64 { return a.rows.Rows() }

// Report joins the monitors' reports. Its Rows counts those offered to them.
func (a *All) Report(ctx context.Context) (*assay.Report, error) {
	all, err := a.rows.Report(ctx)
	if err != nil {
		return nil, err
	}
	all.Results, all.Notices = all.Results[:0], all.Notices[:0]
	for _, name := range a.registry.Names() {
		r, err := a.registry.Read(ctx, name)
		if err != nil {
			return nil, err
		}
		all.Results, all.Notices = append(all.Results, r.Results...), append(all.Notices, r.Notices...)
	}
	return all, nil
}

// Columns is Registry.Columns.
func (a *All) Columns() (numbers, ids []string) { return a.registry.Columns() }

// Registry returns the monitors, which share their rows with a.
func (a *All) Registry() *Registry { return a.registry }
