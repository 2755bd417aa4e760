package compare

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/clock"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/student"
	"github.com/assay-eval/assay/internal/suggest"
)

// Check adds to r.Failures each result that fails a gate, over all rows or on a slice, and to r.Passed each gate that none fails.
// An undefined figure fails over all rows, and on a slice only gets a notice. A gate that no
// result answers fails too. baseline names a model that need not pass, or is "".
// If it names any, the first model of each task need not.
func Check(r *assay.Report, baseline string, gates ...Gate) {
	for _, g := range gates {
		before := len(r.Failures)
		g.check(r, baseline)
		if len(r.Failures) == before {
			r.Passed = append(r.Passed, g.text)
		}
	}
}

// An outcome is how one result stands to a gate.
type outcome struct {
	passes bool
	figure string // as a failure shows it; "" if it is undefined
	why    string // it is undefined
}

func (g Gate) check(r *assay.Report, baseline string) {
	fail := func(format string, args ...any) {
		r.Failures = append(r.Failures, g.text+": "+fmt.Sprintf(format, args...))
	}
	models := modelsByTask(r)
	results := g.resultsIn(r, baseline, models)
	switch {
	case g.Task != "" && models[g.Task] == nil:
		fail("the report has no task %q; %s", g.Task, taskCure(g.Task, models))
		return
	case len(results) == 0 && g.scope == "slices":
		fail("the report has no result for %s on a slice; add --by, or lower --min-rows", g.Metric)
		return
	case len(results) == 0:
		fail("the report has no result for %s", g.Metric)
		return
	}
	if problem := g.whyNeverJudged(results); problem != "" {
		fail("%s", problem)
		return
	}
	skipped := 0
	for i, o := range g.outcomes(results, r.Level) {
		switch res := results[i]; {
		case o.figure == "" && len(res.Slice) > 0:
			skipped++
		case o.figure == "":
			fail("%s", strings.TrimSuffix("undefined for "+subject(res, models)+": "+o.why, ": "))
		case !o.passes:
			fail("it is %s for %s", o.figure, subject(res, models))
		}
	}
	if skipped > 0 {
		r.Notices = append(r.Notices, fmt.Sprintf("%s: undefined, or too few to judge, in %d results of slices, which neither pass nor fail", g.text, skipped))
	}
}

// modelsByTask lists those of each task and monitor, in order.
func modelsByTask(r *assay.Report) map[string][]string {
	models := map[string][]string{}
	for _, res := range r.Results {
		if res.Name != "" && !slices.Contains(models[res.Name], res.Model) {
			models[res.Name] = append(models[res.Name], res.Model)
		}
	}
	return models
}

func taskCure(task string, models map[string][]string) string {
	if len(models) == 0 {
		return "leave that out, or if it is the metric, give its option a value"
	}
	return suggest.Cure(task, slices.Sorted(maps.Keys(models)))
}

// resultsIn returns the results that the gate is about. A set such as ctr spells out
// options that nobody typed, so the name alone will do if no result has the very spec.
func (g Gate) resultsIn(r *assay.Report, baseline string, models map[string][]string) (results []assay.Result) {
	ofTask := func(res assay.Result) bool { return g.Task == "" || res.Name == g.Task }
	exact := slices.ContainsFunc(r.Results, func(res assay.Result) bool { return res.Metric == g.Metric && ofTask(res) })
	for _, res := range r.Results {
		spec := res.Metric
		if !exact {
			spec, _, _ = strings.Cut(spec, ":")
		}
		inScope := g.scope == "" || (g.scope == "slices") == (len(res.Slice) > 0)
		exempt := res.Model == baseline
		if own := models[res.Name]; baseline != "" && len(own) > 1 {
			exempt = res.Model == own[0]
		}
		if spec == g.Metric && !exempt && inScope && ofTask(res) {
			results = append(results, res)
		}
	}
	if !g.Last {
		return results
	}
	newest := int64(-1)
	for _, res := range r.Results {
		newest = max(newest, stepOf(res))
	}
	return slices.DeleteFunc(results, func(res assay.Result) bool { return stepOf(res) != newest })
}

// stepOf returns 0 if there are no steps.
func stepOf(res assay.Result) int64 {
	if res.Step == nil {
		return 0
	}
	return *res.Step
}

