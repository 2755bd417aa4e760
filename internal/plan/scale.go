package plan

import (
	"cmp"
	"errors"
	"math"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

// A scale is a way to read the scores. An input has all score columns on one scale, then all on the next.
type scale int

const (
	raw         scale = iota
	probability       // of logits, or with negative sampling undone
	logOdds           // the same, for a loss, and to rank a softmax that rounds
	reversed          // negated
	scales
)

// onlyCompares reports whether a spec reads no more of the scores than their order.
func onlyCompares(spec *metric.Spec) bool {
	switch f := spec.Read.(type) {
	case metric.OverRows, metric.OverOutcomes:
		return false
	case metric.OverGroups:
		return spec.Score == metric.Ordered && f.Score.Of == nil
	}
	return spec.Score == metric.Ordered
}

func (p *Plan) scaleOf(spec *metric.Spec, m model) scale {
	switch {
	case spec.Score == metric.NoScore:
		return raw
	case p.PredIs == Ranks && spec.Score == metric.Ordered:
		return reversed
	case onlyCompares(spec) && p.Logits && p.exclusive(m.Columns) && !p.FormatOne:
		return logOdds
	case onlyCompares(spec) || !p.Logits && p.scoreRate() == 0:
		return raw
	case spec.Score == metric.LogOdds:
		return logOdds
	}
	return probability
}

// scoreRate returns the share of negatives that the model was trained on, or 0 if it saw all.
func (p *Plan) scoreRate() float64 { return cmp.Or(p.TrainNegativeRate, p.NegativeRate) }

func (p *Plan) checkScale(spec *metric.Spec, m model) error {
	picksBest := decides(spec) && spec.AllScores && p.exclusive(m.Columns)
	switch {
	case spec.Score == metric.LogOdds && !p.Logits:
		return errors.New("it reads logits; declare them with --logits")
	case p.PredIs == Ranks && spec.Score != metric.NoScore && spec.Score != metric.Finite && !onlyCompares(spec) && !picksBest:
		return errors.New("it reads more than the order of the scores, and --pred-is rank gives only that; ask for it in a run without that flag")
	case spec.Score == metric.Ratio && p.scaleOf(spec, m) != raw:
		return errors.New("its scores are ratios and not probabilities; leave out --logits, --negative-rate and --train-negative-rate")
	case spec.Label == metric.Clicks && p.NegativeRate != 0:
		return errors.New("its rows hold clicks and shows together, so none was sampled as a negative; leave out --negative-rate")
	}
	return nil
}

func (p *Plan) requireSampledLabels() {
	if p.NegativeRate == 0 {
		return
	}
	p.NeedsLabel = true
	p.labelRules = addRule(p.labelRules, rule{0, 1, true, "label %s is not 0 or 1, as --negative-rate needs; name the positive label with --positive"})
}

// requireScores adds spec's rule for the columns that it reads, of those of a model, and moves them to its scale.
func (p *Plan) requireScores(spec *metric.Spec, read *span, m model) {
	on := p.scaleOf(spec, m)
	checked := *read
	r := scoreRule(spec.Score, spec.Text)
	switch {
	case p.PredIs == Classes:
		r = rule{0, 1, true, "predicted label %s is not 0 or 1; if these are scores, leave out --pred-is"}
	case on == raw || on == reversed:
	case !p.Logits && p.TrainNegativeRate != 0:
		r = scoreRule(metric.Probability, spec.Text+" with --train-negative-rate")
	case !p.Logits:
		r = scoreRule(metric.Probability, spec.Text+" with --negative-rate")
	case p.exclusive(m.Columns) && !onlyCompares(spec):
		checked = m.byClass()
		r = scoreRule(metric.Finite, "the softmax for "+spec.Text)
	default:
		r = scoreRule(metric.Ordered, "")
	}
	for _, c := range checked.columns() {
		p.scoreRules[c] = addRule(p.scoreRules[c], r)
		p.NeedsScore = true
	}
	p.scales[on] = true
	read.from += int(on) * p.ScoreColumns()
}

// exclusive reports whether a model's columns are classes of which a row has one.
func (p *Plan) exclusive(columns int) bool { return columns > 1 && p.LabelColumns == 1 }

// weighSampled makes each negative stand for those that were left out.
func (w *Worker) weighSampled() {
	given := w.rows.Columns[Weight]
	weights := column.Take[float64](&w.work.Scratch, w.rows.Len)
	more := 1 / w.plan.NegativeRate
	own := w.optional(given)
	for i, y := range w.widen(w.rows.labels(w.plan)[0]) {
		weights[i] = 1
		if own != nil {
			weights[i] = own[i]
		}
		if y <= 0 {
			weights[i] *= more
		}
	}
	w.rows.Columns[Weight] = given.With(column.Of(weights))
}

// rescales reports whether any metric reads scores other than as they were given.
func (p *Plan) rescales() bool {
	return p.scales[probability] || p.scales[logOdds] || p.scales[reversed]
}

// rescale adds to in's scores those on the other scales that are read.
func (w *Worker) rescale(in *state.Input) {
	p, n := w.plan, len(in.Scores)
	if !p.rescales() {
		return
	}
	w.scaled = column.Zeroed(w.scaled, int(scales)*n)
	copy(w.scaled, in.Scores)
	in.Scores = w.scaled
	for _, m := range p.models {
		on := func(s scale) []column.Column { return w.scaled[int(s)*n+m.from:][:m.Columns] }
		if p.scales[reversed] {
			w.negate(on(reversed), on(raw))
		}
		if p.scales[probability] || p.scales[logOdds] {
			w.toProbabilities(m, on(probability), on(logOdds), on(raw))
		}
	}
}

// negate keeps the scores' width, since float32 takes less to keep and to order.
func (w *Worker) negate(negated, given []column.Column) {
	for i, c := range given {
		negated[i] = w.work.Scratch.Column(c.Kind, c.Len())
		if c.Kind == column.Float32 {
			negateAll(column.As[float32](negated[i]), column.As[float32](c))
		} else {
			negateAll(column.As[float64](negated[i]), column.As[float64](c))
		}
	}
}

func negateAll[T float32 | float64](dst, x []T) {
	for i, v := range x {
		dst[i] = -v
	}
}

func (w *Worker) toProbabilities(m model, chances, odds, given []column.Column) {
	p := w.plan
	for i, c := range given {
		odds[i] = w.work.Scratch.Column(column.Float64, c.Len())
		chances[i] = w.work.Scratch.Column(column.Float64, c.Len())
		c.Widen(column.As[float64](odds[i]))
	}
	if p.Logits && p.exclusive(m.Columns) {
		w.oddsAgainstRest(odds)
	}
	positive := m.Columns - 1
	if m.positive >= 0 {
		positive = m.positive
	}
	for i := range given {
		p.undoSampling(column.As[float64](chances[i]), column.As[float64](odds[i]), i == positive)
	}
}

// undoSampling sets chances from one class's scores, which if they are logits it corrects too.
func (p *Plan) undoSampling(chances, scores []float64, positive bool) {
	rate := cmp.Or(p.scoreRate(), 1)
	if !positive {
		rate = 1 / rate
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
	}
	if !p.scales[probability] {
		return
	}
	for i, z := range scores {
		chances[i] = 1 / (1 + math.Exp(-z))
	}
}

// gap is a - b, except that equal infinite logits are equally likely.
func gap(a, b float64) float64 {
	if a == b {
		return 0
	}
	return a - b
}

// oddsAgainstRest replaces each class's logit by its log-odds, whose sigmoid is the softmax.
func (w *Worker) oddsAgainstRest(classes []column.Column) {
	if len(classes) == 2 {
		first := column.As[float64](classes[0])
		second := column.As[float64](classes[1])
		for i := range first {
			second[i] = gap(second[i], first[i])
			first[i] = -second[i]
		}
		return
	}
	z := column.Take[float64](&w.work.Scratch, len(classes))
	shares := column.Take[float64](&w.work.Scratch, len(classes))
	for row := range classes[0].Len() {
		for k, c := range classes {
			z[k] = column.As[float64](c)[row]
		}
		toLogOdds(z, shares)
		for k, c := range classes {
			column.As[float64](c)[row] = z[k]
		}
	}
}

// toLogOdds does so for one row. shares is scratch memory.
func toLogOdds(z, shares []float64) {
	top, second := 0, math.Inf(-1)
	for k := 1; k < len(z); k++ {
		if z[k] > z[top] {
			top, second = k, z[top]
		} else {
			second = max(second, z[k])
		}
	}
	// With compensation, rows that have the same logits in another order get the same total, and so still tie.
	var total kernel.Sum
	for k, v := range z {
		if k != top {
			shares[k] = math.Exp(gap(v, second))
			total.Add(shares[k])
		}
	}
	rest := total.Value() // of all but the top class, in units of the second's
	best := z[top]
	scale := math.Exp(gap(second, z[top]))
	for k, v := range z {
		if v == best {
			z[k] = gap(best, second) - math.Log(rest)
		} else {
			z[k] = v - best - math.Log1p(float64((rest-shares[k])*scale))
		}
	}
}
