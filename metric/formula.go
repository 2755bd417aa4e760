package metric

import (
	"iter"

	"github.com/assay-eval/assay/internal/exact"
	"github.com/assay-eval/assay/internal/groups"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/scores"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/totals"
)

// A Formula says which state a metric reads and how. It is one of [OverRows],
// [OverBins], [OverOutcomes], [OverPairs], [SumOverCuts], [MaxOverCuts], [AtBestCut],
// [CollectCuts], [OverClassPairs] and [OverGroups]. Its functions are called from many goroutines at once.
type Formula interface{ formula() }

// OverRows reads weighted totals of per-row terms. Memory is constant.
type OverRows struct {
	Terms []Term
	// LabelSpread adds a last total: the labels' squared distances from their mean.
	LabelSpread bool
	// ByOrder says that the terms only compare a row's scores with each other.
	ByOrder bool
	// Value gets the total weight and each term's weighted total.
	Value func(weight float64, totals []float64) Value
}

// OverBins reads a histogram of scores in [0,1]. Memory is bounded by the bins.
type OverBins struct {
	Binning
	ScoreSums bool // fill in Bin.ScoreSum
	Value     func(bins *Bins) Value
}

// OverOutcomes reads each class's hits and misses. Memory is bounded by the classes.
type OverOutcomes struct {
	Decision
	Matrix bool // fill in Outcomes.Matrix
	// Class is the highest class that Value reads by number.
	Class int
	Value func(o *Outcomes) Value
}

// OverPairs reads the exact counts of positive-negative pairs. The metric is
// undefined unless both classes have weight.
type OverPairs func(p Pairs) float64

// SumOverCuts adds up what the function returns for blocks that together hold
// every cut once. The metric is undefined unless both classes have weight.
type SumOverCuts func(cuts []Cut, total Mass) float64

// MaxOverCuts is [SumOverCuts] with the largest result in place of the sum.
type MaxOverCuts func(cuts []Cut, total Mass) float64

// AtBestCut picks the cut of greatest merit, and the highest of equals.
type AtBestCut struct {
	// Every makes a cut of each distinct score, with its Rows and RowsAbove set.
	Every bool
	// For gets the mass and the count of all rows. It returns how to rate cuts
	// (nil rules out all), and the value at the best, which is nil if there is none.
	For func(total Mass, rows int64) (merit Merit, value func(best *Cut) Value)
}

// CollectCuts keeps something of each block of cuts, in which every distinct score is one.
type CollectCuts struct {
	// Collect appends to dst some of the cuts, or sums of adjacent ones with the RowsAbove of the first.
	Collect func(dst, cuts []Cut, total Mass) []Cut
	// Value gets all that was collected, from the highest score down.
	Value func(collected []Cut, total Mass) Value
	// Score, if set, is a term that takes the place of each row's score. Every row is then a positive.
	Score Term
	// Only, if set, says whether Collect wants anything of the rows between two masses. The others need not be ordered.
	Only func(above, upTo, total Mass) bool
}

// A Merit rates a cut, or rules it out.
type Merit func(c *Cut) (merit float64, ok bool)

// OverClassPairs reads the pairs of each class against the rest, by that class's
// score, or with OneVsOne against each other class.
type OverClassPairs struct {
	OneVsOne bool
	// Differences, with OneVsOne, reads each two classes once, by the first one's score less the second's.
	Differences bool
	Value       func(pairs []ClassPairs) Value
}

// OverGroups folds each group into a few totals, which are added without rounding.
type OverGroups struct {
	Totals int // how many
	// Depth is how many ranks Fold reads of Group.Top and Group.Ideal.
	Depth int
	// InputOrder keeps each group's rows in the order that they were input.
	InputOrder bool
	// DocumentOrder refuses rows without Batch.DocOrder.
	DocumentOrder bool
	// Streams says that Fold uses only the methods of a group, and not Compare. It
	// then also works on one that is too large for the memory cap.
	Streams bool
	// ClassesOnly says that Fold uses only Len, Mass, Pairs and Cuts, on labels of 0 and 1. The group may then lack Label.
	ClassesOnly bool
	// Whole ignores group ids, so that all rows are one group.
	Whole bool
	// Score, if set, is a term that takes the place of each row's score.
	Score Term
	Fold  func(g *Group, totals []Total)
	Value func(totals []float64) Value
	// Mean is set if the value is a weighted mean over groups. From one group's totals it
	// returns the weight times the group's value, and the weight, for a paired test.
	Mean func(totals []float64) (sum, weight float64)
	// OfItems, with Needs.Items, gives the value in place of Value.
	OfItems *ItemCounts
}

// ItemCounts reads how many lists hold each item.
type ItemCounts struct {
	// Top gives count the items of a group that count, as its labels.
	Top func(g *Group, count func(items []float64))
	// Value gets the counts above 0, rising, and how many items all rows have.
	Value func(counts []int64, items int) (Value, error)
}

func (OverRows) formula()       {}
func (OverBins) formula()       {}
func (OverPairs) formula()      {}
func (SumOverCuts) formula()    {}
func (MaxOverCuts) formula()    {}
func (OverOutcomes) formula()   {}
func (AtBestCut) formula()      {}
func (OverClassPairs) formula() {}
func (CollectCuts) formula()    {}
func (OverGroups) formula()     {}

