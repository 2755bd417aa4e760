package resample

import (
	"context"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/exact"
	"github.com/assay-eval/assay/internal/groups"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/state"
)

// shares holds, for each group, its weight in a mean, and that times its value.
type shares struct{ sum, weight []float64 }

// ofGroups does the paired test of each mean over groups, and returns the other outputs.
func (e *estimator) ofGroups(ctx context.Context, n *plan.Node, g *groups.Groups) (others []plan.Output, err error) {
	found, err := totalsByGroup(ctx, n, g, e.Resources(e.threads))
	if err != nil {
		return nil, err
	}
	influences := map[int][]float64{}
	for i, out := range n.Outputs {
		if n.Formulas.All[i].Mean == nil {
			others = append(others, out)
			continue
		}
		own, counted := sharesOf(found[i]).influences()
		e.units[out.Result] = int(counted)
		if e.Method == Bootstrap {
			others = append(others, out)
			continue
		}
		influences[out.Result] = own
		e.out[out.Result] = paired(own, influences[e.baseline(out.Result)], counted)
	}
	return others, nil
}

// totalsByGroup returns, for each output, the totals of one group after another. For a mean those are the two of its Mean.
// A worker meets its groups in one order for every model, which pairs them.
func totalsByGroup(ctx context.Context, n *plan.Node, g *groups.Groups, resources state.Resources) ([][]float64, error) {
	f := n.Formulas
	found := make([][][]float64, resources.Threads)
	for worker := range found {
		found[worker] = make([][]float64, len(n.Outputs))
	}
	_, err := report.WalkGroups(ctx, n, g, resources, func(worker, score int, _ *groups.Group, totals []exact.Sum) {
		for _, i := range f.ByColumn[score] {
			own := f.Of(i, totals)
			before := found[worker][i]
			list := valuesOf(own, before)
			if mean := f.All[i].Mean; mean != nil {
				sum, weight := mean(list[len(before):])
				list = append(list[:len(before)], sum, weight)
			}
			found[worker][i] = list
			clear(own)
		}
	})
	all := make([][]float64, len(n.Outputs))
	for _, own := range found {
		for i := range all {
			all[i] = append(all[i], own[i]...)
		}
	}
	return all, err
}

func valuesOf(totals []exact.Sum, dst []float64) []float64 {
	for i := range totals {
		dst = append(dst, totals[i].Value())
	}
	return dst
}

func sharesOf(pairs []float64) (s shares) {
	for pair := range slices.Chunk(pairs, 2) {
		s.sum = append(s.sum, pair[0])
		s.weight = append(s.weight, pair[1])
	}
	return s
}

// influences returns how far each group moves the mean, in the memory of s, and how many groups have weight.
func (s shares) influences() (each []float64, counted float64) {
	weight := exact.Total(s.weight)
	mean := exact.Total(s.sum) / weight
	for k, w := range s.weight {
		s.sum[k] = (s.sum[k] - float64(mean*w)) / weight
		counted += min(math.Ceil(w), 1)
	}
	return s.sum, counted
}

// paired takes the influences on a model and on the first. With equal weights it gives the paired t-test.
func paired(own, base []float64, counted float64) Uncertainty {
	u := Uncertainty{Method: "paired-groups", Degrees: counted - 1, Variance: math.NaN(), DeltaVariance: math.NaN()}
	if counted > 1 {
		u.Variance = sumOfSquares(own) * counted / u.Degrees
		u.DeltaVariance = sumOfSquares(difference(own, base)) * counted / u.Degrees
	}
	return u
}
