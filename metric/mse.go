package metric

import (
	"math"

	"github.com/assay-eval/assay/internal/kernel"
)

const (
	severalTargets = "With several targets, the plain mean of their values."
	equalLabels    = "all labels are equal, so there is no variance to explain"
)

var (
	amountNeeds     = Needs{Label: Real, Score: Finite, EachLabel: true}
	upToOne         = Range{math.Inf(-1), 1}
	rootFirstOption = Option{Name: "average", Choices: []string{"macro"}, Help: "With several targets, the plain mean of their own roots."}
)

func init() {
	register(Def{
		Name:    "mae",
		Family:  ofAmounts,
		Summary: "Weighted mean absolute error.",
		Help:    severalTargets,
		Better:  Lower,
		Range:   notNegative,
		Needs:   amountNeeds,
		Read:    meanOf(absoluteError),
	})
	register(Def{
		Name:    "mse",
		Family:  ofAmounts,
		Summary: "Weighted mean squared error.",
		Help:    severalTargets,
		Better:  Lower,
		Range:   notNegative,
		Needs:   amountNeeds,
		Read:    meanOf(squaredError),
	})
	register(Def{
		Name:    "rmse",
		Family:  ofAmounts,
		Summary: "Square root of the weighted mean squared error.",
		Help:    "With several targets, the root of the mean of their `mse`.",
		Better:  Lower,
		Range:   notNegative,
		Options: []Option{rootFirstOption},
		Needs:   amountNeeds,
		Bind:    bindRoot(squaredError),
	})
	register(Def{
		Name:    "r2",
		Family:  ofAmounts,
		Summary: "Share of the labels' variance that the scores explain.",
		Help:    "1 minus the squared error over that of always predicting the mean label. Undefined if all labels are equal. " + severalTargets,
		Better:  Higher,
		Range:   upToOne,
		Needs:   amountNeeds,
		Read:    explainedBy(squaredError),
	})
	register(Def{
		Name:    "explained_variance",
		Family:  ofAmounts,
		Summary: "As r2, but forgiving an error that is the same in all rows.",
		Help:    "1 minus the variance of the errors over that of the labels. Undefined if all labels are equal. " + severalTargets,
		Better:  Higher,
		Range:   upToOne,
		Needs:   amountNeeds,
		Read:    explainedBy(errorSpread),
	})
	register(Def{
		Name:    "brier",
		Family:  ofProbabilities,
		Summary: "Mean squared error of a probability against a binary label.",
		Help:    severalTargets,
		Better:  Lower,
		Range:   unitRange,
		Needs:   Needs{Label: Binary, Score: Probability, EachLabel: true},
		Read:    meanOf(squaredError),
	})
	register(Def{
		Name:    "mbrier",
		Family:  ofProbabilities,
		Summary: "Mean over rows of the squared errors of all classes' probabilities, added up.",
		Help:    "A single score column is the score of class 1, so the value is twice `brier`.",
		Better:  Lower,
		Range:   notNegative,
		Needs:   Needs{Label: Class, Score: Probability, AllScores: true, MultiLabel: true, PartlyLabelled: true},
		Read:    meanOf(classSquaredError),
	})
}

// explainedBy is 1 minus what is kept of a term, over the labels' spread.
func explainedBy(term Term) OverRows {
	return OverRows{Terms: []Term{term}, LabelSpread: true, Value: func(weight float64, totals []float64) Value {
		if weight == 0 {
			return Undefined(noWeight)
		}
		return ratio(totals[1]-totals[0], totals[1], equalLabels)
	}}
}

// bindRoot binds the root of a term's mean.
func bindRoot(square Term) func(*Spec) error {
	return func(s *Spec) error {
		s.Read = OverRows{Terms: []Term{square}, Value: func(weight float64, totals []float64) Value {
			v := ratio(totals[0], weight, noWeight)
			v.Number = math.Sqrt(v.Number)
			return v
		}}
		if !s.Typed("average") {
			s.Combine = rootMeanSquare
		}
		return nil
	}
}

func rootMeanSquare(values []float64) float64 {
	length := 0.0
	for _, v := range values {
		length = math.Hypot(length, v)
	}
	return length / math.Sqrt(float64(len(values)))
}

var classSquaredError = Term{Name: "class squared error", Of: func(r *Rows, out []float64) []float64 {
	if len(r.Scores) == 1 {
		for i, square := range squaredError.Of(r, out) {
			out[i] = 2 * square
		}
		return out
	}
	clear(out)
	for class, scores := range r.Scores {
		for i, p := range scores {
			d := p - float64(kernel.Bit(r.Label[i] == float64(class)))
			if len(r.Labels) > 0 {
				d = p - r.Labels[class][i]
			}
			if !math.IsNaN(d) {
				out[i] += float64(d * d)
			}
		}
	}
	return out
}}

var absoluteError = Term{Name: "absolute error", Of: func(r *Rows, out []float64) []float64 {
	kernel.Distance(out, r.Score, r.Label)
	return out
}}

var squaredError = Term{Name: "squared error", Of: func(r *Rows, out []float64) []float64 {
	kernel.Distance(out, r.Score, r.Label)
	kernel.Multiply(out, out, out)
	return out
}}

var errorSpread = Term{Name: "error spread", Keep: KeepSpread, Of: func(r *Rows, out []float64) []float64 {
	kernel.AddScaled(out, r.Label, r.Score, -1)
	return out
}}
