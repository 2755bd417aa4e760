package metric

import "math"

func init() {
	const help = " It reads no label, and has a value only in `assay compare --baseline`, which adds it by itself. Ask for it to make a saved state keep the scores."
	needs := Needs{Score: Ordered, Drift: true}
	register(Def{
		Name:    "psi",
		Summary: "Population stability index: how far the scores have moved from a baseline's.",
		Help: "The sum over bins of (a - b)·ln(a/b), with a and b the shares of these rows and of the baseline's, each raised to at least 0.0001. " +
			"A score falls in bin floor(N·w/W), with w the baseline's weight below it and W all of that." + help,
		Better:  Lower,
		Range:   notNegative,
		Options: []Option{{Name: "bins", Min: 1, Max: 1000, Whole: true, Default: "10", Help: "N, the number of bins."}},
		Needs:   needs,
		Bind: func(s *Spec) error {
			bins := s.Int("bins")
			s.Read = overBinsOf(func(c *Cut, total Mass) int64 { return binOfShare(total.Neg-c.Above.Neg-c.At.Neg, total.Neg, bins) }, psi)
			return nil
		},
	})
	register(Def{
		Name:    "ks_distance",
		Summary: "Largest gap between the distributions of the scores and of a baseline's.",
		Help:    "The two-sample Kolmogorov-Smirnov distance." + help,
		Better:  Lower,
		Range:   unitRange,
		Needs:   needs,
		Read:    MaxOverCuts(ks),
	})
}

func psi(bins []Cut, total Mass) Value {
	const leastShare = 1e-4 // An empty bin would make it infinite.
	sum := 0.0
	for _, bin := range bins {
		now := max(bin.At.Pos/total.Pos, leastShare)
		before := max(bin.At.Neg/total.Neg, leastShare)
		sum += float64((now - before) * math.Log(now/before))
	}
	return Value{Number: sum}
}
