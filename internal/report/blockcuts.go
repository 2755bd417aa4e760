package report

import (
	"context"
	"fmt"
	"slices"
	"unsafe"

	"github.com/assay-eval/assay/internal/blocks"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/scores"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

// To leave a block out of a curve would take a pass over it. The slopes of the curve's
// totals give nearly the same shift for all blocks in one, and for AUC that is clustered DeLong.

// notSmooth is why a formula that picks a cut, or collects them, gets no estimate.
const notSmooth = "it jumps when a threshold or a quantile moves, so blocks give it no sound interval; --method bootstrap gives one from the rows"

// The gradients of a node start with those of its pairs, if any output reads them.
const (
	wrongPairs = iota
	tiedPairs
	pairGradients
)

func readsPairs(out plan.Output) bool {
	switch out.Spec.Read.(type) {
	case metric.OverPairs, metric.OverClassPairs:
		return true
	}
	return false
}

// gradientsOf returns those that a node's outputs need: the pairs', and then one for each sum over cuts.
func gradientsOf(n *plan.Node, total state.Mass) (all []scores.Gradient) {
	if slices.ContainsFunc(n.Outputs, readsPairs) {
		all = gradientsOfPairs(total)
	}
	for _, out := range n.Outputs {
		if formula, ok := out.Spec.Read.(metric.SumOverCuts); ok {
			all = append(all, gradientOfSum(formula, total))
		}
	}
	return all
}

// gradientsOfPairs are those of the shares of wrong and of tied pairs, times all pairs in the unit of the mass.
// Without weights their slopes are whole numbers times a power of two, and so add up exactly.
func gradientsOfPairs(total state.Mass) []scores.Gradient {
	unit := total.Unit()
	ofShare := func(pairs float64) state.Mass { return state.Mass{Pos: -pairs / total.Pos, Neg: -pairs / total.Neg} }
	wrong := func(cuts []state.Cut, at, above []state.Mass) state.Mass {
		pairs := 0.0
		for i := range cuts {
			at[i].Pos = cuts[i].Above.Neg * unit.Neg * unit.Pos
			above[i].Neg = cuts[i].At.Pos * unit.Pos * unit.Neg
			pairs += float64(cuts[i].At.Pos * at[i].Pos)
		}
		return ofShare(pairs)
	}
	tied := func(cuts []state.Cut, at, _ []state.Mass) state.Mass {
		pairs := 0.0
		for i := range cuts {
			at[i] = state.Mass{Pos: cuts[i].At.Neg * unit.Neg * unit.Pos, Neg: cuts[i].At.Pos * unit.Pos * unit.Neg}
			pairs += float64(cuts[i].At.Pos * at[i].Pos)
		}
		return ofShare(pairs)
	}
	return []scores.Gradient{wrongPairs: wrong, tiedPairs: tied}
}

// nudge is the share by which a weight is raised to find a slope.
const nudge = 1e-5

// gradientOfSum finds the slopes of any formula by nudging each cut's weights.
func gradientOfSum(formula metric.SumOverCuts, total state.Mass) scores.Gradient {
	return func(cuts []state.Cut, at, above []state.Mass) state.Mass {
		if len(cuts) == 0 {
			return state.Mass{}
		}
		for i := range cuts {
			one := cuts[i : i+1]
			before := formula(one, total)
			slope := func(weight *float64, step float64) float64 {
				own := *weight
				*weight += step
				after := formula(one, total)
				*weight = own
				return (after - before) / step
			}
			c := &one[0]
			pos := nudge * (c.Above.Pos + c.At.Pos)
			neg := nudge * min(c.Above.Total()+c.At.Total(), total.Neg)
			at[i] = state.Mass{Pos: slope(&c.At.Pos, pos), Neg: slope(&c.At.Neg, neg)}
			above[i] = state.Mass{Pos: slope(&c.Above.Pos, pos), Neg: slope(&c.Above.Neg, neg)}
		}
		before := formula(cuts, total)
		pos, neg := nudge*total.Pos, nudge*total.Neg
		return state.Mass{
			Pos: (formula(cuts, state.Mass{Pos: total.Pos + pos, Neg: total.Neg}) - before) / pos,
			Neg: (formula(cuts, state.Mass{Pos: total.Pos, Neg: total.Neg + neg}) - before) / neg,
		}
	}
}

// pullCurve returns nil if a curve has no values, or its outputs no gradients.
func pullCurve(ctx context.Context, n *plan.Node, curve *scores.Curve) (*scores.Stretch, error) {
	gradients := gradientsOf(n, curve.Total)
	if !curve.Total.Both() || !finite(curve.Total.Total()) || gradients == nil {
		return nil, nil
	}
	return curve.Pull(ctx, gradients)
}

func readScoresByBlock(ctx context.Context, n *plan.Node, s *scores.Scores, resources state.Resources, part *Part) error {
	curve, err := s.Read(ctx, resources)
	if err != nil {
		return err
	}
	whole, err := pullCurve(ctx, n, curve)
	readStretch(n, whole, curve.Total, part)
	return err
}

// readStretch takes that of a whole curve, or nil. It follows the reading of the values.
func readStretch(n *plan.Node, whole *scores.Stretch, total state.Mass, part *Part) {
	gradient := pairGradients * kernel.Bit(slices.ContainsFunc(n.Outputs, readsPairs))
	for _, out := range n.Outputs {
		j := &part.knives[out.Slot]
		_, isSum := out.Spec.Read.(metric.SumOverCuts)
		if !isSum && !readsPairs(out) {
			j.Why = notSmooth
			continue
		}
		if whole == nil {
			continue
		}
		j.Start(blocks.Count, supportOf(whole), blocks.EitherClass)
		if isSum {
			for b := range j.Filled.All {
				j.Shifts[b] = shiftOf(whole, gradient, total, b)
			}
			gradient++
			continue
		}
		c := cutOutput{Output: out}
		for b := range j.Filled.All {
			mass, pairs := pairsWithout(whole, total, b)
			part.setWithout(out, b, c.finish(cutFold{}, mass, pairs))
		}
	}
}

func supportOf(s *scores.Stretch) *blocks.Support {
	support := &blocks.Support{Uneven: true}
	for b := range blocks.Count {
		support.NotOne.Put(uint8(b), s.Mass[0][b].Value() > 0)
		support.NotZero.Put(uint8(b), s.Mass[1][b].Value() > 0)
	}
	support.Rows = support.NotZero
	support.Rows.Merge(support.NotOne)
	return support
}

// shiftOf returns how far a total moves without a block. As when a block is left out of
// a mean, the rest of each class then stands for all of it, so a heavy block moves it further.
func shiftOf(s *scores.Stretch, gradient int, total state.Mass, block int) (shift float64) {
	pull := &s.Pulls[gradient]
	for class, all := range [2]float64{total.Neg, total.Pos} {
		own := s.Mass[class][block].Value()
		shift -= (pull.ByBlock[class][block].Value() + float64(own*pull.Total[class])) / (1 - own/all)
	}
	return shift
}

func pairsWithout(s *scores.Stretch, total state.Mass, block int) (state.Mass, state.Pairs) {
	without := func(gradient int) float64 {
		return shiftOf(s, gradient, total, block) - float64(s.Pulls[gradient].Total[1]*total.Pos)
	}
	unit := total.Unit()
	all := float64((total.Pos * unit.Pos) * (total.Neg * unit.Neg))
	tied := without(tiedPairs)
	mass := state.Mass{Pos: total.Pos - s.Mass[1][block].Value(), Neg: total.Neg - s.Mass[0][block].Value()}
	return mass, state.Pairs{Right: all - without(wrongPairs) - tied, Tied: tied, All: all}
}

func readClassesByBlock(ctx context.Context, n *plan.Node, s *scores.ClassScores, resources state.Resources, part *Part) error {
	if part.Values[n.Outputs[0].Slot].Reason == overflow {
		return nil
	}
	need := int64(s.Curves()) * blocks.Count * int64(unsafe.Sizeof(scores.ClassPairs{}))
	if need > resources.Room() {
		return fmt.Errorf("the blocks of %s do not fit in the memory cap; give --memory %dMiB, or leave that metric out",
			n.Outputs[0].Spec.Text, need*int64(max(resources.Threads, resources.Sharing))*10/3>>20+1)
	}
	var without [blocks.Count][]scores.ClassPairs
	var filled blocks.Set
	units := blocks.Count
	err := s.EachCurve(ctx, resources, func(p scores.ClassPairs, curve *scores.Curve) error {
		whole, err := pullCurve(ctx, n, curve)
		if whole == nil {
			units = 0
			return err
		}
		support := supportOf(whole)
		filled.Merge(support.Rows)
		units = min(units, support.Units(blocks.EitherClass))
		for b := range without {
			p.Mass, p.Pairs = pairsWithout(whole, curve.Total, b)
			without[b] = append(without[b], p)
		}
		return nil
	})
	if err != nil || units == 0 {
		return err
	}
	for _, out := range n.Outputs {
		j := &part.knives[out.Slot]
		j.Start(blocks.Count, &blocks.Support{Rows: filled, Uneven: true}, blocks.AnyRows)
		j.Units = units
		for b := range filled.All {
			part.setWithout(out, b, out.Spec.Read.(metric.OverClassPairs).Value(without[b]))
		}
	}
	return nil
}
