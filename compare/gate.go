package compare

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/suggest"
)

// A Gate is a requirement on a metric, such as "auc>=0.75", "delta(auc)>=-0.001" or "slices:verdict(auc)!=worse".
type Gate struct {
	Metric string // a spec
	// Task, if set, limits it to the task or monitor of that name.
	Task string
	// Figure is "" for the value, or else the detail that is required.
	Figure string
	// Last limits it to a report's newest step.
	Last bool

	text, op string
	scope    string // "whole", "slices", or "" for both
	bound    float64
	verdict  string
	margin   float64
}

var (
	prefixForm  = regexp.MustCompile(`^\s*([^:()<>=]*?)\s*:(.*)$`)
	optionForm  = regexp.MustCompile(`^\s*\w+\s*=`)
	boundForm   = regexp.MustCompile(`^\s*(?:(\w+)\s*\(\s*([^<>()]*?)\s*\)|([^<>()]*?))\s*([<>]=?)(.*)$`)
	verdictForm = regexp.MustCompile(`^\s*verdict\s*\(\s*([^(),]+?)\s*(?:,\s*margin\s*=([^()]*))?\)\s*(==?|!=)\s*(?:'(\w+)'|"(\w+)"|(\w+))\s*$`)

	pairedFigures = []string{"delta", "delta_ci_low", "delta_ci_high", "p_value", "verdict"}
	figures       = slices.Concat(pairedFigures, []string{"ci_low", "ci_high"})
)

// ParseGate reads FIGURE(SPEC) or SPEC, then one of >=, >, <= and <, and a number. Or it reads verdict(SPEC), then == or !=, and
// a verdict; verdict(SPEC, margin=M) judges against a baseline that is M worse. "whole:" or "slices:" before either limits it to those results,
// and so does the name of a task, as in "click:auc>=0.75", and "last:" for the newest step.
func ParseGate(text string) (Gate, error) {
	g := Gate{text: strings.TrimSpace(text)}
	rest := g.cutPrefixes(text)
	if strings.HasPrefix(strings.Join(strings.Fields(rest), ""), "verdict(") {
		return g.withVerdict(rest)
	}
	return g.withBound(rest)
}

// cutPrefixes takes what limits the gate from the start of a text. A colon before an option belongs to the spec.
func (g *Gate) cutPrefixes(text string) (rest string) {
	m := prefixForm.FindStringSubmatch(text)
	switch {
	case m == nil:
		return text
	case g.scope == "" && (m[1] == "whole" || m[1] == "slices"):
		g.scope = m[1]
	case !g.Last && m[1] == "last":
		g.Last = true
	case g.Task == "" && m[1] != "" && !optionForm.MatchString(m[2]):
		g.Task = m[1]
	default:
		return text
	}
	return g.cutPrefixes(m[2])
}

func (g Gate) withBound(text string) (Gate, error) {
	ok := false
	if m := boundForm.FindStringSubmatch(text); m != nil {
		g.Figure, g.op = m[1], m[4]
		g.Metric = strings.TrimSpace(g.cutPrefixes(m[2] + m[3]))
		g.bound, ok = number.Parse(m[5])
	}
	switch {
	case !ok || math.IsNaN(g.bound) || g.Metric == "" || strings.Contains(g.Metric, ","):
		return g, fmt.Errorf("--require %s is not one metric, one of >= > <= <, and a number; "+
			"write it as in 'auc>=0.75' or 'verdict(auc)!=worse', with the quotes", suggest.Quote(g.text))
	case g.Figure != "" && !slices.Contains(figures, g.Figure):
		return g, fmt.Errorf("--require %s: there is no figure %q; %s",
			suggest.Quote(g.text), g.Figure, suggest.Cure(g.Figure, figures))
	}
	return g, nil
}

func (g Gate) withVerdict(text string) (Gate, error) {
	m := verdictForm.FindStringSubmatch(text)
	if m == nil {
		return g, fmt.Errorf("--require %s is not the verdict of one metric, == or !=, and a word; "+
			"write it as in 'verdict(auc)!=worse' or 'verdict(auc, margin=0.002)!=worse', with the quotes", suggest.Quote(g.text))
	}
	g.Figure, g.op, g.verdict = "verdict", m[3], m[4]+m[5]+m[6]
	g.Metric = strings.TrimSpace(g.cutPrefixes(m[1]))
	if !slices.Contains(verdicts, g.verdict) {
		return g, fmt.Errorf("--require %s: there is no verdict %q; %s", suggest.Quote(g.text), g.verdict, suggest.Cure(g.verdict, verdicts))
	}
	if !strings.Contains(text, ",") {
		return g, nil
	}
	var ok bool
	g.margin, ok = number.Parse(strings.TrimSpace(m[2]))
	if !ok || !finite(g.margin) || g.margin < 0 {
		return g, fmt.Errorf("--require %s: the margin is how much worse is still fine, in the metric's own unit; give a number from 0", suggest.Quote(g.text))
	}
	return g, nil
}

// Paired reports whether the gate needs a comparison.
func (g Gate) Paired() bool { return slices.Contains(pairedFigures, g.Figure) }
