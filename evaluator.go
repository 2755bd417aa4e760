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
	"maps"
	"sync"

	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/state"
)

// An Evaluator accumulates rows for the metrics of one Config. Its methods are
// safe to call from many goroutines.
type Evaluator struct {
	plan         *plan.Plan
	threads      int
	like         string
	relevantFrom float64

	// gate is shared while rows are added, and held alone to see all shards at rest.
	gate sync.RWMutex
	// With a window, the shards hold only the step that has not ended.
	window      *plan.Window
	windowSteps int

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
	e := &Evaluator{plan: p, threads: parallel.Threads(cfg.Threads), like: cfg.Like, relevantFrom: cfg.RelevantFrom}
	if cfg.Window != nil {
		e.window, e.windowSteps = p.NewWindow(cfg.Window.Steps), cfg.Window.Steps
	}
	return e, nil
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

// Add takes a batch, and keeps no reference to its memory. It checks all rows
// first: if it returns an error, an [*InputError] for a bad value, the evaluator
// is as it was. With a window, the batch ends a step.
func (e *Evaluator) Add(b Batch) error { return e.add(context.Background(), &b) }

func (e *Evaluator) add(ctx context.Context, b *Batch) error {
	if e.window == nil {
		return e.share(ctx, b, true)
	}
	e.gate.Lock()
	defer e.gate.Unlock()
	err := e.take(ctx, b, true)
	if err == nil {
		e.endStep()
	}
	return err
}

// Extend is Add, except that it leaves a window's step open. Reports count the
// step once Add or EndStep has ended it.
func (e *Evaluator) Extend(b Batch) error { return e.share(context.Background(), &b, true) }

// Check returns the error that Add would, and changes nothing.
func (e *Evaluator) Check(b Batch) error { return e.share(context.Background(), &b, false) }

// Rows returns how many rows have been taken in all, also those that have left a window.
func (e *Evaluator) Rows() int64 {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.ledger.rows
}

func (e *Evaluator) share(ctx context.Context, b *Batch, fill bool) error {
	e.gate.RLock()
	defer e.gate.RUnlock()
	return e.take(ctx, b, fill)
}

// take checks a batch and, if fill is set, adds it. The caller holds the gate.
func (e *Evaluator) take(ctx context.Context, b *Batch, fill bool) error {
	s := e.acquire()
	defer e.release(s)
	if err := b.toChunk(e.plan, &s.chunk); err != nil {
		return err
	}
	if s.chunk.Len > plan.ChunkLen {
		return e.takeLarge(ctx, *b, s, fill)
	}
	place, err := e.admit(b, s.chunk.Len, []plan.Verdict{s.worker.Check(&s.chunk, 0, s.chunk.Len)}, fill)
	if err == nil && fill {
		s.worker.Fill(s.set, place)
	}
	return err
}

// takeLarge checks every chunk and then fills with every chunk, on all threads.
func (e *Evaluator) takeLarge(ctx context.Context, b Batch, own *shard, fill bool) error {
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
	first, err := e.admit(&b, all.Len, verdicts, fill)
	if err != nil || !fill {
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

func (e *Evaluator) admit(b *Batch, rows int, verdicts []plan.Verdict, record bool) (state.Place, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.ledger.admit(e.plan, b, rows, verdicts, record)
}

// EndStep ends a window's step, even an empty one. Without a window it does nothing.
func (e *Evaluator) EndStep() {
	if e.window != nil {
		e.gate.Lock()
		defer e.gate.Unlock()
		e.endStep()
	}
}

func (e *Evaluator) endStep() {
	e.window.Push(e.gather())
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, s := range e.shards {
		s.set = e.plan.NewSet()
	}
	e.ledger.endStep(e.windowSteps > 0)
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
	s.chunk.Clear()
	s.chunk.Where.Clear()
	s.chunk.Keep = nil
	e.mu.Lock()
	defer e.mu.Unlock()
	e.idle = append(e.idle, s)
}

// gather returns the shards' rows in states that later calls leave alone. The caller holds the gate alone.
func (e *Evaluator) gather() *plan.Set {
	set := e.plan.NewSet()
	for _, s := range e.shards {
		s.worker.Merge(set, s.set, 0)
	}
	return set
}

// snapshot returns the rows so far: in one set, or with bySteps as a window's Merge takes them.
func (e *Evaluator) snapshot(bySteps bool) ([]*plan.Set, ledger) {
	e.gate.Lock()
	defer e.gate.Unlock()
	l := e.ledger
	l.slices = maps.Clone(l.slices)
	switch {
	case e.window == nil:
		return []*plan.Set{e.gather()}, l
	case bySteps:
		return e.window.Steps(), l
	}
	return []*plan.Set{e.window.Total()}, l
}

// Merge adds the rows of other, which stays as it is. For ties=input they follow
// the rows that e has. Windows merge step by step. Merge refuses, and changes
// nothing, if the two have different Configs or step counts, or hold rows that
// one evaluator would not have accepted together.
func (e *Evaluator) Merge(other *Evaluator) error {
	if other == nil || other == e {
		return errors.New("cannot merge an evaluator with nil or with itself; pass another evaluator")
	}
	if diff := differences(e, other); diff != "" {
		return fmt.Errorf("cannot merge evaluators with different configs: %s", diff)
	}
	sets, theirs := other.snapshot(true)
	e.gate.Lock()
	defer e.gate.Unlock()
	s := e.acquire()
	defer e.release(s)
	e.mu.Lock()
	epochs, err := e.ledger.merge(e.plan, theirs, e.window != nil)
	e.mu.Unlock()
	switch {
	case err != nil:
		return fmt.Errorf("cannot merge: %w", err)
	case e.window != nil:
		e.window.Merge(sets, epochs)
	default:
		s.worker.Merge(s.set, sets[0], epochs)
	}
	return nil
}

// Report computes every metric over the rows so far, or over the window. It
// consumes nothing, and Add may go on while it runs.
func (e *Evaluator) Report(ctx context.Context) (*Report, error) {
	sets, ledger := e.snapshot(false)
	parts, err := e.plan.Report(ctx, sets[0], e.threads)
	if err != nil {
		return nil, err
	}
	return newReport(e.plan, parts, ledger), nil
}
