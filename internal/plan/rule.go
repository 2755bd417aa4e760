package plan

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

// A rule is the values that a column may hold.
type rule struct {
	lo, hi float64
	whole  bool
	// complaint has a verb for the value.
	complaint string
}

func (r rule) refusal(value string) string {
	text := fmt.Sprintf(r.complaint, value)
	if strings.HasPrefix(r.complaint, labelRole) {
		return text + ignoreCure(value)
	}
	return text
}

var eventRule = rule{0, 1, true, "event %s is not 0 or 1; write 1 or true where the event happened, and 0 or false where the row is censored"}

// requireTimes holds the labels to being times, if a column says which are events.
func (p *Plan) requireTimes() {
	if p.Event == "" {
		return
	}
	p.NeedsLabel = true
	p.labelRules = addRule(p.labelRules, rule{0, math.MaxFloat64, false, "time %s is negative or infinite; give times from 0, or leave out --event if the sign marks a censored row"})
}

var weightRule = rule{
	lo:        0,
	hi:        math.MaxFloat64,
	complaint: "weight %s is negative or infinite; correct it, or make it 0 to leave the row out",
}

var showsRule = rule{
	lo:        0,
	hi:        math.MaxFloat64,
	complaint: "the count of shows %s is negative or infinite; correct it or remove the row",
}

var judgementRule = rule{
	lo:        0,
	hi:        float64(state.Unretrieved),
	complaint: "%s is not a judgement; use Judged, Unjudged or Unretrieved",
}

// addRule keeps the first of equal rules, so that a message names the first metric asked for.
func addRule(rules []rule, r rule) []rule {
	if slices.ContainsFunc(rules, func(o rule) bool { return o.lo == r.lo && o.hi == r.hi && o.whole == r.whole }) {
		return rules
	}
	return append(rules, r)
}

func scoreRule(kind metric.ScoreKind, user string) rule {
	switch kind {
	case metric.Probability:
		return rule{0, 1, false, "score %s is not from 0 to 1, as " + user +
			" needs; give probabilities, declare logits with --logits, or ask only for metrics that compare scores, such as auc"}
	case metric.Ratio:
		return rule{math.SmallestNonzeroFloat64, math.MaxFloat64, false, "score %s is not a finite ratio above 0, as " + user +
			" needs; if the scores are logarithms, give their exponentials"}
	case metric.Finite:
		return rule{-math.MaxFloat64, math.MaxFloat64, false, "score %s is not finite, as " + user + " needs; correct it or remove the row"}
	}
	return rule{lo: math.Inf(-1), hi: math.Inf(1)}
}

// requireLabels adds spec's rule for labels, and returns how it reads them.
func (p *Plan) requireLabels(spec *metric.Spec, m model) view {
	kind := spec.Label
	sign := spec.Option("labels") == "sign"
	p.NeedsLabel = p.NeedsLabel || sign || kind != metric.NoLabel
	if p.readsClasses(spec) {
		kind = metric.Class
	}
	onlyPositive := p.labelsAs == asClasses && p.positive >= 0 && kind != metric.Class // It is 0 or 1 by the time the spec sees it.
	switch {
	case p.labelsAs == asCodes || onlyPositive:
		return unsigned
	case sign:
		return bySign
	case spec.Survival && p.Event != "":
		return censored
	case kind == metric.Class && m.Columns <= 2 || kind != metric.NoLabel && p.LabelColumns > 1 && kind != metric.Real && !spec.EachLabel:
		kind = metric.Binary
	}
	twoClasses := p.twoClassCure(spec, m)
	r, v := rule{}, unsigned
	switch kind {
	case metric.NoLabel:
		return v
	case metric.Clicks:
		p.clicks = cmp.Or(p.clicks, spec.Text)
		return v
	case metric.Binary:
		r = rule{0, 1, true, "label %s is not 0 or 1, as " + spec.Text + " needs" + twoClasses}
		p.signed = true
	case metric.Soft:
		r = rule{0, 1, false, "label %s is not from 0 to 1, as " + spec.Text + " needs" + twoClasses}
		p.signed = true
	case metric.Class:
		r = rule{0, float64(m.Columns - 1), true, fmt.Sprintf(
			"label %%s is not a class from 0 to %d; number the classes in the order of the %d score columns, or name them with --classes", m.Columns-1, m.Columns)}
	case metric.Grade:
		r = rule{0, math.MaxFloat64, false, "label %s is negative or infinite, which " + spec.Text +
			" cannot rank by; use 0 for a row that is not relevant, or name the relevant label with --positive"}
	case metric.Real:
		r = rule{-math.MaxFloat64, math.MaxFloat64, false, "label %s is not finite, as " + spec.Text + " needs; correct it or remove the row"}
		v = asGiven
	}
	p.labelRules = addRule(p.labelRules, r)
	return v
}

// twoClassCure says what to do about a label that is neither class of two.
func (p *Plan) twoClassCure(spec *metric.Spec, m model) string {
	switch {
	case p.LabelColumns > 1:
		return "; give each class a column of 0 and 1, or name the positive value with --positive"
	case decides(spec) && m.Columns == 1:
		return "; if the predictions are classes, say --pred-is class; if they are scores, give one for each class, or name the positive of two with --positive"
	case p.readsClasses(spec):
		return "; give a score for each class, or name the positive of two with --positive"
	case m.Columns > 2:
		return "; name the class to hold against the rest with --positive and --classes, or ask for a metric of all classes, such as auc:multi=ovr or mlogloss"
	}
	return "; of two classes, name the positive with --positive; for grades or counts, add :labels=sign to take those above 0 as positive"
}

// firstBreak returns the first row of c, whose bounds are lo and hi, that breaks
// the rule, or -1. With minusOne set, -1 keeps a rule of labels from 0 to 1.
func (r rule) firstBreak(c column.Column, lo, hi float64, minusOne bool, s *column.Scratch) int {
	if lo >= r.lo && hi <= r.hi && (!r.whole || c.Kind == column.Uint8) {
		return -1
	}
	minusOne = minusOne && r.hi == 1
	return slices.IndexFunc(c.Float64s(column.Take[float64](s, c.Len())), func(v float64) bool {
		return (v < r.lo || v > r.hi || r.whole && v != math.Trunc(v)) && (!minusOne || v != -1)
	})
}
