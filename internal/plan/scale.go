package plan

import (
	"cmp"
	"errors"

	"github.com/assay-eval/assay/metric"
)

// A Scale is a way to read the scores. An input has all score columns on one scale, then all on the next.
type Scale int

// The scales, and their count.
const (
	Raw         Scale = iota
	Probability       // of logits, or with negative sampling undone
	LogOdds           // the same, for a loss, and to rank a softmax that rounds
	Reversed          // negated
	ScaleCount
)

// OnlyCompares reports whether a spec reads no more of the scores than their order.
func OnlyCompares(spec *metric.Spec) bool {
	switch f := spec.Read.(type) {
	case metric.OverRows:
		return f.ByOrder
	case metric.OverOutcomes:
		return false
	case metric.OverGroups:
		return spec.Score == metric.Ordered && f.Score.Of == nil
	}
	return spec.Score == metric.Ordered
}

func (p *Plan) scaleOf(spec *metric.Spec, m PlacedModel) Scale {
	switch {
	case spec.Score == metric.NoScore:
		return Raw
	case p.PredIs == Ranks && spec.Score == metric.Ordered:
		return Reversed
	case OnlyCompares(spec) && p.Logits && p.Exclusive(m.Columns) && !p.FormatOne:
		return LogOdds
	case OnlyCompares(spec) || !p.Logits && p.ScoreRate() == 0:
		return Raw
	case spec.Score == metric.LogOdds:
		return LogOdds
	}
	return Probability
}

// ScoreRate returns the share of negatives that the model was trained on, or 0 if it saw all.
func (p *Plan) ScoreRate() float64 { return cmp.Or(p.TrainNegativeRate, p.NegativeRate) }

func (p *Plan) checkScale(spec *metric.Spec, m PlacedModel) error {
	readsAmounts := spec.Score == metric.Finite && spec.Label != metric.Class
	picksBest := Decides(spec) && spec.AllScores && p.Exclusive(m.Columns)
	switch {
	case spec.Score == metric.LogOdds && !p.Logits:
		return errors.New("it reads logits; declare them with --logits")
	case p.PredIs == Ranks && spec.Score != metric.NoScore && !readsAmounts && !OnlyCompares(spec) && !picksBest:
		return errors.New("it reads more than the order of the scores, and --pred-is rank gives only that; ask for it in a run without that flag")
	case spec.ScoreFloor != (metric.Floor{}) && p.scaleOf(spec, m) != Raw:
		return errors.New("its scores are predicted amounts and not probabilities; leave out --logits, --negative-rate and --train-negative-rate, and give logarithms as their exponentials")
	case spec.Score == metric.Ratio && p.scaleOf(spec, m) != Raw:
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
	p.LabelRules = addRule(p.LabelRules, Rule{0, 1, true, "label %s is not 0 or 1, as --negative-rate needs; name the positive label with --positive"})
}

// requireScores adds spec's rule for the columns that it reads, of those of a model, and moves them to its scale.
func (p *Plan) requireScores(spec *metric.Spec, read *Span, m PlacedModel) {
	on := p.scaleOf(spec, m)
	checked := *read
	r := scoreRule(spec.Score, spec.Text)
	switch {
	case spec.ScoreFloor != (metric.Floor{}):
		r = floorRule("score", spec.ScoreFloor, spec.Text, "if the scores are logarithms or raw margins, give their exponentials; else correct it or remove the row")
	case p.PredIs == Classes:
		r = Rule{0, 1, true, "predicted label %s is not 0 or 1; if these are scores, leave out --pred-is"}
	case on == Raw || on == Reversed:
	case !p.Logits && p.TrainNegativeRate != 0:
		r = scoreRule(metric.Probability, spec.Text+" with --train-negative-rate")
	case !p.Logits:
		r = scoreRule(metric.Probability, spec.Text+" with --negative-rate")
	case p.Exclusive(m.Columns) && !OnlyCompares(spec):
		checked = m.byClass()
		r = scoreRule(metric.Finite, "the softmax for "+spec.Text)
	default:
		r = scoreRule(metric.Ordered, "")
	}
	for _, c := range checked.Columns() {
		p.ScoreRules[c] = addRule(p.ScoreRules[c], r)
		p.NeedsScore = true
	}
	p.Scales[on] = true
	read.From += int(on) * p.ScoreColumns()
}

// Exclusive reports whether a model's columns are classes of which a row has one.
func (p *Plan) Exclusive(columns int) bool { return columns > 1 && p.LabelColumns == 1 }

// Rescales reports whether any metric reads scores other than as they were given.
func (p *Plan) Rescales() bool {
	return p.Scales[Probability] || p.Scales[LogOdds] || p.Scales[Reversed]
}

// Decides reports whether a spec turns scores into predicted classes.
func Decides(spec *metric.Spec) bool {
	switch spec.Read.(type) {
	case metric.OverOutcomes:
		return true
	case metric.OverClassPairs:
		return false
	}
	return spec.Label == metric.Class && spec.Score == metric.Ordered
}
