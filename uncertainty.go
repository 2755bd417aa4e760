package assay

import (
	"context"
	"errors"
	"fmt"

	"github.com/assay-eval/assay/internal/fill"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/resample"
)

// ReportWithUncertainty is Report, with an Uncertainty for each result. It needs
// Config.KeepRows. What a bootstrap draws depends only on the seed and on each
// row's group id or, without groups, its place among the rows.
func (e insider) ReportWithUncertainty(ctx context.Context, r resample.Resampling) (*Report, []resample.Uncertainty, error) {
	set, l := e.snapshot()
	switch {
	case !e.plan.KeepRows:
		return nil, nil, errors.New("intervals need the rows; make the evaluator with Config.KeepRows")
	case l.grouped && l.ungrouped:
		return nil, nil, errMixedGroups
	}
	if err := fill.New(e.plan).Settle(set); err != nil {
		return nil, nil, err
	}
	reporter := report.New(e.plan, l.classes.list())
	parts, hidden, err := reporter.Report(ctx, set, e.threads)
	if err != nil {
		return nil, nil, err
	}
	all, err := resample.Uncertainties(ctx, reporter, set, parts, r, l.negative == "-1", e.threads)
	return reportOfSet(reporter, set, parts, hidden, l, e.threads), all, err
}

var errKeptRows = errors.New("the rows that intervals keep cannot be saved or scattered; leave out --ci, or the saving")

// checkRoom refuses more rows than intervals have memory for, since those do not spill.
func (e *Evaluator) checkRoom(more int) error {
	if !e.plan.KeepRows {
		return nil
	}
	if rows := e.Rows() + int64(more); rows > min(e.plan.Store.Limit()/resample.KeptBytes(e.plan), 1<<31) {
		return fmt.Errorf("intervals keep every row in memory, and the first %d need --memory %dMiB; give %d bytes for each row, or take a sample of up to 2^31",
			rows, rows*resample.KeptBytes(e.plan)>>20+1, resample.KeptBytes(e.plan))
	}
	return nil
}
