package job

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/saved"
	"github.com/assay-eval/assay/internal/storage"
	"github.com/assay-eval/assay/monitor"
	"github.com/assay-eval/assay/source"
)

// ReadMonitors reads the monitors of a file.
func ReadMonitors(path string) ([]monitor.Spec, error) { return readPath(path, monitor.ReadSpecs) }

func readPath[T any](path string, read func(io.Reader) (T, error)) (value T, err error) {
	text, err := storage.ReadFile(context.Background(), path)
	if err != nil {
		return value, err
	}
	value, err = read(bytes.NewReader(text))
	if err != nil {
		return value, fmt.Errorf("%s: %w", path, err)
	}
	return value, nil
}

// HasTasks reports whether tasks or monitors take the place of one set of metrics.
func (r *Request) HasTasks() bool { return r.Monitors != "" || r.Tasks != nil }

// NewMonitors returns the request's tasks and monitors, with no rows.
func (r *Request) NewMonitors(base assay.Config) (*saved.Monitors, error) {
	file, err := r.readTasks()
	if err != nil {
		return nil, err
	}
	if file.Monitors != nil {
		own := *r
		if r.Positives != nil { // The key is theirs.
			own.Key = ""
		}
		if err := own.checkFlags("config group shows like relevant-from key"); err != nil {
			return nil, Misused(err)
		}
	}
	all, err := r.inPhase(base, file)
	if err != nil && r.Monitors != "" {
		return nil, fmt.Errorf("%s: %w", r.Monitors, err)
	}
	return all, Misused(err)
}

func (r *Request) readTasks() (monitor.File, error) {
	if r.Tasks == nil {
		return readPath(r.Monitors, monitor.ReadFile)
	}
	file, err := monitor.ReadFile(bytes.NewReader(slices.Concat([]byte("tasks: "), r.Tasks))) // JSON is YAML too.
	if err != nil {
		return file, Misused(errors.New(strings.TrimPrefix(err.Error(), "line 1: ")))
	}
	return file, nil
}

func (r *Request) inPhase(base assay.Config, file monitor.File) (*saved.Monitors, error) {
	if r.Phase == "" {
		return saved.NewMonitors(base, file)
	}
	wanted := monitor.Update
	if r.Phase == "join" {
		wanted = monitor.Join
	}
	file.Monitors = slices.DeleteFunc(file.Monitors, func(s monitor.Spec) bool { return s.Phase != wanted })
	if len(file.Monitors) == 0 {
		return nil, fmt.Errorf("no monitor is in phase %s; choose the other, or leave out --phase", r.Phase)
	}
	return saved.NewMonitors(base, file)
}

func (j *Job) useMonitors() error {
	all, err := j.request.NewMonitors(j.Config)
	if err != nil {
		return err
	}
	if err := j.judge.checkModels(all); err != nil {
		return err
	}
	j.ByGroup = false
	j.target = judgedMonitors{all, j.judge}
	UseMonitorColumns(&j.Columns, all.Registry)
	return nil
}

// checkModels refuses a comparison of models if a task has only one.
func (j *Judge) checkModels(all *saved.Monitors) error {
	if !j.paired || j.against {
		return nil
	}
	tasks := all.Registry.Tasks()
	if len(tasks) < len(all.Registry.Names()) {
		return Misused(errMonitorsAlone)
	}
	for _, t := range tasks {
		if len(t.Pred) < 2 {
			return Misused(fmt.Errorf("task %q has one model; list two in its pred, as [old, new], or name other rows with --baseline", t.Name))
		}
	}
	return nil
}

// UseMonitorColumns makes c read the columns of the monitors in some phases, or all, in place of labels and scores.
func UseMonitorColumns(c *source.Options, registry *monitor.Registry, phases ...monitor.Phase) {
	lists, numbers, ids := inner.Of(registry).Columns(phases...)
	c.Label = nil
	c.Pred = nil
	c.Lists = lists
	c.Numbers = numbers
	for _, name := range ids {
		if !slices.Contains(c.Columns, name) {
			c.Columns = append(c.Columns, name)
		}
	}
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

// ReportOnMonitors is ReportOn for all of some monitors.
func (r *Request) ReportOnMonitors(ctx context.Context, all *saved.Monitors) (*assay.Report, error) {
	judge, err := r.Judge()
	if err != nil {
		return nil, Misused(err)
	}
	if r.Metrics != nil {
		return nil, Misused(errors.New("tasks name their own metrics; ask for none"))
	}
	if err := judge.checkModels(all); err != nil {
		return nil, err
	}
	report, err := judge.reportOnSteps(ctx, saved.State{Monitors: all}, nil)
	if err != nil {
		return nil, err
	}
	judge.Check(report)
	if !r.Charts {
		return report, nil
	}
	report.Source = r.source(false)
	return report, judge.addTasksForPage(ctx, report, all)
}

// addTasksForPage draws the curves that each task has the scores for.
func (j *Judge) addTasksForPage(ctx context.Context, r *assay.Report, all *saved.Monitors) error {
	for _, t := range all.Registry.Tasks() {
		own, err := all.Registry.ReadWith(ctx, t.Name, j.onlyForPage)
		if err != nil {
			return err
		}
		r.Curves = append(r.Curves, own.Curves...)
		r.Tallies = append(r.Tallies, own.Tallies...)
	}
	return nil
}

func (j *Judge) onlyForPage(ctx context.Context, _ string, ev *assay.Evaluator) (*assay.Report, error) {
	r := new(assay.Report)
	return r, j.addForPage(ctx, r, ev, hostOfState(ev))
}
