package metric

func init() {
	const help = "Details: `threshold`, the lowest score taken, and there the weight of `true_positives`, `false_positives`, " +
		"`false_negatives` and `true_negatives`. Of equally good thresholds it takes the highest."
	needs := Needs{Label: Binary, Score: Ordered}
	register(Def{
		Name:    "cost",
		Family:  ofOrder,
		Summary: "Least mean cost of mistakes at any threshold.",
		Help:    help + " If it is best to take no rows, there is none.",
		Better:  Lower,
		Range:   notNegative,
		Options: []Option{
			{Name: "fp", Max: 1e100, Default: "1", Help: "The cost of a false positive."},
			{Name: "fn", Max: 1e100, Default: "1", Help: "The cost of a false negative."},
		},
		Needs: needs,
		Bind: func(s *Spec) error {
			s.Read = leastCost(s.Float("fp"), s.Float("fn"))
			return nil
		},
	})
	register(Def{
		Name:    "best_f1",
		Family:  ofOrder,
		Summary: "Highest F1 at any threshold.",
		Help:    help + " Needs a positive row.",
		Better:  Higher,
		Range:   unitRange,
		Needs:   needs,
		Read:    AtBestCut{For: highestF1},
	})
}

// OutcomeOf returns what comes of predicting some of all rows as positive.
func OutcomeOf(taken, total Mass) Outcome {
	return Outcome{TP: taken.Pos, FP: taken.Neg, FN: rest(total.Pos, taken.Pos), TN: rest(total.Neg, taken.Neg)}
}

// rest is all less a part, or 0 if that is only the rounding of two sums of the same weights.
func rest(all, part float64) float64 {
	if all-part <= 1e-14*all {
		return 0
	}
	return all - part
}

func leastCost(ofAlarm, ofMiss float64) AtBestCut {
	return AtBestCut{For: func(total Mass, _ int64) (Merit, func(*Cut) Value) {
		if total.Total() == 0 {
			return undefinedAtAnyCut(noWeight)
		}
		cost := func(taken Mass) float64 {
			o := OutcomeOf(taken, total)
			return float64(ofAlarm*(o.FP/total.Total())) + float64(ofMiss*(o.FN/total.Total()))
		}
		ofTakingNone := cost(Mass{})
		merit := func(c *Cut) (float64, bool) {
			own := coarsely(cost(c.Taken()))
			return -own, own < coarsely(ofTakingNone)
		}
		return merit, func(c *Cut) Value {
			if c == nil {
				v := withCounts(ofTakingNone, OutcomeOf(Mass{}, total))
				v.Notices = []string{"no threshold costs less than taking no rows"}
				return v
			}
			return atChosenCut(cost(c.Taken()), c, total)
		}
	}}
}

func highestF1(total Mass, _ int64) (Merit, func(*Cut) Value) {
	f1At := func(c *Cut) float64 { return min(2*c.Taken().Pos/(c.Taken().Total()+total.Pos), 1) }
	merit := func(c *Cut) (float64, bool) { return coarsely(f1At(c)), true }
	return merit, func(c *Cut) Value {
		if c == nil {
			return Undefined("no positive row has weight")
		}
		return atChosenCut(f1At(c), c, total)
	}
}

func atChosenCut(number float64, c *Cut, total Mass) Value {
	v := withCounts(number, OutcomeOf(c.Taken(), total))
	v.Details["threshold"] = c.Score
	v.Notices = []string{"the threshold was chosen on these rows, which flatters them; to see what it will do, hold other rows to it"}
	return v
}

func withCounts(number float64, o Outcome) Value {
	return Value{Number: number, Details: map[string]any{
		"true_positives":  o.TP,
		"false_positives": o.FP,
		"false_negatives": o.FN,
		"true_negatives":  o.TN,
	}}
}
