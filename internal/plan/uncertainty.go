package plan

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/exact"
	"github.com/assay-eval/assay/internal/groups"
	"github.com/assay-eval/assay/internal/parallel"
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

// Uncertainties returns one for each value of parts, which Report gave. minusOne says that the negative class is written as -1.
func (p *Plan) Uncertainties(ctx context.Context, s *Set, parts []Part, r Resampling, minusOne bool, threads int) (all []Uncertainty, err error) {
	sets := []*Set{s}
	for _, name := range p.shown(s) {
		sets = append(sets, s.slices[name.key])
	}
	across := 1
	if len(sets) >= 16*threads {
		across, threads = threads, 1
	}
	all = make([]Uncertainty, len(sets)*p.results)
	return all, parallel.For(ctx, across, len(sets), func(_, i int) error {
		e := estimator{
			Plan:       p,
			Resampling: r,
			sample:     newSample(sets[i], r.Seed),
			minusOne:   minusOne,
			threads:    threads,
			out:        all[i*p.results:][:p.results],
		}
		if err := e.run(ctx, sets[i]); err != nil {
			return err
		}
		e.noteShares(parts[i].Values, s.extents[0].fractions)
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
	*Plan
	Resampling
	sample
	minusOne bool
	threads  int
	out      []Uncertainty

	replicates [][]float64          // by result, of those that are bootstrapped
	placements map[int][2][]float64 // by result, of first models
}

func (e *estimator) baseline(result int) int { return result - result%len(e.Models) }

func (e *estimator) worker(p *Plan) *Worker {
	w := p.NewWorker()
	if e.minusOne {
		w.verdict.Negatives[0].Value = "-1"
	}
	return w
}

func (e *estimator) run(ctx context.Context, s *Set) error {
	e.replicates = make([][]float64, e.results)
	e.placements = map[int][2][]float64{}
	rest := *e.Plan // for the formulas that need their rows copied
	rest.nodes, rest.KeepRows, rest.Store = nil, false, nil
	for i, n := range e.nodes {
		own := *n
		var err error
		switch {
		case n.kind == ScoresState && n.scatters() && !slices.ContainsFunc(n.readers, func(r reader) bool { return r.slot != r.result }):
			own.readers = nil
			err = e.ofCurve(ctx, n)
		case n.kind == GroupsState && !n.whole:
			own.readers, err = e.ofGroups(ctx, n, s.states[i].(*groups.Groups))
		}
		if err != nil {
			return err
		}
		if len(own.readers) > 0 {
			rest.nodes = append(rest.nodes, &own)
		}
	}
	if err := e.ofCopies(ctx, &rest); err != nil {
		return err
	}
	units := e.fewUnits(fewUnits)
	for result := range e.replicates {
		e.summarise(result, units)
	}
	return nil
}

func (e *estimator) ofCurve(ctx context.Context, n *node) error {
	o := e.worker(e.Plan).order(&e.sample, n)
	var readers []reader
	for _, r := range n.readers {
		_, pairs := r.formula.(metric.OverPairs)
		if pairs && e.Specs[r.result/len(e.Models)].Def.Name == "auc" && o.Unweighted && !e.grouped {
			e.delong(r.result, o.Placements())
		} else {
			readers = append(readers, r)
			e.replicates[r.result] = make([]float64, e.Replicates)
		}
	}
	memory := make([][]state.Cut, e.threads)
	return parallel.For(ctx, e.threads, e.Replicates*min(len(readers), 1), func(worker, i int) error {
		cuts, total := o.Resample(uint64(i), memory[worker])
		pairs := state.PairsOf(cuts, total, o.Unweighted)
		for _, own := range readers {
			r := cutReader{reader: own}
			f := cutFold{}
			if total.Both() {
				r.fold(&f, cuts, total)
			}
			e.replicates[r.result][i] = numberOf(r.finish(f, total, pairs))
		}
		memory[worker] = cuts
		return nil
	})
}

func numberOf(v metric.Value) float64 {
	if v.Reason != "" || !finite(v.Number) {
		return math.NaN()
	}
	return v.Number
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

// ofGroups does the paired test of each mean over groups, and returns the other readers.
func (e *estimator) ofGroups(ctx context.Context, n *node, g *groups.Groups) (others []reader, err error) {
	f := n.newFolder()
	// A worker meets its groups in one order for every model, which pairs them.
	type shares struct{ sum, weight []float64 }
	found := make([][]shares, e.threads)
	plain := make([][]float64, e.threads)
	for i := range found {
		found[i] = make([]shares, len(n.readers))
	}
	_, err = f.walk(ctx, n, g, e.means(e.threads), func(worker, score int, _ *groups.Group, totals []exact.Sum) {
		for _, i := range f.byColumn[score] {
			if own := &found[worker][i]; f.formulas[i].Mean != nil {
				plain[worker] = plain[worker][:0]
				for k := range f.of(i, totals) {
					plain[worker] = append(plain[worker], f.of(i, totals)[k].Value())
				}
				sum, weight := f.formulas[i].Mean(plain[worker])
				own.sum = append(own.sum, sum)
				own.weight = append(own.weight, weight)
			}
			clear(f.of(i, totals))
		}
	})
	influences := map[int][]float64{}
	for i, r := range n.readers {
		if f.formulas[i].Mean == nil {
			others = append(others, r)
			continue
		}
		var all shares
		for _, own := range found {
			all = shares{append(all.sum, own[i].sum...), append(all.weight, own[i].weight...)}
		}
		// How far each group moves the mean. With equal weights this gives the paired t-test.
		weight := exactSum(all.weight, 1)
		counted := 0.0
		mean := exactSum(all.sum, 1) / weight
		own := all.sum
		for k, w := range all.weight {
			own[k] = (own[k] - float64(mean*w)) / weight
			counted += min(math.Ceil(w), 1)
		}
		influences[r.result] = own
		u := Uncertainty{Method: "paired-groups", Degrees: counted - 1, Variance: math.NaN(), DeltaVariance: math.NaN()}
		if counted > 1 {
			u.Variance = exactSum(own, 2) * counted / u.Degrees
			u.DeltaVariance = exactSum(difference(own, influences[e.baseline(r.result)]), 2) * counted / u.Degrees
		}
		if counted < fewUnits {
			u.Notice = fmt.Sprintf("only %.0f groups count, too few to trust an interval", counted)
		}
		e.out[r.result] = u
	}
	return others, err
}

// ofCopies bootstraps by evaluating p on each resampled input.
func (e *estimator) ofCopies(ctx context.Context, p *Plan) error {
	p.ReadsGroups = slices.ContainsFunc(p.nodes, func(n *node) bool { return n.kind == GroupsState && !n.whole })
	var results []int
	for _, n := range p.nodes {
		for _, r := range n.readers {
			results = append(results, r.result)
			e.replicates[r.result] = make([]float64, e.Replicates)
		}
	}
	workers := make([]*Worker, e.threads)
	sets := make([]*Set, e.threads)
	return parallel.For(ctx, e.threads, e.Replicates*min(len(results), 1), func(id, i int) error {
		if workers[id] == nil {
			workers[id] = e.worker(p)
			sets[id] = p.NewSet()
		}
		sets[id].Reset()
		workers[id].resample(&e.sample, uint64(i), sets[id])
		if p.ReadsGroups || slices.ContainsFunc(p.nodes, func(n *node) bool { return n.whole }) {
			workers[id].settle(sets[id])
		}
		part, err := p.report(ctx, sets[id], state.Resources{Threads: 1})
		for _, result := range results {
			e.replicates[result][i] = numberOf(part.Values[result])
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
	kind := map[bool]string{true: "groups", false: "rows"}[e.grouped]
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

func difference(a, b []float64) []float64 {
	d := slices.Clone(a)
	for i := range d {
		d[i] -= b[i]
	}
	return d
}

// exactSum adds up the first or second powers, with the same bits in any order.
func exactSum(x []float64, power int) float64 {
	var sum exact.Sum
	for _, v := range x {
		if power == 2 {
			v *= v
		}
		sum.Add(v)
	}
	return sum.Value()
}

// variance is the unbiased one. It is NaN for fewer than two values, and exactly 0 for equal ones.
func variance(x []float64) float64 {
	if len(x) < 2 {
		return math.NaN()
	}
	n := float64(len(x))
	offsets := difference(x, slices.Repeat(x[:1], len(x)))
	mean := exactSum(offsets, 1) / n
	for i := range offsets {
		offsets[i] -= mean
	}
	return exactSum(offsets, 2) / (n - 1)
}
