package assay

import (
	"context"
	"errors"

	"github.com/assay-eval/assay/internal/plan"
)

// Evaluate reports on one batch.
func Evaluate(ctx context.Context, cfg Config, b Batch) (*Report, error) {
	if cfg.Device == CUDA || cfg.Device == Auto {
		r, err := evaluateDirect(ctx, cfg, &b)
		if r != nil || err != nil {
			return r, err
		}
	}
	for guess := b.Len() > plan.ChunkLen; ; guess = false {
		e, err := New(cfg)
		if err == nil && guess {
			err = insider{e}.GuessAdjacent()
		}
		if err == nil {
			err = e.add(ctx, &b)
		}
		if err == nil {
			return e.Report(ctx)
		}
		if !errors.Is(err, plan.ErrNotAdjacent) {
			return nil, err
		}
	}
}

// evaluateDirect hands a batch's columns to the GPU as they are. If it
// returns no report, the batch must be added, and is now in the host's memory.
func evaluateDirect(ctx context.Context, cfg Config, b *Batch) (*Report, error) {
	e, err := New(cfg)
	var chunk plan.Chunk
	if err == nil {
		err = b.toChunk(e.plan, &chunk)
	}
	var part *plan.Part
	if err == nil && cfg.Window == nil {
		part, err = e.plan.ReportDirect(ctx, &chunk, e.threads)
	}
	switch {
	case err != nil:
		return nil, err
	case part != nil:
		return newReport(e.plan, nil, []plan.Part{*part}, ledger{}), nil
	}
	*b = b.mapped(func(c Column) Column {
		if err == nil {
			c, err = c.fetched(ctx)
		}
		return c
	})
	return nil, err
}
