package metric

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/groups"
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

var (
	unjudgedOption = Option{
		Name:    "unjudged",
		Choices: []string{"keep", "drop"},
		Help:    "Whether retrieved rows with no judgement count as not relevant (the default), or are taken out before ranking. `--judged-only` sets `drop` for all.",
	}
	tiesOption = Option{
		Name:    "ties",
		Choices: tieRules,
		Default: "input",
		Help:    "Rank equal scores in input order, take the mean over all their orders, put low or high labels first, or put high document ids first.",
	}
	// oneOrderOption is for a metric whose mean over all orders has no short formula.
	oneOrderOption = Option{
		Name:    "ties",
		Choices: []string{"input", "worst", "best", "doc"},
		Default: "input",
		Help:    "Rank equal scores in input order, put low or high labels first, or put high document ids first.",
	}
)

// noEmpty, in place of the default of empty, says that a metric scores a group whether or not any row is relevant.
const noEmpty = ""

func kOption(k cutoff) *Option {
	if k == noK {
		return nil
	}
	return &Option{Name: "k", Min: 1, Max: maxK, Whole: true, Required: k == requiredK, Help: "How many of the top rows count."}
}

// registerRanking completes d as a mean over groups, with the options that all ranking metrics share. Any Bind of d's own runs last.
func registerRanking(d Def, k cutoff, empty string, bind func(s *Spec) ranked) {
	d.Help += " The value is the mean over groups, each weighing the mean of its rows' weights; without groups the input is one list. " +
		"Details: `groups` counts those in the mean"
	if d.Needs == (Needs{}) {
		d.Better = Higher
		d.Range = unitRange
		d.Needs = Needs{Label: Grade, Score: Ordered}
	}
	d.At = cmp.Or(d.At, kOption(k))
	if empty != noEmpty {
		d.Help += ", `empty_groups` those with no relevant row"
		d.Options = append(d.Options, Option{
			Name:    "empty",
			Choices: []string{"one", "zero", "skip"},
			Default: empty,
			Help:    "What a group with no relevant row scores. A trailing `-` on the name means `zero`.",
		})
	}
	d.Help += "."
	if !slices.ContainsFunc(d.Options, func(o Option) bool { return o.Name == tiesOption.Name }) {
		d.Options = append(d.Options, tiesOption)
	}
	if !d.Popularity {
		d.Options = append(d.Options, unjudgedOption)
	}
	finish := d.Bind
	d.Bind = func(s *Spec) error {
		r := newRanking(s, bind(s))
		f := r.formula()
		f.Totals, f.Fold, f.Value, f.Mean = rankingTotals, r.fold, r.value, r.mean
		s.Read = f
		if finish == nil {
			return nil
		}
		return finish(s)
	}
	register(d)
}

// A ranking is a ranked formula with the options of one spec.
type ranking struct {
	score      ranked
	k          int // allRanks for the whole list
	ties       Ties
	empty      string
	least      float64 // the least label that is relevant
	judgedOnly bool
}

func newRanking(s *Spec, score ranked) *ranking {
	r := &ranking{
		score:      score,
		k:          allRanks,
		ties:       Ties(slices.Index(tieRules, cmp.Or(s.Option("ties"), "best"))),
		empty:      s.Option("empty"),
		least:      max(s.Float(relevantFrom.Name), math.SmallestNonzeroFloat64),
		judgedOnly: s.Option("unjudged") == "drop",
	}
	if s.Typed("k") {
		r.k = s.Int("k")
	}
	return r
}

// formula returns what it needs of the groups.
func (r *ranking) formula() OverGroups {
	return OverGroups{Streams: true, Depth: r.k, InputOrder: r.ties == TiesInput || r.ties == TiesDoc, DocumentOrder: r.ties == TiesDoc}
}

// counted returns a group with the rows that count.
func (r *ranking) counted(g *Group) *Group {
	if r.judgedOnly {
		return groups.JudgedOnly(g)
	}
	return g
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
	g = r.counted(g)
	relevant := g.Relevant(r.least)
	if relevant == 0 && g.Len() > 0 && r.empty != noEmpty {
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
		t[tieSwing].Add(w * math.Abs(score(TiesBest)-score(TiesWorst)))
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
	v.Details = map[string]any{"groups": int64(groups)}
	if r.empty != noEmpty {
		v.Details["empty_groups"] = int64(t[emptyGroups])
	}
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

// labels yields those of the top k by their position from 0, for a list that has one order.
func (l list) labels(yield func(position int, label float64) bool) {
	top := l.Top(l.ties)
	for position := 0; ; {
		labels, _, _ := top.Next()
		if len(labels) == 0 {
			return
		}
		for _, y := range labels {
			if position == l.k || !yield(position, y) {
				return
			}
			position++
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
