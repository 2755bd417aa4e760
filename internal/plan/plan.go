// Package plan turns specs into states, checks rows and fills the states with
// them, and runs the formulas. Metrics that can share a state get one copy of it.
package plan

import (
	"fmt"
	"slices"

	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

// A Model is a run of score columns.
type Model struct {
	Name    string
	Columns int
}

// Config is what a plan is made from.
type Config struct {
	Specs       []*metric.Spec
	Models      []Model
	Positive    string
	SkipMissing bool
}

// A Plan is the states that a Config needs and what reads each. It does not
// change once made, so workers share it.
type Plan struct {
	Config
	// Needs is the union of what the specs need. Its kinds only tell none from some.
	Needs metric.Needs

	nodes      []*node
	results    int
	labelRules []rule
	scoreRules [][]rule // by score column
	signed     bool     // some metric reads -1 as the negative class
	groupUser  string   // a spec that needs group ids
	readsIDs   bool
}

// A view is a way to read the labels.
type view uint8

const (
	unsigned view = iota // -1 as 0; only metrics of binary labels let a -1 get that far
	asGiven
	bySign // above 0 as 1, and without the rows below 0
	views
)

type kind uint8

const (
	sums kind = iota
	histogram
	scores
	groups
)

// A key is equal for formulas that can share a state.
type key struct {
	kind    kind
	view    view
	from, n int // the score columns; a groups state takes any, so that models share its ids
	binning state.Binning
}

// A node is one state and its readers.
type node struct {
	key
	readers []reader

	terms      []state.Term
	scoreSums  bool
	columns    []int // of a groups state
	depth      []int // for each of columns
	inputOrder bool
}

// A reader is one spec for one model.
type reader struct {
	result  int
	formula metric.Formula
	terms   []int // in node.terms
	column  int   // in node.columns
}

// New plans for cfg. Results are numbered by spec, then by model.
func New(cfg Config) (*Plan, error) {
	p := &Plan{Config: cfg}
	for _, m := range cfg.Models {
		p.scoreRules = append(p.scoreRules, make([][]rule, m.Columns)...)
	}
	for _, spec := range cfg.Specs {
		from := 0
		for _, m := range cfg.Models {
			if err := p.add(spec, m, from); err != nil {
				return nil, err
			}
			from += m.Columns
		}
	}
	return p, nil
}

func (p *Plan) add(spec *metric.Spec, m Model, from int) error {
	k := key{view: p.requireLabels(spec, m), from: from, n: m.Columns}
	if !spec.AllScores {
		c := spec.Int("column")
		if c >= m.Columns || c < -m.Columns {
			return fmt.Errorf("metric %q: column=%d is out of range, since model %q has %d score column(s); give one from %d to %d",
				spec.Text, c, m.Name, m.Columns, -m.Columns, m.Columns-1)
		}
		k.from, k.n = from+(c+m.Columns)%m.Columns, 1
	}
	if spec.Score == metric.NoScore {
		k.from, k.n = 0, 0
	}
	for c := k.from; c < k.from+k.n; c++ {
		p.scoreRules[c] = addRule(p.scoreRules[c], scoreRule(spec))
	}
	p.Needs.Score = max(p.Needs.Score, spec.Score)
	if spec.Group && !p.Needs.Group {
		p.Needs.Group, p.groupUser = true, spec.Text
	}
	if err := checkNeeds(spec); err != nil {
		return fmt.Errorf("metric %q: %w", spec.Text, err)
	}

	r := reader{result: p.results, formula: spec.Read}
	p.results++
	var n *node
	switch f := spec.Read.(type) {
	case metric.OverRows:
		n = p.node(k, sums)
		r.terms = n.addTerms(f.Terms, spec)
	case metric.OverBins:
		k.binning = f.Binning
		n = p.node(k, histogram)
		n.scoreSums = n.scoreSums || f.ScoreSums
	case metric.OverGroups:
		n = p.node(key{view: k.view}, groups)
		if r.column = slices.Index(n.columns, k.from); r.column < 0 {
			r.column, n.columns, n.depth = len(n.columns), append(n.columns, k.from), append(n.depth, 0)
		}
		n.depth[r.column] = max(n.depth[r.column], f.Depth)
		n.inputOrder, p.readsIDs = n.inputOrder || f.InputOrder, true
	default:
		n = p.node(k, scores)
	}
	n.readers = append(n.readers, r)
	return nil
}

// checkNeeds refuses a custom definition that would let in rows that its state cannot hold.
func checkNeeds(spec *metric.Spec) error {
	oneScore := spec.Score != metric.NoScore && !spec.AllScores
	twoClasses := spec.Label == metric.Binary || spec.Label == metric.Soft
	switch f := spec.Read.(type) {
	case metric.OverRows:
	case metric.OverGroups:
		if !oneScore || spec.Label == metric.NoLabel {
			return fmt.Errorf("a formula over groups needs a label and one score; set them in Needs")
		}
	case metric.OverBins:
		if !oneScore || !twoClasses || spec.Score != metric.Probability || f.Bins < 1 || f.Bins > state.MaxBins || f.Thresholds && f.Bins > 1<<24 {
			return fmt.Errorf("a formula over bins needs a Binary or Soft label, one Probability, and 1 to %d bins", state.MaxBins)
		}
	case metric.OverPairs, metric.SumOverCuts, metric.MaxOverCuts:
		if !oneScore || !twoClasses {
			return fmt.Errorf("a formula over pairs or cuts needs a Binary or Soft label and one score; set them in Needs")
		}
	default:
		return fmt.Errorf("%T is not a formula; pass the value, not a pointer", f)
	}
	return nil
}

func (p *Plan) node(k key, of kind) *node {
	k.kind = of
	i := slices.IndexFunc(p.nodes, func(n *node) bool { return n.key == k })
	if i < 0 {
		i, p.nodes = len(p.nodes), append(p.nodes, &node{key: k})
	}
	return p.nodes[i]
}

func (n *node) addTerms(terms []state.Term, spec *metric.Spec) []int {
	_, err := metric.Lookup(spec.Def.Name)
	indexes := make([]int, len(terms))
	for i, term := range terms {
		if err != nil { // A custom metric must not get another's total by a clash of names.
			term.Name = fmt.Sprint(spec.Text, " term ", i)
		}
		if indexes[i] = slices.IndexFunc(n.terms, func(t state.Term) bool { return t.Name == term.Name }); indexes[i] < 0 {
			indexes[i], n.terms = len(n.terms), append(n.terms, term)
		}
	}
	return indexes
}

func (n *node) newState() state.State {
	switch n.kind {
	case sums:
		columns := make([]int, n.n)
		for i := range columns {
			columns[i] = n.from + i
		}
		return state.NewSums(columns, n.terms)
	case histogram:
		return state.NewHistogram(n.binning, n.from, n.scoreSums)
	case scores:
		return state.NewScores(n.from)
	}
	return state.NewGroups(n.columns, n.inputOrder)
}

// ScoreColumns returns how many score columns the models have in all.
func (p *Plan) ScoreColumns() int { return len(p.scoreRules) }

// GroupUser returns a spec that needs group ids, or "".
func (p *Plan) GroupUser() string { return p.groupUser }

// SameStates reports whether states made by the two plans can merge. Plans with
// equal specs differ only if a custom metric is defined in two ways.
func (p *Plan) SameStates(o *Plan) bool {
	return slices.EqualFunc(p.nodes, o.nodes, func(a, b *node) bool {
		return a.key == b.key && len(a.terms) == len(b.terms) && a.scoreSums == b.scoreSums &&
			a.inputOrder == b.inputOrder && slices.Equal(a.columns, b.columns)
	})
}

// ReadsGroups reports whether group ids, if there are any, affect a result.
func (p *Plan) ReadsGroups() bool { return p.readsIDs }
