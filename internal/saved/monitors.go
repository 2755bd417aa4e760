package saved

import (
	"context"
	"io"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/monitor"
)

// Monitors feeds every row to every monitor of a registry, and reports on them together.
type Monitors struct {
	Registry *monitor.Registry
	rows     *assay.Evaluator // counts those that Config.Where leaves
}

// NewMonitors puts all the monitors in the current phase.
func NewMonitors(base assay.Config, file monitor.File) (m *Monitors, err error) {
	m = &Monitors{Registry: monitor.New(base)}
	for i := range file.Monitors {
		file.Monitors[i].Phase = monitor.Join
	}
	if err := m.Registry.Register(file.Monitors...); err != nil {
		return nil, err
	}
	if err := m.Registry.RegisterTasks(file.Tasks...); err != nil {
		return nil, err
	}
	return m, m.startCounting()
}

// Empty returns the same monitors with no rows.
func (m *Monitors) Empty() (*Monitors, error) {
	registry, err := inner.Of(m.Registry).Empty()
	if err != nil {
		return nil, err
	}
	empty := &Monitors{Registry: registry}
	return empty, empty.startCounting()
}

// Evaluators returns each monitor's, and last the one that counts the rows.
func (m *Monitors) Evaluators() (all []*assay.Evaluator) {
	for _, ev := range inner.Of(m.Registry).Evaluators {
		all = append(all, ev)
	}
	return append(all, m.rows)
}

// With returns the same monitors with the rows of others like their Evaluators.
func (m *Monitors) With(all []*assay.Evaluator) (*Monitors, error) {
	other, err := m.Empty()
	if err != nil {
		return nil, err
	}
	for i, name := range other.Registry.Names() {
		if err := inner.Of(other.Registry).Replace(name, all[i]); err != nil {
			return nil, err
		}
	}
	other.rows = all[len(all)-1]
	return other, nil
}

func loadMonitors(r io.Reader, local assay.Config) (*Monitors, error) {
	registry := monitor.New(local)
	rows, err := inner.Of(registry).Load(r)
	if err != nil {
		return nil, err
	}
	m := &Monitors{Registry: registry, rows: rows}
	if rows == nil { // The library saved it, and counts none.
		return m, m.startCounting()
	}
	return m, nil
}

func (m *Monitors) startCounting() (err error) {
	base := m.Registry.Config()
	cfg := assay.Config{Metrics: []string{"count"}, Where: base.Where, Window: base.Window, Clock: base.Clock, Threads: base.Threads}
	cfg.SkipMissing = base.SkipMissing && base.Clock != nil // for a missing time
	m.rows, err = assay.New(cfg)
	return err
}

// Add is the registry's.
func (m *Monitors) Add(b assay.Batch) error {
	if err := m.Registry.Add(b); err != nil {
		return err
	}
	return m.rows.Add(unlabelled(b))
}

// Extend feeds a batch, and leaves a window's step open. After a refusal the monitors are of no use.
func (m *Monitors) Extend(b assay.Batch) error {
	if err := inner.Of(m.Registry).Pour(b); err != nil {
		return err
	}
	return m.rows.Extend(unlabelled(b))
}

func unlabelled(b assay.Batch) assay.Batch {
	return assay.Batch{Columns: b.Columns, Keep: b.Keep, Position: b.Position}
}

// EndStep ends a window's step.
func (m *Monitors) EndStep() {
	m.Registry.EndStep()
	m.rows.EndStep()
}

// Rows returns how many rows have been offered to the monitors.
func (m *Monitors) Rows() int64 { return m.rows.Rows() }

// ReportWith joins the monitors' reports. Its Rows counts those offered to them.
func (m *Monitors) ReportWith(ctx context.Context, report monitor.Reporter) (*assay.Report, error) {
	all, err := m.rows.Report(ctx)
	if err != nil {
		return nil, err
	}
	all.Results = all.Results[:0]
	all.Notices = all.Notices[:0]
	for _, name := range m.Registry.Names() {
		r, err := m.Registry.ReadWith(ctx, name, report)
		if err != nil {
			return nil, err
		}
		all.Level = r.Level
		all.Results = append(all.Results, r.Results...)
		all.Notices = append(all.Notices, r.Notices...)
	}
	return all, nil
}

// Merge adds the rows of the same monitors.
func (m *Monitors) Merge(other *Monitors) error {
	if err := inner.Of(m.rows).CheckMerge(other.rows); err != nil {
		return err
	}
	if err := m.Registry.Merge(other.Registry); err != nil {
		return err
	}
	return m.rows.Merge(other.rows)
}
