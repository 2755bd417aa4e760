package plan

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/exact"
	"github.com/assay-eval/assay/internal/scores"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

// A cutFold is one worker's running result of one formula over cuts.
type cutFold struct {
	sum       exact.Sum
	best      float64 // the greatest result or merit
	cut       state.Cut
	found     bool
	collected []state.Cut
}

func (f *cutFold) offer(merit float64, cut *state.Cut) {
	if !f.found || merit > f.best || merit == f.best && cut.Score > f.cut.Score {
		f.best = merit
		f.cut = *cut
		f.found = true
	}
}

// A cutReader is a formula over cuts, ready for one curve.
type cutReader struct {
	reader
	merit metric.Merit
	value func(*state.Cut) metric.Value
	folds []cutFold // by worker
}

func (r *cutReader) fold(f *cutFold, cuts []state.Cut, total state.Mass) {
	switch formula := r.formula.(type) {
	case metric.SumOverCuts:
		f.sum.Add(formula(cuts, total))
	case metric.MaxOverCuts:
		if v := formula(cuts, total); math.IsNaN(v) {
			f.sum.Add(v)
		} else {
			f.offer(v, &cuts[0])
		}
	case metric.CollectCuts:
		f.collected = formula.Collect(f.collected, cuts, total)
	case metric.AtBestCut:
		for i := range cuts {
			if merit, ok := r.merit(&cuts[i]); ok {
				f.offer(merit, &cuts[i])
			}
		}
	}
}

// merged joins the workers' results.
func (r *cutReader) merged() (all cutFold) {
	for i := range r.folds {
		all.collected = append(all.collected, r.folds[i].collected...)
		all.sum.Merge(&r.folds[i].sum)
		if r.folds[i].found {
			all.offer(r.folds[i].best, &r.folds[i].cut)
		}
	}
	return all
}

func (r *cutReader) finish(all cutFold, total state.Mass, pairs state.Pairs) metric.Value {
	switch formula := r.formula.(type) {
	case metric.AtBestCut:
		if !all.found {
			return r.value(nil)
		}
		r.restoreScore(&all.cut)
		return r.value(&all.cut)
	case metric.CollectCuts:
		slices.SortFunc(all.collected, func(a, b state.Cut) int {
			return cmp.Or(cmp.Compare(a.RowsAbove, b.RowsAbove), cmp.Compare(b.Score, a.Score))
		})
		for i := range all.collected {
			r.restoreScore(&all.collected[i])
		}
		return formula.Value(all.collected, total)
	case metric.OverClassPairs:
		return formula.Value([]scores.ClassPairs{{Class: 1, Against: -1, Mass: total, Pairs: pairs}})
	}
	if reason := metric.NeedBothClasses(total); reason != "" {
		return metric.Undefined(reason)
	}
	if formula, ok := r.formula.(metric.OverPairs); ok {
		return metric.Value{Number: formula(pairs)}
	}
	return metric.Value{Number: all.sum.Value() + all.best}
}

// restoreScore makes a threshold one of the scores as they were given.
func (r *cutReader) restoreScore(c *state.Cut) {
	if r.reversed {
		c.Score = 0 - c.Score
	}
}

// readCurve walks it once for all formulas, and once more for any that
// need every score, so that asking for those changes no bit of the others.
func (n *node) readCurve(ctx context.Context, curve *scores.Curve, values []metric.Value) error {
	if !finite(curve.Total.Total()) {
		return nil
	}
	walks := map[bool][]*cutReader{}
	for _, reader := range n.readers {
		r := &cutReader{reader: reader}
		every := false
		walk := curve.Total.Both()
		if f, ok := r.formula.(metric.AtBestCut); ok {
			r.merit, r.value = f.For(curve.Total, curve.Rows)
			every, walk = f.Every, r.merit != nil
		}
		if _, ok := r.formula.(metric.CollectCuts); ok {
			every = true
			walk = curve.Total.Total() > 0
		}
		if walk {
			walks[every] = append(walks[every], r)
		} else {
			values[r.slot] = r.finish(cutFold{}, curve.Total, state.Pairs{})
		}
	}
	for every, readers := range walks {
		pairs, err := walkCurve(ctx, curve, every, readers)
		if err != nil {
			return err
		}
		for _, r := range readers {
			values[r.slot] = r.finish(r.merged(), curve.Total, pairs.Pairs())
		}
	}
	return nil
}

func walkCurve(ctx context.Context, curve *scores.Curve, every bool, readers []*cutReader) (state.PairCounter, error) {
	pairsOnly := true
	for _, r := range readers {
		_, pairs := r.formula.(metric.OverPairs)
		r.folds = make([]cutFold, curve.Threads())
		pairsOnly = pairsOnly && pairs
	}
	if pairsOnly {
		return curve.Walk(ctx, every, nil)
	}
	return curve.Walk(ctx, every, func(worker int, cuts []state.Cut) {
		for _, r := range readers {
			r.fold(&r.folds[worker], cuts, curve.Total)
		}
	})
}
