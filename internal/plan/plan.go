// Package plan turns specs into states, checks rows and fills the states with
// them, and runs the formulas. Metrics that can share a state get one copy of it.
// The plan also owns filters, slices and windows, of which no metric knows.
package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/device"
	"github.com/assay-eval/assay/internal/spill"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

// A Model is a run of score columns.
type Model struct {
	Name    string
	Columns int
}

// A Filter chooses rows by named columns.
type Filter interface {
	// String returns the expression; evaluators merge only if theirs are equal.
	String() string
	// Columns names the columns that Test gets, in order.
	Columns() []string
	// Test sets each row of out to No, Unknown or Yes.
	Test(columns []column.Column, out []uint8, s *column.Scratch) *Fault
}

// What a filter says of a row, ordered so that "and" is the least and "or" the greatest.
const (
	No = iota
	Unknown
	Yes
)

// PredIs says what a model's columns hold.
type PredIs uint8

// The kinds of prediction.
const (
	Scores  PredIs = iota
	Ranks          // lower is better
	Classes        // the predicted class
)

// Config is what a plan is made from.
type Config struct {
	Specs                     []*metric.Spec
	Models                    []Model
	LabelColumns              int
	Positive                  string
	Classes                   []string
	ScoreNames                []string // of all score columns, or nil; "" for one that has none
	PredIs                    PredIs
	Event                     string // the name of the column of events, or ""
	IgnoreLabel               string
	SkipMissing               bool
	Where                     Filter
	By                        []Slicing
	MinRows                   int64 // of a slice that is reported
	KeepRows                  bool
	Logits                    bool
	NegativeRate              float64 // 0 if negatives were not sampled
	TrainNegativeRate         float64 // 0 if scores are mapped by NegativeRate
	FormatOne                 bool    // columns are read as they were for states of format version 1
	KeepOrder, AdjacentGroups bool
	Guess                     *Guess // if not nil, AdjacentGroups is only that
	Store                     *spill.Store
	Device                    device.Device // nil for the CPU
	DeviceOnly                bool          // the CPU may not take its place
}

// A Plan is the states that a Config needs and what reads each. It does not
// change once made, so workers share it.
type Plan struct {
	Config
	ByColumns              []string
	NeedsLabel, NeedsScore bool
	GroupUser              string // a spec that needs group ids, if any does
	DocUser                string // a spec that needs the documents' order, if any does
	ReadsGroups            bool   // group ids, if there are any, affect a result

	nodes        []*node
	nodeOf       map[key]*node
	results      int
	combinations []combination
	slots        int // of values: the results, and then those that combinations join
	labelRules   []rule
	scoreRules   [][]rule     // by score column
	signed       bool         // some metric reads -1 as the negative class
	clicks       string       // a spec that reads labels as clicks out of shows
	scales       [scales]bool // that some metric reads
	labelling
	seen seenClasses // set only to report
}

// New plans for cfg. Results are numbered by spec, then by model.
func New(cfg Config) (p *Plan, err error) {
	p = newPlan(cfg)
	p.labelling, err = newLabelling(cfg)
	if err != nil {
		return nil, err
	}
	if err := p.checkSettings(); err != nil {
		return nil, err
	}
	p.requireSampledLabels()
	p.requireTimes()
	for _, spec := range cfg.Specs {
		if err := p.addSpec(spec); err != nil {
			return nil, err
		}
	}
	if err := p.place(); err != nil {
		return nil, err
	}
	return p, nil
}

func newPlan(cfg Config) *Plan {
	p := &Plan{Config: cfg, ByColumns: Columns(cfg.By), nodeOf: map[key]*node{}, slots: len(cfg.Specs) * len(cfg.Models)}
	for _, m := range cfg.Models {
		p.scoreRules = append(p.scoreRules, make([][]rule, m.Columns)...)
	}
	return p
}

func (p *Plan) addSpec(spec *metric.Spec) error {
	for _, m := range p.models {
		if err := p.add(spec, m); err != nil {
			return fmt.Errorf("metric %q: %w", spec.Text, err)
		}
	}
	return nil
}

// ScoreColumns returns how many score columns the models have in all.
func (p *Plan) ScoreColumns() int { return len(p.scoreRules) }

func (p *Plan) add(spec *metric.Spec, m model) error {
	err := cmp.Or(checkNeeds(spec), p.checkPredictions(spec, m), p.checkShape(spec, m), p.checkScale(spec, m))
	if err != nil {
		return err
	}
	if spec.Group && p.GroupUser == "" {
		p.GroupUser = spec.Text
	}
	k := key{view: p.requireLabels(spec, m)}
	r := reader{result: p.results, slot: p.results, formula: spec.Read, reversed: p.scaleOf(spec, m) == reversed}
	p.results++
	if p.byTarget(spec, m) {
		p.addTargets(spec, m, k, r)
		return nil
	}
	k.scores = p.columnsRead(spec, m)
	if p.labelsAs == asClasses && p.positive >= 0 && spec.Label != metric.NoLabel && !p.readsClasses(spec) {
		k.target = p.positive + 1
	}
	p.addReader(spec, m, k, r)
	return nil
}

