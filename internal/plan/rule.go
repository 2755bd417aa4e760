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

// A Rule is the values that a column may hold.
type Rule struct {
	lo, hi  float64
	integer bool
	// complaint has a verb for the value.
	complaint string
}

// Refusal words the complaint about a value.
func (r Rule) Refusal(value string) string {
	text := fmt.Sprintf(r.complaint, value)
	if strings.HasPrefix(r.complaint, "label") {
		return text + IgnoreCure(value)
	}
	return text
}

// The rules of the columns that mean the same to every metric.
var (
	WeightRule = Rule{
		lo:        0,
		hi:        math.MaxFloat64,
		complaint: "weight %s is negative or infinite; correct it, or make it 0 to leave the row out",
	}
	ShowsRule = Rule{
		lo:        0,
		hi:        math.MaxFloat64,
		complaint: "the count of shows %s is negative or infinite; correct it or remove the row",
	}
	EventRule     = Rule{0, 1, true, "event %s is not 0 or 1; write 1 or true where the event happened, and 0 or false where the row is censored"}
	JudgementRule = Rule{
		lo:        0,
		hi:        float64(state.InPool),
		complaint: "%s is not a judgement; use Judged, Unjudged, InPool or Unretrieved",
	}
	PopularityRule = Rule{lo: 0, hi: math.MaxFloat64, complaint: "popularity %s is negative or infinite; give each item's count in training"}
)

// requireTimes holds the labels to being times, if a column says which are events.
func (p *Plan) requireTimes() {
	if p.Event == "" {
		return
	}
	p.NeedsLabel = true
	p.LabelRules = addRule(p.LabelRules, Rule{0, math.MaxFloat64, false, "time %s is negative or infinite; give times from 0, or leave out --event if the sign marks a censored row"})
}

// RunRule is that of the column of Config.Run.
func (p *Plan) RunRule() Rule {
	return Rule{0, float64(len(p.Models) - 1), true, "run %s is not the number of a model; count them from 0, in the order of Config.Models"}
}

// requireWeights adds spec's rule for them, if it has one.
func (p *Plan) requireWeights(spec *metric.Spec) {
	if spec.Exposure {
		complaint := "weight %s is not an exposure above 0, as " + spec.Text + " needs; correct it, or leave such rows out with --where"
		p.WeightRules = addRule(p.WeightRules, Rule{lo: metric.Floor{Above: true}.Least(), hi: math.MaxFloat64, complaint: complaint})
	}
}

// floorRule is that of a label or a score.
func floorRule(role string, floor metric.Floor, user, cure string) Rule {
	return Rule{lo: floor.Least(), hi: math.MaxFloat64, complaint: fmt.Sprintf("%s %%s is not a finite number %v, as %s needs; %s", role, floor, user, cure)}
}

// addRule keeps the first of equal rules, so that a message names the first metric asked for.
func addRule(rules []Rule, r Rule) []Rule {
	if slices.ContainsFunc(rules, func(o Rule) bool { return o.lo == r.lo && o.hi == r.hi && o.integer == r.integer }) {
		return rules
	}
	return append(rules, r)
}

func scoreRule(kind metric.ScoreKind, user string) Rule {
	switch kind {
	case metric.Probability:
		return Rule{0, 1, false, "score %s is not from 0 to 1, as " + user +
			" needs; give probabilities, declare logits with --logits, or ask only for metrics that compare scores, such as auc"}
	case metric.Ratio:
		return Rule{math.SmallestNonzeroFloat64, math.MaxFloat64, false, "score %s is not a finite ratio above 0, as " + user +
			" needs; if the scores are logarithms, give their exponentials"}
	case metric.Finite:
		return Rule{-math.MaxFloat64, math.MaxFloat64, false, "score %s is not finite, as " + user + " needs; correct it or remove the row"}
	}
	return Rule{lo: math.Inf(-1), hi: math.Inf(1)}
}

