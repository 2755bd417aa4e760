package plan

import (
	"slices"

	"github.com/assay-eval/assay/internal/groups"
	"github.com/assay-eval/assay/internal/scores"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/totals"
	"github.com/assay-eval/assay/metric"
)

// A View is a way to read the labels.
type View uint8

// The views, and their count.
const (
	Unsigned View = iota // -1 as 0; only metrics of binary labels let a -1 get that far
	AsGiven
	BySign   // above 0 as 1, and without the rows below 0
	Censored // times, negated where Config.Event says that there was none
	Bounded  // times, with the high end of each as a second label
	Popular  // not the labels, but the column of Config.Popularity
	OfItems  // not the labels, but a code of each Config.Item
	Views
)

// A Kind is a type of state.
type Kind uint8

// The kinds of state.
const (
	SumsState Kind = iota
	HistogramState
	ConfusionState
	ScoresState
	ClassScoresState
	GroupsState
	PredictedClassesState
)

// A Span is some adjacent score columns.
type Span struct {
	From, Len int
	backwards bool
}

// Columns lists them.
func (s Span) Columns() []int {
	columns := make([]int, s.Len)
	for i := range columns {
		columns[i] = s.From + i
	}
	if s.backwards {
		slices.Reverse(columns)
	}
	return columns
}

// A key is equal for formulas that can share a state.
type key struct {
	Kind Kind
	View View
	// Target, less 1, is the one label of several that the state sees, or the class that it sees as positive. 0 is none.
	Target int
	Scores Span // a groups state takes any, so that models share its ids

	binning  totals.Binning
	decision totals.Decision
	pairing  scores.Pairing
	// derived names the term that a state of scores keeps in their place.
	derived string
	// Pooled says that it keeps those of all classes as one.
	Pooled bool
	// irregular says that a state of sums keeps more than totals, and so is slower in slices and blocks.
	irregular       bool
	OneGroup, Shows bool
	// Runs says that each row of a groups state is of one model.
	Runs bool
	// Parts is set in a node that keeps another's state apart by block: how many it is kept in.
	Parts int
}

// extras is what a state keeps only if one of its outputs asks.
type extras struct{ labelSpread, scoreSums, Matrix, inputOrder, Sealed, Unlabelled bool }

// A Node is one state, and the outputs that read it.
type Node struct {
	key
	extras
	Traits
	Outputs     []Output
	Drifts      []Output      // which read the scores beside those of a baseline
	ByBlock     int           // the node that keeps this one's state by block, or 0
	Columns     []GroupColumn // of a groups state
	InMemoryFor string        // a spec that needs each group in memory
	OffDevice   error         // why Config.Device cannot read it

	multiLabel bool
	terms      []state.Term // of a sums state
	Derived    state.Term   // what a state of scores keeps in their place, if anything
}

// Traits follow from a node's key and outputs.
type Traits struct {
	// ByGroup says that the state keeps group ids.
	ByGroup bool
	// Scatters says that the state can be cut into parts that are read alone.
	Scatters bool
	// Formulas is set for a groups state.
	Formulas *GroupFormulas
}

func (n *Node) setTraits() {
	n.ByGroup = n.Kind == GroupsState && !n.OneGroup
	n.Scatters = n.ByGroup && n.View != OfItems || n.Kind == ScoresState && !slices.ContainsFunc(n.Outputs, picksCuts)
	if n.Kind == GroupsState {
		n.Formulas = newGroupFormulas(n)
	}
}

// picksCuts reports whether an output needs some of the cuts themselves, and not just totals over them.
func picksCuts(out Output) bool {
	switch out.Spec.Read.(type) {
	case metric.AtBestCut, metric.CollectCuts:
		return true
	}
	return false
}

// ReadsOnlyPairs reports whether the state is of scores, and its outputs need no more than their pair counts.
func (n *Node) ReadsOnlyPairs() bool {
	needsMore := func(out Output) bool {
		_, pairs := out.Spec.Read.(metric.OverPairs)
		return !pairs
	}
	return n.Kind == ScoresState && len(n.Outputs) > 0 && !slices.ContainsFunc(n.Outputs, needsMore)
}

// OnlyTotals reports whether the state is of sums, and all that it keeps adds up.
func (n *Node) OnlyTotals() bool { return n.Kind == SumsState && !n.labelSpread && !n.irregular }

// KeptColumns returns those that a groups state stores. Runs share one, since each row has a score of only one of them.
func (n *Node) KeptColumns() []GroupColumn {
	if n.Runs {
		return n.Columns[:1]
	}
	return n.Columns
}

// InputOrder reports whether the state keeps each group's rows in input order.
func (n *Node) InputOrder() bool { return n.inputOrder }

// WithOutputs returns a node for the same state that has only some of the outputs.
func (n *Node) WithOutputs(outputs []Output) *Node {
	own := *n
	own.Outputs = outputs
	own.Drifts = nil
	own.setTraits()
	return &own
}

// A GroupColumn is a score column, or a term of some, that a groups state keeps.
type GroupColumn struct {
	Scores  Span
	Columns []int
	Term    state.Term
	run     int // the model whose rows it has, if each has its own
	depth   int
}

// An Output is one spec for one model.
type Output struct {
	Spec     *metric.Spec
	Result   int
	Slot     int   // of its value, which is Result unless a combination joins it with others
	Reversed bool  // its state holds the scores negated
	Terms    []int // among those of a sums state
	Column   int   // in Node.Columns
}

func (n *Node) addTerm(term state.Term) int {
	i := slices.IndexFunc(n.terms, func(t state.Term) bool { return t.Name == term.Name })
	if i < 0 {
		i = len(n.terms)
		n.terms = append(n.terms, term)
	}
	return i
}

func (n *Node) addColumn(scores Span, term state.Term, run, depth int) int {
	i := slices.IndexFunc(n.Columns, func(c GroupColumn) bool { return c.Scores == scores && c.Term.Name == term.Name && c.run == run })
	if i < 0 {
		i = len(n.Columns)
		n.Columns = append(n.Columns, GroupColumn{run: run, Scores: scores, Columns: scores.Columns(), Term: term})
	}
	n.Columns[i].depth = max(n.Columns[i].depth, depth)
	return i
}

// NewState returns an empty state.
func (n *Node) NewState() state.State {
	if n.Parts > 0 {
		return n.newStateByBlock()
	}
	return n.newPlainState()
}

func (n *Node) newPlainState() state.State {
	switch n.Kind {
	case SumsState:
		return totals.NewSums(n.Scores.Columns(), n.terms, n.labelSpread)
	case HistogramState:
		return totals.NewHistogram(n.binning, n.Scores.From, n.scoreSums)
	case ConfusionState:
		return totals.NewConfusion(n.decision, n.Scores.Columns(), n.multiLabel, n.Matrix)
	case PredictedClassesState:
		return totals.NewPredictedClasses(n.Scores.From, n.Matrix)
	case ScoresState:
		return scores.New(n.Scores.From)
	case ClassScoresState:
		return scores.NewClassScores(n.Scores.Columns(), n.pairing)
	}
	sealedTotals := 0
	if n.Sealed {
		sealedTotals = n.Formulas.Totals()
	}
	return groups.New(len(n.KeptColumns()), n.inputOrder, sealedTotals)
}
