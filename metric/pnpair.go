package metric

import "github.com/assay-eval/assay/internal/kernel"

func init() {
	register(Def{
		Name:    "pnpair",
		Family:  ofLists,
		Summary: "Concordant over discordant pairs within groups.",
		Help: "Two rows of one group with different labels make a pair, which weighs the mean of their weights. " +
			"Details: `concordant` (the higher label scores higher), `discordant` and `tied`. Undefined if none is discordant.",
		Better: Higher,
		Range:  notNegative,
		Needs:  Needs{Label: Real, Score: Ordered, Group: true},
		Read: OverGroups{
			Totals: pairTotals,
			Fold:   pnpair,
			Value: func(t []float64) Value {
				v := ratio(t[concordantPairs], t[discordantPairs], "no pair with weight is discordant")
				v.Details = map[string]any{"concordant": t[concordantPairs], "discordant": t[discordantPairs], "tied": t[tiedPairs]}
				return v
			},
		},
	})
}

// The totals of pnpair.
const (
	concordantPairs = iota
	discordantPairs
	tiedPairs
	pairTotals
)

// pnpair lets each row bring half its weight to every pair that it is in.
func pnpair(g *Group, t []Total) {
	g.Compare(kernel.Key64, func(row int, lower, higher Standing) {
		half := 0.5
		if g.Weight != nil {
			half = g.Weight[row] / 2
		}
		t[concordantPairs].Add(half * float64(lower.Below+higher.Above))
		t[discordantPairs].Add(half * float64(lower.Above+higher.Below))
		t[tiedPairs].Add(half * float64(lower.Tied+higher.Tied))
	})
}
