package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/metric"
)

// Reuse returns a plan that answers other specs from p's states. ranges holds that of the labels, and
// then of each score column. minusOne says that the negative class is written as -1.
func (p *Plan) Reuse(specs []*metric.Spec, ranges []ValueRange, minusOne bool) (*Plan, error) {
	cfg := p.Config
	cfg.Specs = specs
	q := newPlan(cfg)
	q.labelling = p.labelling
	for _, n := range p.Nodes {
		own := n.WithOutputs(nil)
		own.terms = slices.Clone(n.terms)
		own.Columns = slices.Clone(n.Columns)
		q.Nodes = append(q.Nodes, own)
		q.nodeOf[n.key] = own
	}
	for _, spec := range specs {
		q.LabelRules = nil // Only this spec's are of interest.
		q.ScoreRules = make([][]Rule, p.ScoreColumns())
		q.ClickUser = ""
		if err := q.addSpec(spec); err != nil {
			return nil, err
		}
		if err := p.canAnswer(q, spec, ranges, minusOne); err != nil {
			return nil, fmt.Errorf("metric %q cannot be answered: %w; evaluate the rows again with it", spec.Text, err)
		}
	}
	return q, q.finish()
}

// canAnswer says why p's states cannot answer the spec that was last added to q.
func (p *Plan) canAnswer(q *Plan, spec *metric.Spec, ranges []ValueRange, minusOne bool) error {
	_, byGroup := spec.Read.(metric.OverGroups)
	switch {
	case byGroup && p.AdjacentGroups:
		return errors.New("groups were sealed, and answer only the metrics that they were sealed for")
	case !slices.Equal(p.Describe(), q.Describe()) || p.MasksLabels && needsWholeRows(spec):
		return errors.New("the states do not hold what it needs")
	case !AllAllow(q.LabelRules, ranges[0], minusOne):
		return fmt.Errorf("it takes labels that are %v, and the rows had others", spec.Labels())
	}
	for i, rules := range q.ScoreRules {
		if !AllAllow(rules, ranges[1+i], false) {
			return fmt.Errorf("it takes scores that are %v, and the rows had others", spec.Scores())
		}
	}
	return nil
}
