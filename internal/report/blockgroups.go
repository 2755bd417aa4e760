package report

import (
	"context"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/blocks"
	"github.com/assay-eval/assay/internal/exact"
	"github.com/assay-eval/assay/internal/groups"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/wire"
	"github.com/assay-eval/assay/metric"
)

// groupTotals is the totals of a node's formulas over the groups that count, by block.
type groupTotals struct {
	tables []blocks.Table
	// counted has, by output, the blocks with a group that moves its value, and rare those where that group has the rarer kind of row.
	counted, rare []blocks.Set
}

func newGroupTotals(n *plan.Node) *groupTotals {
	return &groupTotals{
		tables:  make([]blocks.Table, n.Formulas.Totals()),
		counted: make([]blocks.Set, len(n.Outputs)),
		rare:    make([]blocks.Set, len(n.Outputs)),
	}
}

// A blockFolder adds one worker's groups to their blocks.
type blockFolder struct {
	*groupTotals
	node *plan.Node
	all  []exact.Sum // of all its groups
	sums []float64
}

// foldByBlock is foldGroups, with the totals of each block too.
func foldByBlock(ctx context.Context, n *plan.Node, g *groups.Groups, resources state.Resources) ([]exact.Sum, *groupTotals, error) {
	folders := make([]*blockFolder, resources.Threads)
	_, err := WalkGroups(ctx, n, g, resources, func(worker, score int, group *groups.Group, totals []exact.Sum) {
		if folders[worker] == nil {
			folders[worker] = &blockFolder{groupTotals: newGroupTotals(n), node: n, all: make([]exact.Sum, len(totals))}
		}
		folders[worker].add(score, group, totals)
	})
	folders = slices.DeleteFunc(folders, func(f *blockFolder) bool { return f == nil })
	if len(folders) == 0 {
		return mergeTotals(n.Formulas, nil), newGroupTotals(n), err
	}
	byWorker := [][]exact.Sum{folders[0].all}
	for _, f := range folders[1:] {
		byWorker = append(byWorker, f.all)
		folders[0].merge(f.groupTotals)
	}
	return mergeTotals(n.Formulas, byWorker), folders[0].groupTotals, err
}

// add takes totals that hold just this group, and empties them.
func (f *blockFolder) add(score int, group *groups.Group, totals []exact.Sum) {
	formulas := f.node.Formulas
	block := -1 // A text id is looked up only if its group counts.
	for _, i := range formulas.ByColumn[score] {
		from, to := formulas.Bounds(i)
		f.sums = f.sums[:0]
		for k := from; k < to; k++ {
			f.sums = append(f.sums, exact.Move(&f.all[k], &totals[k]))
		}
		if !isCounted(&formulas.All[i], f.sums) {
			continue
		}
		if block < 0 {
			block = int(groups.BlockOf(group))
		}
		for k, v := range f.sums {
			f.tables[from+k][block].Add(v)
		}
		// A ranking with nothing relevant may count, but scores the same for any model.
		isRanking := f.node.Outputs[i].Spec.Label == metric.Grade
		f.counted[i].Put(uint8(block), true)
		f.rare[i].Put(uint8(block), !isRanking || group.Relevant(math.SmallestNonzeroFloat64) > 0)
	}
}

// isCounted reports whether a group with some totals moves a formula's value.
func isCounted(formula *metric.OverGroups, sums []float64) bool {
	if formula.Mean == nil {
		return slices.ContainsFunc(sums, func(v float64) bool { return v != 0 })
	}
	_, weight := formula.Mean(sums)
	return weight > 0
}

func (t *groupTotals) merge(o *groupTotals) {
	for k := range t.tables {
		t.tables[k].Merge(&o.tables[k])
	}
	for i := range t.counted {
		t.counted[i].Merge(o.counted[i])
		t.rare[i].Merge(o.rare[i])
	}
}

func (t *groupTotals) save(w *wire.Writer) {
	for k := range t.tables {
		t.tables[k].Save(w)
	}
	for i := range t.counted {
		t.counted[i].Save(w)
		t.rare[i].Save(w)
	}
}

func (t *groupTotals) load(r *wire.Reader) {
	for k := range t.tables {
		t.tables[k].Load(r)
	}
	for i := range t.counted {
		t.counted[i] = blocks.LoadSet(r)
		t.rare[i] = blocks.LoadSet(r)
	}
}

// read follows the reading of the values.
func (t *groupTotals) read(n *plan.Node, part *Part) {
	for i, out := range n.Outputs {
		support := blocks.Support{Rows: t.counted[i], NotZero: t.rare[i], Uneven: true}
		part.knives[out.Slot].Start(blocks.Count, &support, blocks.Relevant)
		from, to := n.Formulas.Bounds(i)
		tables := t.tables[from:to]
		totals := make([]kernel.Sum, len(tables))
		for k := range tables {
			totals[k] = tables[k].Total()
		}
		sums := make([]float64, len(tables))
		for b := range support.Rows.All {
			for k := range tables {
				sums[k] = tables[k].Without(totals[k], b)
			}
			part.setWithout(out, b, metric.Value{Number: ValueAlone(&n.Formulas.All[i], sums)})
		}
	}
}
