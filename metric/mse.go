package metric

import "math"

func init() {
	needs := Needs{Label: Real, Score: Finite}
	register(Def{Name: "mae", Summary: "Weighted mean absolute error.", Better: Lower, Needs: needs, Read: meanOf(absoluteError)})
	register(Def{Name: "mse", Summary: "Weighted mean squared error.", Better: Lower, Needs: needs, Read: meanOf(squaredError)})
	register(Def{
		Name:    "rmse",
		Summary: "Square root of the weighted mean squared error.",
		Better:  Lower,
		Needs:   needs,
		Read: OverRows{Terms: []Term{squaredError}, Value: func(weight float64, totals []float64) Value {
			v := ratio(totals[0], weight, noWeight)
			v.Number = math.Sqrt(v.Number)
			return v
		}},
	})
	register(Def{
		Name:    "r2",
		Summary: "Share of the labels' variance that the scores explain.",
		Help:    "1 minus the squared error over that of always predicting the mean label. Undefined if all labels are equal.",
		Better:  Higher,
		Needs:   needs,
		Read: OverRows{Terms: []Term{squaredError}, LabelSpread: true, Value: func(weight float64, totals []float64) Value {
			if weight == 0 {
				return Undefined(noWeight)
			}
			return ratio(totals[1]-totals[0], totals[1], "all labels are equal, so there is no variance to explain")
		}},
	})
	register(Def{
		Name:    "brier",
		Summary: "Mean squared error of a probability against a binary label.",
		Better:  Lower,
		Needs:   Needs{Label: Binary, Score: Probability},
		Read:    meanOf(squaredError),
	})
}

var absoluteError = Term{Name: "absolute error", Of: func(r *Rows, out []float64) []float64 {
	label, score := r.Label[:len(out)], r.Score[:len(out)]
	for i := range out {
		out[i] = math.Abs(score[i] - label[i])
	}
	return out
}}

var squaredError = Term{Name: "squared error", Of: func(r *Rows, out []float64) []float64 {
	label, score := r.Label[:len(out)], r.Score[:len(out)]
	for i := range out {
		d := score[i] - label[i]
		out[i] = d * d
	}
	return out
}}
