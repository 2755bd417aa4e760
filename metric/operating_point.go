package metric

import "math"

func init() {
	const (
		atScores = "Only thresholds at a score count; nothing is interpolated. Needs both classes. Details: `threshold`, the lowest score taken."
		help     = atScores + " If no threshold that finds a positive will do, the value is 0 and there is none."
	)
	needs := Needs{Label: Binary, Score: Ordered}
	register(Def{
		Name:    "recall_at_precision",
		Family:  ofOrder,
		Summary: "Highest recall at a threshold whose precision is at least p.",
		Help:    help,
		Better:  Higher,
		Range:   unitRange,
		At:      &Option{Name: "p", Max: 1, Required: true, Help: "The least precision."},
		Needs:   needs,
		Bind: func(s *Spec) error {
			least := s.Float("p")
			s.Read = highestRecall(func(taken, _ Mass) bool { return taken.Pos/taken.Total() >= least })
			return nil
		},
	})
	register(Def{
		Name:    "precision_at_recall",
		Family:  ofOrder,
		Summary: "Highest precision at a threshold whose recall is at least r.",
		Help:    atScores,
		Better:  Higher,
		Range:   unitRange,
		At:      &Option{Name: "r", Min: 1e-100, Max: 1, Required: true, Help: "The least recall."},
		Needs:   needs,
		Bind: func(s *Spec) error {
			s.Read = highestPrecision(s.Float("r"))
			return nil
		},
	})
	register(Def{
		Name:    "tpr_at_fpr",
		Family:  ofOrder,
		Summary: "Highest true positive rate at a threshold whose false positive rate is at most f.",
		Help:    help,
		Better:  Higher,
		Range:   unitRange,
		At:      &Option{Name: "f", Max: 1, Required: true, Help: "The greatest false positive rate."},
		Needs:   needs,
		Bind: func(s *Spec) error {
			most := s.Float("f")
			s.Read = highestRecall(func(taken, total Mass) bool { return min(taken.Neg/total.Neg, 1) <= most })
			return nil
		},
	})
}

// highestRecall finds the lowest cut that is allowed, since each cut adds recall.
func highestRecall(allowed func(taken, total Mass) bool) AtBestCut {
	return AtBestCut{For: func(total Mass, _ int64) (Merit, func(*Cut) Value) {
		if reason := NeedBothClasses(total); reason != "" {
			return undefinedAtAnyCut(reason)
		}
		merit := func(c *Cut) (float64, bool) { return -c.Score, allowed(c.Taken(), total) }
		value := func(c *Cut) Value {
			if c == nil {
				const notice = "no threshold that finds a positive meets the limit, so the value is that of taking no rows"
				return Value{Notices: []string{notice}}
			}
			return Value{Number: min(c.Taken().Pos/total.Pos, 1), Details: map[string]any{"threshold": c.Score}}
		}
		return merit, value
	}}
}

func highestPrecision(leastRecall float64) AtBestCut {
	const slack = 1e-13 // for rounding in sums of weights
	precisionAt := func(c *Cut) float64 { return c.Taken().Pos / c.Taken().Total() }
	return AtBestCut{For: func(total Mass, _ int64) (Merit, func(*Cut) Value) {
		if reason := NeedBothClasses(total); reason != "" {
			return undefinedAtAnyCut(reason)
		}
		merit := func(c *Cut) (float64, bool) {
			return coarsely(precisionAt(c)), c.Taken().Pos/total.Pos >= leastRecall*(1-slack)
		}
		return merit, func(c *Cut) Value {
			if c == nil {
				return Undefined("rounding in the weights leaves every threshold short of that recall; ask for a little less")
			}
			return Value{Number: precisionAt(c), Details: map[string]any{"threshold": c.Score}}
		}
	}}
}

func undefinedAtAnyCut(reason string) (Merit, func(*Cut) Value) {
	return nil, func(*Cut) Value { return Undefined(reason) }
}

// coarsely drops a merit's last bits, so that rounding in sums of weights does not choose between equal thresholds.
func coarsely(merit float64) float64 {
	const dropped = 1 << 11
	return math.Float64frombits((math.Float64bits(merit) + dropped/2) &^ (dropped - 1))
}
