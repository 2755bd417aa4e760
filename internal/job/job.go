package job

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/metric"
	"github.com/assay-eval/assay/monitor"
	"github.com/assay-eval/assay/source"
)

// Rows is an input.
type Rows struct {
	// Read is source.Read, wherever the rows lie.
	Read func(ctx context.Context, columns source.Options, add func(assay.Batch) error) error
	// Again reports whether Read may be called once more.
	Again func() bool
	// Whole says that they come in one batch.
	Whole bool
	// AsGiven, if set, is a Read of one batch that leaves columns on the GPU where they are.
	AsGiven func(columns source.Options) (assay.Batch, error)
}

// FileRows returns the rows of the request's files.
func (r *Request) FileRows() Rows {
	return Rows{
		Read: func(ctx context.Context, columns source.Options, add func(assay.Batch) error) error {
			if r.Key != "" {
				return r.readKeyed(ctx, columns, add)
			}
			return source.Read(ctx, r.Files, columns, add)
		},
		Again: func() bool { return source.Size(r.Inputs()) > 0 },
	}
}

// InMemory returns rows that are not in files, unless the request joins files to them.
func (r *Request) InMemory(rows Rows) Rows {
	if len(r.Inputs()) > 0 || r.Doc != "" {
		rows.AsGiven = nil
		rows.Read = func(context.Context, source.Options, func(assay.Batch) error) error {
			return Misused(errors.New("--qrels, --doc and files of scores, groups or weights go only with rows from files; give a path, or join them first"))
		}
	}
	return rows
}

// A Job is a request that is ready for its rows.
type Job struct {
	Config  assay.Config
	Columns source.Options
	// ByGroup says that some metric may be computed by group.
	ByGroup bool
	// KeepsState says that State will be asked for more than the report.
	KeepsState bool
	// EachStep, if set, gets each step's report, which Run then does not keep.
	EachStep func(*assay.Report) error

	stepRows *int64
	target   target
	judge    *Judge
}

// A target takes the rows: an evaluator, or some monitors.
type target interface {
	source.Window
	Report(context.Context) (*assay.Report, error)
}

// New checks all that can be checked before any row is read.
func New(r *Request) (*Job, error) {
	if r.Window != nil && r.StepRows == nil {
		return nil, Misused(errors.New("--window counts steps; say how long one is with --step-rows"))
	}
	cfg, err := r.Config()
	if err != nil {
		return nil, Misused(err)
	}
	judge, err := r.Judge()
	if err == nil {
		err = judge.fit(&cfg, r.Monitors != "")
	}
	if err != nil {
		return nil, Misused(err)
	}
	probe := cfg
	probe.Metrics, probe.Classes, probe.Device = []string{"count"}, nil, assay.CPU
	if _, err := assay.New(probe); err != nil {
		return nil, Misused(err)
	}
	if err := r.CheckDevice(); err != nil {
		return nil, err
	}
	j := &Job{Config: cfg, Columns: r.Columns(&cfg), ByGroup: len(cfg.Metrics) == 0, stepRows: r.StepRows, judge: judge}
	if r.Monitors != "" {
		return j, j.useMonitors(r.Monitors, r.Phase)
	}
	p := &pending{config: cfg, request: r, judge: judge, choose: len(cfg.Metrics) == 0}
	if j.target, j.Columns.Shape = p, p.shape; p.choose {
		return j, nil
	}
	j.ByGroup, err = r.FitColumns(&cfg, &j.Columns)
	return j, Misused(err)
}

