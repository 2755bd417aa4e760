package metric

import (
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/assay-eval/assay/internal/kernel"
)

func init() {
	registerCountLoss(Def{
		Name:    "poisson-nloglik",
		Summary: "Negative log-likelihood of counts, given their predicted means.",
		Help:    "The mean of p - y·ln p + lnΓ(y+1).",
		Options: []Option{
			{Name: "eps", Min: 1e-300, Max: 0.5, Default: "1e-16", Help: "A lower score is raised to this."},
			{Name: "constant", Choices: []string{"keep", "drop"}, Default: "keep", Help: "`drop` leaves out lnΓ(y+1), which is the same for all models."},
		},
		Needs: amountsFrom(fromZero, fromZero),
		Bind: func(s *Spec) error {
			s.Read = meanOf(poissonLoss(s.Float("eps"), s.Option("constant") == "keep"))
			return nil
		},
	})
	registerCountLoss(Def{
		Name:    "gamma-nloglik",
		Summary: "Negative log-likelihood of amounts above 0, under a gamma distribution of shape 1.",
		Help:    "The mean of y/p + ln p.",
		Needs:   tweedieNeeds(2),
		Read:    meanOf(gammaLoss),
	})
	registerCountLoss(Def{
		Name:    "tweedie-nloglik",
		Summary: "Negative log-likelihood of amounts that are often 0, less a constant.",
		Help:    "The mean of T(p) = p^(2-r)/(2-r) - y·p^(1-r)/(1-r).",
		At:      &Option{Name: "r", Min: 1, Max: 2, Default: "1.5", Help: "The power of the variance, which is neither of those ends."},
		Needs:   tweedieNeeds(1.5),
		Bind: func(s *Spec) error {
			power := s.Float("r")
			if power == 1 || power == 2 {
				return errors.New("r must lie strictly between 1 and 2; for those ends, ask for poisson-nloglik or gamma-nloglik")
			}
			s.Read = meanOf(tweedieLoss(power))
			return nil
		},
	})
}

func poissonLoss(eps float64, withConstant bool) Term {
	return Term{Name: fmt.Sprint("poisson loss ", eps, withConstant), Of: func(r *Rows, out []float64) []float64 {
		kernel.Clamp(r.Spare, r.Score, eps, math.MaxFloat64)
		copy(out, r.Spare)
		kernel.NegativeLog(out)
		kernel.Multiply(out, out, r.Label)
		kernel.AddScaled(out, out, r.Spare, 1)
		if withConstant {
			addLogFactorials(out, r.Label)
		}
		return out
	}}
}

var smallLogFactorials = sync.OnceValue(func() *[1024]float64 {
	var table [1024]float64
	for n := range table {
		table[n], _ = math.Lgamma(float64(n + 1))
	}
	return &table
})

func addLogFactorials(out, counts []float64) {
	table := smallLogFactorials()
	for i, y := range counts {
		if n := int(y); y < float64(len(table)) && float64(n) == y {
			out[i] += table[n]
			continue
		}
		logFactorial, _ := math.Lgamma(y + 1)
		out[i] += logFactorial
	}
}

var gammaLoss = Term{Name: "gamma loss", Of: func(r *Rows, out []float64) []float64 {
	copy(r.Spare, r.Score)
	negativeLogs(r.Spare)
	kernel.Divide(out, r.Label, r.Score)
	kernel.AddScaled(out, out, r.Spare, -1)
	return out
}}

func tweedieLoss(power float64) Term {
	ofScore := 1 / (2 - power)
	ofLabel := 1 / (power - 1)
	return Term{Name: fmt.Sprint("tweedie loss ", power), Of: func(r *Rows, out []float64) []float64 {
		powers(out, r.Score, 1-power)
		kernel.Affine(r.Spare, r.Score, ofScore, 0)
		kernel.AddScaled(r.Spare, r.Spare, r.Label, ofLabel)
		kernel.Multiply(out, out, r.Spare)
		return out
	}}
}
