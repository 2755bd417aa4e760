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
	e.gate.Lock()
	defer e.gate.Unlock()
	if e.window == nil {
		return e.gather(), e.copyLedger(false)
	}
	return e.window.Read(e.threads), e.copyLedger(false)
}

// export returns all that a save or a merge needs, in sets that owe nothing to this evaluator's codes.
func (e *Evaluator) export() ([]*fill.Set, ledger, error) {
	sets, l := e.steps()
	filler := fill.New(e.plan)
	for _, set := range sets {
		if err := filler.Settle(set); err != nil {
			return nil, l, err
		}
	}
	return sets, l, nil
}

func (e *Evaluator) steps() ([]*fill.Set, ledger) {
	e.gate.Lock()
	defer e.gate.Unlock()
	if e.window == nil {
		return []*fill.Set{e.gather()}, e.copyLedger(true)
	}
	return e.window.Steps(), e.copyLedger(true)
}

// Report computes every metric over the rows so far, or over the window. It
// consumes nothing, and Add may go on while it runs.
func (e *Evaluator) Report(ctx context.Context) (*Report, error) {
	set, l := e.snapshot()
	if e.window != nil {
		defer e.window.Recycle(set)
	}
	return e.report(ctx, report.New(e.plan, l.classes.list()), set, l)
}

func (e *Evaluator) report(ctx context.Context, r *report.Reporter, set *fill.Set, l ledger) (*Report, error) {
	parts, hidden, err := r.Report(ctx, set, e.threads)
	if err != nil {
		return nil, err
	}
	return reportOfSet(r, set, parts, hidden, l, e.threads), nil
}

// ReportOn is Report for other specs, if the states hold what they need and the
// rows suit them: ks after auc, say, or map@5 after ndcg@10.
func (e *Evaluator) ReportOn(ctx context.Context, metrics ...string) (*Report, error) {
	specs, err := e.config.parse(metrics)
	if err != nil {
		return nil, err
	}
	set, ledger := e.snapshot()
	p, err := e.plan.Reuse(specs, set.Ranges(), ledger.negative == "-1")
	switch {
	case err != nil:
		return nil, err
	case p.GroupUser != "" && ledger.ungrouped:
		return nil, fmt.Errorf("metric %q cannot be answered: the rows had no group ids; evaluate them again with --group", p.GroupUser)
	case p.DocUser != "" && ledger.noDocs:
		return nil, fmt.Errorf("metric %q cannot be answered: the rows had no document ids; evaluate them again with --doc", p.DocUser)
	}
	return e.report(ctx, report.New(p, ledger.classes.list()), set, ledger)
}
