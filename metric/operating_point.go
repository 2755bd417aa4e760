package metric

func init() {
	const help = "Only thresholds at a score count; nothing is interpolated. Needs both classes. " +
		"Details: `threshold`, the lowest score taken. If no threshold that finds a positive will do, the value is 0 and there is none."
	needs := Needs{Label: Binary, Score: Ordered}
	register(Def{
		Name:    "recall_at_precision",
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
		Name:    "tpr_at_fpr",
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
	taken := func(c *Cut) Mass { return Mass{Pos: c.Above.Pos + c.At.Pos, Neg: c.Above.Neg + c.At.Neg} }
	return AtBestCut{For: func(total Mass, _ int64) (Merit, func(*Cut) Value) {
		if reason := NeedBothClasses(total); reason != "" {
			return nil, func(*Cut) Value { return Undefined(reason) }
		}
		merit := func(c *Cut) (float64, bool) { return -c.Score, allowed(taken(c), total) }
		value := func(c *Cut) Value {
			if c == nil {
				const notice = "no threshold that finds a positive meets the limit, so the value is that of taking no rows"
				return Value{Notices: []string{notice}}
			}
			return Value{Number: min(taken(c).Pos/total.Pos, 1), Details: map[string]any{"threshold": c.Score}}
		}
		return merit, value
	}}
}