type (
	// Rows is a block of rows, in the read-only slices Label and Score, or Scores
	// with Needs.AllScores and Labels with Needs.MultiLabel.
	Rows = state.Rows
	// A Term is a number per row. Of(rows, out) returns it for a block, in out or
	// in one of the slices of rows. Built-in terms with one Name share a total.
	Term = state.Term

	// A Mass is the weight of each class, Pos and Neg.
	Mass = state.Mass
	// Pairs weighs All pairs of a positive and a negative, those in the Right
	// order and those Tied, in an unstated unit.
	Pairs = state.Pairs
	// A Cut is a Score at which some positive weight lies, with the Mass Above it
	// and the Mass At it; Taken() is both. ROC and precision-recall curves turn only at cuts.
	Cut = state.Cut

	// Binning is the number of Bins, and whether they are Paddle's Thresholds.
	Binning = totals.Binning
	// Bins is a histogram: its Total Mass, its Pairs(), and each Bin from Up().
	Bins = totals.Bins
	// A Bin has an Index, a Mass and a ScoreSum.
	Bin = totals.Bin

	// A Decision is the Threshold that a score must reach, or pass if Strict.
	Decision = totals.Decision
	// Outcomes is the Weight of all rows, whether the target is MultiLabel, the
	// Outcome of each Class, the Matrix by true and predicted class, the Names of
	// predicted classes, and the Positive class if one was named (else -1).
	Outcomes = totals.Outcomes
	// An Outcome is the weights TP, FP, FN and TN of one class.
	Outcome = totals.Outcome
	// ClassPairs is the Mass and Pairs of a Class Against another, or against the rest (-1).
	ClassPairs = scores.ClassPairs

	// A Group has the read-only slices Label, Score, Weight and Shows (nil means 1), and
	// the methods ID, Len, Parts, Weighted, MeanWeight, Mass, Pairs, Cuts, Top, TiesMatter, Ideal, Relevant, Judged, InOrder, Concordance and Compare.
	Group = groups.Group
	// A Ranking gives labels from the top down: Next() returns some more, or none after the last. If its
	// second result is set they are tied, and their tie goes on unless its third is set too.
	Ranking = groups.Ranking
	// Ties says how Group.Top ranks equal scores.
	Ties = groups.Ties
	// A Standing counts the rows that score Below, Tied with and Above a given one.
	Standing = groups.Standing
	// A Total is a sum with no rounding; call its Add method.
	Total = exact.Sum
)

// What is kept of a term.
const (
	KeepTotal   = state.KeepTotal
	KeepSpread  = state.KeepSpread
	KeepLargest = state.KeepLargest
)

// The values of the option ties.
const (
	TiesInput   = groups.InputOrder
	TiesAverage = groups.EveryOrder
	TiesWorst   = groups.WorstFirst
	TiesBest    = groups.BestFirst
	TiesDoc     = groups.DocumentOrder
)

// A Value is what a formula gives.
type Value struct {
	Number  float64
	Reason  string         // why there is no number; empty if there is one
	Details map[string]any // further figures, by JSON key
	Notices []string       // what the reader should know, and what would settle it
	// Trials is set if Number is a plain share: the weight of the rows that it is a share of.
	Trials float64
	// Weight is set if Number is a weighted mean of any other kind: the total of its weights.
	Weight float64
}

// Undefined returns a value that has no number, and says why.
func Undefined(reason string) Value { return Value{Reason: reason} }

const noWeight = "there are no rows, or none has weight"

// NeedBothClasses returns why a metric that compares the classes is undefined
// for rows of this mass, or "" if it is defined.
func NeedBothClasses(m Mass) string {
	switch {
	case m.Total() == 0:
		return noWeight
	case m.Pos == 0:
		return "no positive row has weight; both classes are needed"
	case m.Neg == 0:
		return "no negative row has weight; both classes are needed"
	}
	return ""
}

// ratio returns a/b, or is undefined for the given reason if b is 0.
func ratio(a, b float64, reason string) Value {
	if b == 0 {
		return Undefined(reason)
	}
	return Value{Number: a / b}
}

// mean returns a weighted mean from its totals.
func mean(total, weight float64) Value {
	v := ratio(total, weight, noWeight)
	v.Weight = weight
	return v
}

// meanOf is the weighted mean of a term.
func meanOf(term Term) OverRows {
	return OverRows{Terms: []Term{term}, Value: func(weight float64, totals []float64) Value {
		return mean(totals[0], weight)
	}}
}

// shareOf is meanOf for a term that is 0 or 1.
func shareOf(term Term) OverRows {
	return OverRows{Terms: []Term{term}, Value: func(weight float64, totals []float64) Value {
		v := ratio(totals[0], weight, noWeight)
		v.Trials = weight
		return v
	}}
}

// sumOver adds f over bins, with compensation.
func sumOver(bins iter.Seq[Bin], f func(Bin) float64) float64 {
	var sum kernel.Sum
	for bin := range bins {
		sum.Add(f(bin))
	}
	return sum.Value()
}

var (
	labelTerm = Term{Name: "label", Of: func(r *Rows, _ []float64) []float64 { return r.Label }}
	scoreTerm = Term{Name: "score", Of: func(r *Rows, _ []float64) []float64 { return r.Score }}
)
