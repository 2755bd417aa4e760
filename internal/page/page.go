// Package page writes a report as one HTML page to decide from.
package page

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/phrase"
)

var (
	//go:embed assets/page.html
	pageText string
	//go:embed assets/page.css
	pageStyle string
	//go:embed assets/charts.js
	chartsScript string
	//go:embed assets/tables.js
	tablesScript string
	//go:embed assets/chart.min.js
	chartLibrary string
)

const maxPageBytes = 2_000_000

// Write shortens every list until the page fits.
func Write(w io.Writer, r *assay.Report) error {
	t, err := template.New("page").Parse(pageText)
	if err != nil {
		return err
	}
	var out bytes.Buffer
	for most := 512; most > 0; most /= 2 {
		p, err := newPage(r, most)
		if err != nil {
			return err
		}
		out.Reset()
		if err := t.Execute(&out, p); err != nil {
			return err
		}
		if out.Len() < maxPageBytes {
			break
		}
	}
	_, err = out.WriteTo(w)
	return err
}

// A page is what the template shows. The length of each list in it is bounded by a multiple of most.
type page struct {
	report *assay.Report
	most   int
	// overall and sliced are of the last step, if there are steps.
	overall, sliced []assay.Result
	first           string // the model that the others are tested against, or ""
	compares        bool
	names           map[string]string // short ones, by a model's own

	Title, Footer string
	Decision      decision
	Gates         []gate
	Facts         []fact
	Changes       []line
	Searched      bool
	Findings      []explanation
	Mixes         []explanation
	Overall       table
	Notices       []string
	Tallies       []tally
	Confusions    []confusion
	Slices        []table
	Curves, Steps []chart

	Charts          []chart // all, by Number
	Style           template.CSS
	Library, Script template.JS
}

func newPage(r *assay.Report, most int) (*page, error) {
	r, jointModels := acrossTasks(r)
	p := &page{report: r, most: most, Title: "Evaluation", Footer: phrase.Footer(r)}
	p.Style = template.CSS(pageStyle)
	p.Library = template.JS(chartLibrary)
	p.Script = template.JS(chartsScript + tablesScript)
	steps := p.sortResults()
	if steps != nil {
		p.Footer += "; the table and the slices are of the last window, and the curves of all rows"
	}
	p.Notices = p.texts(r.Notices)
	p.addOverall()
	p.addGates()
	p.addFacts()
	p.Facts = append(p.Facts, firstOf(jointModels, most)...)
	p.decide()
	p.addFindings()
	p.addMixes()
	p.addTallies()
	p.addConfusions()
	p.addSlices()
	p.addSteps(steps)
	return p, p.addCurvesByTask(r.Curves)
}

// sortResults tells what kind of report it is, and returns the results over all rows of every step.
func (p *page) sortResults() (steps []assay.Result) {
	all := p.report.Results
	for _, res := range all {
		last := res.Step == nil || *res.Step == *all[len(all)-1].Step
		if res.Step != nil && len(res.Slice) == 0 {
			steps = append(steps, res)
		}
		if last && len(res.Slice) == 0 {
			p.overall = append(p.overall, res)
		} else if last {
			p.sliced = append(p.sliced, res)
		}
	}
	p.names = shortNames(phrase.Distinct(p.overall, modelOf))
	tested := slices.IndexFunc(p.overall, func(res assay.Result) bool { return phrase.Verdict(res) != "" })
	p.compares = tested >= 0
	if p.compares && modelOf(p.overall[tested]) != modelOf(p.overall[0]) {
		p.first = modelOf(p.overall[0])
	}
	return steps
}

func (p *page) texts(all []string) (shown []string) {
	for _, text := range all[:min(len(all), p.most/8+1)] {
		shown = append(shown, brief(text, 400))
	}
	if len(shown) < len(all) {
		shown = append(shown, fmt.Sprintf("and %d more, which the JSON lists", len(all)-len(shown)))
	}
	return shown
}

func plural(n int, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

// firstOf returns at most n.
func firstOf[T any](all []T, n int) []T { return all[:min(len(all), n)] }

func metricOf(res assay.Result) string { return res.Metric }

func modelOf(res assay.Result) string { return cmp.Or(res.Name, res.Model) }

func sliceOf(res assay.Result) string {
	var parts []string
	for _, column := range slices.Sorted(maps.Keys(res.Slice)) {
		parts = append(parts, column+" = "+cmp.Or(res.Slice[column], "(missing)"))
	}
	return strings.Join(parts, ", ")
}
