package assay

import (
	"context"
	"errors"
	"fmt"

	"github.com/assay-eval/assay/internal/fill"
	"github.com/assay-eval/assay/internal/resample"
)

// ReportWithUncertainty is Report, or with metrics ReportOn, with an estimate for each result.
// What a bootstrap draws depends only on the seed and on each row's group id or, without groups, its place among the rows.
func (e insider) ReportWithUncertainty(ctx context.Context, metrics []string, how resample.Request) (*Report, *resample.Estimates, error) {
	r, err := e.readOn(metrics)
	if err != nil {
		return nil, nil, err
	}
	hasRows := e.plan.KeepRows && r.set.HasAllRows()
	switch {
	case r.ledger.grouped && r.ledger.ungrouped:
		return nil, nil, errMixedGroups
	case how.Method == resample.Randomization || how.Method == resample.Auto && r.Run != "" && e.gathered == nil:
		return r.fromGroups(ctx, e.Evaluator, how)
	case how.Method == resample.Blocks || how.Method == resample.Auto && !hasRows:
		return r.fromBlocks(ctx, nil)
	case !hasRows:
		return nil, nil, fmt.Errorf("--method %s needs every row (Config.KeepRows), which states, windows and monitors do not keep; use --method blocks", how.Method)
	}
	if err := fill.New(e.plan).Settle(r.set); err != nil {
		return nil, nil, err
	}
	all, parts, err := r.report(ctx)
	if err != nil {
		return nil, nil, err
	}
	estimates, err := resample.FromRows(ctx, r.Reporter, r.set, parts, how, r.ledger.negative == "-1", e.threads)
	return all, estimates, err
}

func (r reading) fromGroups(ctx context.Context, e *Evaluator, how resample.Request) (*Report, *resample.Estimates, error) {
	if e.gathered != nil || r.AdjacentGroups {
		return nil, nil, errors.New("--method randomization needs each group's own values, and only their totals are left; use --method blocks")
	}
	if err := fill.New(r.Plan).Settle(r.set); err != nil {
		return nil, nil, err
	}
	all, parts, err := r.report(ctx)
	if err != nil {
		return nil, nil, err
	}
	estimates, err := resample.FromGroups(ctx, r.Reporter, r.set, parts, how, e.threads)
	return all, estimates, err
}

// readOn reads for some specs, or without any for the evaluator's own.
func (e *Evaluator) readOn(metrics []string) (reading, error) {
	if len(metrics) == 0 {
		return e.read(), nil
	}
	return e.read().on(metrics)
}

var errNoBlocks = errors.New("the state has no blocks, which intervals and tests need; " +
	"save it with assay eval --ci --save, or make it with ci=True in Python or Config.Blocks in Go")

// fromBlocks compares with a baseline, or if that is nil with the first model.
func (r reading) fromBlocks(ctx context.Context, baseline *resample.Baseline) (*Report, *resample.Estimates, error) {
	if !r.Blocks {
		return nil, nil, errNoBlocks
	}
	reader := resample.NewBlockReader(ctx, r.Reporter, r.ledger.grouped, baseline)
	all, parts, err := r.report(ctx)
	if err != nil {
		return nil, nil, err
	}
	if baseline != nil && len(r.By) > 0 {
		parts, err = r.splitChanges(ctx, all, parts, baseline.Parts(), reader)
	}
	return all, reader.Estimates(parts), err
}

var errKeptRows = errors.New("the rows that intervals keep cannot be saved or scattered; set Config.Blocks, which can")

// checkRoom refuses more rows than can be kept, since those do not spill.
func (e *Evaluator) checkRoom(more int) error {
	if !e.plan.KeepRows || e.plan.KeepRowsUpTo > 0 {
		return nil
	}
	rows := e.Rows() + int64(more)
	if rows <= e.plan.MostKept() {
		return nil
	}
	return fmt.Errorf("the bootstrap and DeLong's test keep every row in memory, and the first %d need --memory %dMiB; "+
		"use --method blocks, which fits any cap, or give %d bytes for each of up to 2^31 rows", rows, rows*e.plan.KeptBytes()>>20+1, e.plan.KeptBytes())
}

// forgetIfPastLimit spares a shard from keeping rows once all shards together have too many.
func (e *Evaluator) forgetIfPastLimit(s *fill.Set) {
	if e.plan.KeepRowsUpTo > 0 && e.Rows() > e.plan.MostKept() {
		s.Forget()
	}
}