// requireLabels adds spec's rule for labels, and returns how it reads them.
func (p *Plan) requireLabels(spec *metric.Spec, m PlacedModel) View {
	switch {
	case spec.Popularity:
		return Popular
	case spec.Items:
		return OfItems
	}
	kind := spec.Label
	sign := spec.Option("labels") == "sign"
	p.NeedsLabel = p.NeedsLabel || sign || kind != metric.NoLabel
	if p.ReadsClasses(spec) {
		kind = metric.Class
	}
	onlyPositive := p.LabelsAs == AsClasses && p.PositiveClass >= 0 && kind != metric.Class // It is 0 or 1 by the time the spec sees it.
	switch {
	case p.LabelsAs == AsCodes || onlyPositive:
		return Unsigned
	case sign:
		return BySign
	case spec.Survival && p.Event != "":
		return Censored
	case kind == metric.Class && m.Columns <= 2 || kind != metric.NoLabel && p.LabelColumns > 1 && kind != metric.Real && !spec.EachLabel:
		kind = metric.Binary
	}
	twoClasses := p.twoClassCure(spec, m)
	r, v := Rule{}, Unsigned
	switch kind {
	case metric.NoLabel:
		return v
	case metric.Clicks:
		p.ClickUser = cmp.Or(p.ClickUser, spec.Text)
		return v
	case metric.Binary:
		r = Rule{0, 1, true, "label %s is not 0 or 1, as " + spec.Text + " needs" + twoClasses}
		p.TakesMinusOne = true
	case metric.Soft:
		r = Rule{0, 1, false, "label %s is not from 0 to 1, as " + spec.Text + " needs" + twoClasses}
		p.TakesMinusOne = true
	case metric.Class:
		r = Rule{0, float64(m.Columns - 1), true, fmt.Sprintf(
			"label %%s is not a class from 0 to %d; number the classes in the order of the %d score columns, or name them with --classes", m.Columns-1, m.Columns)}
	case metric.Grade:
		r = Rule{0, math.MaxFloat64, false, "label %s is negative or infinite, which " + spec.Text +
			" cannot rank by; use 0 for a row that is not relevant, or name the relevant label with --positive"}
	case metric.Real:
		r = Rule{-math.MaxFloat64, math.MaxFloat64, false, "label %s is not finite, as " + spec.Text + " needs; correct it or remove the row"}
		v = AsGiven
	}
	if spec.LabelFloor != (metric.Floor{}) {
		r = floorRule("label", spec.LabelFloor, spec.Text, "correct it, leave such rows out with --where, or ask for a metric such as mae")
	}
	if spec.HighestLabel > 0 {
		r.hi = spec.HighestLabel
		r.complaint = fmt.Sprintf("label %%s is not a grade from 0 to %v, as %s needs; correct it, or raise max_grade", r.hi, spec.Text)
	}
	if spec.Bounded {
		v = Bounded
	}
	p.LabelRules = addRule(p.LabelRules, r)
	return v
}

// twoClassCure says what to do about a label that is neither class of two.
func (p *Plan) twoClassCure(spec *metric.Spec, m PlacedModel) string {
	switch {
	case p.LabelColumns > 1:
		return "; give each class a column of 0 and 1, or name the positive value with --positive"
	case Decides(spec) && m.Columns == 1:
		return "; if the predictions are classes, say --pred-is class; if they are scores, give one for each class, or name the positive of two with --positive"
	case p.ReadsClasses(spec):
		return "; give a score for each class, or name the positive of two with --positive"
	case m.Columns > 2:
		return "; name the class to hold against the rest with --positive and --classes, or ask for a metric of all classes, such as auc:multi=ovr or mlogloss"
	}
	return "; of two classes, name the positive with --positive; for grades or counts, add :labels=sign to take those above 0 as positive"
}

// FirstBreak returns the first row of c, whose bounds are lo and hi, that breaks
// the rule, or -1. With minusOne set, -1 keeps a rule of labels from 0 to 1.
func (r Rule) FirstBreak(c column.Column, lo, hi float64, minusOne bool, s *column.Scratch) int {
	if lo >= r.lo && hi <= r.hi && (!r.integer || c.Kind == column.Uint8) {
		return -1
	}
	minusOne = minusOne && r.hi == 1
	return slices.IndexFunc(c.Float64s(column.Take[float64](s, c.Len())), func(v float64) bool {
		return (v < r.lo || v > r.hi || r.integer && v != math.Trunc(v)) && (!minusOne || v != -1)
	})
}

// A ValueRange sums up the values that a column has had, so that a metric asked for
// later can be held to its rules.
type ValueRange struct {
	Lo, Hi    float64
	Fractions bool // noted only for labels
}

// EmptyRange is that of no values.
var EmptyRange = ValueRange{Lo: math.Inf(1), Hi: math.Inf(-1)}

// Merge widens the range to hold another.
func (e *ValueRange) Merge(o ValueRange) {
	e.Lo = min(e.Lo, o.Lo)
	e.Hi = max(e.Hi, o.Hi)
	e.Fractions = e.Fractions || o.Fractions
}

// Allows reports whether all values in a range keep the rule. minusOne is as for FirstBreak.
func (r Rule) Allows(e ValueRange, minusOne bool) bool {
	if e.Lo > e.Hi {
		return true
	}
	lowFits := e.Lo >= r.lo || minusOne && r.hi == 1 && e.Lo == -1
	return lowFits && e.Hi <= r.hi && (!r.integer || !e.Fractions)
}

// AllAllow reports whether a range keeps each of some rules.
func AllAllow(rules []Rule, e ValueRange, minusOne bool) bool {
	return !slices.ContainsFunc(rules, func(r Rule) bool { return !r.Allows(e, minusOne) })
}

// Restricts reports whether any value breaks the rule.
func (r Rule) Restricts() bool { return r.complaint != "" }
