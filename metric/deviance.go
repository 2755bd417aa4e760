package metric

import (
	"errors"
	"fmt"
	"math"

	"github.com/assay-eval/assay/internal/kernel"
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
	shortfalls := compareByRatio(r.Label, r.Score, out, r.Spare)
	kernel.Multiply(out, out, r.Label)
	kernel.Multiply(shortfalls, shortfalls, r.Score)
	kernel.Distance(out, out, shortfalls)
	kernel.Affine(out, out, 2, 0)
	return out
}}

// compareByRatio sets out to -ln(y/p), or 0 where y is 0, and returns 1 - y/p in spare. out may be y, and spare may be p.
func compareByRatio(y, p, out, spare []float64) []float64 {
	kernel.Divide(spare, y, p)
	kernel.AddIfZero(out, spare, y, 1)
	negativeLogs(out)
	kernel.Affine(spare, spare, -1, 1)
	return spare
}

func gammaDeviance(shift float64) Term {
	return Term{Name: fmt.Sprint("gamma deviance ", shift), Of: func(r *Rows, out []float64) []float64 {
		kernel.Affine(out, r.Label, 1, shift)
		kernel.Affine(r.Spare, r.Score, 1, shift)
		shortfalls := compareByRatio(out, r.Spare, out, r.Spare)
		kernel.Distance(out, out, shortfalls)
		kernel.Affine(out, out, 2, 0)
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
	factor := math.Abs(2 / (a * (a - 1)))
	return Term{Name: fmt.Sprint("tweedie deviance ", power), Of: func(r *Rows, out []float64) []float64 {
		shortfalls := compareByRatio(r.Label, r.Score, out, r.Spare)
		exps(out, -a, 1)
		kernel.AddIfZero(out, out, r.Label, -1)
		kernel.Affine(shortfalls, shortfalls, -a, 0)
		kernel.Distance(out, out, shortfalls)
		powers(r.Spare, r.Score, a)
		kernel.Multiply(out, out, r.Spare)
		kernel.Affine(out, out, factor, 0)
		return out
	}}
}
