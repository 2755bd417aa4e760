package assay

import (
	"context"

	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/state"
)

// takeLarge takes a batch of many chunks, on all threads. No state may change
// until every chunk has passed, so the rows are read twice. An evaluator's first
// batch, which is often its only one, instead fills new states as it is checked.
func (e *Evaluator) takeLarge(ctx context.Context, b Batch, own *shard, fill bool) error {
	all := &own.chunk
	verdicts := make([]plan.Verdict, (all.Len+plan.ChunkLen-1)/plan.ChunkLen)
	shards := []*shard{own}
	for len(shards) < min(e.threads, len(verdicts)) {
		shards = append(shards, e.acquire())
		defer e.release(shards[len(shards)-1])
	}
	// pass checks every chunk, and fills the set that a worker has, if it has one.
	again := false
	pass := func(sets []*plan.Set, first state.Place) error {
		return parallel.For(ctx, len(shards), len(verdicts), func(worker, i int) error {
			w := shards[worker].worker
			set := sets[worker]
			place := first
			w.Again = again
			verdicts[i] = w.Check(all, i*plan.ChunkLen, min((i+1)*plan.ChunkLen, all.Len))
			place.Row += int64(i) * plan.ChunkLen
			if set != nil && verdicts[i].Fault == nil && set.Slices() <= plan.MaxSlices {
				w.Fill(set, place)
				w.Relieve(set, e.threads)
			}
			if e.plan.Guess.Wrong() {
				return plan.ErrNotAdjacent
			}
			return nil
		})
	}
	sets := make([]*plan.Set, len(shards))
	e.mu.Lock()
	expected := e.ledger.placeOf(&b)
	early := fill && e.ledger.rows == 0
	e.mu.Unlock()
	for i := 0; i < len(sets) && early; i++ {
		sets[i] = e.plan.NewSet()
	}
	if err := pass(sets, expected); err != nil {
		return err
	}
	first, err := e.admit(&b, all.Len, verdicts, fill)
	if err != nil || !fill {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	if early && first == expected { // Otherwise another batch came in meanwhile.
		return parallel.For(ctx, len(shards), len(shards), func(_, i int) error {
			shards[i].worker.Adopt(shards[i].set, sets[i])
			return nil
		})
	}
	for i, s := range shards {
		sets[i] = s.set
	}
	again = true
	return pass(sets, first)
}
