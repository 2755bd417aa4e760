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
	"sync"

	"github.com/assay-eval/assay/internal/adjacency"
	"github.com/assay-eval/assay/internal/check"
	"github.com/assay-eval/assay/internal/fill"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/slicing"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/wire"
)

// An Evaluator accumulates rows for the metrics of one Config. Its methods are
// safe to call from many goroutines.
type Evaluator struct {
	door
	config  Config
	plan    *plan.Plan
	guess   *adjacency.Guess // if not nil, the plan's AdjacentGroups is only that
	index   *slicing.Index
	threads int
	version int // of the saved state that it was loaded from, or else the newest

	firstRow int64 // see NumberRowsFrom
	// gathered, if set, stands for the states that were scattered from a set. The evaluator then only reports.
	gathered func(*fill.Set) map[*fill.Set][]*report.Partial
	// replay, if set, has the rows of one window of another evaluator's clock. This one then only reports.
	replay *replay

	// gate is shared while rows are added, and held alone to see all shards at rest.
	gate sync.RWMutex
	// With a window, the shards hold only the step that has not ended.
	window *fill.Window

	mu     sync.Mutex // guards the rest
	shards []*shard
	idle   []*shard
	ledger ledger
}

// A shard is states that one goroutine at a time fills.
type shard struct {
	checker *check.Checker
	filler  *fill.Filler
	set     *fill.Set
	chunk   check.Chunk
}

// New returns an evaluator with no rows, or says what is wrong with cfg.
func New(cfg Config) (*Evaluator, error) {
	cfg = cfg.clone()
	p, err := cfg.plan()
	if err != nil {
		return nil, err
	}
	e := &Evaluator{config: cfg, plan: p, index: p.NewIndex(), version: wire.Version, threads: p.Store.Threads(parallel.Threads(cfg.Threads))}
	e.door = inner.To(insider{e})
	if cfg.Window != nil && cfg.Clock == nil {
		e.window = fill.NewWindow(p, cfg.Window.Steps)
	}
	if cfg.AdjacentGroups {
		e.ledger.recent = adjacency.NewRecent(p.Store.Limit())
	}
	return e, nil
}

// Add takes a batch, and keeps no reference to its memory. It checks all rows
// first: if it returns an error, an [*InputError] for a bad value, the evaluator
// is as it was. With a window, the batch ends a step.
func (e *Evaluator) Add(b Batch) error { return e.add(context.Background(), &b) }

// AddContext is Add, which ctx may stop while a large batch is being checked. The evaluator is then as it was.
func (e *Evaluator) AddContext(ctx context.Context, b Batch) error { return e.add(ctx, &b) }

func (e *Evaluator) add(ctx context.Context, b *Batch) error {
	if e.window == nil {
		return e.share(ctx, b, addRows)
	}
	e.gate.Lock()
	defer e.gate.Unlock()
	err := e.take(ctx, b, addRows, e.threads)
	if err != nil && e.index.Overflowed() {
		err = e.retake(ctx, b, addRows)
	}
	if err != nil {
		return err
	}
	e.endStep()
	return nil
}

// Extend is Add, except that it leaves a window's step open. Reports count the
// step once Add or EndStep has ended it.
func (e *Evaluator) Extend(b Batch) error { return e.share(context.Background(), &b, addRows) }

// Check returns the error that Add would, and changes nothing.
func (e *Evaluator) Check(b Batch) error { return e.share(context.Background(), &b, onlyCheck) }

// Rows returns how many rows have been taken in all, also those that have left a window.
func (e *Evaluator) Rows() int64 {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.ledger.rows
}

func (e *Evaluator) share(ctx context.Context, b *Batch, add bool) error {
	err := e.takeShared(ctx, b, add)
	if err == nil || !e.index.Overflowed() {
		return err
	}
	e.gate.Lock()
	defer e.gate.Unlock()
	return e.retake(ctx, b, add)
}

func (e *Evaluator) takeShared(ctx context.Context, b *Batch, add bool) error {
	e.gate.RLock()
	defer e.gate.RUnlock()
	return e.take(ctx, b, add, e.threads)
}

// What take does with a batch that passes.
const (
	addRows   = true
	onlyCheck = false
)

// take checks a batch and, if add is set, adds it. The caller holds the gate.
func (e *Evaluator) take(ctx context.Context, b *Batch, add bool, threads int) error {
	if !add && e.guess != nil {
		return errGuessing
	}
	if err := e.checkOwnsRows(); err != nil {
		return err
	}
	s := e.acquire()
	defer e.release(s)
	if err := b.toChunk(e.plan, &s.chunk); err != nil {
		return err
	}
	if err := e.checkRoom(s.chunk.Len); err != nil {
		return err
	}
	// Rows that the disk refused stay in memory, so it is the next batch that is refused.
	if err := e.plan.Store.Err(); err != nil {
		return err
	}
	if step := s.chunk.Step(); s.chunk.Len > step {
		return e.takeLarge(ctx, *b, s, add, step, threads)
	}
	rows, verdict := s.checker.Check(&s.chunk, 0, s.chunk.Len)
	place, err := e.admit(b, s.chunk.Len, []check.Verdict{verdict}, add)
	if err != nil || !add {
		return err
	}
	e.forgetIfPastLimit(s.set)
	s.filler.Fill(s.set, rows, place)
	s.filler.Tidy(s.set, e.threads)
	return nil
}

// checkOwnsRows refuses an evaluator that only reports.
func (e *Evaluator) checkOwnsRows() error {
	switch {
	case e.gathered != nil:
		return errGathered
	case e.replay != nil:
		return errReplayed
	}
	return nil
}

// Steps returns how many steps a window has had.
func (e *Evaluator) Steps() int64 {
	e.mu.Lock()
	defer e.mu.Unlock()
	if span := e.ledger.span; !span.Empty() {
		return span.Last - span.First + 1
	}
	return e.ledger.next.Step
}

func (e *Evaluator) admit(b *Batch, rows int, verdicts []check.Verdict, record bool) (state.Place, error) {
	if e.guess.Wrong() {
		return state.Place{}, adjacency.ErrNotAdjacent
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.ledger.admit(e.plan, b, rows, verdicts, record)
}

// EndStep ends a window's step, even an empty one. Without a window it does nothing.
func (e *Evaluator) EndStep() {
	if e.window == nil {
		return
	}
	e.gate.Lock()
	defer e.gate.Unlock()
	e.endStep()
}

func (e *Evaluator) endStep() {
	for _, s := range e.shards {
		e.window.Extend(s.set)
		s.set.Reset()
	}
	e.window.End()
	if e.config.Window.Steps > 0 {
		e.index.Trim()
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.ledger.endStep(e.config.Window.Steps)
}

// acquire prefers the shard last used, so that one goroutine fills just one.
func (e *Evaluator) acquire() *shard {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.idle) == 0 {
		s := &shard{checker: check.New(e.plan, e.index, e.guess), filler: fill.New(e.plan), set: fill.NewSet(e.plan)}
		s.filler.FirstRow = e.firstRow
		e.shards = append(e.shards, s)
		return s
	}
	s := e.idle[len(e.idle)-1]
	e.idle = e.idle[:len(e.idle)-1]
	return s
}

func (e *Evaluator) release(s *shard) {
	s.checker.Release()
	s.filler.Release()
	s.chunk.Clear()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.idle = append(e.idle, s)
}

// Config returns what the evaluator was made or saved with.
func (e *Evaluator) Config() Config { return e.config.clone() }
