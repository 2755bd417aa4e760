// Package plan works out which states some specs need, and which rules the rows must keep.
// Metrics that can share a state get one copy of it.
package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/assay-eval/assay/internal/clock"
	"github.com/assay-eval/assay/internal/device"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/scores"
	"github.com/assay-eval/assay/internal/slicing"
	"github.com/assay-eval/assay/internal/spill"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

// A Model is a run of score columns.
type Model struct {
	Name    string
	Columns int
}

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
	LabelUpper                string // the name of the column of the labels' high ends, or ""
	Popularity, Item, Run     string // the names of those columns, or ""
	IgnoreLabel               string
	SkipMissing               bool
	Where                     Filter
	By                        slicing.By
	MinRows                   int64 // of a slice that is reported
	KeepRows                  bool
	KeepRowsUpTo              int64 // if not 0, more rows than this, or than fit, are dropped and not refused
	Blocks                    bool
	Key                       string // the name of the column that gives rows without groups their blocks, or ""
	Time                      string // the name of the column that gives rows their steps, or ""
	Scale                     clock.Scale
	Logits                    bool
	NegativeRate              float64  // 0 if negatives were not sampled
	TrainNegativeRate         float64  // 0 if scores are mapped by NegativeRate
	FormatOne                 bool     // columns are read as they were for states of format version 1
	SharedTerms               []string // custom specs whose terms keep their names, as some do in such states
	KeepOrder, AdjacentGroups bool
	Store                     *spill.Store
	Names                     *groupid.Names // nil if text ids are not to be kept apart from their rows
	Device                    device.Device  // nil for the CPU
	DeviceOnly                bool           // the CPU may not take its place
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

	Nodes         []*Node
	nodeOf        map[key]*Node
	Results       int
	Combinations  []Combination
	Slots         int // of values: the results, and then those that combinations join
	LabelRules    []Rule
	ScoreRules    [][]Rule // by score column
	WeightRules   []Rule
	TakesMinusOne bool             // some metric reads -1 as the negative class
	ClickUser     string           // a spec that reads labels as clicks out of shows
	Scales        [ScaleCount]bool // that some metric reads
	labelling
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
	if err := p.finish(); err != nil {
		return nil, err
	}
	return p, nil
}

func newPlan(cfg Config) *Plan {
	p := &Plan{Config: cfg, ByColumns: cfg.By.Columns(), nodeOf: map[key]*Node{}, Slots: len(cfg.Specs) * len(cfg.Models)}
	p.WeightRules = []Rule{WeightRule}
	for _, m := range cfg.Models {
		p.ScoreRules = append(p.ScoreRules, make([][]Rule, m.Columns)...)
	}
	if cfg.Run != "" {
		p.ScoreRules = make([][]Rule, 1)
	}
	return p
}

func (p *Plan) addSpec(spec *metric.Spec) error {
	for _, m := range p.Placed {
		if err := p.add(spec, m); err != nil {
			return fmt.Errorf("metric %q: %w", spec.Text, err)
		}
	}
	return nil
}

// ScoreColumns returns how many score columns the models have in all.
func (p *Plan) ScoreColumns() int { return len(p.ScoreRules) }

func (p *Plan) add(spec *metric.Spec, m PlacedModel) error {
	err := cmp.Or(checkNeeds(spec), p.checkPredictions(spec, m), p.checkShape(spec, m), p.checkScale(spec, m), p.checkRuns(spec, m))
	if err != nil {
		return err
	}
	if spec.Group && p.GroupUser == "" {
		p.GroupUser = spec.Text
	}
	p.requireWeights(spec)
	result := p.Results
	p.Results++
	if p.isCombined(spec, m) {
		return p.addCombination(spec, m, result)
	}
	p.addOutput(spec, m, p.keyOf(spec, m), result, result)
	return nil
}

// keyOf returns that of a formula which does not run by target.
func (p *Plan) keyOf(spec *metric.Spec, m PlacedModel) key {
	k := key{View: p.requireLabels(spec, m), Scores: p.columnsRead(spec, m), Pooled: p.isPooled(spec, m)}
	if p.LabelsAs == AsClasses && p.PositiveClass >= 0 && spec.Label != metric.NoLabel && !p.ReadsClasses(spec) {
		k.Target = p.PositiveClass + 1
	}
	return k
}

func (p *Plan) addOutput(spec *metric.Spec, m PlacedModel, k key, result, slot int) {
	out := Output{Spec: spec, Result: result, Slot: slot, Reversed: p.scaleOf(spec, m) == Reversed}
	p.requireScores(spec, &k.Scores, m)
	before := len(p.Nodes)
	n := p.nodeFor(spec, k, &out)
	if spec.Drift {
		n.Unlabelled = n.Unlabelled || len(p.Nodes) > before
		n.Drifts = append(n.Drifts, out)
		return
	}
	n.Unlabelled = false
	n.Outputs = append(n.Outputs, out)
}

