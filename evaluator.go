// Package assay evaluates click, ranking and classification models.
//
// An [Evaluator] takes batches of rows from any number of goroutines, merges
// with other evaluators, and reports exact values. They do not depend on the
// thread count, the batch size, or how the rows were split: a value built from
// counts alone has the same bits, and any other agrees within 1e-12.
//
// Package metric lists what can be computed, and package source reads files.
package assay

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

// An Evaluator accumulates rows for the metrics of one Config. Its methods are
// safe to call from many goroutines.
type Evaluator struct {
	plan    *plan.Plan
	threads int

	// gate is shared while rows are added, and held alone to see all shards at rest.
	gate sync.RWMutex

	mu     sync.Mutex // guards the rest
	shards []*shard
	idle   []*shard
	ledger ledger
}

// A shard is states that one goroutine at a time fills.
type shard struct {
	worker *plan.Worker
	set    *plan.Set
	chunk  plan.Chunk
}

// New returns an evaluator with no rows, or says what is wrong with cfg.
func New(cfg Config) (*Evaluator, error) {
	p, err := cfg.plan()
	if err != nil {
		return nil, err
	}
	return &Evaluator{plan: p, threads: parallel.Threads(cfg.Threads)}, nil
}

// Evaluate reports on one batch.
func Evaluate(ctx context.Context, cfg Config, b Batch) (*Report, error) {
	e, err := New(cfg)
	if err != nil {
		return nil, err
	}
	if err := e.add(ctx, &b); err != nil {
		return nil, err
	}
	return e.Report(ctx)
}

// Needs reports which columns of a Batch the metrics cannot do without.
func (e *Evaluator) Needs() (label, pred, group bool) {
	return e.plan.Needs.Label != metric.NoLabel, e.plan.Needs.Score != metric.NoScore, e.plan.Needs.Group
}

// Add takes a batch, and keeps no reference to its memory. It checks all rows
// first: if it returns an error, an [*InputError] for a bad value, the evaluator
// is as it was.
func (e *Evaluator) Add(b Batch) error { return e.add(context.Background(), &b) }

func (e *Evaluator) add(ctx context.Context, b *Batch) error {
	e.gate.RLock()
	defer e.gate.RUnlock()
	s := e.acquire()
	defer e.release(s)
	if err := b.toChunk(e.plan, &s.chunk); err != nil {
		return err
	}
	if s.chunk.Len > plan.ChunkLen {
		return e.addLarge(ctx, *b, s)
	}
	place, err := e.admit(b, s.chunk.Len, []plan.Verdict{s.worker.Check(&s.chunk, 0, s.chunk.Len)})
	if err == nil {
		s.worker.Fill(s.set, place)
	}
	return err
}

// addLarge checks every chunk and then fills with every chunk, on all threads.
func (e *Evaluator) addLarge(ctx context.Context, b Batch, own *shard) error {
	all := &own.chunk
	verdicts := make([]plan.Verdict, (all.Len+plan.ChunkLen-1)/plan.ChunkLen)
	shards := []*shard{own}
	for len(shards) < min(e.threads, len(verdicts)) {
		shards = append(shards, e.acquire())
		defer e.release(shards[len(shards)-1])
	}
	check := func(worker, i int) plan.Verdict {
		return shards[worker].worker.Check(all, i*plan.ChunkLen, min((i+1)*plan.ChunkLen, all.Len))
	}
	if err := parallel.For(ctx, len(shards), len(verdicts), func(worker, i int) error {
		verdicts[i] = check(worker, i)
		return nil
	}); err != nil {
		return err
	}
	first, err := e.admit(&b, all.Len, verdicts)
	if err != nil {
		return err
	}
	return parallel.For(ctx, len(shards), len(verdicts), func(worker, i int) error {
		check(worker, i) // Converting again costs less than keeping the copies.
		place := first
		place.Row += int64(i) * plan.ChunkLen
		shards[worker].worker.Fill(shards[worker].set, place)
		return nil
	})
}

func (e *Evaluator) admit(b *Batch, rows int, verdicts []plan.Verdict) (state.Place, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.ledger.admit(e.plan, b, rows, b.Group.c.Kind != column.None, verdicts)
}

// acquire prefers the shard last used, so that one goroutine fills just one.
func (e *Evaluator) acquire() *shard {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.idle) == 0 {
		e.shards = append(e.shards, &shard{worker: e.plan.NewWorker(), set: e.plan.NewSet()})
		return e.shards[len(e.shards)-1]
	}
	s := e.idle[len(e.idle)-1]
	e.idle = e.idle[:len(e.idle)-1]
	return s
}

func (e *Evaluator) release(s *shard) {
	s.worker.Release()
	clear(s.chunk.Scores)
	s.chunk = plan.Chunk{Scores: s.chunk.Scores[:0]}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.idle = append(e.idle, s)
}

// snapshot returns all rows so far in states that later calls leave alone.
func (e *Evaluator) snapshot() (*plan.Set, ledger) {
	e.gate.Lock()
	defer e.gate.Unlock()
	set := e.plan.NewSet()
	for _, s := range e.shards {
		s.worker.Merge(set, s.set, 0)
	}
	return set, e.ledger
}

// Merge adds the rows of other, which stays as it is. For ties=input they follow
// the rows that e has. Merge refuses, and changes nothing, if the two have
// different Configs or hold rows that one evaluator would not have accepted together.
func (e *Evaluator) Merge(other *Evaluator) error {
	if other == nil || other == e {
		return errors.New("cannot merge an evaluator with nil or with itself; pass another evaluator")
	}
	if diff := differences(e.plan, other.plan); diff != "" {
		return fmt.Errorf("cannot merge evaluators with different configs: %s", diff)
	}
	set, theirs := other.snapshot()
	e.gate.Lock()
	defer e.gate.Unlock()
	epochs, err := e.ledger.merge(e.plan, theirs)
	if err != nil {
		return fmt.Errorf("cannot merge: %w", err)
	}
	s := e.acquire()
	defer e.release(s)
	s.worker.Merge(s.set, set, epochs)
	return nil
}

// Report computes every metric over the rows so far. It consumes nothing, and
// Add may go on while it runs.
func (e *Evaluator) Report(ctx context.Context) (*Report, error) {
	set, ledger := e.snapshot()
	values, err := e.plan.NewWorker().Report(ctx, set, e.threads)
	if err != nil {
		return nil, err
	}
	return newReport(e.plan, set.Rows, ledger.dropped, values), nil
}
