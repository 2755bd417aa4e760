package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/source"
)

// withSuitedMetrics chooses metrics by the first batch. If a later row does not
// suit them, it looks over all rows and starts again, so that the choice does not
// depend on which rows come first.
func (f *evalFlags) withSuitedMetrics(ctx context.Context, paths []string) (*assay.Report, error) {
	var (
		survey assay.Survey
		once   sync.Once
		labels string
		ev     *assay.Evaluator
		newErr error
	)
	choose := func() {
		f.config.Metrics, labels = survey.Metrics(f.config)
		ev, newErr = assay.New(f.config)
	}
	err := source.Read(ctx, paths, f.columns, func(b assay.Batch) error {
		once.Do(func() {
			_ = survey.Add(b) // It refuses nothing.
			choose()
		})
		if newErr != nil {
			return newErr
		}
		return ev.Add(b)
	})
	once.Do(choose) // There were no rows.
	if errors.As(err, new(*assay.InputError)) && totalSize(paths) > 0 && source.Read(ctx, paths, f.columns, survey.Add) == nil {
		guess := f.config.Metrics
		if choose(); newErr == nil && !slices.Equal(guess, f.config.Metrics) {
			err = source.Read(ctx, paths, f.columns, ev.Add)
		}
	}
	if err = errors.Join(err, newErr); err != nil {
		return nil, err
	}
	report, err := ev.Report(ctx)
	if err == nil && labels != "binary" {
		report.Notices = append(report.Notices, fmt.Sprintf("the labels were taken to be %s; choose other metrics with -m", labels))
	}
	return report, err
}
