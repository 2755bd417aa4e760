package metric

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/state"
)

// A ranked formula scores one group that has a relevant row, from its top k.
// k is allRanks for the whole list.
type ranked func(g *Group, top state.Ranking, k int) float64

const (
	maxK     = math.MaxInt32 - 1
	allRanks = math.MaxInt
	// noticeGap is how far a convention must be able to move a value to be worth a notice.
	noticeGap = 0.001
)

var tieRules = []string{state.InputOrder: "input", state.EveryOrder: "average", state.WorstFirst: "worst", state.BestFirst: "best"}

// registerRanking completes d as a mean over groups, with the options that all ranking metrics share.
func registerRanking(d Def, needsK bool, empty string, bind func(s *Spec) ranked) {
	d.Help += " The value is the mean over groups, each weighing the mean of its rows' weights; without groups the input is one list. " +
		"Details: `groups` counts those in the mean, `empty_groups` those with no label above 0."
	d.Better, d.Needs = Higher, Needs{Label: Grade, Score: Ordered}
	d.At = &Option{Name: "k", Min: 1, Max: maxK, Whole: true, Required: needsK, Help: "How many of the top rows count."}
	d.Options = append(d.Options,
		Option{Name: "empty", Choices: []string{"one", "zero", "skip"}, Default: empty,
			Help: "What a group with no label above 0 scores. A trailing `-` on the name means `zero`."},
		Option{Name: "ties", Choices: tieRules, Default: "input",
			Help: "Rank equal scores in input order, take the mean over all their orders, or put low or high labels first."})
	d.Bind = func(s *Spec) error {
		r := ranking{bind(s), allRanks, state.Ties(slices.Index(tieRules, s.Option("ties"))), s.Option("empty")}
		if s.Typed("k") {
			r.k = s.Int("k")
		}
		s.Read = OverGroups{Totals: rankingTotals, Depth: r.k, InputOrder: r.ties == state.InputOrder, Fold: r.fold, Value: r.value}
		return nil
	}
	register(d)
}

type ranking struct {
	score ranked
	k     int
	ties  state.Ties
	empty string
}

const (
	scoreSum = iota
	tieSwing // between the best and the worst order of ties
	scoredWeight
	scoredGroups
	emptyWeight
	emptyGroups
	rankingTotals
)

func (r ranking) fold(g *Group, t []Total) {
	w := g.MeanWeight()
	if g.Relevant() == 0 {
		t[emptyWeight].Add(w)
		t[emptyGroups].Add(1)
		return
	}
	t[scoreSum].Add(w * r.score(g, g.Top(r.ties), r.k))
	t[scoredWeight].Add(w)
	t[scoredGroups].Add(1)
	if g.TiesMatter(r.k) {
		t[tieSwing].Add(w * (r.score(g, g.Top(state.BestFirst), r.k) - r.score(g, g.Top(state.WorstFirst), r.k)))
	}
}

func (r ranking) value(t []float64) Value {
	sum, weight, groups := t[scoreSum], t[scoredWeight], t[scoredGroups]
	reason := noWeight
	if r.empty != "skip" {
		weight, groups = weight+t[emptyWeight], groups+t[emptyGroups]
	} else if t[emptyWeight] > 0 {
		reason = "no group with weight has a label above 0, and empty=skip leaves such groups out"
	}
	if r.empty == "one" {
		sum += t[emptyWeight]
	}
	v := ratio(sum, weight, reason)
	v.Details = map[string]any{"groups": int64(groups), "empty_groups": int64(t[emptyGroups])}
	if gap := t[emptyWeight] / (t[scoredWeight] + t[emptyWeight]); gap > noticeGap {
		v.Notices = append(v.Notices, fmt.Sprintf(
			"%.0f of %.0f groups have no relevant row, which can move the value by %.3g; empty=%s is in force, of one, zero and skip",
			t[emptyGroups], t[emptyGroups]+t[scoredGroups], gap, r.empty))
	}
	if gap := t[tieSwing] / weight; gap > noticeGap {
		v.Notices = append(v.Notices, fmt.Sprintf(
			"the order of tied scores can move the value by %.3g; ties=%s is in force, and ties=average favours no order", gap, tieRules[r.ties]))
	}
	return v
}

// A tier is rows whose order is left to chance; without ties=average, one row.
type tier struct {
	start    int // its first position, from 0
	size     int
	shown    int // how many of its positions are in the top k
	relevant int
}

// tiers yields those that start in the top k.
func tiers(top state.Ranking, k int) iter.Seq[tier] {
	return func(yield func(tier) bool) {
		for start := 0; start < min(k, len(top.Label)); {
			end := top.TierEnd(start)
			t := tier{start: start, size: end - start, shown: min(end, k) - start}
			for _, y := range top.Label[start:end] {
				t.relevant += kernel.Bit(y > 0)
			}
			if !yield(t) {
				return
			}
			start = end
		}
	}
}
