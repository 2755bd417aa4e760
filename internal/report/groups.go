package report

import (
	"context"

	"github.com/assay-eval/assay/internal/exact"
	"github.com/assay-eval/assay/internal/groups"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

// An AfterGroup is called once a group has been added to its worker's totals.
type AfterGroup func(worker, score int, group *groups.Group, totals []exact.Sum)

// WalkGroups folds each group into its worker's totals, which it returns. after may be nil.
func WalkGroups(ctx context.Context, n *plan.Node, g *groups.Groups, resources state.Resources, after AfterGroup) ([][]exact.Sum, error) {
	f := n.Formulas
	if len(f.All) == 0 {
		return nil, nil
	}
	byWorker := make([][]exact.Sum, resources.Threads)
	visit := groups.Visit{Depth: f.Depth, ClassesOnly: f.ClassesOnly, InMemoryFor: n.InMemoryFor, Runs: n.Runs}
	visit.Group = func(worker, score int, group *groups.Group) {
		own := workerTotals(f, byWorker, worker)
		f.Fold(score, group, own)
		if after != nil {
			after(worker, score, group, own)
		}
	}
	return byWorker, g.Walk(ctx, resources, visit)
}

// workerTotals makes them in the worker's own thread, away from the cache lines of others.
func workerTotals(f *plan.GroupFormulas, byWorker [][]exact.Sum, worker int) []exact.Sum {
	if byWorker[worker] == nil {
		byWorker[worker] = make([]exact.Sum, f.Totals())
	}
	return byWorker[worker]
}

func mergeTotals(f *plan.GroupFormulas, parts [][]exact.Sum) []exact.Sum {
	all := make([]exact.Sum, f.Totals())
	for _, part := range parts {
		for i := range min(len(part), len(all)) {
			all[i].Merge(&part[i])
		}
	}
	return all
}

func groupValue(formula metric.OverGroups, totals []exact.Sum) metric.Value {
	sums := make([]float64, len(totals))
	for i := range totals {
		sums[i] = totals[i].Value()
	}
	if !finite(sums...) {
		return metric.Undefined(overflow)
	}
	v := formula.Value(sums)
	if formula.Mean != nil {
		_, v.Weight = formula.Mean(sums)
	}
	return v
}

func foldGroups(ctx context.Context, n *plan.Node, g *groups.Groups, resources state.Resources) ([]exact.Sum, error) {
	known := g.Recall(n.Formulas)
	if known != nil {
		return mergeTotals(n.Formulas, [][]exact.Sum{known, g.Sealed}), nil
	}
	byWorker, err := WalkGroups(ctx, n, g, resources, nil)
	return mergeTotals(n.Formulas, append(byWorker, g.Sealed)), err
}

func readGroupTotals(n *plan.Node, totals []exact.Sum, values []metric.Value) {
	for i, out := range n.Outputs {
		values[out.Slot] = groupValue(n.Formulas.All[i], n.Formulas.Of(i, totals))
	}
}
