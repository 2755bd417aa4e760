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
func NewMonitors(base assay.Config, specs []monitor.Spec) (m *Monitors, err error) {
	m = &Monitors{Registry: monitor.New(base)}
	for i := range specs {
		specs[i].Phase = monitor.Join
	}
	if err := m.Registry.Register(specs...); err != nil {
		return nil, err
	}
	return m, m.startCounting()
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
	m.rows, err = assay.New(assay.Config{Metrics: []string{"count"}, Where: base.Where, Window: base.Window, Threads: base.Threads})
	return err
}

// Extend feeds a batch, and leaves a window's step open.
func (m *Monitors) Extend(b assay.Batch) error {
	if err := m.Registry.Extend(b); err != nil {
		return err
	}
	return m.rows.Extend(assay.Batch{Columns: b.Columns, Keep: b.Keep, Position: b.Position})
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

func (m *Monitors) merge(other *Monitors) error {
	if err := inner.Of(m.rows).CheckMerge(other.rows); err != nil {
		return err
	}
	if err := m.Registry.Merge(other.Registry); err != nil {
		return err
	}
	return m.rows.Merge(other.rows)
}
