package resample

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/check"
	"github.com/assay-eval/assay/internal/fill"
	"github.com/assay-eval/assay/internal/groups"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

// FromRows estimates for each value of parts, which r reported of s, a settled set. minusOne says that the negative class is written as -1.
func FromRows(ctx context.Context, r *report.Reporter, s *fill.Set, parts []report.Part, how Request, minusOne bool, threads int) (*Estimates, error) {
	sets, across, threads := settledSets(s, parts, threads)
	softLabels := s.Ranges()[0].Fractions
	all := make([]Uncertainty, len(sets)*r.Results)
	err := parallel.For(ctx, across, len(sets), func(_, i int) error {
		e := estimator{
			Reporter:   r,
			Request:    how,
			sample:     newSample(sets[i], how.Seed, minusOne),
			threads:    threads,
			out:        all[i*r.Results:][:r.Results],
			replicates: make([][]float64, r.Results),
			units:      slices.Repeat([]int{math.MaxInt}, r.Results),
			placements: map[int][2][]float64{},
		}
		if i == 0 && how.Method == DeLong && !e.suitsDeLong(softLabels) {
			return errNotDeLong
		}
		if err := e.run(ctx, sets[i]); err != nil {
			return err
		}
		e.noteUnits(i > 0)
		e.noteShares(parts[i].Values, softLabels)
		return nil
	})
	return &Estimates{r.Specs, len(r.Models), all}, err
}

// settledSets returns that of each part, how many to work on at once, and the threads for each.
func settledSets(s *fill.Set, parts []report.Part, threads int) (sets []*fill.Set, across, within int) {
	sets = []*fill.Set{s}
	for _, part := range parts[1:] {
		sets = append(sets, s.Settled()[part.Slice.Key])
	}
	if len(sets) >= 16*threads {
		return sets, threads, 1
	}
	return sets, 1, threads
}

var errNotDeLong = errors.New("DeLong's method is for the exact auc of labels 0 and 1, without weights or groups; " +
	"--method blocks is its form for those, and serves other metrics too")

func (e *estimator) suitsDeLong(softLabels bool) bool {
	hasAUC := slices.ContainsFunc(e.Specs, func(s *metric.Spec) bool { return inner.Of(s).DeLong })
	weighted := slices.ContainsFunc(e.chunks, func(c fill.Kept) bool { return c.Has(check.Weight) })
	return hasAUC && !e.grouped && !weighted && !softLabels
}

// noteShares marks the values that are shares. With soft labels, none is.
func (e *estimator) noteShares(values []metric.Value, softLabels bool) {
	if softLabels {
		return
	}
	plain := e.isPlain()
	for i, v := range values {
		e.out[i].Trials = v.Trials
		e.out[i].Plain = v.Trials > 0 && plain
	}
}

// manyUnits are enough for the normal distribution to cover 93% of the time, as other tools give it for all rows.
const manyUnits = 20

// noteUnits gives each result the count of units that it rests on, and the degrees of freedom that follow.
func (e *estimator) noteUnits(isSlice bool) {
	known := map[[3]int][3]int{} // by all that decides the labels
	for _, n := range e.Nodes {
		for _, out := range n.Outputs {
			labels := [3]int{int(n.View), n.Target, kernel.Bit(n.Derived.Of != nil)}
			counts, ok := known[labels]
			if !ok {
				counts = e.unitsOf(e.Plan, n)
				known[labels] = counts
			}
			e.out[out.Result].AllUnits = counts[0]
			e.units[out.Result] = min(e.units[out.Result], n.Rarity(out).Units(counts[0], counts[1], counts[2]))
		}
	}
	for result := range e.out {
		u := &e.out[result]
		u.Units = e.units[result]
		if !isSlice && u.Units >= manyUnits {
			continue
		}
		if isSlice || u.Degrees == 0 {
			u.Degrees = float64(u.Units - 1)
		}
		if e.replicates[result] != nil {
			u.Degrees = min(u.Degrees, float64(e.Replicates-1))
		}
	}
}

// An estimator works on one set.
type estimator struct {
	*report.Reporter
	Request
	sample
	threads int
	out     []Uncertainty

	units      []int                // by result, the most that it is known to rest on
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
	for result := range e.replicates {
		e.summarise(result)
	}
	return nil
}

// withoutCopies deals with the outputs that have a quicker way, and returns the others.
func (e *estimator) withoutCopies(ctx context.Context, n *plan.Node, st state.State) ([]plan.Output, error) {
	combined := slices.ContainsFunc(n.Outputs, func(out plan.Output) bool { return out.Slot != out.Result })
	switch {
	case len(n.Outputs) == 0:
	case n.ByGroup:
		return e.ofGroups(ctx, n, st.(*groups.Groups))
	case n.Scatters && !combined && !n.Pooled:
		return nil, e.ofCurve(ctx, n)
	}
	return n.Outputs, nil
}

func (e *estimator) ofCurve(ctx context.Context, n *plan.Node) error {
	o := e.order(e.Plan, n)
	var outputs []plan.Output // that are bootstrapped
	for _, out := range n.Outputs {
		if inner.Of(out.Spec).DeLong && o.unweighted && !e.grouped && e.Method != Bootstrap {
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
	p.Blocks = false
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

func (e *estimator) summarise(result int) {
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
	e.out[result] = u
}
