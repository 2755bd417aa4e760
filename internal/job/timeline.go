package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/clock"
	"github.com/assay-eval/assay/internal/saved"
)

// clock returns nil for a request that does not step by time.
func (r *Request) clock() (*assay.Clock, error) {
	switch {
	case r.Step == "" && r.Lateness != "":
		return nil, errors.New("--lateness says how long a step of the clock stays open; add --time and --step")
	case r.Step == "" && r.Time != "" && r.Within == "":
		return nil, errors.New("--time names the column for --step or --within; add one, or for slices by time use --by COLUMN:hour")
	case r.Step == "":
		return nil, nil
	case r.Curve != "":
		return nil, errors.New("a curve has no steps; leave out --step, and for one of each day use --by COLUMN:day")
	}
	if _, err := r.lateness(); err != nil {
		return nil, err
	}
	step, err := clock.ParseLength("step", r.Step)
	return &assay.Clock{Column: r.Time, Step: step}, err
}

// A timeline reports on the steps of a state's clock, in order.
type timeline struct {
	*series
	metrics []string // nil for the state's own

	replay     *saved.Replay // nil until a step is reported
	rows       int64
	empty      int
	firstEmpty string
	last       *assay.Report
}

// reportUpTo goes on to a step.
func (t *timeline) reportUpTo(ctx context.Context, state saved.State, step int64) (err error) {
	span := state.Span()
	step = min(step, span.Last)
	if span.Empty() || step < span.Oldest() {
		return nil
	}
	if t.replay == nil {
		t.replay, err = state.Replay()
	}
	memory := state.Config().Memory
	for err == nil && t.replay.Step() < step {
		rows := t.replay.Advance()
		t.rows += rows
		if t.replay.Due(span.Last) {
			err = cmp.Or(t.reportStep(ctx, rows), t.checkRoom(memory))
		}
	}
	return err
}

func (t *timeline) reportStep(ctx context.Context, rows int64) (err error) {
	t.last, err = t.judge.reportOnState(ctx, t.replay.Window, t.metrics)
	if err != nil {
		return err
	}
	if rows == 0 && len(t.last.Results) > 0 {
		t.empty++
		t.firstEmpty = cmp.Or(t.firstEmpty, clock.Format(*t.last.Results[0].End))
	}
	return t.add(t.last)
}

func (t *timeline) checkRoom(memory *assay.Memory) error {
	const resultBytes, fewResults = 1 << 10, 1 << 16
	if memory == nil || int64(len(t.results)) <= max(memory.Bytes/resultBytes, fewResults) {
		return nil
	}
	return fmt.Errorf("the %d results of the first %d steps fill the memory cap; print each step as it ends with --format jsonl, "+
		"raise --memory, or give a longer --step or fewer slices", len(t.results), t.steps)
}

// finish reports on the steps that are left, and returns the report on all.
func (t *timeline) finish(ctx context.Context, state saved.State) (*assay.Report, error) {
	if err := t.reportUpTo(ctx, state, state.Span().Last); err != nil {
		return nil, err
	}
	if t.last == nil { // There were no rows.
		return t.judge.reportOnState(ctx, state, t.metrics)
	}
	report := t.end(t.last, t.rows)
	if t.empty > 0 {
		report.Notices = append(report.Notices, fmt.Sprintf("%d of %d steps are empty; the first ends at %s", t.empty, t.steps, t.firstEmpty))
	}
	return report, nil
}

// reportOnState is Report for either kind of state. Monitors name their own metrics.
func (j *Judge) reportOnState(ctx context.Context, s saved.State, metrics []string) (*assay.Report, error) {
	if s.Monitors != nil {
		return s.Monitors.ReportWith(ctx, j.ReportMonitor)
	}
	return j.Report(ctx, s.Evaluator, metrics)
}

// reportOnSteps is reportOnState, for each step if the state has a clock.
func (j *Judge) reportOnSteps(ctx context.Context, s saved.State, metrics []string) (*assay.Report, error) {
	if s.Config().Clock == nil {
		return j.reportOnState(ctx, s, metrics)
	}
	steps := timeline{series: &series{judge: j}, metrics: metrics}
	return steps.finish(ctx, s)
}

// readByClock takes all rows before it reports on any step, unless it follows a pipe.
func (j *Job) readByClock(ctx context.Context, rows Rows) (_ *assay.Report, err error) {
	steps := &timeline{series: j.newSeries(rows)}
	if j.follows(rows) {
		err = j.follow(ctx, rows, steps)
	} else {
		err = j.read(ctx, rows)
	}
	if err != nil {
		return nil, err
	}
	if err := j.tellFilled(ctx); err != nil {
		return nil, err
	}
	state, err := j.target.State()
	if err != nil {
		return nil, err
	}
	report, err := steps.finish(ctx, state)
	if err != nil {
		return nil, err
	}
	if p, ok := j.target.(*pending); ok {
		p.noteChoice(report)
	}
	if j.request.Lateness != "" && !j.follows(rows) {
		j.notice("--lateness is about a pipe; these rows were all read first, so none was late")
	}
	return report, nil
}

// WithWindow returns what to load states with, so that the request's window takes the place of their own.
func (r *Request) WithWindow(local assay.Config) assay.Config {
	if r.Window != nil {
		local.Window = &assay.Window{Steps: *r.Window}
	}
	return local
}