// FitColumns checks the specs, and drops the default columns that none needs. A
// column that was named is read and checked, so that the metrics asked for never
// change which rows count.
func (r *Request) FitColumns(cfg *assay.Config, c *source.Options) (byGroup bool, err error) {
	specs, err := cfg.Specs()
	label, pred := r.Label != nil || cfg.NegativeRate != 0, r.Pred != nil
	for _, s := range specs {
		label, pred = label || s.Label != metric.NoLabel || s.Option("labels") == "sign", pred || s.Score != metric.NoScore
		formula, ok := s.Read.(metric.OverGroups)
		byGroup = byGroup || ok && !formula.Whole
		if s.Group && c.Group == "" && c.GroupFile == "" && c.Qrels == "" && len(c.PredFiles) == 0 { // LibSVM may bring its own.
			return false, fmt.Errorf("%s is computed per group; name the column of user or query ids with --group", s.Text)
		}
		if formula.DocumentOrder && c.Doc == "" && c.Qrels == "" {
			return false, fmt.Errorf("%s orders ties by document; name the column of document ids with --doc, or add :ties=input", s.Text)
		}
	}
	if !label {
		c.Label = nil
	}
	if !pred {
		c.Pred = nil
	}
	return byGroup, err
}

// ReadMonitors reads a monitor file.
func ReadMonitors(path string) ([]monitor.Spec, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	specs, err := monitor.Load(file)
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
	all, err := monitor.NewAll(j.Config, specs...)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	numbers, ids := all.Columns()
	j.target, j.Columns.Label, j.Columns.Pred, j.Columns.Numbers, j.Columns.Columns = all, nil, nil, numbers, append(j.Columns.Columns, ids...)
	return nil
}

// State returns what Run has filled.
func (j *Job) State() State {
	if p, ok := j.target.(*pending); ok {
		return State{Evaluator: p.ev}
	}
	return State{Monitors: j.target.(*monitor.All)}
}

// Run reads the rows, and reports on them.
func (j *Job) Run(ctx context.Context, rows Rows) (report *assay.Report, err error) {
	var notices []string
	j.Columns.Notice = func(text string) {
		if !slices.Contains(notices, text) {
			notices = append(notices, text)
		}
	}
	p, _ := j.target.(*pending)
	switch {
	case j.stepRows != nil:
		report, err = j.readSteps(ctx, rows)
	case p != nil && rows.AsGiven != nil && p.suitsDevice():
		report, err = p.evaluate(ctx, rows, j.Columns)
	default:
		if err = j.read(ctx, rows); err == nil {
			report, err = j.target.Report(ctx)
		}
	}
	if err != nil {
		return nil, err
	}
	report.Notices = slices.Insert(report.Notices, 0, notices...)
	j.judge.Check(report)
	if p != nil {
		err = addCharts(ctx, report, p.charts)
	}
	return report, err
}

func (j *Job) read(ctx context.Context, rows Rows) error {
	p, ok := j.target.(*pending)
	if !ok {
		return rows.Read(ctx, j.Columns, j.target.Extend)
	}
	// Files that are each in order often share groups, and then half the work or so would be lost.
	one := len(p.request.Inputs()) <= 1 && j.Columns.Doc == ""
	p.config.GuessAdjacent = j.ByGroup && j.Columns.Group != "" && !j.KeepsState && one && rows.Again()
	return p.read(ctx, rows, j.Columns)
}

func (j *Job) readSteps(ctx context.Context, rows Rows) (*assay.Report, error) {
	results, noticed := []assay.Result{}, 0
	steps := source.Steps{Window: j.target, Rows: *j.stepRows, Ended: func() error {
		r, err := j.target.Report(ctx)
		switch {
		case err != nil:
			return err
		case j.EachStep != nil:
			return j.EachStep(r)
		}
		for _, res := range r.Results {
			results, noticed = append(results, res), noticed+min(len(res.Notices), 1)
		}
		return nil
	}}
	if err := rows.Read(ctx, j.Columns, steps.Add); err != nil {
		return nil, err
	}
	if err := steps.Flush(); err != nil {
		return nil, err
	}
	last, err := j.target.Report(ctx) // for its notices, which also count rows skipped after the last step
	if err != nil {
		return nil, err
	}
	if last.Rows, last.Results = j.target.Rows(), results; noticed > 0 {
		last.Notices = append(last.Notices, fmt.Sprintf("%d results have notices, which the JSON shows; any listed here are the last step's", noticed))
	}
	return last, nil
}
