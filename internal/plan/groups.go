package plan

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

// foldGroups folds each group into each reader's totals, which it returns by
// worker and reader. If folded is set, it is called after each fold.
func (n *node) foldGroups(ctx context.Context, g *state.Groups, threads int,
	folded func(worker, reader int, group *state.Group, totals []state.Exact)) ([][][]state.Exact, error) {
	formulas, byColumn := make([]metric.OverGroups, len(n.readers)), make([][]int, len(n.columns))
	for i, r := range n.readers {
		formulas[i], byColumn[r.column] = r.formula.(metric.OverGroups), append(byColumn[r.column], i)
	}
	depth := make([]int, len(n.columns))
	for i, c := range n.columns {
		depth[i] = c.depth
	}
	totals := make([][][]state.Exact, threads)
	return totals, g.Walk(ctx, threads, depth, func(worker, score int, group *state.Group) {
		if totals[worker] == nil {
			for _, f := range formulas {
				totals[worker] = append(totals[worker], make([]state.Exact, f.Totals))
			}
		}
		for _, i := range byColumn[score] {
			if formulas[i].Fold(group, totals[worker][i]); folded != nil {
				folded(worker, i, group, totals[worker][i])
			}
		}
	})
}

func (r *reader) groupValue(totals []state.Exact) metric.Value {
	sums := make([]float64, len(totals))
	for i := range totals {
		sums[i] = totals[i].Value()
	}
	if !finite(sums...) {
		return metric.Undefined(overflow)
	}
	return r.formula.(metric.OverGroups).Value(sums)
}

func (n *node) readGroups(ctx context.Context, g *state.Groups, threads int, values []metric.Value) error {
	totals, err := n.foldGroups(ctx, g, threads, nil)
	if err != nil {
		return err
	}
	for i, r := range n.readers {
		all := make([]state.Exact, r.formula.(metric.OverGroups).Totals)
		for _, t := range totals {
			for j := 0; t != nil && j < len(all); j++ {
				all[j].Merge(&t[i][j])
			}
		}
		values[r.result] = r.groupValue(all)
	}
	return nil
}

// PerGroup returns the group ids in order, and by the number of each result that
// is a mean or a ratio over groups, what each group gives alone, or NaN.
func (p *Plan) PerGroup(ctx context.Context, s *Set, threads int) ([]string, map[int][]float64, error) {
	type cell struct {
		id     string
		result int
		value  float64
	}
	cells, values := make([][]cell, threads), map[int][]float64{}
	for i, n := range p.nodes {
		if n.kind != groups || n.whole {
			continue
		}
		for _, r := range n.readers {
			values[r.result] = nil
		}
		_, err := n.foldGroups(ctx, s.states[i].(*state.Groups), threads, func(worker, reader int, group *state.Group, totals []state.Exact) {
			v := n.readers[reader].groupValue(totals)
			if clear(totals); v.Reason == "" && finite(v.Number) {
				cells[worker] = append(cells[worker], cell{group.ID(), n.readers[reader].result, v.Number})
			} else {
				cells[worker] = append(cells[worker], cell{group.ID(), n.readers[reader].result, math.NaN()})
			}
		})
		if err != nil {
			return nil, nil, err
		}
	}
	all, rows := slices.Concat(cells...), map[string]int{}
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
