package metric

func init() {
	registerRanking(Def{
		Name:    "mrr",
		Family:  ofLists,
		Summary: "Mean reciprocal rank of the first relevant row.",
		Help:    "A group scores 1 over the position of its first relevant row, or 0 if that is past k.",
		Options: []Option{relevantFrom},
	}, optionalK, "zero", func(*Spec) ranked {
		return atFirstRelevant(func(position int) float64 { return 1 / float64(position) })
	})
	registerRanking(Def{
		Name:    "hit",
		Family:  ofLists,
		Summary: "Share of groups with a relevant row in the top k.",
		Options: []Option{relevantFrom},
	}, requiredK, "zero", func(*Spec) ranked {
		return atFirstRelevant(func(int) float64 { return 1 })
	})
}

// atFirstRelevant is the expected worth of the first relevant position, counted
// from 1, where one past k is worth 0.
func atFirstRelevant(worth func(position int) float64) ranked {
	return func(l list) float64 {
		for t := range l.tiers(l.k) {
			if t.relevant == 0 {
				continue
			}
			sum, noneYet := 0.0, 1.0
			for i := range min(t.shown, t.size-t.relevant+1) {
				here := float64(noneYet * (float64(t.relevant) / float64(t.size-i)))
				sum += float64(here * worth(t.start+i+1))
				noneYet -= here
			}
			return sum
		}
		return 0
	}
}
