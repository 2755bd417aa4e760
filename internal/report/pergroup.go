package report

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/exact"
	"github.com/assay-eval/assay/internal/fill"
	"github.com/assay-eval/assay/internal/groups"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/slicing"
	"github.com/assay-eval/assay/internal/state"
)

// A groupCell is one result of one group.
type groupCell struct {
	id     string
	result int
	value  float64
}

// PerGroup returns the group ids in order, and by the number of each result that
// is a mean or a ratio over groups, what each group gives alone, or NaN.
func (r *Reporter) PerGroup(ctx context.Context, s *fill.Set, threads int) ([]string, map[int][]float64, error) {
	var cells []groupCell
	var results []int
	for i, n := range r.Nodes {
		if !n.ByGroup {
			continue
		}
		own, err := groupCells(ctx, n, s.State(i).(*groups.Groups), r.Resources(threads))
		if err != nil {
			return nil, nil, err
		}
		cells = append(cells, own...)
		for _, out := range n.Outputs {
			results = append(results, out.Result)
		}
	}
	rows := map[string]int{}
	for _, c := range cells {
		rows[c.id] = 0
	}
	ids := slicing.InOrder(maps.Keys(rows))
	for row, id := range ids {
		rows[id] = row
	}
	values := map[int][]float64{}
	for _, result := range results {
		values[result] = slices.Repeat([]float64{math.NaN()}, len(ids))
	}
	for _, c := range cells {
		values[c.result][rows[c.id]] = c.value
	}
	return ids, values, nil
}

func groupCells(ctx context.Context, n *plan.Node, g *groups.Groups, resources state.Resources) ([]groupCell, error) {
	f := n.Formulas
	cells := make([][]groupCell, resources.Threads)
	_, err := WalkGroups(ctx, n, g, resources, func(worker, score int, group *groups.Group, totals []exact.Sum) {
		id := group.ID()
		for _, i := range f.ByColumn[score] {
			own := f.Of(i, totals)
			value := NumberOf(groupValue(f.All[i], own))
			clear(own)
			cells[worker] = append(cells[worker], groupCell{id, n.Outputs[i].Result, value})
		}
	})
	return slices.Concat(cells...), err
}
