package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/metric"
)

// sign returns 1 if a metric is better high, -1 if low, and else 0.
func sign(spec string) float64 {
	switch better(spec) {
	case metric.Higher:
		return 1
	case metric.Lower:
		return -1
	}
	return 0
}

// better looks a spec up among assay's names and then each tool's, since a report holds only its text.
func better(spec string) metric.Direction {
	for _, tool := range append([]string{""}, metric.Tools()...) {
		specs, err := metric.Dialect{Like: tool}.Parse(spec)
		if err == nil {
			return specs[0].Def.Better
		}
	}
	return metric.Neither
}

var tones = map[string]string{"better": "good", "worse": "bad"}

// judge words the verdict: the gates if any failed, and else how each challenger stands.
func (p *page) judge(r *assay.Report, overall, sliced []assay.Result) {
	for _, l := range p.Overall.Lines {
		if l.Delta != "" && len(p.Findings) < 12 {
			p.Findings = append(p.Findings, l)
		}
	}
	var sentences []string
	found := map[string]bool{}
	for _, model := range distinct(overall, modelOf) {
		s := standingOf(model, slices.Concat(overall, sliced))
		maps.Copy(found, s.tones)
		if len(s.metrics) > 0 {
			sentences = append(sentences, s.sentence(model, baselineName(overall)))
		}
		if len(sentences) == 4 {
			break
		}
	}
	if len(sentences) > 0 {
		p.Title = "Comparison"
		p.Verdict = strings.Join(sentences, " ")
	}
	switch {
	case found["good"] && !found["bad"]:
		p.Tone = "good"
	case found["bad"] && !found["good"]:
		p.Tone = "bad"
	}
	if n := len(r.Failures); n > 0 {
		p.Verdict = fmt.Sprintf("A requirement fails in %d %s. %s", n, plural(n, "place"), p.Verdict)
		p.Tone = "bad"
	}
}

// baselineName is the first model's, unless that is tested too.
func baselineName(overall []assay.Result) string {
	if againstOtherRows(overall) {
		return "its baseline"
	}
	return modelOf(overall[0])
}

func againstOtherRows(all []assay.Result) bool {
	return slices.ContainsFunc(all, func(res assay.Result) bool { return modelOf(res) == modelOf(all[0]) && verdictOf(res) != "" })
}

// A standing is how one challenger does against the baseline.
type standing struct {
	metrics     map[string][]string // over all rows, by their outcome
	worseSlices map[string]bool
	tones       map[string]bool
}

func standingOf(model string, all []assay.Result) standing {
	s := standing{metrics: map[string][]string{}, worseSlices: map[string]bool{}, tones: map[string]bool{}}
	for _, res := range all {
		if modelOf(res) != model {
			continue
		}
		word := verdictOf(res)
		tone := tones[word]
		if word != "" && len(res.Slice) == 0 {
			s.metrics[word] = append(s.metrics[word], brief(res.Metric, 40))
			s.tones[tone] = true
		} else if word == "worse" {
			s.worseSlices[pairs(res.Slice)] = true
			s.tones[tone] = true
		}
	}
	return s
}

func (s standing) sentence(model, baseline string) string {
	var parts []string
	for _, word := range []string{"better", "worse"} {
		names := s.metrics[word]
		if len(names) > 4 {
			parts = append(parts, fmt.Sprintf("%s than %s on %d metrics", word, baseline, len(names)))
		} else if len(names) > 0 {
			parts = append(parts, fmt.Sprintf("%s than %s on %s", word, baseline, strings.Join(names, ", ")))
		}
	}
	text := model + " is " + cmp.Or(strings.Join(parts, ", and "), "not clearly better or worse than "+baseline) + "."
	if n := len(s.worseSlices); n > 0 {
		text += fmt.Sprintf(" It is clearly worse on %d %s.", n, plural(n, "slice"))
	}
	return text
}
