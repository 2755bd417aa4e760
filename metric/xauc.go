package metric

func init() {
	register(Def{
		Name:    "xauc",
		Family:  ofAmounts,
		Summary: "AUC for labels that are amounts, such as watch time.",
		Help: "Of the pairs of rows with unequal labels, the share in which the higher label scores higher, a tie counting half. " +
			"A pair weighs the product of its rows' weights.",
		Better: Higher,
		Range:  unitRange,
		Chance: 0.5,
		Options: []Option{{
			Name:    "per",
			Choices: []string{"all", "group"},
			Default: "all",
			Help:    "`group` takes the plain mean over the groups that have such a pair, with the details of `uauc`.",
		}},
		Needs: Needs{Label: Real, Score: Ordered},
		Bind: func(s *Spec) error {
			f := OverGroups{Totals: mixedTotals, Streams: true, Fold: foldConcordance}
			if s.Option("per") == "group" {
				s.Group = true
				f.Mean = mixedMean
				f.Value = mixedValue("no group has two rows with weight and unequal labels")
			} else {
				f.Whole = true
				f.Value = func(t []float64) Value {
					return ratio(t[valueSum], t[weightSum], "no two rows with weight have unequal labels")
				}
			}
			s.Read = f
			return nil
		},
	})
}

func foldConcordance(g *Group, t []Total) {
	pairs := g.Concordance()
	if pairs.All == 0 {
		t[skippedGroups].Add(1)
		return
	}
	useGroup(g, t, auc(pairs), 1)
}
