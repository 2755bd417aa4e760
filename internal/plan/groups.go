package plan

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/exact"
	"github.com/assay-eval/assay/internal/groups"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

// A folder gives groups to a node's readers. Their totals lie one after another.
type folder struct {
	formulas []metric.OverGroups
	starts   []int // of each reader's totals, and their end
	byColumn [][]int
	depth    []int
}

func (n *node) newFolder() *folder {
	f := &folder{starts: []int{0}, byColumn: make([][]int, len(n.columns))}
	for i, r := range n.readers {
		formula := r.formula.(metric.OverGroups)
		f.formulas = append(f.formulas, formula)
		f.starts = append(f.starts, f.starts[i]+formula.Totals)
		f.byColumn[r.column] = append(f.byColumn[r.column], i)
	}
	for _, c := range n.columns {
		f.depth = append(f.depth, c.depth)
	}
	return f
}

func (f *folder) of(reader int, totals []exact.Sum) []exact.Sum {
	return totals[f.starts[reader]:f.starts[reader+1]]
}

func (f *folder) fold(score int, group *groups.Group, totals []exact.Sum) {
	for _, i := range f.byColumn[score] {
		f.formulas[i].Fold(group, f.of(i, totals))
	}
}

// workerTotals makes them in the worker's own thread, away from the cache lines of others.
func (f *folder) workerTotals(totals [][]exact.Sum, worker int) []exact.Sum {
	if totals[worker] == nil {
		totals[worker] = f.merged(nil)
	}
	return totals[worker]
}

func (f *folder) merged(parts [][]exact.Sum) []exact.Sum {
	all := make([]exact.Sum, f.starts[len(f.formulas)])
	for _, part := range parts {
		for i := range min(len(part), len(all)) {
			all[i].Merge(&part[i])
		}
	}
	return all
}

// walk folds each group into its worker's totals, which it returns. If folded is set, it is called after each group.
func (f *folder) walk(ctx context.Context, n *node, g *groups.Groups, resources state.Resources,
	folded func(worker, score int, group *groups.Group, totals []exact.Sum)) ([][]exact.Sum, error) {
	totals := make([][]exact.Sum, resources.Threads)
	if len(f.formulas) == 0 {
		return nil, nil
	}
	classesOnly := !slices.ContainsFunc(f.formulas, func(f metric.OverGroups) bool { return !f.ClassesOnly })
	return totals, g.Walk(ctx, resources, groups.Visit{
		Depth:       f.depth,
		ClassesOnly: classesOnly,
		InMemoryFor: n.inMemory,
		Group: func(worker, score int, group *groups.Group) {
			f.fold(score, group, f.workerTotals(totals, worker))
			if folded != nil {
				folded(worker, score, group, totals[worker])
			}
		},
	})
}

func (r *reader) groupValue(totals []exact.Sum) metric.Value {
	sums := make([]float64, len(totals))
	for i := range totals {
		sums[i] = totals[i].Value()
	}
	if !finite(sums...) {
		return metric.Undefined(overflow)
	}
	return r.formula.(metric.OverGroups).Value(sums)
}

func (n *node) foldGroups(ctx context.Context, g *groups.Groups, resources state.Resources) ([]exact.Sum, error) {
	f := n.newFolder()
	totals, err := f.walk(ctx, n, g, resources, nil)
	return f.merged(append(totals, g.Sealed)), err
}

func (n *node) readGroupTotals(totals []exact.Sum, values []metric.Value) {
	f := n.newFolder()
	for i, r := range n.readers {
		values[r.slot] = r.groupValue(f.of(i, totals))
	}
}

// PerGroup returns the group ids in order, and by the number of each result that
// is a mean or a ratio over groups, what each group gives alone, or NaN.
func (p *Plan) PerGroup(ctx context.Context, s *Set, threads int) ([]string, map[int][]float64, error) {
	type cell struct {
		id     string
		result int
		value  float64
	}
	cells := make([][]cell, threads)
	values := map[int][]float64{}
	for i, n := range p.nodes {
		if n.kind != GroupsState || n.whole {
			continue
		}
		for _, r := range n.readers {
			values[r.result] = nil
		}
		f := n.newFolder()
		_, err := f.walk(ctx, n, s.states[i].(*groups.Groups), p.means(threads), func(worker, score int, group *groups.Group, totals []exact.Sum) {
			id := group.ID()
			for _, reader := range f.byColumn[score] {
				v := n.readers[reader].groupValue(f.of(reader, totals))
				clear(f.of(reader, totals))
				if v.Reason != "" || !finite(v.Number) {
					v.Number = math.NaN()
				}
				cells[worker] = append(cells[worker], cell{id, n.readers[reader].result, v.Number})
			}
		})
		if err != nil {
			return nil, nil, err
		}
	}
	all := slices.Concat(cells...)
	rows := map[string]int{}
	for _, c := range all {
		rows[c.id] = 0
	}
	ids := inOrder(maps.Keys(rows))
	for row, id := range ids {
		rows[id] = row
	}
	for result := range values {
		values[result] = slices.Repeat([]float64{math.NaN()}, len(ids))
	}
	for _, c := range all {
		values[c.result][rows[c.id]] = c.value
	}
	return ids, values, nil
}
