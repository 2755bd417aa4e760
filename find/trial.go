package find

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/compare"
	"github.com/assay-eval/assay/internal/student"
)

// A trial compares some rows in the way of a question.
type trial struct {
	own   *assay.Evaluator
	other *assay.Evaluator // nil if own has both models
}

// trial prepares one for some rows. rest is what they are compared with if that is no model or baseline.
func (p *pass) trial(q *question, rows, rest selection, blocks bool) trial {
	t := trial{own: p.evaluator(q.views[0], rows, blocks)}
	switch q.against {
	case againstBaseline:
		t.other = p.evaluator(q.views[1], rows, blocks)
	case againstRest:
		t.other = p.evaluator(q.views[0], rest, blocks)
	}
	return t
}

// test returns the result that is tested, with the detail baseline_value.
func (t trial) test(ctx context.Context, level float64) (assay.Result, error) {
	opt := compare.Options{Level: level, Method: compare.Blocks, NoDrift: true}
	if t.other != nil {
		r, err := compare.Against(ctx, t.own, t.other, opt)
		if err != nil {
			return assay.Result{}, err
		}
		return r.Results[0], nil
	}
	r, err := compare.Models(ctx, t.own, opt)
	if err != nil {
		return assay.Result{}, err
	}
	r.Results[1].Details["baseline_value"] = r.Results[0].Value
	return r.Results[1], nil
}

// delta returns just the difference, or nil if there is none.
func (t trial) delta(ctx context.Context) (*float64, error) {
	if t.own == nil {
		return nil, nil
	}
	var values []float64
	for _, ev := range []*assay.Evaluator{t.other, t.own} {
		if ev == nil {
			continue
		}
		r, err := ev.Report(ctx)
		if err != nil {
			return nil, err
		}
		for _, res := range r.Results {
			values = append(values, res.Value)
		}
	}
	delta := values[1] - values[0]
	if math.IsNaN(delta) || math.IsInf(delta, 0) {
		return nil, nil
	}
	return &delta, nil
}

// confirm returns the candidates that also stand out on the rows that were held out.
func (s *search) confirm(ctx context.Context, candidates []*candidate) (confirmed []*candidate, err error) {
	p := &pass{search: s}
	var trials []trial
	for _, c := range candidates {
		rows := selection{in: c.filter, notIn: c.earlier, heldOnly: true}
		rest := selection{notIn: []assay.Filter{c.filter}, heldOnly: true}
		trials = append(trials, p.trial(c.question, rows, rest, true))
	}
	if err := p.run(ctx); err != nil {
		return nil, err
	}
	chances := make([]float64, len(candidates))
	for i, c := range candidates {
		res, err := trials[i].test(ctx, s.level)
		if err != nil {
			return nil, err
		}
		chances[i] = c.chanceOf(res)
	}
	for i, chance := range student.Holm(chances) {
		candidates[i].p = chance
		if chance < 1-s.level {
			confirmed = append(confirmed, candidates[i])
		}
	}
	return confirmed, nil
}

// harm returns the difference that a question is about, and its standard error. Both are NaN if it was not tested.
func (q *question) harm(res assay.Result) (harm, se float64) {
	if q.anyChange() {
		return figure(res, "delta"), figure(res, "delta_error")
	}
	return -figure(res, "gain"), figure(res, "gain_error")
}

func figure(res assay.Result, key string) float64 {
	v, ok := res.Details[key].(float64)
	if !ok {
		return math.NaN()
	}
	return v
}

// chanceOf returns the p-value of a segment's result. Its harm must be real, and must pass that of all rows.
func (q *question) chanceOf(res assay.Result) float64 {
	harm, se := q.harm(res)
	overall, _ := q.harm(q.whole)
	if q.against == againstRest || math.IsNaN(overall) {
		overall = 0
	}
	if q.anyChange() && harm < 0 {
		harm, overall = -harm, -overall
	}
	statistic := (harm - max(overall, 0)) / se
	if !(statistic > 0) {
		return 1
	}
	return student.TwoSided(statistic, figure(res, "degrees"))
}

// measure evaluates each segment on all its rows, and on all others.
func (s *search) measure(ctx context.Context, confirmed []*candidate) ([]assay.Finding, error) {
	p := &pass{search: s}
	inside, outside := make([]trial, len(confirmed)), make([]trial, len(confirmed))
	for i, c := range confirmed {
		rest := selection{notIn: []assay.Filter{c.filter}}
		inside[i] = p.trial(c.question, selection{in: c.filter}, rest, true)
		if s.against != againstRest {
			outside[i] = p.trial(c.question, rest, selection{}, false)
		}
	}
	if err := p.run(ctx); err != nil {
		return nil, err
	}
	var ranked []rankedFinding
	for i, c := range confirmed {
		res, err := inside[i].test(ctx, s.level)
		if err != nil {
			return nil, err
		}
		harm, se := c.harm(res)
		if math.IsNaN(se) || harm <= 0 && !c.anyChange() { // Rows that it shares with an earlier candidate outweigh the others.
			continue
		}
		f := c.finding(res)
		f.DeltaOutside, err = outside[i].delta(ctx)
		if err != nil {
			return nil, err
		}
		ranked = append(ranked, rankedFinding{f, math.Abs(harm) / se})
	}
	return strongestFirst(ranked), nil
}

type rankedFinding struct {
	assay.Finding
	strength float64 // in standard errors
}

func strongestFirst(ranked []rankedFinding) []assay.Finding {
	slices.SortStableFunc(ranked, func(a, b rankedFinding) int { return cmp.Compare(b.strength, a.strength) })
	found := make([]assay.Finding, len(ranked))
	for i, r := range ranked {
		found[i] = r.Finding
	}
	return found
}

func (c *candidate) finding(res assay.Result) assay.Finding {
	f := assay.Finding{
		Where:         c.filter.String(),
		Segment:       c.filter.String(),
		Metric:        c.whole.Metric,
		Model:         c.whole.Model,
		Against:       c.against,
		Verdict:       compare.Worse,
		Rows:          res.Rows,
		Value:         res.Value,
		BaselineValue: figure(res, "baseline_value"),
		Delta:         figure(res, "delta"),
		DeltaLow:      figure(res, "delta_ci_low"),
		DeltaHigh:     figure(res, "delta_ci_high"),
		PValue:        c.p,
		Also:          c.also,
	}
	switch {
	case !c.hasDirection():
		f.Verdict = compare.Changed
	case figure(res, "gain") > 0:
		f.Verdict = compare.Better
	}
	if where := c.views[0].rows.config.Where; where != nil {
		f.Where = "(" + where.String() + ") and " + f.Segment
	}
	return f
}
