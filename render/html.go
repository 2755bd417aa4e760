package render

import (
	"bytes"
	"cmp"
	_ "embed" // the page and its scripts
	"fmt"
	"html/template"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/escape"
)

var (
	//go:embed page/page.html
	pageText string
	//go:embed page/page.js
	pageScript string
	//go:embed page/chart.min.js
	chartLibrary string
)

const maxPageBytes = 2_000_000

// HTML writes one page that needs no other file and no network. To stay under
// 2 MB it leaves out the best slices and thins long series, and says so.
func HTML(w io.Writer, r *assay.Report) error {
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

// A page is what the template shows. No list in it is longer than most.
type page struct {
	most int

	Title, Footer, Verdict string
	Tone                   string // of the verdict: good, bad or ""
	Findings               []line
	Failures, Notices      []string
	Overall                results
	Slices                 []sliceSection
	Curves, Steps          []chart
	Charts                 []chart // all, by Number
	Library, Script        template.JS
}

// results is a table.
type results struct {
	Subject            string // the first column's title
	Intervals, Compare bool
	Lines              []line
	Omitted            int
}

type line struct {
	Subject, Model, Rows, Value, Interval, Delta, DeltaInterval, P, Note string
	Outcome, Tone                                                        string // better, worse or unclear; good, bad or ""
}

type sliceSection struct {
	Title string
	Chart *chart
	Table results
}

func newPage(r *assay.Report, most int) (*page, error) {
	p := &page{most: most, Title: "Evaluation", Footer: footer(r), Library: template.JS(chartLibrary), Script: template.JS(pageScript)}
	p.Failures = p.texts(r.Failures)
	p.Notices = p.texts(r.Notices)
	var overall, sliced, steps []assay.Result
	for _, res := range r.Results {
		last := res.Step == nil || *res.Step == *r.Results[len(r.Results)-1].Step
		if res.Step != nil && len(res.Slice) == 0 {
			steps = append(steps, res)
		}
		if last && len(res.Slice) == 0 {
			overall = append(overall, res)
		} else if last {
			sliced = append(sliced, res)
		}
	}
	if steps != nil {
		p.Footer += "; the table and the slices are of the last window, and the curves of all rows"
	}
	p.Overall = p.table("Metric", overall, r.Level, metricOf)
	p.judge(r, overall, sliced)
	p.addSlices(sliced, r.Level)
	p.addSteps(steps)
	return p, p.addCurves(r.Curves)
}

// brief keeps a name from the data short, and shows its control codes.
func brief(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		text = string(runes[:most]) + "…"
	}
	return escape.Terminal(text)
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

func modelOf(res assay.Result) string { return brief(cmp.Or(res.Name, res.Model), 60) }

func (p *page) table(title string, all []assay.Result, level float64, subject func(assay.Result) string) results {
	t := results{Subject: title, Intervals: level != 0, Omitted: max(len(all)-p.most, 0)}
	for _, res := range all[:len(all)-t.Omitted] {
		l := line{
			Subject:       brief(subject(res), 80),
			Model:         modelOf(res),
			Rows:          fmt.Sprint(res.Rows),
			Value:         number(res.Value),
			Interval:      interval(res, "ci", number),
			Delta:         figure(res, "delta", signed),
			DeltaInterval: interval(res, "delta_ci", signed),
			P:             figure(res, "p_value", chance),
			Note:          brief(cmp.Or(res.Reason, pairs(otherDetails(res))), 200),
		}
		l.Outcome = verdictOf(res)
		l.Tone = tones[l.Outcome]
		if res.Reason != "" {
			l.Value = "undefined"
		}
		t.Lines = append(t.Lines, l)
		t.Compare = t.Compare || l.Outcome != ""
	}
	return t
}

func plural(n int, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

// distinct returns the results' values of something, in the order first seen.
func distinct(all []assay.Result, of func(assay.Result) string) (values []string) {
	seen := map[string]bool{}
	for _, res := range all {
		if v := of(res); !seen[v] {
			seen[v] = true
			values = append(values, v)
		}
	}
	return values
}

func metricOf(res assay.Result) string { return res.Metric }

// addSlices gives each metric a section, with the worst slice first: by its delta in a comparison, and else by its value.
func (p *page) addSlices(all []assay.Result, level float64) {
	metrics := distinct(all, metricOf)
	hasBaseline := p.Overall.Compare && !againstOtherRows(all)
	for _, spec := range metrics[:min(len(metrics), p.most/16+1)] {
		own := slices.DeleteFunc(slices.Clone(all), func(res assay.Result) bool {
			isBaseline := hasBaseline && modelOf(res) == modelOf(all[0])
			return res.Metric != spec || isBaseline
		})
		p.Slices = append(p.Slices, p.sectionOf(spec, own, level))
	}
}

// sectionOf reorders and overwrites own, the results of one metric.
func (p *page) sectionOf(spec string, own []assay.Result, level float64) sliceSection {
	direction := sign(spec)
	order := ", worst first"
	if direction == 0 {
		direction = 1
		order = ", lowest first"
	}
	worth := func(res assay.Result) float64 {
		v, ok := res.Value, res.Reason == ""
		if p.Overall.Compare {
			v, ok = detail(res, "delta")
		}
		if !ok {
			return math.Inf(1)
		}
		return v * direction
	}
	slices.SortStableFunc(own, func(a, b assay.Result) int { return cmp.Compare(worth(a), worth(b)) })
	table := p.table("Slice", own, level, sliceOf)
	charted := slices.DeleteFunc(own[:min(len(own), 20)], func(res assay.Result) bool { return math.IsInf(worth(res), 1) })
	return sliceSection{Title: brief(spec, 80) + order, Table: table, Chart: p.forest(spec, charted)}
}

func sliceOf(res assay.Result) string {
	var parts []string
	for _, column := range slices.Sorted(maps.Keys(res.Slice)) {
		parts = append(parts, column+" = "+cmp.Or(res.Slice[column], "(missing)"))
	}
	return strings.Join(parts, ", ")
}
