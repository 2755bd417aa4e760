package assay

import (
	"context"
	"fmt"

	"github.com/assay-eval/assay/internal/fill"
	"github.com/assay-eval/assay/internal/report"
)

// gather returns the shards' rows in states that later calls leave alone. The caller holds the gate alone.
func (e *Evaluator) gather() *fill.Set {
	set := fill.NewSet(e.plan)
	for _, s := range e.shards {
		s.filler.YieldRoom(s.set)
		s.filler.Merge(set, s.set, 0)
	}
	return set
}

// snapshot returns the rows so far, or those of the window.
func (e *Evaluator) snapshot() (*fill.Set, ledger) {
	if e.replay != nil {
		return e.replay.snapshot()
	}
	e.gate.Lock()
	defer e.gate.Unlock()
	if e.config.Clock != nil {
		return e.newestWindow()
	}
	if e.window == nil {
		return e.gather(), e.copyLedger(false)
	}
	return e.window.Read(e.threads), e.copyLedger(false)
}

// copySets returns all that a save needs.
func (e *Evaluator) copySets() ([]*fill.Set, ledger, error) {
	if err := e.checkOwnsRows(); err != nil {
		return nil, ledger{}, err
	}
	sets, l := e.steps()
	if !e.plan.Blocks {
		return sets, l, nil
	}
	for _, set := range sets {
		if err := e.plan.CheckRoomForBlocks(countWithSteps(set)); err != nil {
			return nil, l, err
		}
	}
	return sets, l, nil
}

// export is copySets for a merge, whose sets must owe nothing to this evaluator's codes.
func (e *Evaluator) export() ([]*fill.Set, ledger, error) {
	sets, l, err := e.copySets()
	if err != nil {
		return nil, l, err
	}
	filler := fill.New(e.plan)
	for _, set := range sets {
		if err := filler.Settle(set); err != nil {
			return nil, l, err
		}
	}
	return sets, l, nil
}

// countWithSteps counts a set's slices, once for each step of a clock that they have rows in.
func countWithSteps(set *fill.Set) int {
	count := len(set.Slices())
	for _, step := range set.Steps() {
		count += len(step.Slices())
	}
	return count
}

func (e *Evaluator) steps() ([]*fill.Set, ledger) {
	e.gate.Lock()
	defer e.gate.Unlock()
	if e.window == nil {
		return []*fill.Set{e.gather()}, e.copyLedger(true)
	}
	return e.window.Steps(), e.copyLedger(true)
}

// A reading is the rows of one instant, and what reports on them.
type reading struct {
	*report.Reporter
	ev     *Evaluator
	set    *fill.Set
	ledger ledger
}

func (e *Evaluator) read() reading {
	set, l := e.snapshot()
	r := reading{report.New(e.plan, l.classes.list()), e, set, l}
	if e.gathered != nil {
		r.Partials = e.gathered(set)
	}
	return r
}

// on returns a reading of the same rows for other specs.
func (r reading) on(metrics []string) (reading, error) {
	if r.ev.gathered != nil {
		return r, errGathered
	}
	specs, err := r.ev.config.parse(metrics)
	if err != nil {
		return r, err
	}
	p, err := r.ev.plan.Reuse(specs, r.set.Ranges(), r.ledger.negative == "-1")
	switch {
	case err != nil:
		return r, err
	case p.GroupUser != "" && r.ledger.ungrouped:
		return r, fmt.Errorf("metric %q cannot be answered: the rows had no group ids; evaluate them again with --group", p.GroupUser)
	case p.DocUser != "" && r.ledger.noDocs:
		return r, fmt.Errorf("metric %q cannot be answered: the rows had no document ids; evaluate them again with --doc", p.DocUser)
	}
	r.Reporter = report.New(p, r.ledger.classes.list())
	return r, nil
}

func (r reading) report(ctx context.Context) (*Report, []report.Part, error) {
	parts, hidden, err := r.Report(ctx, r.set, r.ev.threads)
	if err != nil {
		return nil, nil, err
	}
	return reportOfSet(r.Reporter, r.set, parts, hidden, r.ledger, r.ev.threads), parts, nil
}

// Report computes every metric over the rows so far, or over the window. It
// consumes nothing, and Add may go on while it runs.
func (e *Evaluator) Report(ctx context.Context) (*Report, error) {
	r := e.read()
	if e.window != nil {
		defer e.window.Recycle(r.set)
	}
	all, _, err := r.report(ctx)
	return all, err
}

// ReportOn is Report for other specs, if the states hold what they need and the
// rows suit them: ks after auc, say, or map@5 after ndcg@10.
func (e *Evaluator) ReportOn(ctx context.Context, metrics ...string) (*Report, error) {
	r, err := e.read().on(metrics)
	if err != nil {
		return nil, err
	}
	all, _, err := r.report(ctx)
	return all, err
}
