package metric

import (
	"errors"
	"fmt"
	"math"
)

func init() {
	for _, d := range []Def{{
		Name:    "poisson-deviance",
		Summary: "Mean deviance of predicted counts.",
		Help:    "The mean of 2·(y·ln(y/p) - y + p), where 0·ln 0 is 0.",
		Needs:   tweedieNeeds(1),
		Read:    meanOf(poissonDeviance),
	}, {
		Name:    "gamma-deviance",
		Summary: "Mean deviance of predicted amounts above 0.",
		Help:    "The mean of 2·(y/p - ln(y/p) - 1).",
		Options: []Option{
			{Name: "shift", Max: 1e100, Default: "0", Help: "What is first added to each label and score."},
			{Name: "reduce", Choices: []string{"mean", "sum"}, Default: "mean", Help: "`sum` does not divide by the weight."},
		},
		Needs: tweedieNeeds(2),
		Bind:  bindGammaDeviance,
	}, {
		Name:    "tweedie-deviance",
		Summary: "Mean deviance of amounts whose variance grows as their r-th power.",
		Help: "The mean of 2·(T(p) - T(y)), with T as in `tweedie-nloglik`. At 0, 1 and 2 it is `mse`, `poisson-deviance` and `gamma-deviance`, " +
			"and takes their labels and scores. From 2 on, labels must be above 0.",
		At:    &powerOption,
		Needs: tweedieNeeds(1.5),
		Bind: func(s *Spec) error {
			s.Read = meanOf(tweedieDeviance(s.Float("r")))
			return bindPower(s)
		},
	}} {
		d.Range = notNegative
		registerCountLoss(d)
	}
}

func registerCountLoss(d Def) {
	d.Family = ofCounts
	d.Help += " " + severalTargets
	d.Better = Lower
	register(d)
}

var powerOption = Option{Name: "r", Max: 100, Default: "1.5", Help: "The power: 0, or at least 1."}

// bindPower fits a spec's needs to its powerOption.
func bindPower(s *Spec) error {
	power := s.Float("r")
	if power > 0 && power < 1 {
		return errors.New("no distribution has a power between 0 and 1; give 0, or at least 1")
	}
	s.Needs = tweedieNeeds(power)
	return nil
}

func tweedieNeeds(power float64) Needs {
	switch {
	case power == 0:
		return amountNeeds
	case power < 2:
		return amountsFrom(fromZero, aboveZero)
	}
	return amountsFrom(aboveZero, aboveZero)
}

func bindGammaDeviance(s *Spec) error {
	shift := s.Float("shift")
	floor := Floor{Value: -shift, Above: true}
	s.Needs = amountsFrom(floor, floor)
	f := meanOf(gammaDeviance(shift))
	if s.Option("reduce") == "sum" {
		f.Value = func(weight float64, totals []float64) Value {
			if weight == 0 {
				return Undefined(noWeight)
			}
			return Value{Number: totals[0]}
		}
	}
	s.Read = f
	return nil
}

// Each deviance is a function of the rounded ratio y/p alone, times a power of p, so that its parts cancel well near y = p.
// Rounding may still give it the wrong sign there, which is dropped.

var poissonDeviance = Term{Name: "poisson deviance", Of: func(r *Rows, out []float64) []float64 {
	ratios := negativeLogRatios(r, out)
	label := r.Label[:len(out)]
	score := r.Score[:len(out)]
	for i, q := range ratios[:len(out)] {
		out[i] = 2 * math.Abs(float64(label[i]*out[i])+float64(score[i]*(q-1)))
	}
	return out
}}

// negativeLogRatios sets out to -ln(y/p), or 0 where y is, and returns each y/p in r.Spare.
func negativeLogRatios(r *Rows, out []float64) []float64 {
	ratios := r.Spare[:len(out)]
	score := r.Score[:len(out)]
	for i, y := range r.Label[:len(out)] {
		q := y / score[i]
		ratios[i] = q
		out[i] = q + oneIfZero(y)
	}
	negativeLogs(out)
	return ratios
}

func gammaDeviance(shift float64) Term {
	return Term{Name: fmt.Sprint("gamma deviance ", shift), Of: func(r *Rows, out []float64) []float64 {
		score := r.Score[:len(out)]
		for i, y := range r.Label[:len(out)] {
			out[i] = (y + shift) / (score[i] + shift)
		}
		copy(r.Spare, out)
		negativeLogs(out)
		for i, q := range r.Spare[:len(out)] {
			out[i] = 2 * math.Abs(q-1+out[i])
		}
		return out
	}}
}

// tweedieDeviance is 2·p^a·(q^a - 1 - a·(q-1)) / (a·(a-1)), where q is y/p and a is 2 less the power.
func tweedieDeviance(power float64) Term {
	switch power {
	case 0:
		return squaredError
	case 1:
		return poissonDeviance
	case 2:
		return gammaDeviance(0)
	}
	a := 2 - power
	factor := 2 / (a * (a - 1))
	return Term{Name: fmt.Sprint("tweedie deviance ", power), Of: func(r *Rows, out []float64) []float64 {
		ratios := negativeLogRatios(r, out)
		exps(out, -a, 1)
		for i, y := range r.Label[:len(out)] {
			out[i] -= oneIfZero(y) + float64(a*(ratios[i]-1))
		}
		powers(r.Spare, r.Score, a)
		for i, scale := range r.Spare[:len(out)] {
			out[i] = math.Abs(factor * out[i] * scale)
		}
		return out
	}}
}
