package metric

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/kernel"
)

// A ranked formula scores one group that has a relevant row.
type ranked func(l list) float64

// A list is a group in one order of its ties.
// It has only four fields, so that it stays in registers.
type list struct {
	*Group
	*ranking
	ties     Ties
	relevant int // rows, retrieved or not
}

const (
	maxK     = math.MaxInt32 - 1
	allRanks = math.MaxInt
	// noticeGap is how far a convention must be able to move a value to be worth a notice.
	noticeGap = 0.001
)

var tieRules = []string{TiesInput: "input", TiesAverage: "average", TiesWorst: "worst", TiesBest: "best", TiesDoc: "doc"}

// A cutoff says whether a ranking metric takes a k.
type cutoff uint8

const (
	noK cutoff = iota
	optionalK
	requiredK
)

var relevantFrom = Option{
	Name: "relevant_from",
	Min:  1e-300,
	Max:  1e300,
	Help: "The least label that is relevant. Without it, any above 0 is.",
}

// registerRanking completes d as a mean over groups, with the options that all ranking metrics share.
func registerRanking(d Def, k cutoff, empty string, bind func(s *Spec) ranked) {
	d.Help += " The value is the mean over groups, each weighing the mean of its rows' weights; without groups the input is one list. " +
		"Details: `groups` counts those in the mean, `empty_groups` those with no relevant row."
	d.Better = Higher
	d.Range = unitRange
	d.Needs = Needs{Label: Grade, Score: Ordered}
	if k != noK {
		d.At = &Option{Name: "k", Min: 1, Max: maxK, Whole: true, Required: k == requiredK, Help: "How many of the top rows count."}
	}
	d.Options = append(d.Options,
		Option{
			Name:    "empty",
			Choices: []string{"one", "zero", "skip"},
			Default: empty,
			Help:    "What a group with no relevant row scores. A trailing `-` on the name means `zero`.",
		},
		Option{
			Name:    "ties",
			Choices: tieRules,
			Default: "input",
			Help:    "Rank equal scores in input order, take the mean over all their orders, put low or high labels first, or put high document ids first.",
		})
	d.Bind = func(s *Spec) error {
		r := newRanking(s, bind(s))
		s.Read = OverGroups{
			Totals:        rankingTotals,
			Streams:       true,
			Depth:         r.k,
			InputOrder:    r.ties == TiesInput || r.ties == TiesDoc,
			DocumentOrder: r.ties == TiesDoc,
			Fold:          r.fold,
			Value:         r.value,
			Mean:          r.mean,
		}
		return nil
	}
	register(d)
}

// A ranking is a ranked formula with the options of one spec.
type ranking struct {
	score ranked
	k     int // allRanks for the whole list
	ties  Ties
	empty string
	least float64 // the least label that is relevant
}

func newRanking(s *Spec, score ranked) *ranking {
	r := &ranking{
		score: score,
		k:     allRanks,
		ties:  Ties(slices.Index(tieRules, s.Option("ties"))),
		empty: s.Option("empty"),
		least: max(s.Float(relevantFrom.Name), math.SmallestNonzeroFloat64),
	}
	if s.Typed("k") {
		r.k = s.Int("k")
	}
	return r
}

// The totals of a ranking.
const (
	scoreSum = iota
	tieSwing // between the best and the worst order of ties
	scoredWeight
	scoredGroups
	emptyWeight
	emptyGroups
	rankingTotals
)

func (r *ranking) fold(g *Group, t []Total) {
	w := g.MeanWeight()
	relevant := g.Relevant(r.least)
	if relevant == 0 && g.Len() > 0 {
		t[emptyWeight].Add(w)
		t[emptyGroups].Add(1)
		return
	}
	t[scoredWeight].Add(w)
	t[scoredGroups].Add(1)
	if g.Len() == 0 { // A query that the run left out scores 0.
		return
	}
	score := func(ties Ties) float64 {
		return r.score(list{Group: g, ranking: r, ties: ties, relevant: relevant})
	}
	t[scoreSum].Add(w * score(r.ties))
	if g.TiesMatter(r.k) {
		t[tieSwing].Add(w * (score(TiesBest) - score(TiesWorst)))
	}
}

func (r *ranking) mean(t []float64) (sum, weight float64) {
	switch r.empty {
	case "skip":
		return t[scoreSum], t[scoredWeight]
	case "one":
		return t[scoreSum] + t[emptyWeight], t[scoredWeight] + t[emptyWeight]
	}
	return t[scoreSum], t[scoredWeight] + t[emptyWeight]
}

func (r *ranking) value(t []float64) Value {
	sum, weight := r.mean(t)
	groups, reason := t[scoredGroups], noWeight
	if r.empty != "skip" {
		groups += t[emptyGroups]
	} else if t[emptyWeight] > 0 {
		reason = "no group with weight has a relevant row, and empty=skip leaves such groups out"
	}
	v := ratio(sum, weight, reason)
	v.Details = map[string]any{"groups": int64(groups), "empty_groups": int64(t[emptyGroups])}
	v.Notices = append(v.Notices, r.notices(t, weight)...)
	return v
}

// notices tells of each convention that could move the mean, whose weight is given.
func (r *ranking) notices(t []float64, weight float64) []string {
	var notices []string
	if gap := t[emptyWeight] / (t[scoredWeight] + t[emptyWeight]); gap > noticeGap {
		notices = append(notices, fmt.Sprintf(
			"%.0f of %.0f groups have no relevant row, which can move the value by %.3g; empty=%s is in force, of one, zero and skip",
			t[emptyGroups], t[emptyGroups]+t[scoredGroups], gap, r.empty))
	}
	if gap := t[tieSwing] / weight; gap > noticeGap {
		notices = append(notices, fmt.Sprintf(
			"the order of tied scores can move the value by %.3g; ties=%s is in force, and ties=average favours no order",
			gap, tieRules[r.ties]))
	}
	return notices
}

// A tier is rows whose order is left to chance; without ties=average, one row.
type tier struct {
	start    int // its first position, from 0
	size     int
	shown    int // how many of its positions are in the top k
	relevant int
	judged   int
	gain     float64 // the total of its rows', if readTier was asked
}

// tiers yields those that start in the top k.
func (l list) tiers(k int) iter.Seq[tier] {
	return func(yield func(tier) bool) {
		top := l.Top(l.ties)
		var labels []float64
		var tied, ends bool
		for start := 0; start < k; {
			if len(labels) == 0 {
				labels, tied, ends = top.Next()
				if len(labels) == 0 {
					return
				}
			}
			// For speed these are not a tier's fields, which would not stay in registers.
			size := 1
			relevant := kernel.Bit(labels[0] >= l.least)
			judged := kernel.Bit(labels[0] >= 0)
			if tied {
				t := l.readTier(&top, labels, ends, nil)
				labels = labels[:1]
				size = t.size
				relevant = t.relevant
				judged = t.judged
			}
			labels = labels[1:]
			if !yield(tier{start: start, size: size, shown: min(size, k-start), relevant: relevant, judged: judged}) {
				return
			}
			start += size
		}
	}
}

// readTier counts the tier that starts with some labels. gain may be nil.
func (r *ranking) readTier(top *Ranking, labels []float64, ends bool, gain func(float64) float64) (t tier) {
	for len(labels) > 0 {
		for _, y := range labels {
			t.size++
			t.relevant += kernel.Bit(y >= r.least)
			t.judged += kernel.Bit(y >= 0)
			if gain != nil {
				t.gain += gain(y)
			}
		}
		if ends {
			break
		}
		labels, _, ends = top.Next()
	}
	return t
}
