package metric

func init() {
	registerRanking(Def{
		Name:    "set_recall",
		Family:  ofLists,
		Summary: "Share of the relevant rows that are retrieved at all.",
		Options: []Option{relevantFrom},
	}, noK, "zero", func(*Spec) ranked {
		return func(l list) float64 { return float64(relevantRetrieved(l)) / float64(l.relevant) }
	})
	registerRanking(Def{
		Name:    "set_f",
		Family:  ofLists,
		Summary: "Harmonic mean of the whole list's precision and recall.",
		Options: []Option{relevantFrom, {Name: "beta", Max: 1e100, Default: "1", Help: "Recall weighs its square."}},
	}, noK, "zero", func(s *Spec) ranked {
		ofRecall := s.Float("beta") * s.Float("beta")
		return func(l list) float64 {
			return (1 + ofRecall) * float64(relevantRetrieved(l)) / (float64(ofRecall*float64(l.relevant)) + float64(l.Len()))
		}
	})
	registerRanking(Def{
		Name:    "judged",
		Family:  ofLists,
		Summary: "Share of the top k rows that have a judgement.",
		Help:    "A shorter list counts the rows that it has.",
	}, optionalK, noEmpty, func(*Spec) ranked { return judgedShare })

	registerCount("num_q", "Number of queries.", func(list) int { return 1 })
	registerCount("num_ret", "Number of retrieved rows.", func(l list) int { return l.Len() })
	registerCount("num_rel", "Number of relevant rows, retrieved or not.", func(l list) int { return l.Relevant(l.least) })
	registerCount("num_rel_ret", "Number of relevant rows that are retrieved.", relevantRetrieved)
}

func relevantRetrieved(l list) (n int) {
	if l.Len() == 0 {
		return 0
	}
	for t := range l.tiers(allRanks) {
		n += t.relevant
	}
	return n
}

func judgedShare(l list) float64 {
	sum := 0.0
	for t := range l.tiers(l.k) {
		sum += float64(t.judged) * float64(t.shown) / float64(t.size)
	}
	return sum / float64(min(l.k, l.Len()))
}

func registerCount(name, summary string, count func(list) int) {
	register(Def{
		Name:    name,
		Family:  ofLists,
		Summary: summary,
		Help:    "The total over groups, without weights. A query that the run lacks counts if it is scored 0.",
		Range:   notNegative,
		Options: []Option{relevantFrom, unjudgedOption},
		Needs:   Needs{Label: Grade, Score: Ordered},
		Bind: func(s *Spec) error {
			r := newRanking(s, nil)
			f := r.formula()
			f.Totals = 1
			f.Fold = func(g *Group, t []Total) {
				t[0].Add(float64(count(list{Group: r.counted(g), ranking: r, ties: r.ties})))
			}
			f.Value = func(t []float64) Value { return Value{Number: t[0]} }
			s.Read = f
			return nil
		},
	})
}
