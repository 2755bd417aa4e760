package metric

import (
	"fmt"
	"math"

	"github.com/assay-eval/assay/internal/kernel"
)

func init() {
	options := []Option{thresholdOption, {
		Name:    "match",
		Choices: []string{"each", "all"},
		Help:    "For a multi-label target: count each label (the default), or count a row as right only if all its labels are.",
	}}
	register(Def{
		Name:    "classification_error",
		Family:  ofClasses,
		Summary: "Weighted share of rows that are predicted wrongly.",
		Help:    "For a multi-label target, the weighted share of labels that are wrong.",
		Better:  Lower, Range: unitRange, Options: options, Needs: classNeeds,
		Bind: func(s *Spec) error { return bindMatch(s, wrongShare, false) },
	})
	register(Def{
		Name:    "accuracy",
		Family:  ofClasses,
		Summary: "1 minus classification_error.",
		Better:  Higher, Range: unitRange, Options: options, Needs: classNeeds,
		Bind: func(s *Spec) error { return bindMatch(s, rightShare, true) },
	})
	register(Def{
		Name:    "error",
		Family:  ofClasses,
		Summary: "XGBoost's binary error, where positive means a score above t.",
		Help:    "For a multi-label target, the weighted mean number of wrong classes in a row, which is Paddle's error on dense labels.",
		Better:  Lower,
		Range:   notNegative,
		At:      &Option{Name: "t", Min: thresholdOption.Min, Max: thresholdOption.Max, Default: "0.5", Help: "The threshold."},
		Options: []Option{{
			Name:    "reduce",
			Choices: []string{"sum", "mean"},
			Help:    "For a multi-label target: count a row's wrong classes (the default), or take their share, as XGBoost does.",
		}},
		Needs: Needs{Label: Binary, Score: Ordered, MultiLabel: true},
		Bind: func(s *Spec) error {
			decision := Decision{Threshold: s.Float("t"), Strict: true}
			s.Read = overOutcomes(decision, func(o *Outcomes) Value { return binaryError(o, s) })
			return nil
		},
	})
}

func binaryError(o *Outcomes, s *Spec) Value {
	if !o.MultiLabel || s.Option("reduce") == "mean" {
		return wrongShare(o)
	}
	v := Value{Number: misses(o) / o.Weight}
	if !s.Typed("reduce") {
		v.Notices = []string{"this is the number of wrong labels in a row; for their share, as XGBoost gives it, add :reduce=mean"}
	}
	return v
}

// bindMatch binds the share of right or of wrong predictions.
func bindMatch(s *Spec, share func(*Outcomes) Value, right bool) error {
	if s.Option("match") == "all" {
		wrong := bindWrongShare(s)
		s.Read = shareOf(rowMatch(wrong, right))
		return nil
	}
	s.Read = overOutcomes(Decision{Threshold: s.Float("threshold")}, func(o *Outcomes) Value {
		v := share(o)
		if o.MultiLabel && !s.Typed("match") {
			v.Notices = []string{"each label counts alone; " +
				"to count a row as right only if all its labels are, as scikit-learn does, add :match=all"}
		}
		return v
	})
	return nil
}

// bindWrongShare returns the term that is the share of a row's labels that are predicted wrongly.
func bindWrongShare(s *Spec) Term {
	if s.PredictedClasses {
		s.Score = ClassCode
		return wrongClass
	}
	d := Decision{Threshold: s.Float("threshold")}
	return Term{Name: fmt.Sprint("wrong ", d), Of: d.Wrong}
}

var wrongClass = Term{Name: "wrong class", Of: func(r *Rows, out []float64) []float64 {
	for i, y := range r.Label {
		out[i] = float64(kernel.Bit(r.Score[i] != y))
	}
	return out
}}

// rowMatch is 1 for a row with no wrong label if right is set, and else for a row with any.
func rowMatch(wrong Term, right bool) Term {
	name := "any " + wrong.Name
	if right {
		name = "none " + wrong.Name
	}
	return Term{Name: name, Of: func(r *Rows, out []float64) []float64 {
		for i, share := range wrong.Of(r, out) {
			out[i] = float64(kernel.Bit((share == 0) == right))
		}
		return out
	}}
}

// misses returns the weight of wrong predictions. With one label, each is a false positive and a false negative at once.
func misses(o *Outcomes) float64 {
	all := pooled(o.Class)
	if o.MultiLabel {
		return all.FP + all.FN
	}
	return all.FN
}

func wrongShare(o *Outcomes) Value {
	if !o.MultiLabel {
		return Value{Number: misses(o) / o.Weight, Trials: o.Weight}
	}
	all := pooled(o.Class)
	labelsInRow := (all.TP + all.FP + all.FN + all.TN) / o.Weight // fewer than the classes if some are missing
	return Value{Number: math.Min(misses(o)/o.Weight/labelsInRow, 1)}
}

func rightShare(o *Outcomes) Value {
	v := wrongShare(o)
	v.Number = 1 - v.Number
	return v
}
