// Package metric defines what assay computes: the grammar of specs, the
// registry, and each metric as a formula over a state.
//
// A formula knows nothing of threads, files or merging. To add a metric to one
// evaluator, pass a [Def] in assay.Config.Custom; the built-in ones are defined
// the same way, one file each.
package metric

import (
	"cmp"
	"fmt"
	"math"
)

// A Def defines a metric. It feeds parsing, help, the reference page and the shared tests.
type Def struct {
	Name string
	// Aliases are other names. One that ends in "@" counts only before a parameter.
	Aliases []string
	Family  string // the heading that it is listed under
	Summary string // one sentence
	Help    string // the definition in full
	Better  Direction
	// Best, if set, is the best value, for a metric that is best neither high nor low. Nearer to it is better.
	Best *float64
	// Biased says that noise alone moves the value one way, so that an interval around it misleads.
	Biased bool
	// Range, if set, is the values that there can be. No interval leaves it.
	Range Range
	// Chance, if set, is what random scores give on any data. A value far below it gets a notice.
	Chance float64

	At      *Option // the parameter after "@", if there is one
	Options []Option

	Needs
	Read Formula
	// Bind, if set, fits a spec's Needs and Read to its options.
	Bind func(s *Spec) error
	// Expand, if set, makes the metric a name for the specs that it returns.
	Expand func(s *Spec) []string
}

// Needs says what a metric reads, and so what input is refused.
type Needs struct {
	Label LabelKind
	Score ScoreKind
	// AllScores reads every score column of a model, not one.
	AllScores bool
	// MultiLabel accepts a target of several labels, and then reads every score column.
	MultiLabel bool
	// Group refuses input without group ids. Otherwise such input is one group.
	Group bool
	// EachLabel accepts several targets. The formula then reads each label with its own score, and Spec.Combine joins the values.
	EachLabel bool
	// EachClass does the same with a score per class: each class in turn is the positive one.
	EachClass bool
	// PartlyLabelled says that the terms take NaN in Rows.Labels for a label that a row lacks. Otherwise such rows are dropped.
	PartlyLabelled bool
	// Survival reads the label as a time, which is 0 or negative if the row is censored.
	Survival bool
	// Drift compares the scores with those of a baseline's rows, and reads no label. The formula is one over
	// cuts, in which Pos is the weight of these rows and Neg that of the baseline's.
	Drift bool
	// LabelFloor and ScoreFloor narrow Real labels and Finite scores.
	LabelFloor, ScoreFloor Floor
	// OnlyMultiLabel refuses a target of one label.
	OnlyMultiLabel bool
	// Bounded reads the label as the low end of a span of times. Rows.Labels then has both ends, of which the high one may be infinite.
	Bounded bool
	// HighestLabel, if above 0, narrows Grade labels.
	HighestLabel float64
	// Popularity and Items give a formula over groups, in place of the label, the column of that name or a code of each row's item.
	Popularity, Items bool
	// Exposure says that the terms read Rows.Weight, which must then be above 0.
	Exposure bool
}

// A Floor is the low end of the values that a metric accepts. The zero value is none.
type Floor struct {
	Value float64
	// From accepts the value and all above it, and Above only the latter.
	From, Above bool
}

var (
	fromZero  = Floor{From: true}
	aboveZero = Floor{Above: true}
)

// Least returns the least finite value that is accepted.
func (f Floor) Least() float64 {
	switch {
	case f.Above:
		return math.Nextafter(f.Value, math.Inf(1))
	case f.From:
		return f.Value
	}
	return -math.MaxFloat64
}

func (f Floor) String() string {
	switch {
	case f.Above:
		return fmt.Sprint("above ", f.Value+0)
	case f.From:
		return fmt.Sprint("at least ", f.Value+0)
	}
	return ""
}

// Labels describes those that are accepted.
func (n Needs) Labels() string { return cmp.Or(n.LabelFloor.String(), n.Label.String()) }

// Scores describes those that are accepted.
func (n Needs) Scores() string { return cmp.Or(n.ScoreFloor.String(), n.Score.String()) }

// A Range is the least and the greatest value of a metric. Either may be infinite.
type Range struct{ Low, High float64 }

var (
	unitRange   = Range{0, 1}
	notNegative = Range{0, math.Inf(1)}
)

// A Direction says which way a metric improves.
type Direction uint8

// The directions.
const (
	Neither Direction = iota
	Higher
	Lower
)

func (d Direction) String() string { return [...]string{"neither", "higher", "lower"}[d] }

// A LabelKind is the labels that a metric accepts.
type LabelKind uint8

// The kinds of label.
const (
	NoLabel LabelKind = iota
	Binary            // 0 or 1, or -1 or +1, which the formula sees as 0 or 1
	Soft              // as Binary, or anything between 0 and 1
	Class             // a whole number below the count of score columns; Binary with one or two
	Grade             // finite and at least 0
	Clicks            // from 0 to the row's shows; Soft if there are no shows
	Real              // finite
)

func (k LabelKind) String() string {
	return [...]string{
		NoLabel: "none",
		Binary:  "0 or 1",
		Soft:    "from 0 to 1",
		Class:   "a class, from 0",
		Grade:   "at least 0",
		Clicks:  "clicks, from 0 to the row's shows",
		Real:    "any finite number",
	}[k]
}

// A ScoreKind is the scores that a metric accepts. NaN is never one.
type ScoreKind uint8

// The kinds of score.
const (
	NoScore     ScoreKind = iota
	Ordered               // any, since they are only compared
	Finite                // not infinite
	Probability           // from 0 to 1
	Ratio                 // finite and above 0
	LogOdds               // ln(p/(1-p)), which keeps the digits that p would lose; only if Spec.Logits
	ClassCode             // equal to the label just if the class is right; only if Spec.PredictedClasses
)

func (k ScoreKind) String() string {
	return [...]string{
		NoScore:     "none",
		Ordered:     "any number",
		Finite:      "any finite number",
		Probability: "from 0 to 1",
		Ratio:       "above 0",
		LogOdds:     "logits",
		ClassCode:   "predicted classes",
	}[k]
}
