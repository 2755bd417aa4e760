package render

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/escape"
	"github.com/assay-eval/assay/internal/phrase"
	"github.com/assay-eval/assay/metric"
)

// A paperStyle is how one language writes the table that papers print.
type paperStyle struct {
	text  func(string) string
	bold  string            // with a verb for the value
	marks map[string]string // by verdict
}

// Paper writes a Markdown table with a row for each model and slice, and a column for each metric. The best value is
// bold, and one that a test found to differ from its baseline is marked.
func Paper(w io.Writer, r *assay.Report) error {
	style := paperStyle{escape.Markdown, "**%s**", map[string]string{"better": " ▲", "worse": " ▼", "changed": " ◆"}}
	rows := style.table(r)
	text := strings.Join(rows[0], " | ") + " |\n" + strings.Repeat("|---", len(rows[0])) + "|\n"
	for _, row := range rows[1:] {
		text += "| " + strings.Join(row, " | ") + " |\n"
	}
	if legend := style.legend(r); legend != "" {
		text += "\n" + legend + "\n"
	}
	_, err := io.WriteString(w, "| "+text)
	return err
}

// LaTeX writes the table of Paper with the rules of booktabs, and its legend as the caption.
func LaTeX(w io.Writer, r *assay.Report) error {
	style := paperStyle{escape.LaTeX, `\textbf{%s}`, map[string]string{"better": `$^\uparrow$`, "worse": `$^\downarrow$`, "changed": `$^\ast$`}}
	rows := style.table(r)
	lines := []string{`\begin{table}`, `\centering`}
	if legend := style.legend(r); legend != "" {
		lines = append(lines, `\caption{`+legend+`}`)
	}
	lines = append(lines, `\begin{tabular}{`+strings.Repeat("l", len(rows[0]))+`}`, `\toprule`)
	for i, row := range rows {
		lines = append(lines, strings.Join(row, " & ")+` \\`)
		if i == 0 {
			lines = append(lines, `\midrule`)
		}
	}
	lines = append(lines, `\bottomrule`, `\end{tabular}`, `\end{table}`, "")
	_, err := io.WriteString(w, strings.Join(lines, "\n"))
	return err
}

func columnOf(res assay.Result) string { return strings.TrimSpace(res.Name + " " + res.Metric) }

// scopeOf tells apart the results of one metric that do not compete for the best.
func scopeOf(res assay.Result) string {
	if res.Step == nil {
		return phrase.Pairs(res.Slice)
	}
	return strings.TrimSpace("step " + phrase.Step(res) + " " + phrase.Pairs(res.Slice))
}

func rowOf(res assay.Result) string {
	if scope := scopeOf(res); scope != "" {
		return res.Model + " (" + scope + ")"
	}
	return res.Model
}

// table returns the cells, with the titles first.
func (s paperStyle) table(r *assay.Report) [][]string {
	columns := phrase.Distinct(r.Results, columnOf)
	rows := [][]string{{"system"}}
	for _, title := range columns {
		rows[0] = append(rows[0], s.text(title))
	}
	places := map[string]int{}
	for _, title := range phrase.Distinct(r.Results, rowOf) {
		places[title] = len(rows)
		rows = append(rows, append([]string{s.text(title)}, make([]string, len(columns))...))
	}
	isBest := bestOf(r.Results)
	for _, res := range r.Results {
		cell := "n/a"
		if res.Reason == "" {
			cell = strings.TrimSuffix(fmt.Sprintf("%.4f", res.Value), wholeEnding(res))
		}
		if isBest(res) {
			cell = fmt.Sprintf(s.bold, cell)
		}
		rows[places[rowOf(res)]][1+slices.Index(columns, columnOf(res))] = cell + s.marks[phrase.Verdict(res)]
	}
	return rows
}

// wholeEnding returns what a count can do without.
func wholeEnding(res assay.Result) string {
	if math.Abs(res.Value) > 1 {
		return ".0000"
	}
	return ""
}

// bestOf returns a test of whether a result is the best of several models'.
func bestOf(all []assay.Result) func(assay.Result) bool {
	type contest struct{ column, scope string }
	directions := map[string]metric.Direction{}
	rivals := map[contest][]float64{}
	for _, res := range all {
		if _, known := directions[res.Metric]; !known {
			directions[res.Metric] = phrase.DefOf(res.Metric).Better
		}
		if own := (contest{columnOf(res), scopeOf(res)}); res.Reason == "" {
			rivals[own] = append(rivals[own], res.Value)
		}
	}
	return func(res assay.Result) bool {
		values := rivals[contest{columnOf(res), scopeOf(res)}]
		better := directions[res.Metric]
		return len(values) > 1 && (better == metric.Higher && res.Value == slices.Max(values) || better == metric.Lower && res.Value == slices.Min(values))
	}
}

var testNames = map[string]string{"paired-groups": "paired t-test", "randomization": "paired randomisation test"}

// legend returns "" if nothing was tested.
func (s paperStyle) legend(r *assay.Report) string {
	i := slices.IndexFunc(r.Results, func(res assay.Result) bool { return res.Details["p_value"] != nil })
	if i < 0 {
		return ""
	}
	tested := r.Results[i]
	baseline := r.Results[0].Model
	if tested.Details["baseline_value"] != nil {
		baseline = "in the baseline"
	}
	method := fmt.Sprint(cmp.Or(tested.Details["delta_method"], tested.Details["method"]))
	text := fmt.Sprintf("%s better and %s worse than %s", strings.TrimSpace(s.marks["better"]), strings.TrimSpace(s.marks["worse"]), s.text(baseline))
	if slices.ContainsFunc(r.Results, func(res assay.Result) bool { return phrase.Verdict(res) == "changed" }) {
		text += ", and " + strings.TrimSpace(s.marks["changed"]) + " different"
	}
	return text + fmt.Sprintf(" (%s, p below %.3g after Holm's correction for each metric). The best value is bold.", s.text(cmp.Or(testNames[method], method)), 1-r.Level)
}
