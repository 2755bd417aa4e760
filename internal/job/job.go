package job

import (
	"context"
	"errors"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/saved"
	"github.com/assay-eval/assay/source"
)

// A Job is a request that is ready for its rows.
type Job struct {
	Config  assay.Config
	Columns source.Options
	// ByGroup says that some metric may be computed by group.
	ByGroup bool
	// KeepsState says that State will be asked for more than the report.
	KeepsState bool
	// EachStep, if set, gets each step's report with its failures, which Run then does not keep.
	EachStep func(*assay.Report) error
	// Filled, if set, gets the state once all rows are in, and before they are reported on if that is a step of its own.
	Filled func(context.Context, saved.State) error
	// Notices come first in the report.
	Notices []string

	stepRows *int64
	target   target
	judge    *Judge
}

// A target takes the rows: an evaluator, or some monitors.
type target interface {
	Extend(assay.Batch) error
	EndStep()
	// Rows counts all rows that were taken, and not those filtered out or skipped.
	Rows() int64
	Report(context.Context) (*assay.Report, error)
}

// New checks all that can be checked before any row is read.
func New(r *Request) (*Job, error) {
	cfg, judge, err := r.settings()
	if err != nil {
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
	j.target = p
	j.Columns.Shape = p.shape
	if p.choose {
		return j, nil
	}
	j.ByGroup, err = r.FitColumns(&cfg, &j.Columns)
	return j, Misused(err)
}

// settings returns the request's config and judge, fitted to each other.
func (r *Request) settings() (assay.Config, *Judge, error) {
	if r.Window != nil && r.StepRows == nil {
		return assay.Config{}, nil, errors.New("--window counts steps; say how long one is with --step-rows")
	}
	cfg, err := r.Config()
	if err != nil {
		return cfg, nil, err
	}
	judge, err := r.Judge()
	if err != nil {
		return cfg, nil, err
	}
	if err := judge.fit(&cfg, r.Monitors != ""); err != nil {
		return cfg, nil, err
	}
	return cfg, judge, checkWithoutShape(cfg)
}

// checkWithoutShape checks the settings that do not depend on the shape of the rows.
func checkWithoutShape(cfg assay.Config) error {
	cfg.Metrics = []string{"count"}
	cfg.Classes = nil
	cfg.Device = assay.CPU
	_, err := assay.New(cfg)
	return err
}

// State returns what Run has filled.
func (j *Job) State() saved.State {
	if p, ok := j.target.(*pending); ok {
		return saved.State{Evaluator: p.ev}
	}
	return saved.State{Monitors: j.target.(*saved.Monitors)}
}

// Run reads the rows, and reports on them.
func (j *Job) Run(ctx context.Context, rows Rows) (*assay.Report, error) {
	notices := slices.Clone(j.Notices)
	j.Columns.Notice = func(text string) {
		if !slices.Contains(notices, text) {
			notices = append(notices, text)
		}
	}
	report, err := j.evaluate(ctx, rows)
	if err != nil {
		return nil, err
	}
	report.Notices = slices.Insert(report.Notices, 0, notices...)
	if !j.streamed() {
		j.judge.Check(report)
	}
	if p, ok := j.target.(*pending); ok {
		return report, addCharts(ctx, report, p.charts)
	}
	return report, nil
}

func (j *Job) evaluate(ctx context.Context, rows Rows) (*assay.Report, error) {
	if j.stepRows != nil {
		report, err := j.readSteps(ctx, rows)
		if err != nil {
			return nil, err
		}
		return report, j.tellFilled(ctx)
	}
	p, ok := j.target.(*pending)
	if ok && rows.AsGiven != nil && j.Filled == nil && p.suitsDevice() {
		return p.evaluate(ctx, rows, j.Columns)
	}
	if err := j.read(ctx, rows); err != nil {
		return nil, err
	}
	if err := j.tellFilled(ctx); err != nil {
		return nil, err
	}
	return j.target.Report(ctx)
}

func (j *Job) tellFilled(ctx context.Context) error {
	if j.Filled == nil {
		return nil
	}
	if p, ok := j.target.(*pending); ok {
		if err := p.startIfEmpty(); err != nil {
			return err
		}
	}
	return j.Filled(ctx, j.State())
}

func (j *Job) read(ctx context.Context, rows Rows) error {
	p, ok := j.target.(*pending)
	if !ok {
		return rows.Read(ctx, j.Columns, j.target.Extend)
	}
	// Files that are each in order often share groups, and then half the work or so would be lost.
	oneInput := len(p.request.Inputs()) <= 1 && j.Columns.Doc == ""
	p.guess = j.ByGroup && j.Columns.Group != "" && !j.KeepsState && oneInput && rows.Again()
	return p.read(ctx, rows, j.Columns)
}
