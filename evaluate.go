package assay

import (
	"context"
	"errors"

	"github.com/assay-eval/assay/internal/adjacency"
	"github.com/assay-eval/assay/internal/check"
	"github.com/assay-eval/assay/internal/doubt"
	"github.com/assay-eval/assay/internal/report"
)

// Evaluate reports on one batch.
func Evaluate(ctx context.Context, cfg Config, b Batch) (*Report, error) {
	var failure *report.DeviceFailure
	if cfg.Device.wantsGPU() {
		r, err := evaluateDirect(ctx, cfg, &b)
		if errors.As(err, &failure) {
			err = nil
		}
		if r != nil || err != nil {
			return r, err
		}
		b, err = b.fetched(ctx)
		if err != nil {
			return nil, err
		}
	}
	r, err := evaluateRows(ctx, cfg, &b, b.Len() > check.ChunkLen, failure)
	if errors.Is(err, adjacency.ErrNotAdjacent) {
		return evaluateRows(ctx, cfg, &b, false, failure)
	}
	return r, err
}

// evaluateRows tells in a notice of the failure, if any, that left the rows to it.
func evaluateRows(ctx context.Context, cfg Config, b *Batch, guessAdjacent bool, failure *report.DeviceFailure) (*Report, error) {
	e, err := New(cfg)
	if err != nil {
		return nil, err
	}
	if guessAdjacent {
		if err := (insider{e}).GuessAdjacent(); err != nil {
			return nil, err
		}
	}
	if failure != nil {
		e.plan.KeepOffDevice(failure)
	}
	if err := e.add(ctx, b); err != nil {
		return nil, err
	}
	return e.Report(ctx)
}

// evaluateDirect hands a batch's columns to the GPU as they are. If it returns no report, the batch must be added.
func evaluateDirect(ctx context.Context, cfg Config, b *Batch) (*Report, error) {
	e, err := New(cfg)
	if err != nil {
		return nil, err
	}
	var chunk check.Chunk
	err = b.toChunk(e.plan, &chunk)
	if err != nil || e.config.Window != nil {
		return nil, err
	}
	reporter := report.New(e.plan, nil)
	all, err := reporter.Direct(ctx, &chunk, e.threads)
	if all == nil {
		return nil, err
	}
	evidence, enough := doubt.FromRanges(e.plan, all.Part, all.Ranges)
	if !enough {
		return nil, nil
	}
	l := ledger{sources: sourcesOf(b)}
	return newReport(reporter, []report.Part{all.Part}, l, evidence, 1), nil
}

// fetched returns the batch in the host's memory.
func (b Batch) fetched(ctx context.Context) (_ Batch, err error) {
	b = b.mapped(func(c Column) Column {
		if err == nil {
			c, err = c.fetched(ctx)
		}
		return c
	})
	return b, err
}
