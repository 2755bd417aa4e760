package job

import (
	"context"
	"fmt"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/curve"
	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/saved"
	"github.com/assay-eval/assay/internal/storage"
)

// Open is New for a request that may name saved states, or a baseline. It loads the states, and evaluates the baseline.
// progress may be nil.
func Open(ctx context.Context, given *Request, progress func(int64)) (*Job, error) {
	local, err := given.Resources.Config()
	if err != nil {
		return nil, Misused(err)
	}
	r := *given
	if err := r.checkURLs(); err != nil {
		return nil, Misused(err)
	}
	o := opener{request: &r, local: local, progress: progress}
	o.local.MinRows = r.MinRows
	if r.Curve != "" {
		o.local.Custom = curve.Defs()
	}
	ofStates, err := r.namesStates(ctx)
	if err != nil {
		return nil, Misused(err)
	}
	if ofStates && r.Find != nil {
		return nil, errFindInStates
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
	if r.Metrics == nil && !r.HasTasks() && r.Before.Evaluator != nil {
		r.Metrics = r.Before.Evaluator.Config().Metrics
	}
	j.Notices = r.Before.notices
	return j, j.start(&r)
}

// namesStates reports whether Files are saved states.
func (r *Request) namesStates(ctx context.Context) (bool, error) {
	switch {
	case r.OfStates:
		return true, nil
	case r.Compare || r.Curve != "":
		return areStates(ctx, r.Files)
	case len(r.Files) > 0 && saved.IsState(ctx, r.Files[0]):
		return false, fmt.Errorf("%s is a saved state, and not rows; read it with assay merge", r.Files[0])
	}
	return false, nil
}

func areStates(ctx context.Context, names []string) (bool, error) {
	state := slices.IndexFunc(names, func(name string) bool { return saved.IsState(ctx, name) })
	if state < 0 {
		return false, nil
	}
	other := slices.IndexFunc(names, func(name string) bool { return !saved.IsState(ctx, name) })
	if other < 0 {
		return true, nil
	}
	if _, _, err := paths.Expand(ctx, names[other:other+1]); err != nil {
		return false, err
	}
	return false, fmt.Errorf("%s is a saved state and %s is not; save the rows with assay eval --ci --save, or to test one against the other name it with --baseline",
		names[state], names[other])
}

// An opener reads what a job needs beside its own rows.
type opener struct {
	request  *Request
	local    assay.Config
	progress func(int64)
	readRows bool // the flags that say how to do so had a use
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
	j.state, err = saved.LoadAll(ctx, r.Files, r.WithWindow(o.local), o.progress)
	if err != nil {
		return nil, err
	}
	if r.hasBaseline() {
		if err := o.readBaselineOfState(ctx, j.state); err != nil {
			return nil, err
		}
		j.Notices = r.Before.notices
	}
	if err := r.checkAgainstState(j.state, o.readRows); err != nil {
		return nil, Misused(err)
	}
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

// checkURLs runs first, since a path that holds keys must not get into any other message.
func (r *Request) checkURLs() error {
	for _, path := range slices.Concat(r.Inputs(), r.Baseline, []string{r.Monitors}) {
		if err := storage.Check(path); err != nil {
			return err
		}
	}
	return nil
}
