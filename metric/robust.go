package metric

import (
	"fmt"
	"math"

	"github.com/assay-eval/assay/internal/kernel"
)

func init() {
	for _, m := range []struct {
		name, summary, help, option string
		term                        func(scale float64) Term
	}{
		{"huber", "Squared error up to a limit, and absolute error beyond it.", "The mean of e²/2 while |e| ≤ δ, and else δ·(|e| - δ/2).", "delta", huberLoss},
		{"mphe", "Mean pseudo-Huber error, a smooth form of huber.", "The mean of δ²·(sqrt(1 + (e/δ)²) - 1). δ is XGBoost's `huber_slope`.", "delta", pseudoHuberLoss},
		{"fair", "The Fair loss, which grows as e²/2 at first and as c·|e| later.", "The mean of c·|e| - c²·ln(1 + |e|/c).", "c", fairLoss},
	} {
		register(Def{
			Name:    m.name,
			Family:  ofAmounts,
			Summary: m.summary,
			Help:    m.help + " " + severalTargets,
			Better:  Lower,
			Range:   notNegative,
			Options: []Option{{Name: m.option, Min: 1e-100, Max: 1e100, Default: "1", Help: "The size of error at which the loss turns."}},
			Needs:   amountNeeds,
			Bind:    bindMean(m.option, m.term),
		})
	}
	register(Def{
		Name:    "quantile",
		Family:  ofAmounts,
		Summary: "Pinball loss of scores that predict a quantile.",
		Help:    "The mean of a·|e| where the label is above the score, and else (1-a)·|e|. " + severalTargets,
		Better:  Lower,
		Range:   notNegative,
		At:      &levelOption,
		Needs:   amountNeeds,
		Bind:    bindMean("a", pinballLoss),
	})
	register(Def{
		Name:    "expectile",
		Family:  ofAmounts,
		Summary: "As quantile, with squared errors.",
		Help:    "The mean of a·e² where the label is above the score, and else (1-a)·e². " + severalTargets,
		Better:  Lower,
		Range:   notNegative,
		At:      &levelOption,
		Needs:   amountNeeds,
		Bind:    bindMean("a", expectileLoss),
	})
}

var levelOption = Option{Name: "a", Max: 1, Default: "0.5", Help: "The level that the scores predict."}

// bindMean binds the mean of a term that has one numeric option.
func bindMean(option string, term func(float64) Term) func(*Spec) error {
	return func(s *Spec) error {
		s.Read = meanOf(term(s.Float(option)))
		return nil
	}
}

func huberLoss(delta float64) Term {
	return Term{Name: fmt.Sprint("huber loss ", delta), Of: func(r *Rows, out []float64) []float64 {
		near := r.Spare
		kernel.Clamp(near, absoluteError.Of(r, out), 0, delta)
		kernel.AddScaled(out, out, near, -0.5)
		kernel.Multiply(out, out, near)
		return out
	}}
}

// pseudoHuberLoss uses sqrt(1+t²) - 1 = t² / (sqrt(1+t²) + 1), which does not cancel.
func pseudoHuberLoss(delta float64) Term {
	return Term{Name: fmt.Sprint("pseudo-huber loss ", delta), Of: func(r *Rows, out []float64) []float64 {
		for i, e := range absoluteError.Of(r, out) {
			length := math.Sqrt(float64(delta*delta) + float64(e*e))
			if length > math.MaxFloat64 {
				length = e
			}
			out[i] = delta * e * (e / (length + delta))
		}
		return out
	}}
}

func fairLoss(c float64) Term {
	return Term{Name: fmt.Sprint("fair loss ", c), Of: func(r *Rows, out []float64) []float64 {
		inverse := 1 / c
		kernel.Affine(out, absoluteError.Of(r, out), inverse, 0)
		log1ps(out, r.Spare)
		for i, y := range r.Label {
			t := float64(math.Abs(y-r.Score[i]) * inverse)
			gap := t - out[i]
			if t < 1e-4 { // The two nearly cancel, so use their series.
				gap = t * t * (0.5 - float64(t*(1./3-t/4)))
			}
			out[i] = c * c * gap
		}
		return out
	}}
}

func pinballLoss(level float64) Term {
	return Term{Name: fmt.Sprint("pinball loss ", level), Of: func(r *Rows, out []float64) []float64 {
		slopes := [2]float64{level - 1, level}
		score := r.Score[:len(out)]
		for i, y := range r.Label[:len(out)] {
			e := y - score[i]
			out[i] = slopes[kernel.Bit(e > 0)] * e
		}
		return out
	}}
}

func expectileLoss(level float64) Term {
	return Term{Name: fmt.Sprint("expectile loss ", level), Of: func(r *Rows, out []float64) []float64 {
		factors := [2]float64{1 - level, level}
		score := r.Score[:len(out)]
		for i, y := range r.Label[:len(out)] {
			e := y - score[i]
			out[i] = factors[kernel.Bit(e > 0)] * e * e
		}
		return out
	}}
}
