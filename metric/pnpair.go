package metric

import "github.com/assay-eval/assay/internal/kernel"

func init() {
	register(Def{
		Name:    "pnpair",
		Summary: "Concordant over discordant pairs within groups.",
		Help: "Two rows of one group with different labels make a pair, which weighs the mean of their weights. " +
			"Details: `concordant` (the higher label scores higher), `discordant` and `tied`. Undefined if none is discordant.",
		Better: Higher,
		Range:  notNegative,
		Needs:  Needs{Label: Real, Score: Ordered, Group: true},
		Read: OverGroups{
			Totals: 3,
			Fold:   pnpair,
			Value: func(t []float64) Value {
				v := ratio(t[0], t[1], "no pair with weight is discordant")
				v.Details = map[string]any{"concordant": t[0], "discordant": t[1], "tied": t[2]}
				return v
			},
		},
	})
}

// pnpair lets each row bring half its weight to every pair that it is in.
func pnpair(g *Group, t []Total) {
	g.Compare(kernel.Key64, func(row int, lower, higher Standing) {
		half := 0.5
		if g.Weight != nil {
			half = g.Weight[row] / 2
		}
		t[0].Add(half * float64(lower.Below+higher.Above))
		t[1].Add(half * float64(lower.Above+higher.Below))
		t[2].Add(half * float64(lower.Tied+higher.Tied))
	})
}
