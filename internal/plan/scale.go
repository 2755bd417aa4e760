package plan

import (
	"errors"
	"math"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

// A scale is a way to read the scores. An input has all score columns on one scale, then all on the next.
type scale int

const (
	raw         scale = iota
	probability       // of logits, or with negative sampling undone
	logOdds           // the same, for a loss
	scales
)

func (p *Plan) scaleOf(spec *metric.Spec) scale {
	compares := spec.Score == metric.Ordered
	switch f := spec.Read.(type) {
	case metric.OverRows, metric.OverOutcomes:
		compares = false
	case metric.OverGroups:
		compares = compares && f.Score.Of == nil
	}
	switch {
	case compares || spec.Score == metric.NoScore || !p.Logits && p.NegativeRate == 0:
		return raw
	case spec.Score == metric.LogOdds:
		return logOdds
	}
	return probability
}

func (p *Plan) checkScale(spec *metric.Spec) error {
	switch {
	case spec.Score == metric.LogOdds && !p.Logits:
		return errors.New("it reads logits; declare them with --logits")
	case spec.Score == metric.Ratio && p.scaleOf(spec) != raw:
		return errors.New("its scores are ratios and not probabilities; leave out --logits and --negative-rate")
	case spec.Label == metric.Clicks && p.NegativeRate != 0:
		return errors.New("its rows hold clicks and shows together, so none was sampled as a negative; leave out --negative-rate")
	}
	return nil
}

func (p *Plan) requireSampledLabels() error {
	if p.NegativeRate == 0 {
		return nil
	}
	for _, m := range p.Models {
		if m.Columns > 2 || p.LabelColumns > 1 {
			return errors.New("--negative-rate is for one label of two classes; leave it out, or give the positive class's score alone")
		}
	}
	p.NeedsLabel, p.labelRules = true, addRule(p.labelRules, rule{0, 1, true, "label %s is not 0 or 1, as --negative-rate needs; name the positive label with --positive"})
	return nil
}

// requireScores adds spec's rule for the columns that it reads, of those of a model, and moves them to its scale.
func (p *Plan) requireScores(spec *metric.Spec, read *span, model span) {
	on, checked, r := p.scaleOf(spec), *read, scoreRule(spec.Score, spec.Text)
	switch {
	case on == raw:
	case !p.Logits:
		r = scoreRule(metric.Probability, spec.Text+" with --negative-rate")
	case p.exclusive(model.n):
		checked, r = model, scoreRule(metric.Finite, "the softmax for "+spec.Text)
	default:
		r = scoreRule(metric.Ordered, "")
	}
	for _, c := range checked.columns() {
		p.scoreRules[c], p.NeedsScore = addRule(p.scoreRules[c], r), true
	}
	p.scales[on], read.from = true, read.from+int(on)*p.ScoreColumns()
}

// exclusive reports whether a model's columns are classes of which a row has one.
func (p *Plan) exclusive(columns int) bool { return columns > 1 && p.LabelColumns == 1 }

// weighSampled makes each negative stand for those that were left out.
func (w *Worker) weighSampled() {
	given := w.rows.Columns[Weight]
	weights, more := column.Take[float64](&w.work.Scratch, w.rows.Len), 1/w.plan.NegativeRate
	own := w.optional(given)
	for i, y := range w.widen(w.rows.labels(w.plan)[0]) {
		if weights[i] = 1; own != nil {
			weights[i] = own[i]
		}
		if y <= 0 {
			weights[i] *= more
		}
	}
	w.rows.Columns[Weight] = given.With(column.Of(weights))
}

// rescale adds to in's scores those on the other scales that are read.
func (w *Worker) rescale(in *state.Input) {
	p, n := w.plan, len(in.Scores)
	if !p.scales[probability] && !p.scales[logOdds] {
		return
	}
	w.scaled = column.Zeroed(w.scaled, int(scales)*n)
	copy(w.scaled, in.Scores)
	from := 0
	for _, m := range p.Models {
		given, chances, odds := in.Scores[from:][:m.Columns], w.scaled[n+from:], w.scaled[2*n+from:]
		for i := range given {
			odds[i], chances[i] = w.work.Scratch.Column(column.Float64, in.Len), w.work.Scratch.Column(column.Float64, in.Len)
			given[i].Widen(column.As[float64](odds[i]))
		}
		if p.Logits && p.exclusive(m.Columns) {
			w.oddsAgainstRest(odds[:m.Columns])
		}
		for i := range given {
			p.undoSampling(column.As[float64](chances[i]), column.As[float64](odds[i]), i == m.Columns-1)
		}
		from += m.Columns
	}
	in.Scores = w.scaled
}

// undoSampling sets chances from one class's scores, which if they are logits it corrects too.
func (p *Plan) undoSampling(chances, scores []float64, positive bool) {
	rate := 1.0
	if p.NegativeRate != 0 {
		if rate = p.NegativeRate; !positive {
			rate = 1 / rate
		}
	}
	if !p.Logits {
		for i, v := range scores {
			chances[i] = v / (v + (1-v)/rate)
		}
		return
	}
	shift := math.Log(rate)
	for i := range scores {
		scores[i] += shift
		chances[i] = 1 / (1 + math.Exp(-scores[i]))
	}
}

// oddsAgainstRest replaces each class's logit by its log-odds, whose sigmoid is the softmax.
func (w *Worker) oddsAgainstRest(classes []column.Column) {
	z := column.Take[float64](&w.work.Scratch, len(classes))
	for row := range classes[0].Len() {
		top, second := 0, math.Inf(-1)
		for k, c := range classes {
			if z[k] = column.As[float64](c)[row]; z[k] > z[top] {
				top, second = k, z[top]
			} else if k > 0 {
				second = max(second, z[k])
			}
		}
		rest := 0.0 // of all but the top class, in units of the second's
		for k, v := range z {
			if k != top {
				rest += math.Exp(v - second)
			}
		}
		for k, c := range classes {
			odds := z[k] - second - math.Log(rest)
			if k != top {
				odds = z[k] - z[top] - math.Log1p((rest-math.Exp(z[k]-second))*math.Exp(second-z[top]))
			}
			column.As[float64](c)[row] = odds
		}
	}
}
