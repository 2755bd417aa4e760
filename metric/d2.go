package metric

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/assay-eval/assay/internal/kernel"
)

func init() {
	classes := Needs{Label: Class, Score: Probability, AllScores: true, MultiLabel: true}
	for _, d := range []Def{{
		Name:    "d2_pinball",
		Family:  ofAmounts,
		Summary: "Share of the best constant's quantile loss that the scores save.",
		Help:    "That constant is a quantile of the labels, so it keeps them all. " + severalTargets,
		At:      &levelOption,
		Needs:   amountNeeds,
		Bind: func(s *Spec) error {
			return bindSaving(s, pinballLoss(s.Float("a")), bestPinballLoss(s.Float("a")))
		},
	}, {
		Name:    "d2_tweedie",
		Family:  ofCounts,
		Summary: "Share of the mean label's tweedie-deviance that the scores save.",
		Help:    "At 0 it is `r2`. " + severalTargets,
		At:      &powerOption,
		Needs:   tweedieNeeds(1.5),
		Bind: func(s *Spec) error {
			s.Read = devianceSaved(s.Float("r"))
			return bindPower(s)
		},
	}, {
		Name:    "d2_logloss",
		Family:  ofProbabilities,
		Summary: "Share of the mlogloss of the classes' own rates that the scores save.",
		Options: []Option{epsOption},
		Needs:   classes,
		Bind: func(s *Spec) error {
			s.MultiLabel = !s.Logits // as for mlogloss
			return bindSaving(s, bindLoss(s, classLogLoss, classLogitLoss), lossOfRates(entropyPart))
		},
	}, {
		Name:    "d2_brier",
		Family:  ofProbabilities,
		Summary: "Share of the mbrier of the classes' own rates that the scores save.",
		Needs:   classes,
		Bind:    func(s *Spec) error { return bindSaving(s, classSquaredError, lossOfRates(brierPart)) },
	}} {
		d.Help = strings.TrimSpace("Undefined if a constant has no loss. " + d.Help)
		d.Better = Higher
		d.Range = upToOne
		register(d)
	}
}

const constantIsPerfect = "a constant has no loss on these labels, so there is none to save"

// bindSaving binds 1 minus a mean loss over that of the best constant, which is undefined unless above 0.
func bindSaving(s *Spec, loss Term, ofConstant Formula) error {
	s.Read = meanOf(loss)
	s.Beside = ofConstant
	s.Combine = func(values []float64) float64 {
		targets := len(values) / 2
		sum := 0.0
		for i, v := range values[:targets] {
			sum += 1 - v/values[targets+i]
		}
		return sum / float64(targets)
	}
	return nil
}

func lossToSave(loss float64) Value {
	if loss == 0 {
		return Undefined(constantIsPerfect)
	}
	return Value{Number: loss}
}

// lossOfRates adds up a part for each class, from its share of the weight and that of the rest.
func lossOfRates(part func(share, rest float64) float64) OverOutcomes {
	return overOutcomes(Decision{Threshold: 0.5}, func(o *Outcomes) Value {
		loss := 0.0
		present := 0
		for _, c := range o.Class {
			loss += part((c.TP+c.FN)/o.Weight, (c.FP+c.TN)/o.Weight)
			present += kernel.Bit(c.TP+c.FN > 0)
		}
		if present < 2 && !o.MultiLabel {
			return Undefined(constantIsPerfect)
		}
		return lossToSave(loss)
	})
}

// entropyPart returns -share·ln(share), taking the logarithm from whichever of the two has more digits of it.
func entropyPart(share, rest float64) float64 {
	switch {
	case share == 0:
		return 0
	case share > rest:
		return -float64(share * math.Log1p(-rest))
	}
	return -float64(share * logOf(share))
}

func brierPart(share, rest float64) float64 { return float64(share * rest) }

// devianceSaved finds the mean label's deviance as the mean of a convex function of the labels, less its value at their mean.
func devianceSaved(power float64) OverRows {
	if power == 0 {
		return explainedBy(squaredError)
	}
	convex := tweediePotential(power)
	return OverRows{Terms: []Term{tweedieDeviance(power), labelTerm, convex}, Value: func(weight float64, totals []float64) Value {
		if weight == 0 {
			return Undefined(noWeight)
		}
		meanLabel := totals[1] / weight
		atMean := convex.Of(&Rows{Label: []float64{meanLabel}}, make([]float64, 1))[0]
		ofConstant := totals[2]/weight - atMean
		rounding := 1e-16 * (math.Abs(atMean) + math.Pow(meanLabel, 2-power))
		if ofConstant <= 1e4*rounding {
			return Undefined("the labels are equal, or too nearly so for a constant's deviance to be told from 0; r2 has no such limit")
		}
		return Value{Number: 1 - totals[0]/weight/ofConstant}
	}}
}

// tweediePotential is the part of the deviance that is neither constant nor linear in the label.
func tweediePotential(power float64) Term {
	a := 2 - power
	return Term{Name: fmt.Sprint("tweedie potential ", power), Of: func(r *Rows, out []float64) []float64 {
		kernel.AddIfZero(out, r.Label, r.Label, 1)
		negativeLogs(out)
		factor := 2.0
		switch power {
		case 1:
			kernel.Multiply(out, out, r.Label)
			factor = -2
		case 2:
		default:
			exps(out, -a, 0)
			kernel.AddIfZero(out, out, r.Label, -1)
			factor = 2 / (a * (a - 1))
		}
		kernel.Affine(out, out, factor, 0)
		return out
	}}
}

// bestPinballLoss is the loss of the labels' own quantile. Each block leaves a part for its labels down to the quantile, and one for the rest.
// A part is a Cut whose Score is its label nearest the quantile, At.Pos its weight, and At.Neg the total distance from that label.
func bestPinballLoss(level float64) CollectCuts {
	isHigh := func(c Cut, total Mass) bool { return c.Above.Pos < (1-level)*total.Pos }
	collect := func(dst, cuts []Cut, total Mass) []Cut {
		high := sort.Search(len(cuts), func(i int) bool { return !isHigh(cuts[i], total) })
		dst = appendPart(dst, slices.Backward(cuts[:high]))
		return appendPart(dst, slices.All(cuts[high:]))
	}
	value := func(parts []Cut, total Mass) Value {
		if len(parts) == 0 || level == 0 || level == 1 {
			return Undefined(constantIsPerfect)
		}
		high := max(sort.Search(len(parts), func(i int) bool { return !isHigh(parts[i], total) }), 1)
		quantile := parts[high-1].Score
		var loss kernel.Sum
		for i, part := range parts {
			slope := 1 - level
			if i < high {
				slope = level
			}
			loss.Add(slope * (part.At.Neg + float64(part.At.Pos*math.Abs(part.Score-quantile))))
		}
		return lossToSave(loss.Value() / total.Pos)
	}
	return CollectCuts{Score: labelTerm, Collect: collect, Value: value}
}

// appendPart sums up some cuts, nearest first, unless none has weight.
func appendPart(dst []Cut, cuts iter.Seq2[int, Cut]) []Cut {
	var part Cut
	for _, c := range cuts {
		if part.At.Pos == 0 {
			part = c
			continue
		}
		part.At.Pos += c.At.Pos
		part.At.Neg += float64(c.At.Pos * math.Abs(c.Score-part.Score))
	}
	if part.At.Pos == 0 {
		return dst
	}
	return append(dst, part)
}
