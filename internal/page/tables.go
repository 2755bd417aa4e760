package page

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/phrase"
	"github.com/assay-eval/assay/metric"
)

// A table has a line for each of some results.
type table struct {
	Title, Subject string // the second is the first column's
	Lines          []line
	Omitted        int
	// These say which columns there are.
	Models, Intervals, Compare, Before, Notes, Sliced bool
}

type line struct {
	Subject, Model, Rows, Value, Interval, Before, Delta, DeltaInterval, P, Note string
	Outcome, Tone                                                                string // the verdict; good, bad or ""
	Bar                                                                          *bar
}

// A bar draws a figure, its interval and what it is measured from, as percentages of a width.
type bar struct{ At, Low, High, Mark int }

func (p *page) table(subjectTitle string, all []assay.Result, subject func(assay.Result) string) table {
	shown := firstOf(all, 2*p.most)
	t := table{Subject: subjectTitle, Omitted: len(all) - len(shown), Models: len(phrase.Distinct(shown, modelOf)) > 1}
	for _, res := range shown {
		l := line{
			Subject:       brief(subject(res), 120),
			Model:         p.name(modelOf(res)),
			Rows:          phrase.Count(res.Rows),
			Value:         phrase.Value(res),
			Interval:      phrase.Interval(res, "ci", phrase.Number),
			Before:        phrase.Figure(res, "baseline_value", phrase.Number),
			Delta:         phrase.Figure(res, "delta", phrase.Signed),
			DeltaInterval: phrase.Interval(res, "delta_ci", phrase.Signed),
			P:             phrase.Figure(res, "p_value", phrase.Chance),
			Note:          brief(cmp.Or(res.Reason, noteOf(res)), 200),
			Outcome:       strings.ReplaceAll(phrase.Verdict(res), "_", " "),
		}
		l.Tone = tones[l.Outcome]
		t.Lines = append(t.Lines, l)
		t.Compare = t.Compare || l.Outcome != ""
		t.Intervals = t.Intervals || l.Interval != ""
		t.Before = t.Before || l.Before != ""
		t.Notes = t.Notes || l.Note != ""
	}
	t.Notes = t.Notes && !t.Compare
	return t
}

// noteOf leaves out the details that the page shows in another way.
func noteOf(res assay.Result) string {
	details := maps.Clone(phrase.OtherDetails(res))
	delete(details, "matrix")
	delete(details, "classes")
	return phrase.Pairs(details)
}

// mostChanges fit on the first screen.
const mostChanges = 8

func (p *page) addOverall() {
	p.Overall = p.table("Metric", p.overall, metricOf)
	for _, l := range p.Overall.Lines {
		if l.Delta != "" {
			p.Changes = append(p.Changes, l)
		}
	}
	if len(p.Changes) > mostChanges { // Some would seem to be all.
		p.Changes = nil
	}
}

// addSlices gives each metric a table.
func (p *page) addSlices() {
	for _, spec := range firstOf(phrase.Distinct(p.sliced, metricOf), p.most/16+1) {
		var own []assay.Result
		for _, res := range p.sliced {
			if res.Metric == spec && modelOf(res) != p.first {
				own = append(own, res)
			}
		}
		tested := p.compares && phrase.Verdict(own[0]) != ""
		order := p.sortSlices(own, tested)
		t := p.table("Slice", own, sliceOf)
		t.Title = brief(spec, 80) + ", " + order
		t.Sliced = true
		t.Intervals = t.Intervals && !tested
		p.addBars(&t, own[:len(t.Lines)], tested)
		p.Slices = append(p.Slices, t)
	}
}

// sortSlices puts first what is most surely bad, so that the noise of tiny slices does not. It returns the order in words.
func (p *page) sortSlices(own []assay.Result, tested bool) string {
	worth, order := statistic, "the clearest loss first"
	if !tested {
		worth, order = p.worthOf(own[0].Metric)
	}
	type ranked struct {
		worth float64
		assay.Result
	}
	all := make([]ranked, len(own))
	for i, res := range own {
		all[i] = ranked{worth(res), res}
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Compare(a.worth, b.worth) })
	for i := range all {
		own[i] = all[i].Result
	}
	return order
}

// statistic returns a number that is lowest for the surest loss, or without a direction for the surest change.
func statistic(res assay.Result) float64 {
	p, ok := phrase.Detail(res, "p_value_unadjusted")
	if !ok {
		p, ok = phrase.Detail(res, "p_value")
	}
	if !ok {
		return math.Inf(1)
	}
	gain, directed := phrase.Detail(res, "gain")
	if !directed {
		return p
	}
	se, _ := phrase.Detail(res, "gain_error")
	errors := gain / cmp.Or(se, math.SmallestNonzeroFloat64)
	if phrase.Verdict(res) == "worse" { // A small slice may be more standard errors off, and still be unclear.
		return errors - 1e6
	}
	return errors
}

// worthOf weighs a slice's distance from the whole by the root of its rows, as its error shrinks.
func (p *page) worthOf(spec string) (worth func(assay.Result) float64, order string) {
	_, own, _ := strings.Cut(spec, taskMark)
	def := phrase.DefOf(cmp.Or(own, spec))
	good := func(v float64) float64 { return v }
	order = "the most clearly bad first"
	switch {
	case def.Better == metric.Lower:
		good = func(v float64) float64 { return -v }
	case def.Best != nil:
		good = func(v float64) float64 { return -math.Abs(v - *def.Best) }
	case def.Better == metric.Neither:
		order = "the most clearly low first"
	}
	wholes := p.wholesOf(spec)
	return func(res assay.Result) float64 {
		if res.Reason != "" {
			return math.Inf(1)
		}
		return (good(res.Value) - good(wholes[modelOf(res)])) * math.Sqrt(float64(res.Rows))
	}, order
}

// wholesOf returns each model's defined value over all rows.
func (p *page) wholesOf(spec string) map[string]float64 {
	wholes := map[string]float64{}
	for _, res := range p.overall {
		if res.Metric == spec && res.Reason == "" {
			wholes[modelOf(res)] = res.Value
		}
	}
	return wholes
}

// addBars draws each change from 0, or each value from the whole's. The scale fits the figures, and long intervals run off it.
func (p *page) addBars(t *table, all []assay.Result, tested bool) {
	wholes := p.wholesOf(all[0].Metric)
	spans := make([][]float64, len(all))
	least, most := math.Inf(1), math.Inf(-1)
	for i, res := range all {
		spans[i] = spanOf(res, tested, wholes[modelOf(res)])
		if spans[i] != nil {
			least = min(least, spans[i][0], spans[i][3])
			most = max(most, spans[i][0], spans[i][3])
		}
	}
	place := func(v float64) int { return int(min(max(10+80*(v-least)/cmp.Or(most-least, 1), 0), 100)) }
	for i, s := range spans {
		if s != nil {
			t.Lines[i].Bar = &bar{place(s[0]), place(s[1]), place(s[2]), place(s[3])}
		}
	}
}

// spanOf returns the figures of a bar, or nil.
func spanOf(res assay.Result, tested bool, whole float64) []float64 {
	at, mark, prefix := res.Value, whole, "ci"
	if tested {
		at, _ = phrase.Detail(res, "delta")
		mark, prefix = 0, "delta_ci"
	}
	low, hasInterval := phrase.Detail(res, prefix+"_low")
	high, _ := phrase.Detail(res, prefix+"_high")
	switch {
	case hasInterval:
		return []float64{at, low, high, mark}
	case tested || res.Reason != "":
		return nil
	}
	return []float64{at, at, at, mark}
}
