package report

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/scores"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

// A Coarseness says where a formula that collects cuts can take several adjacent ones as one.
type Coarseness struct {
	Whole func(cut *state.Cut, total state.Mass) bool
	// AtMean gives such a cut the mean of its scores, and not the least.
	AtMean bool
}

// readCoarse is readCurve for a node whose outputs all have a Coarseness.
func (r *Reporter) readCoarse(ctx context.Context, n *plan.Node, curve *scores.Curve, values []metric.Value) error {
	if !finite(curve.Total.Total()) || curve.Total.Total() == 0 {
		return readCurve(ctx, n, curve, values)
	}
	outputs := make([]cutOutput, len(n.Outputs))
	rules := make([]Coarseness, len(n.Outputs))
	for i, out := range n.Outputs {
		outputs[i] = cutOutput{Output: out, folds: make([]cutFold, curve.Threads())}
		rules[i] = r.Coarse[out.Spec]
	}
	whole := func(cut *state.Cut) bool {
		return !slices.ContainsFunc(rules, func(rule Coarseness) bool { return !rule.Whole(cut, curve.Total) })
	}
	atMeans := make([][]state.Cut, curve.Threads())
	err := curve.WalkCoarse(ctx, whole, func(worker int, cuts []state.Cut, means []float64) {
		atMeans[worker] = append(atMeans[worker][:0], cuts...)
		for i, mean := range means {
			atMeans[worker][i].Score = mean
		}
		for i := range outputs {
			own := cuts
			if rules[i].AtMean {
				own = atMeans[worker]
			}
			outputs[i].fold(&outputs[i].folds[worker], own, curve.Total)
		}
	})
	if err != nil {
		return err
	}
	for _, c := range outputs {
		values[c.Slot] = c.finish(c.merged(), curve.Total, state.Pairs{})
	}
	return nil
}

// A Chart is some curves that need to be only as fine as they are drawn.
type Chart struct {
	Specs string
	Defs  []metric.Def
	Coarseness
}
