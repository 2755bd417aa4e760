package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/metric"
)

// sign returns 1 if a metric is better high, -1 if low, and else 0.
func sign(spec string) float64 {
	specs, err := metric.Parse(spec)
	for tools := metric.Tools(); err != nil && len(tools) > 0; tools = tools[1:] {
		specs, err = metric.Dialect{Like: tools[0]}.Parse(spec)
	}
	if err != nil {
		return 0
	}
	return map[metric.Direction]float64{metric.Higher: 1, metric.Lower: -1}[specs[0].Def.Better]
}

// outcome says how a challenger's result stands, by its adjusted p-value.
func outcome(res assay.Result, level float64) (word, tone string) {
	delta, ok := detail(res, "delta")
	p, tested := detail(res, "p_value")
	switch {
	case !ok:
		return "", ""
	case !tested || p >= 1-level:
		return "unclear", ""
	}
	direction := sign(res.Metric)
	switch {
	case direction == 0 && delta > 0:
		return "higher", ""
	case direction == 0:
		return "lower", ""
	case direction*delta > 0:
		return "better", "good"
	}
	return "worse", "bad"
}

// judge words the verdict: the gates if any failed, and else how each challenger stands.
func (p *page) judge(r *assay.Report, overall, sliced []assay.Result) {
	for _, l := range p.Overall.Lines {
		if l.Delta != "" && len(p.Findings) < 12 {
			p.Findings = append(p.Findings, l)
		}
	}
	var sentences []string
	tones := map[string]bool{}
	for _, model := range distinct(overall, modelOf) {
		by := map[string][]string{}
		worseSlices := map[string]bool{}
		for _, res := range slices.Concat(overall, sliced) {
			if modelOf(res) != model || len(sentences) == 4 {
				continue
			}
			word, tone := outcome(res, r.Level)
			if word != "" && len(res.Slice) == 0 {
				by[word] = append(by[word], brief(res.Metric, 40))
				tones[tone] = true
			} else if word == "worse" {
				worseSlices[pairs(res.Slice)] = true
				tones[tone] = true
			}
		}
		if len(by) > 0 {
			sentences = append(sentences, standing(model, modelOf(overall[0]), by, len(worseSlices)))
		}
	}
	if len(sentences) > 0 {
		p.Title = "Comparison"
		p.Verdict = strings.Join(sentences, " ")
	}
	if tones["good"] != tones["bad"] {
		p.Tone = map[bool]string{true: "good", false: "bad"}[tones["good"]]
	}
	if n := len(r.Failures); n > 0 {
		p.Verdict = fmt.Sprintf("A requirement fails in %d %s. %s", n, plural(n, "place"), p.Verdict)
		p.Tone = "bad"
	}
}

func standing(model, baseline string, by map[string][]string, worseSlices int) string {
	var parts []string
	for _, word := range []string{"better", "worse"} {
		if names := by[word]; len(names) > 4 {
			parts = append(parts, fmt.Sprintf("%s than %s on %d metrics", word, baseline, len(names)))
		} else if len(names) > 0 {
			parts = append(parts, fmt.Sprintf("%s than %s on %s", word, baseline, strings.Join(names, ", ")))
		}
	}
	text := model + " is " + cmp.Or(strings.Join(parts, ", and "), "not clearly better or worse than "+baseline) + "."
	if worseSlices > 0 {
		text += fmt.Sprintf(" It is clearly worse on %d %s.", worseSlices, plural(worseSlices, "slice"))
	}
	return text
}
