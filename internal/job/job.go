package job

import (
	"context"
	"errors"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/saved"
	"github.com/assay-eval/assay/internal/table"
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
	// Alarm, if set, is told at once of each step's failures, and of rows that came late, while a pipe is followed or EachStep is set.
	Alarm func(failures, notices []string)
	// Filled, if set, gets the state once all rows are in, and before they are reported on if that is a step of its own.
	Filled func(context.Context, saved.State) error
	// Notices come first in the report.
	Notices []string

	request *Request
	target  target // nil for a job of saved states
	state   saved.State
	judge   *Judge
	// unasked says that nobody typed the metrics, so that those which need labels can be dropped.
	unasked bool
}

// A target takes the rows: an evaluator, or some monitors.
type target interface {
	Extend(assay.Batch) error
	EndStep()
	// Rows counts all rows that were taken, and not those filtered out or skipped.
	Rows() int64
	Report(context.Context) (*assay.Report, error)
	State() (saved.State, error)
}

// New checks all that can be checked before any row is read. It does not look into files, as Open does.
func New(r *Request) (*Job, error) {
	j := &Job{unasked: r.Metrics == nil && !r.isOfLists()}
	return j, j.start(r)
}

func (j *Job) start(r *Request) error {
	cfg, judge, err := r.settings()
	if err != nil {
		return Misused(err)
	}
	if err := r.CheckDevice(); err != nil {
		return err
	}
	j.request = r
	j.judge = judge
	j.Config = cfg
	j.Columns = r.Columns(&cfg)
	j.ByGroup = len(cfg.Metrics) == 0
	if r.HasTasks() {
		return j.useMonitors()
	}
	p := &pending{config: cfg, request: r, judge: judge, choose: len(cfg.Metrics) == 0}
	j.target = p
	j.Columns.Shape = p.shape
	if p.choose {
		return nil
	}
	j.ByGroup, err = r.FitColumns(&cfg, &j.Columns)
	return Misused(err)
}

// settings returns the request's config and judge, fitted to each other.
func (r *Request) settings() (assay.Config, *Judge, error) {
	if r.Window != nil && !r.hasSteps() {
		return assay.Config{}, nil, errors.New("--window counts steps; say how long one is with --step-rows, or with --time and --step")
	}
	cfg, err := r.Config()
	if err != nil {
		return cfg, nil, err
	}
	judge, err := r.Judge()
	if err != nil {
		return cfg, nil, err
	}
	if err := judge.fit(&cfg, r); err != nil {
		return cfg, nil, err
	}
	return cfg, judge, checkWithoutShape(cfg)
}

// checkWithoutShape checks the settings that do not depend on the shape of the rows.
func checkWithoutShape(cfg assay.Config) error {
	cfg.Metrics = []string{"count"}
	cfg.Classes = nil
	cfg.Run = ""
	cfg.Device = assay.CPU
	_, err := assay.New(cfg)
	return err
}

// Run reads the rows, and reports on them. A job of saved states has no use for rows.
func (j *Job) Run(ctx context.Context, rows Rows) (report *assay.Report, err error) {
	if j.target == nil {
		report, err = j.reportOnState(ctx)
	} else {
		report, err = j.reportOnRows(ctx, rows)
	}
	if err != nil {
		return nil, err
	}
	report.Notices = slices.Insert(report.Notices, 0, j.Notices...)
	return report, nil
}

func (j *Job) reportOnRows(ctx context.Context, rows Rows) (report *assay.Report, err error) {
	err = j.withRows(rows, func() (err error) {
		report, err = j.evaluate(ctx, rows)
		return err
	})
	if err != nil {
		return nil, err
	}
	if !j.streamed() {
		j.judge.Check(report)
	}
	if err := j.addByQuery(ctx, report); err != nil {
		return nil, err
	}
	if !j.request.Charts {
		return report, nil
	}
	report.Source = j.request.source(true)
	if p, ok := j.target.(*pending); ok {
		return report, j.judge.addForPage(ctx, report, p.ev, p.charts)
	}
	return report, j.judge.addTasksForPage(ctx, report, j.target.(judgedMonitors).Monitors)
}

// addByQuery adds what a report says of the judgements, and if asked of each group.
func (j *Job) addByQuery(ctx context.Context, report *assay.Report) (err error) {
	p, isOne := j.target.(*pending)
	switch {
	case j.request.PerGroup && (!isOne || j.request.hasSteps()):
		return Misused(errors.New("values for each query go with neither tasks nor steps; leave one out"))
	case !isOne:
		return nil
	case j.request.PerGroup:
		report.PerGroup, err = ListGroups(ctx, p.ev)
	}
	if err != nil {
		return err
	}
	report.Tag = j.request.runTag(ctx)
	return j.request.noteUnjudged(ctx, report, p.ev)
}

func (j *Job) notice(text string) {
	if !slices.Contains(j.Notices, text) {
		j.Notices = append(slices.Clip(j.Notices), text)
	}
}

// withRows calls read, and once more for just the drifts if a comparison of two sets of rows finds no labels.
func (j *Job) withRows(rows Rows, read func() error) error {
	j.Columns.Notice = j.notice
	err := read()
	var absent *table.Absent
	lacksLabels := errors.As(err, &absent) && absent.Want.Flag == "--label" && j.request.Label == nil
	if !lacksLabels || !j.judge.against || !j.unasked || !rows.Again() {
		return err
	}
	unlabelled := *j.request
	unlabelled.Metrics = plan.MissingDrifts(nil)
	progress := j.Columns.Progress
	if j.start(&unlabelled) != nil {
		return err
	}
	j.Columns.Notice = j.notice
	j.Columns.Progress = progress
	j.notice(`there is no column "label", so only the scores are compared; if there are labels, name them with --label`)
	return read()
}

func (j *Job) evaluate(ctx context.Context, rows Rows) (*assay.Report, error) {
	if j.Config.Clock != nil {
		return j.readByClock(ctx, rows)
	}
	if j.request.StepRows != nil {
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
	state, err := j.target.State()
	if err != nil {
		return err
	}
	return j.Filled(ctx, state)
}

func (j *Job) read(ctx context.Context, rows Rows) error {
	p, ok := j.target.(*pending)
	if !ok {
		return rows.Read(ctx, j.Columns, j.target.Extend)
	}
	// Files that are each in order often share groups, and then half the work or so would be lost.
	oneInput := len(p.request.Inputs()) <= 1 && j.Columns.Doc == "" && !p.request.isOfLists() && !p.request.PerGroup
	p.guess = j.ByGroup && j.Columns.Group != "" && !j.KeepsState && oneInput && rows.Again()
	if p.request.Find != nil && rows.columnar != nil && rows.columnar() {
		return p.readUnsearched(ctx, rows, j.Columns)
	}
	return p.read(ctx, rows, j.Columns)
}
