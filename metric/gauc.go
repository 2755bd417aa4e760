package metric

func init() {
	const rest = " Groups that lack weight in either class are left out. " +
		"Details: `groups` and `rows` count those used, `skipped_groups` the rest."
	needs := Needs{Label: Binary, Score: Ordered, Group: true}
	groupAUC := func(g *Group) float64 { return auc(g.Pairs()) }
	register(Def{
		Name:    "uauc",
		Summary: "Plain mean of each group's exact AUC.",
		Help:    "Row weights apply inside a group." + rest,
		Better:  Higher,
		Needs:   needs,
		Read:    meanOverMixedGroups(groupAUC, func(Mass) float64 { return 1 }),
	})
	register(Def{
		Name:    "wuauc",
		Aliases: []string{"gauc"},
		Summary: "Weighted mean of each group's exact AUC.",
		Help:    "Row weights apply inside a group, and decide what the group weighs." + rest,
		Better:  Higher,
		Options: []Option{{Name: "by", Choices: []string{"shows", "clicks"}, Default: "shows",
			Help: "Weigh a group by all its rows, or by its positive ones."}},
		Needs: needs,
		Bind: func(s *Spec) error {
			weight := Mass.Total
			if s.Option("by") == "clicks" {
				weight = func(m Mass) float64 { return m.Pos }
			}
			s.Read = meanOverMixedGroups(groupAUC, weight)
			return nil
		},
	})
}

// meanOverMixedGroups is the weighted mean of value over the groups that have both classes.
func meanOverMixedGroups(value func(*Group) float64, weight func(Mass) float64) OverGroups {
	const (
		valueSum = iota
		weightSum
		used
		rows
		skipped
		totals
	)
	return OverGroups{
		Totals: totals,
		Fold: func(g *Group, t []Total) {
			if !g.Mass().Both() {
				t[skipped].Add(1)
				return
			}
			w := weight(g.Mass())
			t[valueSum].Add(w * value(g))
			t[weightSum].Add(w)
			t[used].Add(1)
			t[rows].Add(float64(len(g.Label)))
		},
		Value: func(t []float64) Value {
			v := ratio(t[valueSum], t[weightSum], "no group has weight in both classes")
			v.Details = map[string]any{"groups": int64(t[used]), "rows": int64(t[rows]), "skipped_groups": int64(t[skipped])}
			return v
		},
	}
}
