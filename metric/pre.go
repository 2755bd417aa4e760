package metric

import "github.com/assay-eval/assay/internal/state"

func init() {
	registerRanking(Def{
		Name:    "pre",
		Aliases: []string{"precision@"},
		Summary: "Share of the top k rows that are relevant.",
		Help:    "A row is relevant if its label is above 0. Without k, the share of the whole list.",
		Options: []Option{{Name: "denominator", Choices: []string{"k", "min"}, Default: "k",
			Help: "Divide by k even for a shorter list, or by the lesser of k and its length."}},
	}, false, "zero", func(s *Spec) ranked {
		capped := s.Option("denominator") == "min" || !s.Typed("k")
		return func(g *Group, top state.Ranking, k int) float64 {
			if capped {
				return hits(top, k) / float64(min(k, len(g.Label)))
			}
			return hits(top, k) / float64(k)
		}
	})
	registerRanking(Def{
		Name:    "recall",
		Summary: "Share of the relevant rows that are in the top k.",
		Help:    "A row is relevant if its label is above 0.",
	}, true, "zero", func(*Spec) ranked {
		return func(g *Group, top state.Ranking, k int) float64 { return hits(top, k) / float64(g.Relevant()) }
	})
}

// hits returns the expected number of relevant rows in the top k.
func hits(top state.Ranking, k int) float64 {
	sum := 0.0
	for t := range tiers(top, k) {
		sum += float64(t.relevant) * float64(t.shown) / float64(t.size)
	}
	return sum
}
