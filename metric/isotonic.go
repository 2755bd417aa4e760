package metric

import (
	"errors"

	"github.com/assay-eval/assay/internal/kernel"
)

func init() {
	register(Def{
		Name:    "miscalibration",
		Family:  ofProbabilities,
		Summary: "The loss that the best monotone map of the scores would save.",
		Help: "The scores' loss less that of their isotonic regression on these rows, which `assay curve isotonic` writes. It needs no bins. " +
			"The map also fits noise, so even perfect scores give a little above 0, and more on few rows.",
		Better: Lower,
		Range:  notNegative,
		Biased: true,
		Options: []Option{
			{Name: "loss", Choices: []string{"logloss", "brier"}, Default: "logloss", Help: "Which loss."},
			epsOption,
		},
		Needs: Needs{Label: Binary, Score: Probability},
		Bind:  bindMiscalibration,
	})
}

func bindMiscalibration(s *Spec) error {
	loss, ofRate := squaredError, brierPart
	switch {
	case s.Option("loss") == "logloss":
		loss = bindLoss(s, logLoss, logitLoss)
		ofRate = func(rate, rest float64) float64 { return entropyPart(rate, rest) + entropyPart(rest, rate) }
	case s.Typed("eps"):
		return errors.New("eps is for loss=logloss; remove it")
	default:
		delete(s.defaults, "eps")
	}
	s.Read = meanOf(loss)
	s.Beside = OverIsotonic(func(steps []Step, total Mass) Value {
		var sum kernel.Sum
		for _, step := range steps {
			sum.Add(step.Total() * ofRate(step.Rate(), step.Neg/step.Total()))
		}
		return Value{Number: sum.Value() / total.Total()}
	})
	s.Combine = func(losses []float64) float64 { return max(losses[0]-losses[1], 0) }
	return nil
}

// A Step is the scores from High down to Low, which an isotonic regression maps to the share of their Mass that is positive.
type Step struct {
	High, Low float64
	Mass
	rowsAbove int64
}

// OverIsotonic reads the isotonic regression of the labels on the scores, from the highest step down.
// The metric is undefined if no row has weight.
func OverIsotonic(value func(steps []Step, total Mass) Value) CollectCuts {
	return CollectCuts{
		// Scores that share a step within a block also do among all, so each block leaves only its steps, each as its two ends.
		Collect: func(dst, cuts []Cut, _ Mass) []Cut {
			for _, step := range poolViolators(cuts) {
				dst = append(dst, Cut{Score: step.High, At: step.Mass, RowsAbove: step.rowsAbove})
				dst = append(dst, Cut{Score: step.Low, RowsAbove: step.rowsAbove, Rows: lowEnd})
			}
			return dst
		},
		Value: func(ends []Cut, total Mass) Value {
			steps := poolViolators(ends)
			if len(steps) == 0 {
				return Undefined(noWeight)
			}
			return value(steps, total)
		},
	}
}

// lowEnd, as the Rows of a Cut, marks where the step before it ends.
const lowEnd = -1

// poolViolators joins each cut to the step above it for as long as the rate does not fall.
func poolViolators(cuts []Cut) (steps []Step) {
	for i := range cuts {
		c := &cuts[i]
		if c.Rows == lowEnd {
			steps[len(steps)-1].Low = c.Score
		}
		if c.At.Total() == 0 {
			continue
		}
		step := Step{High: c.Score, Low: c.Score, Mass: c.At, rowsAbove: c.RowsAbove}
		for len(steps) > 0 && step.Rate() >= steps[len(steps)-1].Rate() {
			above := steps[len(steps)-1]
			steps = steps[:len(steps)-1]
			step = Step{above.High, step.Low, Mass{Pos: above.Pos + step.Pos, Neg: above.Neg + step.Neg}, above.rowsAbove}
		}
		steps = append(steps, step)
	}
	return steps
}

// Rate returns what the scores are mapped to.
func (s Step) Rate() float64 { return s.Pos / s.Total() }