// ReadsOne reports whether a spec reads a single score of each row.
func (p *Plan) ReadsOne(spec *metric.Spec, m PlacedModel) bool {
	return spec.Score != metric.NoScore && !spec.AllScores && (!spec.MultiLabel || p.LabelColumns == 1) && !p.readsEach(spec, m)
}

// columnsRead returns the score columns of a model that a spec reads, in the order of the classes.
func (p *Plan) columnsRead(spec *metric.Spec, m PlacedModel) Span {
	switch {
	case spec.Score == metric.NoScore:
		return Span{}
	case !p.ReadsOne(spec, m):
		return m.byClass()
	case m.Positive >= 0 && !spec.Typed("column"):
		return Span{From: m.From + m.Positive, Len: 1}
	}
	return Span{From: m.From + (spec.Int("column")+m.Columns)%m.Columns, Len: 1}
}

// nodeFor finds or makes the state that a spec reads, and tells out where in it to look.
func (p *Plan) nodeFor(spec *metric.Spec, k key, out *Output) (n *Node) {
	switch f := spec.Read.(type) {
	case metric.OverRows:
		k.irregular = slices.ContainsFunc(f.Terms, func(t state.Term) bool { return t.Keep != state.KeepTotal })
		n = p.node(k, SumsState)
		n.labelSpread = n.labelSpread || f.LabelSpread
		for i, term := range f.Terms {
			out.Terms = append(out.Terms, n.addTerm(p.owned(term, spec, i)))
		}
	case metric.OverBins:
		k.binning = f.Binning
		n = p.node(k, HistogramState)
		n.scoreSums = n.scoreSums || f.ScoreSums
	case metric.OverOutcomes:
		if p.LabelsAs == AsCodes {
			n = p.node(k, PredictedClassesState)
		} else {
			k.decision = f.Decision
			n = p.node(k, ConfusionState)
		}
		n.Matrix = n.Matrix || f.Matrix
	case metric.OverClassPairs:
		if k.Scores.Len == 1 { // two classes, whose curves mirror each other
			return p.node(k, ScoresState)
		}
		k.pairing = scores.PairingOf(f.OneVsOne, f.Differences)
		n = p.node(k, ClassScoresState)
	case metric.OverGroups:
		n = p.node(key{View: k.View, Target: k.Target, OneGroup: f.Whole, Shows: spec.Label == metric.Clicks, Runs: p.Run != ""}, GroupsState)
		if f.DocumentOrder && p.DocUser == "" {
			p.DocUser = spec.Text
		}
		run := 0
		if n.Runs {
			run = out.Result % len(p.Models)
		}
		out.Column = n.addColumn(k.Scores, p.owned(f.Score, spec, 0), run, f.Depth)
		n.inputOrder = n.inputOrder || f.InputOrder || p.KeepOrder && !f.Whole
		p.ReadsGroups = p.ReadsGroups || !f.Whole
		n.Sealed = p.AdjacentGroups && !f.Whole && !spec.Items
		if !f.Streams && n.InMemoryFor == "" {
			n.InMemoryFor = spec.Text
		}
	case metric.CollectCuts:
		term := p.owned(f.Score, spec, 0)
		k.derived = term.Name
		n = p.node(k, ScoresState)
		n.Derived = term
	default:
		n = p.node(k, ScoresState)
	}
	return n
}

// owned renames a custom metric's term, so that it cannot get another's total by a clash of names.
func (p *Plan) owned(term state.Term, spec *metric.Spec, i int) state.Term {
	if term.Of != nil && inner.Of(spec).Custom && !slices.Contains(p.SharedTerms, spec.Text) {
		term.Name = ownedPrefix(spec) + strconv.Itoa(i)
	}
	return term
}

func ownedPrefix(spec *metric.Spec) string { return spec.Text + " term " }

func (p *Plan) node(k key, of Kind) *Node {
	k.Kind = of
	if p.nodeOf[k] == nil {
		p.nodeOf[k] = &Node{key: k, multiLabel: p.LabelColumns > 1}
		p.Nodes = append(p.Nodes, p.nodeOf[k])
	}
	return p.nodeOf[k]
}

// finish works out each node's traits, once its outputs are known.
func (p *Plan) finish() error {
	for _, n := range p.Nodes {
		n.setTraits()
	}
	if p.Blocks {
		p.addNodesByBlock()
	}
	return p.assignDevice()
}

// Resources returns what reading a state may use.
func (p *Plan) Resources(threads int) state.Resources {
	return state.Resources{Threads: threads, Store: p.Store}
}
