package report

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/exact"
	"github.com/assay-eval/assay/internal/plan"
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

// A cutOutput is a formula over cuts, ready for one curve.
type cutOutput struct {
	plan.Output
	merit metric.Merit
	value func(*state.Cut) metric.Value
	folds []cutFold // by worker
}

func (c *cutOutput) fold(f *cutFold, cuts []state.Cut, total state.Mass) {
	switch formula := c.Spec.Read.(type) {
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
			if merit, ok := c.merit(&cuts[i]); ok {
				f.offer(merit, &cuts[i])
			}
		}
	}
}

// merged joins the workers' results.
func (c *cutOutput) merged() (all cutFold) {
	for i := range c.folds {
		all.collected = append(all.collected, c.folds[i].collected...)
		all.sum.Merge(&c.folds[i].sum)
		if c.folds[i].found {
			all.offer(c.folds[i].best, &c.folds[i].cut)
		}
	}
	return all
}

func (c *cutOutput) finish(all cutFold, total state.Mass, pairs state.Pairs) metric.Value {
	switch formula := c.Spec.Read.(type) {
	case metric.AtBestCut:
		if !all.found {
			return c.value(nil)
		}
		c.restoreScore(&all.cut)
		return c.value(&all.cut)
	case metric.CollectCuts:
		slices.SortStableFunc(all.collected, func(a, b state.Cut) int {
			return cmp.Or(cmp.Compare(a.RowsAbove, b.RowsAbove), cmp.Compare(b.Score, a.Score))
		})
		for i := range all.collected {
			c.restoreScore(&all.collected[i])
		}
		return formula.Value(all.collected, total)
	case metric.OverClassPairs:
		return formula.Value([]scores.ClassPairs{{Class: 1, Against: -1, Mass: total, Pairs: pairs}})
	}
	if reason := metric.NeedBothClasses(total); reason != "" {
		return metric.Undefined(reason)
	}
	if formula, ok := c.Spec.Read.(metric.OverPairs); ok {
		return metric.Value{Number: formula(pairs)}
	}
	return metric.Value{Number: all.sum.Value() + all.best}
}

// restoreScore makes a threshold one of the scores as they were given.
func (c *cutOutput) restoreScore(cut *state.Cut) {
	if c.Reversed {
		cut.Score = 0 - cut.Score
	}
}

// readPairs gives the values of a node that reads only pairs.
func readPairs(n *plan.Node, total state.Mass, pairs state.Pairs, values []metric.Value) {
	for _, out := range n.Outputs {
		c := cutOutput{Output: out}
		values[out.Slot] = c.finish(cutFold{}, total, pairs)
	}
}

// readCurve walks it once for all formulas, and once more for any that
// need every score, so that asking for those changes no bit of the others.
func readCurve(ctx context.Context, n *plan.Node, curve *scores.Curve, values []metric.Value) error {
	if !finite(curve.Total.Total()) {
		return nil
	}
	walks := map[bool][]*cutOutput{} // by whether every score is a cut
	for _, out := range n.Outputs {
		c := &cutOutput{Output: out}
		walk, every := c.prepare(curve)
		if walk {
			walks[every] = append(walks[every], c)
		} else {
			values[c.Slot] = c.finish(cutFold{}, curve.Total, state.Pairs{})
		}
	}
	for every, outputs := range walks {
		pairs, err := walkCurve(ctx, curve, every, outputs)
		if err != nil {
			return err
		}
		for _, c := range outputs {
			values[c.Slot] = c.finish(c.merged(), curve.Total, pairs.Pairs())
		}
	}
	return nil
}

// prepare readies the formula for a curve. It reports whether that must be walked, and if so over every score.
func (c *cutOutput) prepare(curve *scores.Curve) (walk, every bool) {
	switch formula := c.Spec.Read.(type) {
	case metric.AtBestCut:
		c.merit, c.value = formula.For(curve.Total, curve.Rows)
		return c.merit != nil, formula.Every
	case metric.CollectCuts:
		return curve.Total.Total() > 0, true
	}
	return curve.Total.Both(), false
}

// ValueOfCuts returns what an output of a node that scatters makes of all of a curve's cuts.
func ValueOfCuts(out plan.Output, cuts []state.Cut, total state.Mass, pairs state.Pairs) metric.Value {
	c := cutOutput{Output: out}
	var all cutFold
	if total.Both() {
		c.fold(&all, cuts, total)
	}
	return c.finish(all, total, pairs)
}

func walkCurve(ctx context.Context, curve *scores.Curve, every bool, outputs []*cutOutput) (state.PairCounter, error) {
	pairsOnly := true
	for _, c := range outputs {
		_, pairs := c.Spec.Read.(metric.OverPairs)
		c.folds = make([]cutFold, curve.Threads())
		pairsOnly = pairsOnly && pairs
	}
	if pairsOnly {
		return curve.Walk(ctx, every, nil)
	}
	return neededPart(curve, outputs).Walk(ctx, every, func(worker int, cuts []state.Cut) {
		for _, c := range outputs {
			c.fold(&c.folds[worker], cuts, curve.Total)
		}
	})
}

// neededPart returns the curve without the ranges that none of the outputs wants.
func neededPart(curve *scores.Curve, outputs []*cutOutput) *scores.Curve {
	return curve.Only(func(above, upTo state.Mass) bool {
		return slices.ContainsFunc(outputs, func(c *cutOutput) bool {
			formula, _ := c.Spec.Read.(metric.CollectCuts)
			return formula.Only == nil || formula.Only(above, upTo, curve.Total)
		})
	})
}

func readClassPairs(ctx context.Context, n *plan.Node, s *scores.ClassScores, resources state.Resources, values []metric.Value) error {
	pairs, err := s.Read(ctx, resources)
	if err != nil || slices.ContainsFunc(pairs, func(p scores.ClassPairs) bool { return !finite(p.Total()) }) {
		return err
	}
	for _, out := range n.Outputs {
		values[out.Slot] = out.Spec.Read.(metric.OverClassPairs).Value(pairs)
	}
	return nil
}
