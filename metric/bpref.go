package metric

func init() {
	registerRanking(Def{
		Name:    "bpref",
		Family:  ofLists,
		Summary: "How seldom relevant rows rank below those judged not relevant.",
		Help: "With R relevant rows and N judged not relevant, the sum over retrieved relevant rows of 1 - min(n,R)/min(N,R), divided by R, " +
			"where n counts those of the N that rank above. A term is 1 if n is 0. Unjudged rows play no part.",
		Options: []Option{relevantFrom},
	}, noK, "zero", func(*Spec) ranked { return bpref })
}

// bpref uses that, in a tier with m rows judged not relevant, a relevant row is
// equally likely to have any number from 0 to m of them above it.
func bpref(l list) float64 {
	most := float64(max(min(l.Judged()-l.relevant, l.relevant), 1))
	sum, above := 0.0, 0
	for t := range l.tiers(l.k) {
		m := t.judged - t.relevant
		passed := 0
		for n := above; n <= above+m; n++ {
			passed += min(n, l.relevant)
		}
		sum += float64(float64(t.relevant) * (1 - float64(passed)/float64(m+1)/most))
		above += m
	}
	return sum / float64(l.relevant)
}
