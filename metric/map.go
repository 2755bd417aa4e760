package metric

func init() {
	registerRanking(Def{
		Name:    "map",
		Family:  ofLists,
		Summary: "Mean average precision of ranked lists.",
		Help:    "A group scores the sum of the precision at each relevant position, over a denominator.",
		Options: []Option{relevantFrom, {
			Name:    "denominator",
			Choices: []string{"relevant", "min"},
			Default: "relevant",
			Help:    "All the group's relevant rows, as in XGBoost 1 and trec_eval, or at most k of them, as in later XGBoost.",
		}},
	}, optionalK, "one", func(s *Spec) ranked {
		capped := s.Option("denominator") == "min"
		return func(l list) float64 {
			if capped {
				return precisionSum(l) / float64(min(l.k, l.relevant))
			}
			return precisionSum(l) / float64(l.relevant)
		}
	})
}

// precisionSum returns the expected sum of precision at the relevant positions.
// A position in a tier of n rows, r of them relevant, is relevant with chance
// r/n; given that, each earlier one in the tier is with chance (r-1)/(n-1).
func precisionSum(l list) float64 {
	sum, before := 0.0, 0
	for t := range l.tiers(l.k) {
		if t.size == 1 {
			before += t.relevant
			sum += float64(t.relevant*before) / float64(t.start+1)
			continue
		}
		chance := float64(t.relevant) / float64(t.size)
		others := float64(t.relevant-1) / float64(t.size-1)
		for i := range t.shown {
			sum += chance * (float64(before+1) + float64(float64(i)*others)) / float64(t.start+i+1)
		}
		before += t.relevant
	}
	return sum
}
