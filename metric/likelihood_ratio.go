package metric

import "fmt"

func init() {
	const help = " It is for two classes, or for the one that `--positive` names against the rest. Needs both."
	register(Def{
		Name:    "positive_likelihood_ratio",
		Family:  ofClasses,
		Summary: "By how much a positive prediction multiplies the odds.",
		Help:    "The true positive rate over the false positive rate." + help,
		Better:  Higher,
		Range:   notNegative,
		Options: []Option{thresholdOption},
		Needs:   oneLabelNeeds,
		Bind: likelihoodRatio(func(c Outcome, m Mass) Value {
			return ratio(c.TP/m.Pos, c.FP/m.Neg, "no negative row is predicted as positive")
		}),
	})
	register(Def{
		Name:    "negative_likelihood_ratio",
		Family:  ofClasses,
		Summary: "By how much a negative prediction multiplies the odds.",
		Help:    "The false negative rate over the true negative rate." + help,
		Better:  Lower,
		Range:   notNegative,
		Options: []Option{thresholdOption},
		Needs:   oneLabelNeeds,
		Bind: likelihoodRatio(func(c Outcome, m Mass) Value {
			return ratio(c.FN/m.Pos, c.TN/m.Neg, "every negative row is predicted as positive")
		}),
	})
}

func likelihoodRatio(of func(c Outcome, m Mass) Value) func(*Spec) error {
	return byThreshold(func(o *Outcomes) Value {
		positive := positiveClass(o)
		if positive < 0 {
			return Undefined(fmt.Sprintf("there are %d classes; name the positive one with --positive", len(o.Class)))
		}
		c := o.Class[positive]
		if len(o.Class) == 2 { // This was added up, and not found by subtracting.
			c.TN = o.Class[1-positive].TP
		}
		mass := Mass{Pos: c.TP + c.FN, Neg: c.FP + c.TN}
		if reason := NeedBothClasses(mass); reason != "" {
			return Undefined(reason)
		}
		v := of(c, mass)
		v.Details = map[string]any{}
		notePositive(o, positive, &v, "")
		return v
	})
}
