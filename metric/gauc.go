package metric

import "math"

func init() {
	const rest = " Groups that lack weight in either class are left out. " +
		"Details: `groups` and `rows` count those used, `skipped_groups` the rest."
	needs := Needs{Label: Binary, Score: Ordered, Group: true}
	register(Def{
		Name:    "uauc",
		Family:  ofLists,
		Summary: "Plain mean of each group's exact AUC.",
		Help:    "Row weights apply inside a group." + rest,
		Better:  Higher,
		Range:   unitRange,
		Chance:  0.5,
		Needs:   needs,
		Read:    meanOverMixedGroups(groupAUC, plainMean),
	})
	register(Def{
		Name:    "wuauc",
		Aliases: []string{"gauc"},
		Family:  ofLists,
		Summary: "Weighted mean of each group's exact AUC.",
		Help:    "Row weights apply inside a group, and decide what the group weighs." + rest,
		Better:  Higher,
		Range:   unitRange,
		Chance:  0.5,
		Options: []Option{{
			Name:    "by",
			Choices: []string{"shows", "clicks"},
			Default: "shows",
			Help:    "Weigh a group by all its rows, or by its positive ones.",
		}},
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
	register(Def{
		Name:    "rankauc",
		Family:  ofLists,
		Summary: "Plain mean of each group's AUC, where a row has clicks out of shows.",
		Help: "A row counts as `label` positives and shows - `label` negatives; without shows it was shown once. " +
			"Details: `groups` and `rows` count those with both classes, `skipped_groups` the rest.",
		Better: Higher,
		Range:  unitRange,
		Options: []Option{{
			Name:    "empty",
			Choices: []string{"zero", "skip"},
			Default: "zero",
			Help:    "Whether a group that lacks a class scores 0 or is left out.",
		}},
		Needs: Needs{Label: Clicks, Score: Ordered, Group: true},
		Bind: func(s *Spec) error {
			f := meanOverMixedGroups(groupAUC, plainMean)
			if s.Option("empty") == "zero" {
				f = withSkippedAsZero(f)
			}
			s.Read = f
			return nil
		},
	})
}

func groupAUC(g *Group) float64 { return auc(g.Pairs()) }

func plainMean(Mass) float64 { return 1 }

// The totals of meanOverMixedGroups.
const (
	valueSum = iota
	weightSum
	usedGroups
	usedRows
	skippedGroups
	anyWeight // counts the skipped groups that have some
	mixedTotals
)

// meanOverMixedGroups is the weighted mean of value over the groups that have both classes.
func meanOverMixedGroups(value func(*Group) float64, weight func(Mass) float64) OverGroups {
	return OverGroups{
		Totals:      mixedTotals,
		Streams:     true,
		ClassesOnly: true,
		Fold: func(g *Group, t []Total) {
			if !g.Mass().Both() {
				t[skippedGroups].Add(1)
				t[anyWeight].Add(min(math.Ceil(g.Mass().Total()), 1))
				return
			}
			useGroup(g, t, value(g), weight(g.Mass()))
		},
		Mean:  mixedMean,
		Value: mixedValue("no group has weight in both classes"),
	}
}

func useGroup(g *Group, t []Total, value, weight float64) {
	t[valueSum].Add(weight * value)
	t[weightSum].Add(weight)
	t[usedGroups].Add(1)
	t[usedRows].Add(float64(g.Len()))
}

func mixedMean(t []float64) (sum, weight float64) { return t[valueSum], t[weightSum] }

func mixedValue(whyNone string) func(t []float64) Value {
	return func(t []float64) Value {
		v := ratio(t[valueSum], t[weightSum], whyNone)
		v.Details = map[string]any{
			"groups":         int64(t[usedGroups]),
			"rows":           int64(t[usedRows]),
			"skipped_groups": int64(t[skippedGroups]),
		}
		return v
	}
}

// withSkippedAsZero makes a plain meanOverMixedGroups score 0 for each group that lacks a class.
func withSkippedAsZero(f OverGroups) OverGroups {
	mean := f.Value
	f.Mean = func(t []float64) (_, _ float64) { return t[valueSum], t[weightSum] + t[skippedGroups] }
	f.Value = func(t []float64) Value {
		if t[anyWeight]+t[usedGroups] > 0 {
			t[weightSum] += t[skippedGroups]
		}
		return mean(t)
	}
	return f
}
