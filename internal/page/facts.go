package page

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/phrase"
)

// A gate is one requirement, with where it fails.
type gate struct {
	Text     string
	Failures []string // nil if it passed
}

// addGates lists those that failed first. A failure starts with the text of its gate.
func (p *page) addGates() {
	var failed []string
	places := map[string][]string{}
	for _, failure := range p.report.Failures {
		text, place, _ := strings.Cut(failure, ": ")
		if places[text] == nil {
			failed = append(failed, text)
		}
		places[text] = append(places[text], place)
	}
	for _, text := range slices.Concat(failed, p.report.Passed) {
		p.Gates = append(p.Gates, gate{brief(text, 200), p.texts(places[text])})
	}
	p.Gates = firstOf(p.Gates, p.most/4+1)
}

// A fact is one thing about what was evaluated.
type fact struct{ Name, Text string }

func (p *page) addFacts() {
	add := func(name, text string) {
		if text != "" {
			p.Facts = append(p.Facts, fact{name, brief(text, 400)})
		}
	}
	s := cmp.Or(p.report.Source, new(assay.Source))
	add("Files", strings.Join(s.Files, ", "))
	add("Filter", s.Where)
	add("Rows", phrase.Count(p.report.Rows))
	add("Groups", s.Group)
	add("Weights", s.Weight)
	add("Baseline", strings.Join(s.Baseline, ", "))
	add("Baseline's filter", s.BaselineWhere)
	if len(p.overall) > 0 {
		add("Baseline's rows", phrase.Figure(p.overall[0], "baseline_rows", func(n float64) string { return phrase.Count(int64(n)) }))
	}
	for _, model := range firstOf(phrase.Distinct(p.overall, modelOf), p.most) {
		if p.name(model) != model {
			add(p.name(model), model)
		}
	}
}
