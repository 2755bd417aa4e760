package plan

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/metric"
)

// An extent sums up the values that a column has had, so that a metric asked for
// later can be held to its rules.
type extent struct {
	lo, hi    float64
	fractions bool // noted only for labels
}

var noExtent = extent{lo: math.Inf(1), hi: math.Inf(-1)}

func (e *extent) merge(o extent) {
	*e = extent{min(e.lo, o.lo), max(e.hi, o.hi), e.fractions || o.fractions}
}

// noteExtents takes the labels first, all in one, and then each score column.
func (w *Worker) noteExtents(s *Set, t *Table) {
	for _, c := range t.labels(w.plan) {
		if w.plan.NeedsLabel && t.Len > 0 {
			lo, hi, _ := c.Bounds()
			s.extents[0].merge(extent{lo, hi, c.Kind == column.Float64 && slices.ContainsFunc(column.As[float64](c), func(y float64) bool { return y != math.Trunc(y) })})
		}
	}
	for i, e := range w.bounds {
		s.extents[1+i].merge(e)
	}
}

func (r rule) allows(e extent, minusOne bool) bool {
	return e.lo > e.hi || (e.lo >= r.lo || minusOne && r.hi == 1 && e.lo == -1) && e.hi <= r.hi && (!r.whole || !e.fractions)
}

// Reuse returns a plan that answers other specs from p's states, which s holds.
// minusOne says that the negative class is written as -1.
func (p *Plan) Reuse(specs []*metric.Spec, s *Set, minusOne bool) (*Plan, error) {
	cfg := p.Config
	cfg.Specs = specs
	q := newPlan(cfg)
	q.labelling = p.labelling
	for _, n := range p.nodes {
		own := *n
		own.readers = nil
		own.terms = slices.Clone(n.terms)
		own.columns = slices.Clone(n.columns)
		q.nodes = append(q.nodes, &own)
		q.nodeOf[n.key] = &own
	}
	for _, spec := range specs {
		q.labelRules = nil
		q.scoreRules = make([][]rule, p.ScoreColumns())
		q.clicks = ""
		err := q.addSpec(spec)
		_, byGroup := spec.Read.(metric.OverGroups)
		switch {
		case err != nil:
			return nil, err
		case byGroup && p.AdjacentGroups:
			err = errors.New("groups were sealed, and answer only the metrics that they were sealed for")
		case !slices.Equal(p.Describe(), q.Describe()) || p.masks && needsWholeRows(spec):
			err = errors.New("the states do not hold what it needs")
		case slices.ContainsFunc(q.labelRules, func(r rule) bool { return !r.allows(s.extents[0], minusOne) }):
			err = fmt.Errorf("it takes labels that are %v, and the rows had others", spec.Label)
		}
		for i, rules := range q.scoreRules {
			if err == nil && slices.ContainsFunc(rules, func(r rule) bool { return !r.allows(s.extents[1+i], false) }) {
				err = fmt.Errorf("it takes scores that are %v, and the rows had others", spec.Score)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("metric %q cannot be answered: %w; evaluate the rows again with it", spec.Text, err)
		}
	}
	return q, q.place()
}
