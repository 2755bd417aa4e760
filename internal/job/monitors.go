package job

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/saved"
	"github.com/assay-eval/assay/monitor"
	"github.com/assay-eval/assay/source"
)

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
	if phase != "" {
		wanted := monitor.Update
		if phase == "join" {
			wanted = monitor.Join
		}
		specs = slices.DeleteFunc(specs, func(s monitor.Spec) bool { return s.Phase != wanted })
	}
	if len(specs) == 0 {
		return fmt.Errorf("%s: no monitor is in phase %s; choose the other, or leave out --phase", path, phase)
	}
	all, err := saved.NewMonitors(j.Config, specs)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	j.target = judgedMonitors{all, j.judge}
	UseMonitorColumns(&j.Columns, all.Registry)
	return nil
}

// UseMonitorColumns makes c read the columns of the monitors in some phases, or all, in place of labels and scores.
func UseMonitorColumns(c *source.Options, registry *monitor.Registry, phases ...monitor.Phase) {
	numbers, ids := registry.Columns(phases...)
	c.Label = nil
	c.Pred = nil
	c.Numbers = numbers
	c.Columns = append(c.Columns, ids...)
}

// judgedMonitors is monitors as the target of a job.
type judgedMonitors struct {
	*saved.Monitors
	judge *Judge
}

func (m judgedMonitors) State() (saved.State, error) { return saved.State{Monitors: m.Monitors}, nil }

func (m judgedMonitors) Report(ctx context.Context) (*assay.Report, error) {
	return m.ReportWith(ctx, m.judge.ReportMonitor)
}
