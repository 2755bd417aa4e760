package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/curve"
	"github.com/assay-eval/assay/internal/saved"
	"github.com/assay-eval/assay/source"
)

// Open is New for a request that may name saved states, or a baseline. It loads the states, and evaluates the baseline.
// progress may be nil.
func Open(ctx context.Context, given *Request, progress func(int64)) (*Job, error) {
	local, err := given.Resources.Config()
	if err != nil {
		return nil, Misused(err)
	}
	r := *given
	o := opener{request: &r, local: local, progress: progress}
	o.local.MinRows = r.MinRows
	if r.Curve != "" {
		o.local.Custom = curve.Defs()
	}
	ofStates, err := r.namesStates()
	if err != nil {
		return nil, Misused(err)
	}
	if ofStates {
		return o.openStates(ctx)
	}
	j, err := New(&r)
	if err != nil || !r.hasBaseline() {
		return j, err
	}
	if err := o.readBaseline(ctx); err != nil {
		return nil, err
	}
	if r.Metrics == nil && r.Monitors == "" && r.BaselineState.Evaluator != nil {
		r.Metrics = r.BaselineState.Evaluator.Config().Metrics
	}
	j.Notices = o.notices
	return j, j.start(&r)
}

// BaselineMetrics returns those that the baseline of a request with metrics must be evaluated on, if the caller does that.
func (r *Request) BaselineMetrics() ([]string, error) {
	own := *r
	own.Compare = true
	own.Baseline = []string{}
	cfg, _, err := own.settings()
	return cfg.Metrics, Misused(err)
}

// namesStates reports whether Files are saved states.
func (r *Request) namesStates() (bool, error) {
	switch {
	case r.OfStates:
		return true, nil
	case r.Compare || r.Curve != "":
		return areStates(r.Files)
	case len(r.Files) > 0 && saved.IsState(r.Files[0]):
		return false, fmt.Errorf("%s is a saved state, and not rows; read it with assay merge", r.Files[0])
	}
	return false, nil
}

func areStates(paths []string) (bool, error) {
	state := slices.IndexFunc(paths, saved.IsState)
	other := slices.IndexFunc(paths, func(path string) bool { return !saved.IsState(path) })
	if state < 0 || other < 0 {
		return state >= 0, nil
	}
	if _, err := os.Stat(paths[other]); err != nil {
		return false, err
	}
	return false, fmt.Errorf("%s is a saved state and %s is not; save the rows with assay eval --ci --save, or to test one against the other name it with --baseline",
		paths[state], paths[other])
}

// An opener reads what a job needs beside its own rows.
type opener struct {
	request  *Request
	local    assay.Config
	progress func(int64)
	notices  []string
	readRows bool // the flags that say how to do so had a use
}

// readBaseline sets the request's BaselineState.
func (o *opener) readBaseline(ctx context.Context) (err error) {
	r := o.request
	paths := r.Baseline
	if paths == nil {
		paths = r.Files
	}
	switch {
	case r.BaselineState != saved.State{} && r.BaselineWhere == "":
		return nil
	case r.BaselineState != saved.State{} || len(paths) == 0:
		return Misused(errors.New("--baseline-where filters the baseline's files; name those, or filter its rows beforehand"))
	case slices.Contains(paths, source.Stdin) && slices.Contains(r.Inputs(), source.Stdin):
		return Misused(errors.New(`standard input can be read only once; name "-" once`))
	}
	ofStates, err := areStates(paths)
	switch {
	case err != nil:
		return Misused(err)
	case ofStates && r.BaselineWhere != "":
		return Misused(errors.New("--baseline-where filters rows, and the baseline is a saved state; save it with --where"))
	case ofStates:
		r.BaselineState, err = saved.LoadAll(ctx, paths, o.local, o.progress)
		return err
	}
	r.BaselineState, err = o.evaluateBaseline(ctx, paths)
	return err
}

// evaluateBaseline reads the rows as the request's own are read, but whole and not in steps.
func (o *opener) evaluateBaseline(ctx context.Context, paths []string) (saved.State, error) {
	r := *o.request
	r.Files = paths
	r.Where = cmp.Or(r.BaselineWhere, r.Where)
	r.StepRows = nil
	r.Window = nil
	r.Charts = false
	j, err := New(&r)
	if err != nil {
		return saved.State{}, err
	}
	j.Columns.Progress = o.progress
	rows := r.FileRows()
	if err := j.withRows(rows, func() error { return j.read(ctx, rows) }); err != nil {
		return saved.State{}, err
	}
	o.readRows = true
	for _, text := range j.Notices {
		o.notices = append(o.notices, "baseline: "+text)
	}
	return j.target.State()
}

func (o *opener) openStates(ctx context.Context) (j *Job, err error) {
	r := o.request
	if _, err := r.Judge(); err != nil {
		return nil, Misused(err)
	}
	if err := r.CheckDevice(); err != nil {
		return nil, err
	}
	j = &Job{request: r, Config: o.local}
	j.state, err = saved.LoadAll(ctx, r.Files, o.local, o.progress)
	if err != nil {
		return nil, err
	}
	if r.hasBaseline() {
		if err := o.readBaselineOfState(ctx, j.state); err != nil {
			return nil, err
		}
	}
	if err := r.checkAgainstState(j.state, o.readRows); err != nil {
		return nil, Misused(err)
	}
	j.Notices = o.notices
	j.ByGroup = j.state.Evaluator != nil // It will say if none of its metrics is.
	j.judge, err = r.Judge()
	return j, err
}

// readBaselineOfState evaluates any files for the state's metrics.
func (o *opener) readBaselineOfState(ctx context.Context, s saved.State) error {
	r := o.request
	asked := r.Metrics
	if asked == nil && s.Evaluator != nil {
		r.Metrics = s.Evaluator.Config().Metrics
	}
	err := o.readBaseline(ctx)
	r.Metrics = asked
	return err
}
