package resample

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/exact"
	"github.com/assay-eval/assay/internal/fill"
	"github.com/assay-eval/assay/internal/groups"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/metric"
)

var errNotByGroup = errors.New("--method randomization pairs the values of groups; give their ids with --group, and ask only for metrics by group, such as gauc or ndcg")

// FromGroups is FromRows for metrics that are computed by group, and needs no rows but those of their states.
func FromGroups(ctx context.Context, r *report.Reporter, s *fill.Set, parts []report.Part, how Request, threads int) (*Estimates, error) {
	if slices.ContainsFunc(r.Nodes, func(n *plan.Node) bool { return !n.ByGroup && len(n.Outputs) > 0 }) {
		return nil, errNotByGroup
	}
	sets, across, threads := settledSets(s, parts, threads)
	all := make([]Uncertainty, len(sets)*r.Results)
	err := parallel.For(ctx, across, len(sets), func(_, i int) error {
		p := pairing{Reporter: r, Request: how, threads: threads, values: parts[i].Values, out: all[i*r.Results:][:r.Results]}
		for node, n := range r.Nodes {
			if !n.ByGroup {
				continue
			}
			if err := p.ofNode(ctx, n, sets[i].State(node).(*groups.Groups)); err != nil {
				return err
			}
		}
		return nil
	})
	return &Estimates{r.Specs, len(r.Models), all}, err
}

// A pairing works on one set.
type pairing struct {
	*report.Reporter
	Request
	threads int
	values  []metric.Value
	out     []Uncertainty
}

// groupValues are one output's, for each group that has weight in it.
type groupValues struct {
	alone      []float64
	influences []float64 // on the value of all
	shares     []float64 // of the weight
}

func (p *pairing) ofNode(ctx context.Context, n *plan.Node, g *groups.Groups) error {
	if n.View == plan.OfItems {
		for _, out := range n.Outputs {
			p.out[out.Result] = Uncertainty{Method: "paired-groups", Why: report.NotByGroup, Variance: math.NaN(), DeltaVariance: math.NaN()}
		}
		return nil
	}
	totals, err := totalsByGroup(ctx, n, g, p.Resources(p.threads))
	if err != nil {
		return err
	}
	var first groupValues
	for i, out := range n.Outputs { // A spec's models come together.
		own := valuesByGroup(&n.Formulas.All[i], totals[i])
		totals[i] = nil
		model := out.Result % len(p.Models)
		if model == 0 {
			first = own
		}
		u := own.against(first)
		if model > 0 {
			u.Groups = contestOf(own.alone, first.alone)
		}
		if model > 0 && p.Method == Randomization {
			delta := p.values[out.Result].Number - p.values[out.Result-model].Number
			u.Method = Randomization
			u.P = flipSigns(ctx, own.differences(first, delta), p.Request, p.threads)
		}
		p.out[out.Result] = u
	}
	return ctx.Err()
}

// valuesByGroup takes each group's totals, one after another. Unless the formula is a mean, a group's influence is the jackknife's.
func valuesByGroup(f *metric.OverGroups, totals []float64) (v groupValues) {
	if f.Mean != nil {
		s := sharesOf(totals)
		weight := exact.Total(s.weight)
		for k, w := range s.weight {
			v.alone = append(v.alone, s.sum[k]/w)
			v.shares = append(v.shares, w/weight)
		}
		v.influences, _ = s.influences()
		return v
	}
	count := float64(len(totals) / f.Totals)
	sums := make([]exact.Sum, f.Totals)
	for i, total := range totals {
		sums[i%f.Totals].Add(total)
	}
	all := valuesOf(sums, nil)
	others := make([]float64, f.Totals)
	for own := range slices.Chunk(totals, f.Totals) {
		kernel.AddScaled(others, all, own, -1)
		v.influences = append(v.influences, -report.ValueAlone(f, others))
		v.alone = append(v.alone, report.ValueAlone(f, own))
		v.shares = append(v.shares, 1/count)
	}
	scale := (count - 1) / count
	kernel.Affine(v.influences, v.influences, 1, -exact.Total(v.influences)/count)
	kernel.Affine(v.influences, v.influences, scale, 0)
	return v
}

func (v groupValues) against(first groupValues) Uncertainty {
	counted := 0
	for _, share := range v.shares {
		counted += kernel.Bit(share > 0)
	}
	u := paired(v.influences, first.influences, float64(counted))
	u.Units = counted
	u.AllUnits = len(v.shares)
	return u
}

// differences returns each group's part of delta, the difference from another model.
func (v groupValues) differences(first groupValues, delta float64) []float64 {
	parts := difference(v.influences, first.influences)
	kernel.AddScaled(parts, parts, v.shares, delta)
	for k, alone := range v.alone {
		if isSame(alone, first.alone[k]) { // Rounding has left something.
			parts[k] = 0
		}
	}
	return parts
}

func isSame(a, b float64) bool { return math.Abs(a-b) <= 1e-12*math.Abs(a) }

func contestOf(own, first []float64) *Contest {
	c := new(Contest)
	for k, value := range own {
		switch {
		case isSame(value, first[k]):
			c.Same++
		case value > first[k]:
			c.Above++
		case value < first[k]:
			c.Below++
		}
	}
	return c
}
