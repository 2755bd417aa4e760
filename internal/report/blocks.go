package report

import (
	"cmp"
	"context"
	"slices"

	"github.com/assay-eval/assay/internal/blocks"
	"github.com/assay-eval/assay/internal/fill"
	"github.com/assay-eval/assay/internal/groups"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/scores"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

// lendKnives gives a part empty ones, until the function that it returns is called.
func (r *Reporter) lendKnives(part *Part) (takeBack func()) {
	knives, ok := r.knives.Get().(*[]blocks.Jackknife)
	if !ok {
		knives = new(make([]blocks.Jackknife, r.Slots))
	}
	part.knives = *knives
	for i := range part.knives {
		part.knives[i].Reset()
	}
	return func() {
		part.knives = nil
		r.knives.Put(knives)
	}
}

// readByBlock gives a node's outputs their values, and what each would be without each block.
func (r *Reporter) readByBlock(ctx context.Context, s *fill.Set, node int, resources state.Resources, part *Part) error {
	n := r.Nodes[node]
	if n.View == plan.OfItems {
		for _, out := range n.Outputs {
			part.knives[out.Slot].Why = NotByGroup
		}
		return r.readState(ctx, n, s.State(node), resources, part.Values)
	}
	if n.ByGroup { // One walk gives both.
		p, err := PartialOfGroups(ctx, n, s.State(node).(*groups.Groups), resources, true)
		p.read(n, part)
		return err
	}
	if err := r.readValues(ctx, s, node, resources, part); err != nil {
		return err
	}
	switch st := s.State(node).(type) {
	case *scores.Scores:
		return readScoresByBlock(ctx, n, st, resources, part)
	case *scores.ClassScores:
		return readClassesByBlock(ctx, n, st, resources, part)
	}
	if sums, ok := s.State(n.ByBlock).(*blocks.Sums); ok {
		readSumsByBlock(n, sums, part)
		return nil
	}
	return r.readParted(ctx, n, blocks.PartedOf(s.State(n.ByBlock)), resources, part)
}

// setWithout notes the value of an output without a block.
func (p *Part) setWithout(out plan.Output, block int, v metric.Value) {
	p.knives[out.Slot].Shifts[block] = NumberOf(v) - p.Values[out.Slot].Number
}

func readSumsByBlock(n *plan.Node, s *blocks.Sums, part *Part) {
	totals := make([]kernel.Sum, len(s.Tables))
	for i := range s.Tables {
		totals[i] = s.Tables[i].Total()
	}
	for _, out := range n.Outputs {
		part.knives[out.Slot].Start(blocks.Count, &s.Support, n.Rarity(out))
		formula := out.Spec.Read.(metric.OverRows)
		sums := make([]float64, len(out.Terms))
		for b := range s.Rows.All {
			for i, term := range out.Terms {
				sums[i] = s.Tables[1+term].Without(totals[1+term], b)
			}
			part.setWithout(out, b, formula.Value(s.Tables[0].Without(totals[0], b), sums))
		}
	}
}

func (r *Reporter) readParted(ctx context.Context, n *plan.Node, parted *blocks.Parted, resources state.Resources, part *Part) error {
	for _, out := range n.Outputs {
		part.knives[out.Slot].Start(parted.Count(), &parted.Support, n.Rarity(out))
	}
	values := make([]metric.Value, r.Slots)
	err := parted.EachWithout(&state.Work{Store: r.Store}, func(left int, others state.State) error {
		markOverflow(n, values)
		err := r.readState(ctx, n, others, resources, values)
		for _, out := range n.Outputs {
			part.setWithout(out, left, values[out.Slot])
		}
		return cmp.Or(err, ctx.Err())
	})
	for _, out := range n.Outputs {
		if readsLargest(out) {
			part.knives[out.Slot].Reset()
			part.knives[out.Slot].Why = "it rests on one row, so blocks give it no sound interval"
		}
	}
	return err
}

func readsLargest(out plan.Output) bool {
	formula, _ := out.Spec.Read.(metric.OverRows)
	return slices.ContainsFunc(formula.Terms, func(t metric.Term) bool { return t.Keep == metric.KeepLargest })
}
