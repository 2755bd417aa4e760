package plan

import (
	"context"
	"math"

	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

const overflow = "a total is beyond the range of float64; scale the weights or values down"

// Report runs every formula over s, and returns the values by spec, then by model.
func (w *Worker) Report(ctx context.Context, s *Set, threads int) ([]metric.Value, error) {
	values := make([]metric.Value, w.plan.results)
	err := parallel.For(ctx, 1, len(s.states), func(_, i int) error {
		w.work.Scratch.Reset()
		n := w.plan.nodes[i]
		switch st := s.states[i].(type) {
		case *state.Sums:
			n.readSums(st, values)
		case *state.Histogram:
			n.readBins(st, values)
		case *state.Scores:
			return n.readScores(ctx, st, threads, &w.work, values)
		case *state.Groups:
			return n.readGroups(ctx, st, threads, &w.work, values)
		}
		return nil
	})
	for i := range values {
		settle(&values[i])
	}
	return values, err
}

// settle makes sure that a value is a finite number or has a reason.
func settle(v *metric.Value) {
	if v.Reason == "" && !finite(v.Number) {
		v.Reason = overflow
	}
	v.Number += 0 // -0 becomes 0
}

func finite(values ...float64) bool {
	for _, v := range values {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return false
		}
	}
	return true
}

func (n *node) readSums(s *state.Sums, values []metric.Value) {
	for _, r := range n.readers {
		totals := make([]float64, len(r.terms))
		for i, term := range r.terms {
			totals[i] = s.Total(term)
		}
		values[r.result] = metric.Undefined(overflow)
		if finite(s.Weight()) && finite(totals...) {
			values[r.result] = r.formula.(metric.OverRows).Value(s.Weight(), totals)
		}
	}
}

func (n *node) readBins(h *state.Histogram, values []metric.Value) {
	bins := h.Read()
	for _, r := range n.readers {
		values[r.result] = metric.Undefined(overflow)
		if finite(bins.Total.Total()) {
			values[r.result] = r.formula.(metric.OverBins).Value(bins)
		}
	}
}

func (n *node) readScores(ctx context.Context, s *state.Scores, threads int, w *state.Work, values []metric.Value) error {
	curve, err := s.Read(ctx, threads, w)
	if err != nil {
		return err
	}
	reason := metric.NeedBothClasses(curve.Total)
	if !finite(curve.Total.Total()) {
		reason = overflow
	}
	if reason != "" {
		for _, r := range n.readers {
			values[r.result] = metric.Undefined(reason)
		}
		return nil
	}
	type fold struct {
		sum state.Exact
		max float64
	}
	folds := make([]fold, curve.Threads()*len(n.readers))
	for i := range folds {
		folds[i].max = math.Inf(-1)
	}
	pairs, err := curve.Walk(ctx, func(worker int, cuts []state.Cut) {
		for i, r := range n.readers {
			switch f, formula := &folds[worker*len(n.readers)+i], r.formula; formula := formula.(type) {
			case metric.SumOverCuts:
				f.sum.Add(formula(cuts, curve.Total))
			case metric.MaxOverCuts:
				f.max = max(f.max, formula(cuts, curve.Total))
			}
		}
	})
	for i, r := range n.readers {
		all := &folds[i]
		for j := i + len(n.readers); j < len(folds); j += len(n.readers) {
			all.sum.Merge(&folds[j].sum)
			all.max = max(all.max, folds[j].max)
		}
		switch formula := r.formula.(type) {
		case metric.OverPairs:
			values[r.result].Number = formula(pairs)
		case metric.SumOverCuts:
			values[r.result].Number = all.sum.Value()
		case metric.MaxOverCuts:
			values[r.result].Number = all.max
		}
	}
	return err
}

func (n *node) readGroups(ctx context.Context, g *state.Groups, threads int, w *state.Work, values []metric.Value) error {
	formulas, byColumn := make([]metric.OverGroups, len(n.readers)), make([][]int, len(n.columns))
	for i, r := range n.readers {
		formulas[i], byColumn[r.column] = r.formula.(metric.OverGroups), append(byColumn[r.column], i)
	}
	totals := make([][][]state.Exact, threads) // by worker and reader
	err := g.Walk(ctx, threads, n.depth, w, func(worker, score int, group *state.Group) {
		if totals[worker] == nil {
			for _, f := range formulas {
				totals[worker] = append(totals[worker], make([]state.Exact, f.Totals))
			}
		}
		for _, i := range byColumn[score] {
			formulas[i].Fold(group, totals[worker][i])
		}
	})
	if err != nil {
		return err
	}
	for i, f := range formulas {
		sums := make([]float64, f.Totals)
		for j := range sums {
			var sum state.Exact
			for _, t := range totals {
				if t != nil {
					sum.Merge(&t[i][j])
				}
			}
			sums[j] = sum.Value()
		}
		values[n.readers[i].result] = metric.Undefined(overflow)
		if finite(sums...) {
			values[n.readers[i].result] = f.Value(sums)
		}
	}
	return nil
}
