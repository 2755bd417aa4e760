package metric

import (
	"fmt"
	"math"

	"github.com/assay-eval/assay/internal/kernel"
)

func init() {
	const span = "A time lies from the label y to u, in the column that `--label-upper` names. u is y for a time that was seen, and inf for one still to come. " +
		"The score p predicts the time itself, not its logarithm. "
	needs := Needs{Label: Real, Score: Finite, LabelFloor: fromZero, ScoreFloor: aboveZero, Bounded: true}
	register(Def{
		Name:    "aft-nloglik",
		Family:  ofSurvival,
		Summary: "Negative log-likelihood of an accelerated failure time model.",
		Help: span + "With z(t) = ln(t/p)/σ, a row's likelihood is F(z(u)) - F(z(y)), or f(z(y))/(σ·y) if u is y. " +
			"The value is the mean of -ln of that, once raised to 1e-12.",
		Better: Lower,
		Options: []Option{
			{Name: "sigma", Min: 1e-100, Max: 1e100, Default: "1", Help: "σ, XGBoost's `aft_loss_distribution_scale`."},
			{Name: "distribution", Choices: []string{"normal", "logistic", "extreme"}, Default: "normal", Help: "F and its density f. `extreme` is 1 - exp(-exp z)."},
		},
		Needs: needs,
		Bind: func(s *Spec) error {
			s.Read = meanOf(failureTimeLoss(s.Option("distribution"), s.Float("sigma")))
			return nil
		},
	})
	register(Def{
		Name:    "interval-regression-accuracy",
		Family:  ofSurvival,
		Summary: "Weighted share of predicted times that lie within their span.",
		Help:    span + "Both ends count.",
		Better:  Higher,
		Range:   unitRange,
		Needs:   needs,
		Read:    shareOf(withinSpan),
	})
}

// A distribution has the chances below and above a value apart, since 1 less either would lose the other's tail.
type distribution struct{ density, below, above func(z float64) float64 }

var distributions = map[string]distribution{
	"normal": {
		density: func(z float64) float64 { return math.Exp(-z*z/2) / (math.Sqrt2 * math.SqrtPi) },
		below:   func(z float64) float64 { return math.Erfc(-z/math.Sqrt2) / 2 },
		above:   func(z float64) float64 { return math.Erfc(z/math.Sqrt2) / 2 },
	},
	"logistic": {
		density: func(z float64) float64 { return 1 / (2 + 2*math.Cosh(z)) },
		below:   func(z float64) float64 { return 1 / (1 + math.Exp(-z)) },
		above:   func(z float64) float64 { return 1 / (1 + math.Exp(z)) },
	},
	"extreme": {
		density: func(z float64) float64 { return math.Exp(z - math.Exp(z)) },
		below:   func(z float64) float64 { return -math.Expm1(-math.Exp(z)) },
		above:   func(z float64) float64 { return math.Exp(-math.Exp(z)) },
	},
}

func (d distribution) between(low, high float64) float64 {
	if low > 0 || math.IsInf(high, 1) {
		return d.above(low) - d.above(high)
	}
	return d.below(high) - d.below(low)
}

func failureTimeLoss(name string, sigma float64) Term {
	d := distributions[name]
	return Term{Name: fmt.Sprint("failure time loss ", name, " ", sigma), Of: func(r *Rows, out []float64) []float64 {
		copy(out, r.Score)
		negativeLogs(out)
		for i, y := range r.Label {
			u := r.Labels[1][i]
			low := (logOf(y) + out[i]) / sigma
			if u == y {
				out[i] = d.density(low) / sigma / y
			} else {
				out[i] = d.between(low, (logOf(u)+out[i])/sigma)
			}
			out[i] = max(out[i], 1e-12)
		}
		negativeLogs(out)
		return out
	}}
}

var withinSpan = Term{Name: "within span", Of: func(r *Rows, out []float64) []float64 {
	for i, p := range r.Score {
		out[i] = float64(kernel.Bit(r.Label[i] <= p) & kernel.Bit(p <= r.Labels[1][i]))
	}
	return out
}}
