package metric

import (
	"fmt"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/state"
)

var epsOption = Option{
	Name:    "eps",
	Min:     1e-300,
	Max:     0.5,
	Default: "1e-16",
	Help:    "The least probability that a logarithm is taken of. Logits need none, and have one only if it is typed.",
}

func init() {
	eps := []Option{epsOption}
	register(Def{
		Name:    "logloss",
		Family:  ofProbabilities,
		Summary: "Cross-entropy of the scores, in nats.",
		Help:    "The weighted mean of -y·ln p - (1-y)·ln(1-p), with p and 1-p each raised to at least `eps`. " + severalTargets,
		Better:  Lower,
		Range:   notNegative,
		Options: eps,
		Needs:   Needs{Label: Soft, Score: Probability, EachLabel: true},
		Bind: func(s *Spec) error {
			s.Read = meanOf(bindLoss(s, logLoss, logitLoss))
			return nil
		},
	})
	register(Def{
		Name:    "ne",
		Family:  ofProbabilities,
		Summary: "Normalised entropy: logloss relative to always predicting the click rate.",
		Help:    "logloss divided by the entropy of actual_ctr. Below 1 beats the constant prediction. Needs both classes.",
		Better:  Lower,
		Range:   notNegative,
		Options: eps,
		Needs:   Needs{Label: Soft, Score: Probability},
		Bind: func(s *Spec) error {
			loss := bindLoss(s, logLoss, logitLoss)
			s.Read = OverRows{Terms: []Term{loss, labelTerm, negativeTerm}, Value: normalisedEntropy}
			return nil
		},
	})
	register(Def{
		Name:    "kldiv",
		Family:  ofProbabilities,
		Summary: "Kullback-Leibler divergence of the scores from labels that are probabilities.",
		Help:    "`logloss` less the mean entropy of the labels, so that a perfect score gives 0. " + severalTargets,
		Better:  Lower,
		Range:   notNegative,
		Options: eps,
		Needs:   Needs{Label: Soft, Score: Probability, EachLabel: true},
		Bind: func(s *Spec) error {
			loss := bindLoss(s, logLoss, logitLoss)
			s.Read = OverRows{Terms: []Term{loss, labelEntropy}, Value: func(weight float64, totals []float64) Value {
				return mean(max(totals[0]-totals[1], 0), weight)
			}}
			return nil
		},
	})
	register(Def{
		Name:    "xentlambda",
		Family:  ofProbabilities,
		Summary: "LightGBM's cross-entropy of an intensity, with the weight as exposure.",
		Help:    "The plain mean `logloss`, at an `eps` of 1e-12, of the probability 1 - exp(-w·p). A row's weight w must be above 0.",
		Better:  Lower,
		Range:   notNegative,
		Needs:   Needs{Label: Soft, Score: Finite, ScoreFloor: fromZero, Exposure: true},
		Read: OverRows{Terms: []Term{unweighted(intensityLoss), unweighted(oneTerm)}, Value: func(_ float64, totals []float64) Value {
			return mean(totals[0], totals[1])
		}},
	})
	register(Def{
		Name:    "mlogloss",
		Family:  ofProbabilities,
		Summary: "Cross-entropy of one score per class, in nats.",
		Help: "The weighted mean of -ln(score of the true class), with that score raised to at least `eps`. " +
			"Scores are not rescaled to add up to 1. A single score column is the score of class 1. " +
			"With a label for each class, and no `--logits`, a row adds up the losses of those that are 1.",
		Better:  Lower,
		Range:   notNegative,
		Options: eps,
		Needs:   Needs{Label: Class, Score: Probability, AllScores: true},
		Bind: func(s *Spec) error {
			// With several labels, logits would get a sigmoid each, and not the softmax.
			s.MultiLabel = !s.Logits
			s.PartlyLabelled = true
			s.Read = meanOf(bindLoss(s, classLogLoss, classLogitLoss))
			return nil
		},
	})
}

// bindLoss reads logits themselves where it can: their sigmoid rounds to 1 from 37 up.
func bindLoss(s *Spec, withEps func(eps float64) Term, ofLogits Term) Term {
	if !s.Logits || s.Typed("eps") {
		return withEps(s.Float("eps"))
	}
	s.Score = LogOdds
	delete(s.defaults, "eps")
	return ofLogits
}

// softplus returns ln(1+e^z).
func softplus(z float64) float64 { return max(z, 0) + math.Log1p(math.Exp(-math.Abs(z))) }

