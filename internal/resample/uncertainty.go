// Package resample estimates how far each value would move on another sample of rows.
package resample

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/fill"
	"github.com/assay-eval/assay/internal/groups"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

// An Uncertainty says how far one value would move on another sample.
type Uncertainty struct {
	// Method is "delong", "paired-groups", "bootstrap-groups" or "bootstrap-rows".
	Method string
	// Variance is that of the value, and DeltaVariance that of its difference from the first model's. Either may be NaN.
	Variance, DeltaVariance float64
	// Degrees of freedom, for Student's t; 0 for the normal distribution.
	Degrees float64
	Notice  string
	// Trials is set if the value is the share that something holds of so many independent rows.
	Trials float64
}

// Resampling says how to bootstrap.
type Resampling struct {
	Seed       uint64
	Replicates int
}

// Uncertainties returns one for each value of parts, which r reported of s, a settled set. minusOne says that the negative class is written as -1.
func Uncertainties(ctx context.Context, r *report.Reporter, s *fill.Set, parts []report.Part, how Resampling, minusOne bool, threads int) ([]Uncertainty, error) {
	sets := []*fill.Set{s}
	for _, part := range parts[1:] {
		sets = append(sets, s.Settled()[part.Slice.Key])
	}
	across := 1
	if len(sets) >= 16*threads {
		across, threads = threads, 1
	}
	softLabels := s.Ranges()[0].Fractions
	all := make([]Uncertainty, len(sets)*r.Results)
	return all, parallel.For(ctx, across, len(sets), func(_, i int) error {
		e := estimator{
			Reporter:   r,
			Resampling: how,
			sample:     newSample(sets[i], how.Seed, minusOne),
			threads:    threads,
			out:        all[i*r.Results:][:r.Results],
			replicates: make([][]float64, r.Results),
			placements: map[int][2][]float64{},
		}
		if err := e.run(ctx, sets[i]); err != nil {
			return err
		}
		e.noteShares(parts[i].Values, softLabels)
		return nil
	})
}

// noteShares marks the values that are plain shares. With soft labels, none is.
func (e *estimator) noteShares(values []metric.Value, softLabels bool) {
	if softLabels || !e.isPlain() {
		return
	}
	for i, v := range values {
		e.out[i].Trials = v.Trials
	}
}

// An estimator works on one set.
type estimator struct {
	*report.Reporter
	Resampling
	sample
	threads int
	out     []Uncertainty

	replicates [][]float64          // by result, of those that are bootstrapped
	placements map[int][2][]float64 // by result, of first models
}

func (e *estimator) baseline(result int) int { return result - result%len(e.Models) }

func (e *estimator) run(ctx context.Context, s *fill.Set) error {
	var rest []*plan.Node // whose formulas need their rows copied
	for i, n := range e.Nodes {
		left, err := e.withoutCopies(ctx, n, s.State(i))
		if err != nil {
			return err
		}
		if len(left) > 0 {
			rest = append(rest, n.WithOutputs(left))
		}
	}
	if err := e.ofCopies(ctx, rest); err != nil {
		return err
	}
	units := e.unitsUpTo(fewUnits)
	for result := range e.replicates {
		e.summarise(result, units)
	}
	return nil
}

// withoutCopies deals with the outputs that have a quicker way, and returns the others.
func (e *estimator) withoutCopies(ctx context.Context, n *plan.Node, st state.State) ([]plan.Output, error) {
	combined := slices.ContainsFunc(n.Outputs, func(out plan.Output) bool { return out.Slot != out.Result })
	switch {
	case n.ByGroup:
		return e.ofGroups(ctx, n, st.(*groups.Groups))
	case n.Scatters && !combined:
		return nil, e.ofCurve(ctx, n)
	}
	return n.Outputs, nil
}

func (e *estimator) ofCurve(ctx context.Context, n *plan.Node) error {
	o := e.order(e.Plan, n)
	var outputs []plan.Output // that are bootstrapped
	for _, out := range n.Outputs {
		if inner.Of(out.Spec).DeLong && o.unweighted && !e.grouped {
			e.delong(out.Result, o.placements())
			continue
		}
		outputs = append(outputs, out)
		e.replicates[out.Result] = make([]float64, e.Replicates)
	}
	if outputs == nil {
		return nil
	}
	memory := make([][]state.Cut, e.threads)
	return parallel.For(ctx, e.threads, e.Replicates, func(worker, i int) error {
		cuts, total := o.resample(uint64(i), memory[worker])
		memory[worker] = cuts
		pairs := state.PairsOf(cuts, total, o.unweighted)
		for _, out := range outputs {
			e.replicates[out.Result][i] = report.NumberOf(report.ValueOfCuts(out, cuts, total, pairs))
		}
		return nil
	})
}

// delong is the estimate of DeLong, DeLong and Clarke-Pearson (1988), from each row's placement.
func (e *estimator) delong(result int, own [2][]float64) {
	if result == e.baseline(result) {
		e.placements[result] = own
	}
	u := Uncertainty{Method: "delong"}
	base := e.placements[e.baseline(result)]
	for class, shares := range own {
		u.Variance += variance(shares) / float64(len(shares))
		u.DeltaVariance += variance(difference(shares, base[class])) / float64(len(shares))
	}
	if least := min(len(own[0]), len(own[1])); least < fewUnits {
		u.Notice = fmt.Sprintf("one class has only %d rows, too few to trust an interval", least)
	}
	e.out[result] = u
}

// ofCopies bootstraps some nodes by evaluating them on each resampled input.
func (e *estimator) ofCopies(ctx context.Context, nodes []*plan.Node) error {
	if nodes == nil {
		return nil
	}
	p := *e.Plan
	p.Nodes = nodes
	p.KeepRows = false
	p.Store = nil
	p.ReadsGroups = slices.ContainsFunc(nodes, func(n *plan.Node) bool { return n.ByGroup })
	reporter := *e.Reporter
	reporter.Plan = &p

	var results []int
	for _, n := range nodes {
		for _, out := range n.Outputs {
			results = append(results, out.Result)
			e.replicates[out.Result] = make([]float64, e.Replicates)
		}
	}
	copiers := make([]*copier, e.threads)
	return parallel.For(ctx, e.threads, e.Replicates, func(worker, i int) error {
		if copiers[worker] == nil {
			copiers[worker] = newCopier(&p)
		}
		set := copiers[worker].replicate(&e.sample, uint64(i))
		part, err := reporter.ReportOne(ctx, set, state.Resources{Threads: 1})
		for _, result := range results {
			e.replicates[result][i] = report.NumberOf(part.Values[result])
		}
		return err
	})
}

// fewUnits is the count of groups or rows below which the normal approximation is doubtful.
const fewUnits = 30

func (e *estimator) summarise(result, units int) {
	values := e.replicates[result]
	if values == nil {
		return
	}
	kind := "rows"
	if e.grouped {
		kind = "groups"
	}
	defined := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	u := Uncertainty{
		Method:        "bootstrap-" + kind,
		Variance:      variance(defined),
		DeltaVariance: variance(slices.DeleteFunc(difference(values, e.replicates[e.baseline(result)]), math.IsNaN)),
	}
	if lost := len(values) - len(defined); 20*lost > len(values) {
		u.Notice = fmt.Sprintf("it is undefined in %d of %d replicates, so the interval is doubtful", lost, len(values))
	}
	if units < fewUnits {
		u.Notice = fmt.Sprintf("there are only %d %s, too few to trust an interval", units, kind)
	}
	if units < 2 {
		u.Variance = math.NaN()
		u.DeltaVariance = math.NaN()
	}
	e.out[result] = u
}
