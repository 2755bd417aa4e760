package metric

func init() {
	registerRanking(Def{
		Name:    "pre",
		Aliases: []string{"precision@"},
		Family:  ofLists,
		Summary: "Share of the top k rows that are relevant.",
		Help:    "Without k, the share of the whole list.",
		Options: []Option{relevantFrom, {
			Name:    "denominator",
			Choices: []string{"k", "min"},
			Default: "k",
			Help:    "Divide by k even for a shorter list, or by the lesser of k and its length.",
		}},
	}, optionalK, "zero", func(s *Spec) ranked {
		capped := s.Option("denominator") == "min" || !s.Typed("k")
		return func(l list) float64 {
			if capped {
				return hits(l, l.k) / float64(min(l.k, l.Len()))
			}
			return hits(l, l.k) / float64(l.k)
		}
	})
	registerRanking(Def{
		Name:    "recall",
		Family:  ofLists,
		Summary: "Share of the relevant rows that are in the top k.",
		Options: []Option{relevantFrom},
	}, requiredK, "zero", func(*Spec) ranked {
		return func(l list) float64 { return hits(l, l.k) / float64(l.relevant) }
	})
	registerRanking(Def{
		Name:    "rprec",
		Family:  ofLists,
		Summary: "Precision at R, the number of relevant rows.",
		Options: []Option{relevantFrom},
	}, noK, "zero", func(*Spec) ranked {
		return func(l list) float64 { return hits(l, l.relevant) / float64(l.relevant) }
	})
}

// hits returns the expected number of relevant rows in the top k.
func hits(l list, k int) float64 {
	sum := 0.0
	for t := range l.tiers(k) {
		sum += float64(t.relevant) * float64(t.shown) / float64(t.size)
	}
	return sum
}
