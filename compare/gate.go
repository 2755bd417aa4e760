package compare

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/suggest"
)

// A Gate is a requirement on a metric, such as "auc>=0.75" or "delta(auc)>=-0.001".
type Gate struct {
	Metric string // a spec
	// Figure is "" for the value, or else the detail that is required.
	Figure string

	text, op string
	bound    float64
}

var (
	gateForm = regexp.MustCompile(`^\s*(?:(\w+)\s*\(\s*([^<>()]*?)\s*\)|([^<>()]*?))\s*([<>]=?)(.*)$`)

	pairedFigures = []string{"delta", "delta_ci_low", "delta_ci_high", "p_value"}
	figures       = slices.Concat(pairedFigures, []string{"ci_low", "ci_high"})
)

// ParseGate reads FIGURE(SPEC) or SPEC, then one of >=, >, <= and <, and a number.
func ParseGate(text string) (g Gate, err error) {
	ok := false
	if m := gateForm.FindStringSubmatch(text); m != nil {
		g = Gate{Metric: m[2] + m[3], Figure: m[1], text: strings.TrimSpace(text), op: m[4]}
		g.bound, ok = number.Parse(m[5])
	}
	switch {
	case !ok || math.IsNaN(g.bound) || g.Metric == "" || strings.Contains(g.Metric, ","):
		return g, fmt.Errorf("--require %s is not one metric, one of >= > <= <, and a number; "+
			"write it as in 'auc>=0.75', with the quotes", suggest.Quote(text))
	case g.Figure != "" && !slices.Contains(figures, g.Figure):
		return g, fmt.Errorf("--require %s: there is no figure %q; %s",
			suggest.Quote(text), g.Figure, suggest.Cure(g.Figure, figures))
	}
	return g, nil
}

// Paired reports whether the gate needs a comparison of models.
func (g Gate) Paired() bool { return slices.Contains(pairedFigures, g.Figure) }

// Check adds to r.Failures each result that fails a gate: over all rows, or on a slice. An
// undefined figure fails over all rows, and on a slice only gets a notice. A gate that no
// result answers fails too. baseline names a model that need not pass, or is "".
func Check(r *assay.Report, baseline string, gates ...Gate) {
	for _, g := range gates {
		g.check(r, baseline)
	}
}

func (g Gate) check(r *assay.Report, baseline string) {
	results := g.resultsIn(r, baseline)
	if len(results) == 0 {
		r.Failures = append(r.Failures, fmt.Sprintf("%s: the report has no result for %s", g.text, g.Metric))
		return
	}
	skipped := 0
	for _, res := range results {
		v := g.figure(res)
		switch {
		case math.IsNaN(v) && len(res.Slice) > 0:
			skipped++
		case math.IsNaN(v):
			failure := fmt.Sprintf("%s: undefined for %s: %s", g.text, subject(res), res.Reason)
			r.Failures = append(r.Failures, strings.TrimSuffix(failure, ": "))
		case !g.holds(v):
			r.Failures = append(r.Failures, fmt.Sprintf("%s: it is %s for %s", g.text, g.show(v), subject(res)))
		}
	}
	if skipped > 0 {
		notice := fmt.Sprintf("%s: undefined in %d results of slices, which neither pass nor fail", g.text, skipped)
		r.Notices = append(r.Notices, notice)
	}
}

// resultsIn returns the results that the gate is about. A set such as ctr spells out
// options that nobody typed, so the name alone will do if no result has the very spec.
func (g Gate) resultsIn(r *assay.Report, baseline string) (results []assay.Result) {
	exact := slices.ContainsFunc(r.Results, func(res assay.Result) bool { return res.Metric == g.Metric })
	for _, res := range r.Results {
		spec := res.Metric
		if !exact {
			spec, _, _ = strings.Cut(spec, ":")
		}
		if spec == g.Metric && res.Model != baseline {
			results = append(results, res)
		}
	}
	return results
}

func (g Gate) figure(res assay.Result) float64 {
	if g.Figure == "" {
		return res.Value
	}
	if v, ok := res.Details[g.Figure].(float64); ok {
		return v
	}
	return math.NaN()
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

func subject(res assay.Result) string {
	text := res.Model
	if res.Name != "" {
		text = res.Name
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
	return text
}
