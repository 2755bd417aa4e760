package capi

import (
	"context"
	"errors"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/job"
	"github.com/assay-eval/assay/internal/saved"
)

// A baseline is rows that were read only to be compared with.
type baseline struct {
	rows  *job.Baseline
	local assay.Config
}

// NewBaseline returns an object that serves as a request's "baseline_handle".
func NewBaseline(rows *job.Baseline, local assay.Config) Object { return &baseline{rows, local} }

// BaselineOf returns any object's rows as a baseline.
func BaselineOf(ctx context.Context, o Object) (*job.Baseline, error) {
	if b, ok := o.(*baseline); ok {
		return b.rows, nil
	}
	state, err := o.State(ctx)
	return &job.Baseline{State: state}, err
}

func (b *baseline) Local() assay.Config { return b.local }

func (b *baseline) State(context.Context) (saved.State, error) { return b.rows.State, nil }

func (b *baseline) Report(context.Context, *Question) (*assay.Report, error) {
	return nil, job.Misused(errors.New(`this handle only serves as a "baseline_handle"; for a report, leave out "as_baseline"`))
}

func (b *baseline) ask(_ context.Context, q *Question, _ []byte) (any, error) {
	return nil, errNoQuestion(q)
}
