package render

import (
	"cmp"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/phrase"
)

// A gridColumn is one of a table for people, which has a line for each result.
type gridColumn struct {
	title        string
	cell         func(assay.Result) string
	onlyIfVaried bool
}

// gridColumns returns those that say something. lastTitle is that of the details.
func gridColumns(results []assay.Result, lastTitle string) []gridColumn {
	all := []gridColumn{
		{title: "step", cell: stepCell},
		{title: "start", cell: func(res assay.Result) string { return phrase.Time(res.Start) }},
		{title: "end", cell: func(res assay.Result) string { return phrase.Time(res.End) }},
		{title: "task", cell: func(res assay.Result) string { return res.Name }},
		{title: "slice", cell: func(res assay.Result) string { return phrase.Pairs(res.Slice) }},
		{title: "metric", cell: func(res assay.Result) string { return res.Metric }},
		{title: "model", cell: func(res assay.Result) string { return res.Model }, onlyIfVaried: true},
		{title: "value", cell: phrase.Value},
		{title: "interval", cell: func(res assay.Result) string { return phrase.Interval(res, "ci", phrase.Number) }},
		{title: "baseline", cell: func(res assay.Result) string { return phrase.Figure(res, "baseline_value", phrase.Number) }},
		{title: "delta", cell: func(res assay.Result) string { return phrase.Figure(res, "delta", phrase.Signed) }},
		{title: "of delta", cell: func(res assay.Result) string { return phrase.Interval(res, "delta_ci", phrase.Signed) }},
		{title: "p", cell: func(res assay.Result) string { return phrase.Figure(res, "p_value", phrase.Chance) }},
		{title: "verdict", cell: phrase.Verdict},
		{title: lastTitle, cell: func(res assay.Result) string { return cmp.Or(res.Reason, phrase.Pairs(phrase.OtherDetails(res))) }},
	}
	return slices.DeleteFunc(all, func(c gridColumn) bool { return !c.saysSomething(results) })
}

func stepCell(res assay.Result) string {
	if res.Empty {
		return phrase.Step(res) + " (empty)"
	}
	return phrase.Step(res)
}

func (c gridColumn) saysSomething(results []assay.Result) bool {
	dull := ""
	if c.onlyIfVaried && len(results) > 0 {
		dull = c.cell(results[0])
	}
	return slices.ContainsFunc(results, func(res assay.Result) bool { return c.cell(res) != dull })
}

// classTables yields the figures by class of each result that has any, titled by the columns that tell it from the others.
func classTables(columns []gridColumn, results []assay.Result) iter.Seq2[string, [][]string] {
	return func(yield func(string, [][]string) bool) {
		for _, res := range results {
			lines := phrase.ClassTable(res)
			if lines != nil && !yield(titleOf(columns, res), lines) {
				return
			}
		}
	}
}

func titleOf(columns []gridColumn, res assay.Result) string {
	var words []string
	for _, c := range columns {
		if c.title == "value" {
			break
		}
		switch cell := c.cell(res); {
		case cell == "" || c.title == "start" || c.title == "end":
		case c.title == "step":
			words = append(words, "step "+cell)
		default:
			words = append(words, cell)
		}
	}
	return strings.Join(words, ", ")
}

// A lineFunc appends a line of cells to a text.
type lineFunc func(text []byte, cells []string) []byte

func titlesOf(columns []gridColumn) []string {
	titles := make([]string, len(columns))
	for i, c := range columns {
		titles[i] = c.title
	}
	return titles
}

// writeGrid writes a head, a line for each result, and a foot. No more than some spans of lines are held at once.
func writeGrid(w io.Writer, head []byte, results []assay.Result, columns []gridColumn, line lineFunc, foot string) error {
	if _, err := w.Write(head); err != nil {
		return err
	}
	err := writeSpans(w, len(results), func(text []byte, from, to int) ([]byte, error) {
		cells := make([]string, len(columns))
		for _, res := range results[from:to] {
			for i, c := range columns {
				cells[i] = c.cell(res)
			}
			text = line(text, cells)
		}
		return text, nil
	})
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, foot)
	return err
}
