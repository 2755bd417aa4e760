package job

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/monitor"
)

// Monitors feeds every row to every monitor of a registry, and reports on them together.
type Monitors struct {
	Registry *monitor.Registry
	rows     *assay.Evaluator // counts those that Config.Where leaves
}

// newMonitors puts all the monitors in the current phase.
func newMonitors(base assay.Config, specs []monitor.Spec) (m *Monitors, err error) {
	m = &Monitors{Registry: monitor.New(base)}
	for i := range specs {
		specs[i].Phase = monitor.Join
	}
	if err := m.Registry.Register(specs...); err != nil {
		return nil, err
	}
	return m, m.startCounting()
}

func loadMonitors(r io.Reader, local assay.Config) (m *Monitors, err error) {
	m = &Monitors{Registry: monitor.New(local)}
	m.rows, err = inner.Of(m.Registry).Load(r)
	if err == nil && m.rows == nil {
		err = m.startCounting()
	}
	return m, err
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

// Report joins the monitors' reports. Its Rows counts those offered to them.
func (m *Monitors) Report(ctx context.Context) (*assay.Report, error) {
	all, err := m.rows.Report(ctx)
	if err != nil {
		return nil, err
	}
	all.Results = all.Results[:0]
	all.Notices = all.Notices[:0]
	for _, name := range m.Registry.Names() {
		r, err := m.Registry.Read(ctx, name)
		if err != nil {
			return nil, err
		}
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

// ReadMonitors reads a monitor file.
func ReadMonitors(path string) ([]monitor.Spec, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	specs, err := monitor.ReadSpecs(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return specs, nil
}

func (j *Job) useMonitors(path, phase string) error {
	specs, err := ReadMonitors(path)
	if err != nil {
		return err
	}
	specs = slices.DeleteFunc(specs, func(s monitor.Spec) bool { return phase != "" && (s.Phase == monitor.Join) != (phase == "join") })
	if len(specs) == 0 {
		return fmt.Errorf("%s: no monitor is in phase %s; choose the other, or leave out --phase", path, phase)
	}
	all, err := newMonitors(j.Config, specs)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	numbers, ids := all.Registry.Columns()
	j.target = all
	j.Columns.Label = nil
	j.Columns.Pred = nil
	j.Columns.Numbers = numbers
	j.Columns.Columns = append(j.Columns.Columns, ids...)
	return nil
}
