package metric

import (
	"math"

	"github.com/assay-eval/assay/internal/kernel"
)

func init() {
	const several = "With several targets, the plain mean of their values."
	needs := Needs{Label: Real, Score: Finite, EachLabel: true}
	register(Def{
		Name:    "mae",
		Summary: "Weighted mean absolute error.",
		Help:    several,
		Better:  Lower,
		Range:   notNegative,
		Needs:   needs,
		Read:    meanOf(absoluteError),
	})
	register(Def{
		Name:    "mse",
		Summary: "Weighted mean squared error.",
		Help:    several,
		Better:  Lower,
		Range:   notNegative,
		Needs:   needs,
		Read:    meanOf(squaredError),
	})
	register(Def{
		Name:    "rmse",
		Summary: "Square root of the weighted mean squared error.",
		Help:    "With several targets, the root of the mean of their `mse`.",
		Better:  Lower,
		Range:   notNegative,
		Options: []Option{{Name: "average", Choices: []string{"macro"}, Help: "With several targets, the plain mean of their own `rmse`."}},
		Needs:   needs,
		Read: OverRows{Terms: []Term{squaredError}, Value: func(weight float64, totals []float64) Value {
			v := ratio(totals[0], weight, noWeight)
			v.Number = math.Sqrt(v.Number)
			return v
		}},
		Bind: func(s *Spec) error {
			if !s.Typed("average") {
				s.Combine = rootMeanSquare
			}
			return nil
		},
	})
	register(Def{
		Name:    "r2",
		Summary: "Share of the labels' variance that the scores explain.",
		Help:    "1 minus the squared error over that of always predicting the mean label. Undefined if all labels are equal. " + several,
		Better:  Higher,
		Range:   Range{math.Inf(-1), 1},
		Needs:   needs,
		Read: OverRows{
			Terms:       []Term{squaredError},
			LabelSpread: true,
			Value: func(weight float64, totals []float64) Value {
				if weight == 0 {
					return Undefined(noWeight)
				}
				return ratio(totals[1]-totals[0], totals[1], "all labels are equal, so there is no variance to explain")
			},
		},
	})
	register(Def{
		Name:    "brier",
		Summary: "Mean squared error of a probability against a binary label.",
		Help:    several,
		Better:  Lower,
		Range:   unitRange,
		Needs:   Needs{Label: Binary, Score: Probability, EachLabel: true},
		Read:    meanOf(squaredError),
	})
	register(Def{
		Name:    "mbrier",
		Summary: "Mean over rows of the squared errors of all classes' probabilities, added up.",
		Help:    "A single score column is the score of class 1, so the value is twice `brier`.",
		Better:  Lower,
		Range:   notNegative,
		Needs:   Needs{Label: Class, Score: Probability, AllScores: true, MultiLabel: true, PartlyLabelled: true},
		Read:    meanOf(classSquaredError),
	})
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
	label := r.Label[:len(out)]
	score := r.Score[:len(out)]
	for i := range out {
		out[i] = math.Abs(score[i] - label[i])
	}
	return out
}}

var squaredError = Term{Name: "squared error", Of: func(r *Rows, out []float64) []float64 {
	label := r.Label[:len(out)]
	score := r.Score[:len(out)]
	for i := range out {
		d := score[i] - label[i]
		out[i] = d * d
	}
	return out
}}
