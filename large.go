package assay

import (
	"context"

	"github.com/assay-eval/assay/internal/adjacency"
	"github.com/assay-eval/assay/internal/check"
	"github.com/assay-eval/assay/internal/fill"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/state"
)

// A largeBatch is one of many chunks, which all threads take together.
type largeBatch struct {
	*Evaluator
	rows     *check.Chunk
	step     int // the rows of a chunk
	workers  []*shard
	verdicts []check.Verdict // by chunk
	checked  bool            // every chunk has passed
}

// takeLarge is take for a large batch. No state may change until every chunk has
// passed, so the rows are read twice. An evaluator's first batch, which is often
// its only one, instead fills new states as it is checked.
func (e *Evaluator) takeLarge(ctx context.Context, b Batch, own *shard, add bool, step, threads int) error {
	chunks := (own.chunk.Len + step - 1) / step
	l := largeBatch{Evaluator: e, rows: &own.chunk, step: step, workers: []*shard{own}, verdicts: make([]check.Verdict, chunks)}
	for len(l.workers) < min(threads, chunks) {
		s := e.acquire()
		defer e.release(s)
		l.workers = append(l.workers, s)
	}
	e.mu.Lock()
	expected := e.ledger.placeOf(&b)
	fillAtOnce := add && e.ledger.rows == 0
	e.mu.Unlock()

	sets := make([]*fill.Set, len(l.workers))
	if fillAtOnce {
		for i := range sets {
			sets[i] = fill.NewSet(e.plan)
		}
	}
	if err := l.pass(ctx, sets, expected); err != nil {
		return err
	}
	first, err := e.admit(&b, l.rows.Len, l.verdicts, add)
	if err != nil || !add {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	if fillAtOnce && first == expected { // Otherwise another batch came in meanwhile.
		return l.adopt(ctx, sets)
	}
	for i, s := range l.workers {
		sets[i] = s.set
	}
	l.checked = true
	return l.pass(ctx, sets, first)
}

// pass checks every chunk, and fills the set that a worker has, if it has one.
func (l *largeBatch) pass(ctx context.Context, sets []*fill.Set, first state.Place) error {
	return parallel.For(ctx, len(l.workers), len(l.verdicts), func(worker, i int) error {
		s, set := l.workers[worker], sets[worker]
		checkChunk := s.checker.Check
		if l.checked {
			checkChunk = s.checker.Recheck
		}
		from := i * l.step
		rows, verdict := checkChunk(l.rows, from, min(from+l.step, l.rows.Len))
		l.verdicts[i] = verdict
		if set != nil && verdict.Fault == nil {
			place := first
			place.Row += int64(from)
			s.filler.Fill(set, rows, place)
			s.filler.Tidy(set, l.threads)
		}
		if l.guess.Wrong() {
			return adjacency.ErrNotAdjacent
		}
		return nil
	})
}

func (l *largeBatch) adopt(ctx context.Context, sets []*fill.Set) error {
	return parallel.For(ctx, len(sets), len(sets), func(_, i int) error {
		s := l.workers[i]
		s.filler.Adopt(s.set, sets[i])
		return nil
	})
}
