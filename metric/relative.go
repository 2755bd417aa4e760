package metric

import (
	"fmt"
	"math"

	"github.com/assay-eval/assay/internal/kernel"
)

func init() {
	aboveMinusOne := Floor{Value: -1, Above: true}
	logNeeds := amountsFrom(aboveMinusOne, aboveMinusOne)
	register(Def{
		Name:    "msle",
		Family:  ofAmounts,
		Summary: "Weighted mean squared difference of ln(1+label) and ln(1+score).",
		Help:    severalTargets,
		Better:  Lower,
		Range:   notNegative,
		Needs:   logNeeds,
		Read:    meanOf(squaredLogError),
	})
	register(Def{
		Name:    "rmsle",
		Family:  ofAmounts,
		Summary: "Square root of msle.",
		Help:    "With several targets, the root of the mean of their `msle`.",
		Better:  Lower,
		Range:   notNegative,
		Options: []Option{rootFirstOption},
		Needs:   logNeeds,
		Bind:    bindRoot(squaredLogError),
	})
	register(Def{
		Name:    "mape",
		Family:  ofAmounts,
		Summary: "Weighted mean absolute error as a share of the label.",
		Help:    "The mean of |y - p| / max(|y|, `floor`), so 0.1 means 10%. Undefined if a row with weight divides by 0. " + severalTargets,
		Better:  Lower,
		Range:   notNegative,
		Options: []Option{{Name: "floor", Max: 1e100, Default: "0", Help: "The least that an error is divided by."}},
		Needs:   amountNeeds,
		Bind: func(s *Spec) error {
			floor := s.Float("floor")
			s.Read = meanOf(relativeError(floor))
			if floor == 0 {
				s.Read = OverRows{Terms: []Term{relativeError(0), zeroLabel}, Value: meanUnlessZero}
			}
			return nil
		},
	})
}

// amountsFrom narrows amountNeeds.
func amountsFrom(labels, scores Floor) Needs {
	needs := amountNeeds
	needs.LabelFloor = labels
	needs.ScoreFloor = scores
	return needs
}

// squaredLogError takes one logarithm, of the greater of 1+y and 1+p over the lesser.
var squaredLogError = Term{Name: "squared log error", Of: func(r *Rows, out []float64) []float64 {
	kernel.Distance(out, r.Label, r.Score)
	kernel.Lesser(r.Spare, r.Label, r.Score)
	kernel.Affine(r.Spare, r.Spare, 1, 1)
	kernel.Divide(out, out, r.Spare)
	log1ps(out, r.Spare)
	kernel.Multiply(out, out, out)
	return out
}}

// relativeError divides by 1 in place of 0, so that a row without weight does no harm.
func relativeError(floor float64) Term {
	return Term{Name: fmt.Sprint("relative error ", floor), Of: func(r *Rows, out []float64) []float64 {
		size := r.Spare
		clear(size)
		kernel.Distance(size, size, r.Label)
		kernel.Clamp(size, size, floor, math.MaxFloat64)
		kernel.AddIfZero(size, size, size, 1)
		kernel.Divide(out, absoluteError.Of(r, out), size)
		return out
	}}
}

var zeroLabel = Term{Name: "zero label", Of: func(r *Rows, out []float64) []float64 {
	clear(out)
	kernel.AddIfZero(out, out, r.Label, 1)
	return out
}}

func meanUnlessZero(weight float64, totals []float64) Value {
	if totals[1] > 0 {
		return Undefined("a label is 0, and an error is no share of that; add :floor=1, as LightGBM does, or leave such rows out with --where")
	}
	return mean(totals[0], weight)
}