func (p *Plan) addReader(spec *metric.Spec, m model, k key, r reader) {
	p.requireScores(spec, &k.scores, m)
	n := p.nodeFor(spec, k, &r)
	n.readers = append(n.readers, r)
}

// readsOne reports whether a spec reads a single score of each row.
func (p *Plan) readsOne(spec *metric.Spec, m model) bool {
	return spec.Score != metric.NoScore && !spec.AllScores && (!spec.MultiLabel || p.LabelColumns == 1) && !p.byTarget(spec, m)
}

// columnsRead returns the score columns of a model that a spec reads, in the order of the classes.
func (p *Plan) columnsRead(spec *metric.Spec, m model) span {
	switch {
	case spec.Score == metric.NoScore:
		return span{}
	case !p.readsOne(spec, m):
		return m.byClass()
	case m.positive >= 0 && !spec.Typed("column"):
		return span{from: m.from + m.positive, n: 1}
	}
	return span{from: m.from + (spec.Int("column")+m.Columns)%m.Columns, n: 1}
}

// nodeFor finds or makes the state that a spec reads, and tells r where in it to look.
func (p *Plan) nodeFor(spec *metric.Spec, k key, r *reader) (n *node) {
	switch f := spec.Read.(type) {
	case metric.OverRows:
		n = p.node(k, SumsState)
		n.labelSpread = n.labelSpread || f.LabelSpread
		for i, term := range f.Terms {
			r.terms = append(r.terms, n.addTerm(owned(term, spec, i)))
		}
	case metric.OverBins:
		k.binning = f.Binning
		n = p.node(k, HistogramState)
		n.scoreSums = n.scoreSums || f.ScoreSums
	case metric.OverOutcomes:
		if p.labelsAs == asCodes {
			n = p.node(k, PredictedClassesState)
		} else {
			k.decision = f.Decision
			n = p.node(k, ConfusionState)
		}
		n.matrix = n.matrix || f.Matrix
	case metric.OverClassPairs:
		if k.scores.n == 1 { // two classes, whose curves mirror each other
			return p.node(k, ScoresState)
		}
		k.paired = f.OneVsOne
		n = p.node(k, ClassScoresState)
	case metric.OverGroups:
		n = p.node(key{view: k.view, target: k.target, whole: f.Whole, shows: spec.Label == metric.Clicks}, GroupsState)
		if f.DocumentOrder && p.DocUser == "" {
			p.DocUser = spec.Text
		}
		r.column = n.addColumn(k.scores, owned(f.Score, spec, 0), f.Depth)
		n.inputOrder = n.inputOrder || f.InputOrder || p.KeepOrder && !f.Whole
		p.ReadsGroups = p.ReadsGroups || !f.Whole
		n.sealed = p.AdjacentGroups && !f.Whole
		if !f.Streams && n.inMemory == "" {
			n.inMemory = spec.Text
		}
	default:
		n = p.node(k, ScoresState)
	}
	return n
}

// laterBuiltins came after format version 1, whose states may hold a custom metric of that name.
var laterBuiltins = []string{"mbrier"}

// owned renames a custom metric's term, so that it cannot get another's total by a clash of names.
func owned(term state.Term, spec *metric.Spec, i int) state.Term {
	_, err := metric.Lookup(spec.Def.Name)
	if term.Of != nil && (err != nil || slices.Contains(laterBuiltins, spec.Def.Name)) {
		term.Name = fmt.Sprint(spec.Text, " term ", i)
	}
	return term
}

func (p *Plan) node(k key, of kind) *node {
	k.kind = of
	if p.nodeOf[k] == nil {
		p.nodeOf[k] = &node{key: k, multiLabel: p.LabelColumns > 1}
		p.nodes = append(p.nodes, p.nodeOf[k])
	}
	return p.nodeOf[k]
}

// ParseFilter compiles the filter of a saved state. Package filter sets it, so that
// only programs that use filters link their parser. Until then, a filter is just its text.
var ParseFilter = func(text string) (Filter, error) { return textOnly(text), nil }

type textOnly string

func (t textOnly) String() string    { return string(t) }
func (t textOnly) Columns() []string { return nil }

func (t textOnly) Test([]column.Column, []uint8, *column.Scratch) *Fault {
	return &Fault{Problem: "the state was saved with a filter; import package filter to add rows to it"}
}