// whyNeverJudged says why a gate on verdicts asks what the metric cannot give, so that it would always pass or always fail.
func (g Gate) whyNeverJudged(results []assay.Result) string {
	if g.verdict == "" {
		return ""
	}
	for _, res := range results {
		_, tested := res.Details["p_value"]
		_, directed := res.Details["gain"]
		switch {
		case !tested && res.Details["verdict"] == Unclear:
			return g.Metric + " was not tested: " + strings.Join(res.Notices, "; ")
		case tested && !directed && (g.verdict == Better || g.verdict == Worse || g.margin > 0):
			return g.Metric + " is best neither high nor low; test for the verdict changed, with no margin"
		case directed && g.verdict == Changed:
			return g.Metric + " has a direction, so it is never changed; test for better, worse or unclear"
		}
	}
	return ""
}

func (g Gate) outcomes(results []assay.Result, level float64) []outcome {
	all := make([]outcome, len(results))
	if g.verdict == "" {
		for i, res := range results {
			all[i] = g.ofFigure(res)
		}
		return all
	}
	for i, verdict := range g.verdictsOf(results, level) {
		res := results[i]
		unjudged := verdict == TooFew && g.verdict != TooFew && (len(res.Slice) > 0 || res.Reason != "")
		if unjudged {
			verdict = ""
		}
		all[i] = outcome{passes: (verdict == g.verdict) != (g.op == "!="), figure: verdict, why: res.Reason}
	}
	return all
}

func (g Gate) ofFigure(res assay.Result) outcome {
	v := res.Value
	if g.Figure != "" {
		v = figureOf(res, g.Figure)
	}
	if math.IsNaN(v) {
		return outcome{why: cmp.Or(res.Reason, strings.Join(res.Notices, "; "))}
	}
	return outcome{passes: g.holds(v), figure: g.show(v)}
}

// figureOf returns a number among the details, or NaN. Read from JSON, a whole one is an integer.
func figureOf(res assay.Result, key string) float64 {
	switch v := res.Details[key].(type) {
	case float64:
		return v
	case int64:
		return float64(v)
	}
	return math.NaN()
}

// verdictsOf returns that of each result, or "". With a margin it tests them again, in the same families.
func (g Gate) verdictsOf(results []assay.Result, level float64) []string {
	type family struct {
		monitor, metric string
		step            int64
		slices          bool
	}
	all := make([]string, len(results))
	families := map[family][]int{}
	for i, res := range results {
		all[i], _ = res.Details["verdict"].(string)
		if g.margin == 0 || res.Details["gain"] == nil {
			continue
		}
		f := family{monitor: res.Name, metric: res.Metric, step: stepOf(res), slices: len(res.Slice) > 0}
		families[f] = append(families[f], i)
	}
	for _, members := range families {
		gains, own := make([]float64, len(members)), make([]float64, len(members))
		for k, i := range members {
			gains[k] = figureOf(results[i], "gain") + g.margin
			own[k] = student.TwoSided(ratio(gains[k], figureOf(results[i], "gain_error")), figureOf(results[i], "degrees"))
		}
		for k, p := range student.Holm(own) {
			all[members[k]] = verdictOf(gains[k], p, level)
		}
	}
	return all
}

func (g Gate) holds(v float64) bool {
	switch g.op {
	case ">":
		return v > g.bound
	case ">=":
		return v >= g.bound
	case "<":
		return v < g.bound
	}
	return v <= g.bound
}

// show has six digits, or all of them if six would seem to pass.
func (g Gate) show(v float64) string {
	short := fmt.Sprintf("%.6g", v)
	rounded, _ := number.Parse(short)
	if g.holds(rounded) {
		return fmt.Sprint(v)
	}
	return short
}

func subject(res assay.Result, models map[string][]string) string {
	text := cmp.Or(res.Name, res.Model)
	if len(models[res.Name]) > 1 {
		text = res.Model + " of " + res.Name
	}
	if len(res.Slice) > 0 {
		text += " on"
	}
	for _, column := range slices.Sorted(maps.Keys(res.Slice)) {
		text += " " + column + "=" + res.Slice[column]
	}
	if res.Step != nil {
		text += fmt.Sprint(" at step ", *res.Step)
	}
	if res.Start != nil && res.End != nil {
		text += fmt.Sprintf(" (%s to %s)", clock.Format(*res.Start), clock.Format(*res.End))
	}
	return text
}
