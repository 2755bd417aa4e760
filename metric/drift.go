package metric

import (
	"math"
	"sort"
)

func init() {
	const help = " It reads no label, and has a value only in `assay compare --baseline`, which adds it by itself. Ask for it to make a saved state keep the scores."
	needs := Needs{Score: Ordered, Drift: true}
	register(Def{
		Name:    "psi",
		Family:  ofScores,
		Summary: "Population stability index: how far the scores have moved from a baseline's.",
		Help: "The sum over bins of (a - b)·ln(a/b), with a and b the shares of these rows and of the baseline's, each raised to at least 0.0001. " +
			"A score falls in bin floor(N·w/W), with w the baseline's weight below it and W all of that." + help,
		Better:  Lower,
		Range:   notNegative,
		Options: []Option{{Name: "bins", Min: 1, Max: 1000, Whole: true, Default: "10", Help: "N, the number of bins."}},
		Needs:   needs,
		Bind: func(s *Spec) error {
			s.Read = psi(s.Int("bins"))
			return nil
		},
	})
	register(Def{
		Name:    "ks_distance",
		Family:  ofScores,
		Summary: "Largest gap between the distributions of the scores and of a baseline's.",
		Help:    "The two-sample Kolmogorov-Smirnov distance." + help,
		Better:  Lower,
		Range:   unitRange,
		Needs:   needs,
		Read:    MaxOverCuts(ks),
	})
}

// psi collects a cut for each stretch that lies in one bin, with that bin's number as its Rows.
func psi(bins int) CollectCuts {
	collect := func(dst, cuts []Cut, total Mass) []Cut {
		binOf := func(c *Cut) int64 { return binOfShare(total.Neg-c.Above.Neg-c.At.Neg, total.Neg, bins) }
		for len(cuts) > 0 {
			part := Cut{Rows: binOf(&cuts[0]), RowsAbove: cuts[0].RowsAbove}
			end := sort.Search(len(cuts), func(i int) bool { return i > 0 && binOf(&cuts[i]) < part.Rows })
			for i := range end {
				part.At = Mass{Pos: part.At.Pos + cuts[i].At.Pos, Neg: part.At.Neg + cuts[i].At.Neg}
			}
			dst = append(dst, part)
			cuts = cuts[end:]
		}
		return dst
	}
	value := func(parts []Cut, total Mass) Value {
		const leastShare = 1e-4 // An empty bin would make it infinite.
		masses := make([]Mass, bins)
		for _, part := range parts {
			m := &masses[part.Rows]
			*m = Mass{Pos: m.Pos + part.At.Pos, Neg: m.Neg + part.At.Neg}
		}
		sum := 0.0
		for _, m := range masses {
			now := max(m.Pos/total.Pos, leastShare)
			before := max(m.Neg/total.Neg, leastShare)
			sum += float64((now - before) * math.Log(now/before))
		}
		return Value{Number: sum}
	}
	return CollectCuts{Collect: collect, Value: value}
}