var logitLoss = Term{Name: "logit loss", Of: func(r *Rows, out []float64) []float64 {
	for i, y := range r.Label {
		out[i] = 0
		if y > 0 {
			out[i] = y * softplus(-r.Score[i])
		}
		if y < 1 {
			out[i] += float64((1 - y) * softplus(r.Score[i]))
		}
	}
	return out
}}

var classLogitLoss = Term{Name: "class logit loss", Of: func(r *Rows, out []float64) []float64 {
	if len(r.Scores) == 1 {
		return logitLoss.Of(r, out)
	}
	for i, y := range r.Label {
		out[i] = softplus(-r.Scores[int(y)][i])
	}
	return out
}}

// negativeTerm is totalled itself, since weight minus positives would lose rare negatives.
var negativeTerm = Term{Name: "1 - label", Of: func(r *Rows, out []float64) []float64 {
	for i, y := range r.Label {
		out[i] = 1 - y
	}
	return out
}}

func logLoss(eps float64) Term {
	return Term{Name: fmt.Sprint("log loss ", eps), Of: func(r *Rows, out []float64) []float64 {
		label := r.Label[:len(out)]
		score := r.Score[:len(out)]
		if !r.WholeLabels && hasSoft(label) {
			return crossEntropy(label, score, eps, out, r.Spare)
		}
		for i, y := range label {
			// For a hard label this is p or 1-p, so one logarithm serves.
			out[i] = math.Abs(score[i] - (1 - y))
		}
		negativeLog(out, eps)
		return out
	}}
}

func hasSoft(labels []float64) bool {
	return slices.ContainsFunc(labels, func(y float64) bool { return y*(1-y) != 0 })
}

func crossEntropy(label, score []float64, eps float64, out, spare []float64) []float64 {
	for i, p := range score {
		out[i] = p
		spare[i] = 1 - p
	}
	negativeLog(out, eps)
	negativeLog(spare, eps)
	for i, y := range label {
		out[i] = float64(y*out[i]) + float64((1-y)*spare[i])
	}
	return out
}

var labelEntropy = Term{Name: "label entropy", Of: func(r *Rows, out []float64) []float64 {
	return crossEntropy(r.Label, r.Label, leastNormal, out, r.Spare)
}}

var intensityLoss = Term{Name: "intensity loss", Of: func(r *Rows, out []float64) []float64 {
	const eps = 1e-12
	mostLoss := -math.Log(eps)
	for i, p := range r.Score {
		r.Spare[i] = min(p*state.WeightAt(r.Weight, i), mostLoss)
	}
	copy(out, r.Spare)
	exps(out, -1, 1)
	kernel.Affine(out, out, -1, 0)
	negativeLog(out, eps)
	for i, y := range r.Label {
		out[i] = float64(y*out[i]) + float64((1-y)*r.Spare[i])
	}
	return out
}}

var oneTerm = Term{Name: "one", Of: func(_ *Rows, out []float64) []float64 {
	for i := range out {
		out[i] = 1
	}
	return out
}}

// unweighted undoes the weight that each row's term gets. The term must write to out.
func unweighted(term Term) Term {
	return Term{Name: "unweighted " + term.Name, Of: func(r *Rows, out []float64) []float64 {
		out = term.Of(r, out)
		for i, w := range r.Weight {
			out[i] /= w
		}
		return out
	}}
}

func classLogLoss(eps float64) Term {
	binary := logLoss(eps)
	return Term{Name: fmt.Sprint("class log loss ", eps), Of: func(r *Rows, out []float64) []float64 {
		if len(r.Scores) == 1 {
			return binary.Of(r, out)
		}
		if len(r.Labels) > 0 {
			return lossOfLabelled(r, eps, out)
		}
		for i, y := range r.Label {
			out[i] = r.Scores[int(y)][i]
		}
		negativeLog(out, eps)
		return out
	}}
}

// lossOfLabelled adds up, for each row, the losses of the classes whose label is 1.
func lossOfLabelled(r *Rows, eps float64, out []float64) []float64 {
	clear(out)
	for class, labels := range r.Labels {
		for i, y := range labels {
			if y == 1 {
				out[i] -= math.Log(max(r.Scores[class][i], eps))
			}
		}
	}
	return out
}

func normalisedEntropy(weight float64, totals []float64) Value {
	loss := totals[0]
	mass := Mass{Pos: totals[1], Neg: totals[2]}
	if reason := NeedBothClasses(mass); reason != "" {
		return Undefined(reason)
	}
	rare := min(mass.Pos, mass.Neg) / weight
	entropy := -float64(rare*math.Log(rare)) - float64((1-rare)*math.Log1p(-rare))
	return Value{Number: loss / weight / entropy}
}
