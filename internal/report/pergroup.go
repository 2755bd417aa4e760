package report

import (
	"context"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/exact"
	"github.com/assay-eval/assay/internal/fill"
	"github.com/assay-eval/assay/internal/groups"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/pergroup"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

// PerGroup returns what each group gives alone, or NaN, for each result that is computed by group.
func (r *Reporter) PerGroup(ctx context.Context, s *fill.Set, threads int) (*pergroup.Table, error) {
	results := r.resultsByGroup()
	columns := make([]pergroup.Column, len(results))
	for i, result := range results {
		columns[i] = pergroup.Column{Metric: r.Specs[result/len(r.Models)].Text, Model: r.Models[result%len(r.Models)].Name}
	}
	resources := r.Resources(threads)
	table := pergroup.New(columns, resources.Store, resources.Threads)
	for i, n := range r.Nodes {
		if !n.ByGroup || n.View == plan.OfItems {
			continue
		}
		if err := listGroups(ctx, n, s.State(i).(*groups.Groups), resources, table, results); err != nil {
			return nil, err
		}
	}
	return table, nil
}

// resultsByGroup returns their numbers, in order.
func (r *Reporter) resultsByGroup() (results []int) {
	for _, n := range r.Nodes {
		for i := 0; n.ByGroup && n.View != plan.OfItems && i < len(n.Outputs); i++ {
			results = append(results, n.Outputs[i].Result)
		}
	}
	slices.Sort(results)
	return slices.Compact(results)
}

// listGroups adds a node's groups to a table, whose columns are some results.
func listGroups(ctx context.Context, n *plan.Node, g *groups.Groups, resources state.Resources, table *pergroup.Table, results []int) error {
	listers := make([]*groupLister, resources.Threads)
	_, err := WalkGroups(ctx, n, g, resources, func(worker, score int, group *groups.Group, totals []exact.Sum) {
		if listers[worker] == nil {
			listers[worker] = newGroupLister(n, table, results, resources.Room()/2)
		}
		listers[worker].add(score, group, totals)
	})
	if err != nil {
		return err
	}
	listers = slices.DeleteFunc(listers, func(l *groupLister) bool { return l == nil })
	var byWorker [][]exact.Sum
	for _, l := range listers {
		byWorker = append(byWorker, l.totals)
	}
	g.Remember(n.Formulas, mergeTotals(n.Formulas, byWorker)) // A report on the same rows then needs no walk.
	return parallel.For(ctx, len(listers), len(listers), func(_, i int) error {
		for _, part := range listers[i].parts {
			part.Flush()
		}
		return resources.Store.Err()
	})
}

// A groupLister adds one worker's groups to a table.
type groupLister struct {
	formulas     *plan.GroupFormulas
	parts        []*pergroup.Part // by score column
	totals       []exact.Sum      // of all its groups
	id           []byte
	sums, values []float64
}

func newGroupLister(n *plan.Node, table *pergroup.Table, results []int, room int64) *groupLister {
	l := &groupLister{formulas: n.Formulas, totals: make([]exact.Sum, n.Formulas.Totals())}
	for _, outputs := range n.Formulas.ByColumn {
		var columns []int
		for _, i := range outputs {
			columns = append(columns, slices.Index(results, n.Outputs[i].Result))
		}
		l.parts = append(l.parts, table.Part(columns, room/int64(len(n.Formulas.ByColumn))))
	}
	return l
}

// add takes totals that hold just this group, and empties them.
func (l *groupLister) add(score int, group *groups.Group, totals []exact.Sum) {
	f := l.formulas
	l.values = l.values[:0]
	for _, i := range f.ByColumn[score] {
		own, all := f.Of(i, totals), f.Of(i, l.totals)
		l.sums = l.sums[:0]
		for k := range own {
			l.sums = append(l.sums, exact.Move(&all[k], &own[k]))
		}
		l.values = append(l.values, ValueAlone(&f.All[i], l.sums))
	}
	l.id = groups.AppendID(l.id[:0], group)
	l.parts[score].Add(l.id, l.values)
}

// ValueAlone returns the number that a formula makes of some totals, or NaN.
func ValueAlone(formula *metric.OverGroups, sums []float64) float64 {
	if !finite(sums...) {
		return math.NaN()
	}
	if formula.Mean != nil { // It is quicker than Value, which also builds details and notices.
		sum, weight := formula.Mean(sums)
		if sum != 0 || weight == 0 { // Only Value can tell whether a 0 is for want of weight.
			return NumberOf(metric.Value{Number: sum / weight})
		}
	}
	return NumberOf(formula.Value(sums))
}
