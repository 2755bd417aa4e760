package job

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/assay-eval/assay/find"
	"github.com/assay-eval/assay/internal/saved"
	"github.com/assay-eval/assay/source"
)

// A Baseline is the rows that others are compared with, once they are read.
type Baseline struct {
	saved.State
	rows    *find.Rows // if they are to be searched
	notices []string
}

var errFindInStates = Misused(errors.New("--find needs the rows, which a saved state or an evaluator does not keep; give the rows themselves, or slice with --by"))

// readBaseline sets the request's Before.
func (o *opener) readBaseline(ctx context.Context) (err error) {
	r := o.request
	paths := r.Baseline
	if paths == nil {
		paths = r.Files
	}
	switch {
	case r.Before != nil && r.Before.rows == nil && r.Find != nil:
		return errFindInStates
	case r.Before != nil && r.BaselineWhere == "":
		return nil
	case r.Before != nil || len(paths) == 0:
		return Misused(errors.New("--baseline-where filters the baseline's files; name those, or filter its rows beforehand"))
	case slices.Contains(paths, source.Stdin) && slices.Contains(r.Inputs(), source.Stdin):
		return Misused(errors.New(`standard input can be read only once; name "-" once`))
	}
	ofStates, err := areStates(ctx, paths)
	switch {
	case err != nil:
		return Misused(err)
	case ofStates && r.BaselineWhere != "":
		return Misused(errors.New("--baseline-where filters rows, and the baseline is a saved state; save it with --where"))
	case ofStates && r.Find != nil:
		return errFindInStates
	case ofStates:
		r.Before = new(Baseline)
		r.Before.State, err = saved.LoadAll(ctx, paths, o.local, o.progress)
		return err
	}
	own := *r
	own.Files = paths
	o.readRows = true
	r.Before, err = own.EvaluateBaseline(ctx, own.FileRows(ctx), o.progress)
	return err
}

// EvaluateBaseline reads some rows as the request's own are read, but whole and not in steps. progress may be nil.
func (r Request) EvaluateBaseline(ctx context.Context, rows Rows, progress func(int64)) (*Baseline, error) {
	r.Where = cmp.Or(r.BaselineWhere, r.Where)
	r.StepRows = nil
	r.Window = nil
	r.Step = ""
	r.Lateness = ""
	if r.Within == "" {
		r.Time = ""
	}
	r.Charts = false
	j, err := New(&r)
	if err != nil {
		return nil, err
	}
	j.Columns.Progress = progress
	if err := j.withRows(rows, func() error { return j.read(ctx, rows) }); err != nil {
		return nil, err
	}
	b := new(Baseline)
	for _, text := range j.Notices {
		b.notices = append(b.notices, "baseline: "+text)
	}
	b.State, err = j.target.State()
	if p, ok := j.target.(*pending); ok {
		b.rows = p.searched
	}
	return b, err
}
