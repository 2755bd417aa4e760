package plan

import (
	"slices"

	"github.com/assay-eval/assay/internal/groups"
	"github.com/assay-eval/assay/internal/scores"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/totals"
	"github.com/assay-eval/assay/metric"
)

// A view is a way to read the labels.
type view uint8

const (
	unsigned view = iota // -1 as 0; only metrics of binary labels let a -1 get that far
	asGiven
	bySign   // above 0 as 1, and without the rows below 0
	censored // times, negated where Config.Event says that there was none
	views
)

type kind uint8

// The kinds of state.
const (
	SumsState kind = iota
	HistogramState
	ConfusionState
	ScoresState
	ClassScoresState
	GroupsState
	PredictedClassesState
)

// A span is some adjacent score columns.
type span struct {
	from, n   int
	backwards bool
}

func (s span) columns() []int {
	columns := make([]int, s.n)
	for i := range columns {
		columns[i] = s.from + i
	}
	if s.backwards {
		slices.Reverse(columns)
	}
	return columns
}

// A key is equal for formulas that can share a state.
type key struct {
	kind kind
	view view
	// target, less 1, is the one label of several that the state sees, or the class that it sees as positive. 0 is none.
	target int
	scores span // a groups state takes any, so that models share its ids

	binning      totals.Binning
	decision     totals.Decision
	paired       bool
	whole, shows bool
}

// extras is what a state keeps only if one of its readers asks.
type extras struct{ labelSpread, scoreSums, matrix, inputOrder, sealed bool }

// A node is one state and its readers.
type node struct {
	key
	extras
	multiLabel bool
	inMemory   string // a spec that needs each group in memory
	offDevice  error  // why Config.Device cannot read it
	readers    []reader
	terms      []state.Term  // of a sums state
	columns    []groupColumn // of a groups state
}

// A groupColumn is a score column, or a term of some, that a groups state keeps.
type groupColumn struct {
	scores  span
	columns []int
	term    state.Term
	depth   int
}

// A reader is one spec for one model.
type reader struct {
	result   int
	slot     int  // of its value, which is result unless a combination joins it with others
	reversed bool // its state holds the scores negated
	formula  metric.Formula
	terms    []int // in node.terms
	column   int   // in node.columns
}

func (n *node) addTerm(term state.Term) int {
	i := slices.IndexFunc(n.terms, func(t state.Term) bool { return t.Name == term.Name })
	if i < 0 {
		i = len(n.terms)
		n.terms = append(n.terms, term)
	}
	return i
}

func (n *node) addColumn(scores span, term state.Term, depth int) int {
	i := slices.IndexFunc(n.columns, func(c groupColumn) bool { return c.scores == scores && c.term.Name == term.Name })
	if i < 0 {
		i = len(n.columns)
		n.columns = append(n.columns, groupColumn{scores: scores, columns: scores.columns(), term: term})
	}
	n.columns[i].depth = max(n.columns[i].depth, depth)
	return i
}

func (n *node) newState() state.State {
	switch n.kind {
	case SumsState:
		return totals.NewSums(n.scores.columns(), n.terms, n.labelSpread)
	case HistogramState:
		return totals.NewHistogram(n.binning, n.scores.from, n.scoreSums)
	case ConfusionState:
		return totals.NewConfusion(n.decision, n.scores.columns(), n.multiLabel, n.matrix)
	case PredictedClassesState:
		return totals.NewPredictedClasses(n.scores.from, n.matrix)
	case ScoresState:
		return scores.New(n.scores.from)
	case ClassScoresState:
		return scores.NewClassScores(n.scores.columns(), n.paired)
	}
	totals := 0
	for i := 0; i < len(n.readers) && n.sealed; i++ {
		totals += n.readers[i].formula.(metric.OverGroups).Totals
	}
	return groups.New(len(n.columns), n.inputOrder, totals)
}
