package render

import (
	"cmp"
	"io"
	"slices"

	"github.com/assay-eval/assay"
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
		{title: "step", cell: stepText},
		{title: "monitor", cell: func(res assay.Result) string { return res.Name }},
		{title: "slice", cell: func(res assay.Result) string { return pairs(res.Slice) }},
		{title: "metric", cell: func(res assay.Result) string { return res.Metric }},
		{title: "model", cell: func(res assay.Result) string { return res.Model }, onlyIfVaried: true},
		{title: "value", cell: valueText},
		{title: "interval", cell: func(res assay.Result) string { return interval(res, "ci", number) }},
		{title: "baseline", cell: func(res assay.Result) string { return figure(res, "baseline_value", number) }},
		{title: "delta", cell: func(res assay.Result) string { return figure(res, "delta", signed) }},
		{title: "of delta", cell: func(res assay.Result) string { return interval(res, "delta_ci", signed) }},
		{title: "p", cell: func(res assay.Result) string { return figure(res, "p_value", chance) }},
		{title: "verdict", cell: verdictOf},
		{title: lastTitle, cell: func(res assay.Result) string { return cmp.Or(res.Reason, pairs(otherDetails(res))) }},
	}
	return slices.DeleteFunc(all, func(c gridColumn) bool { return !c.saysSomething(results) })
}

func (c gridColumn) saysSomething(results []assay.Result) bool {
	dull := ""
	if c.onlyIfVaried && len(results) > 0 {
		dull = c.cell(results[0])
	}
	return slices.ContainsFunc(results, func(res assay.Result) bool { return c.cell(res) != dull })
}

func valueText(res assay.Result) string {
	if res.Reason != "" {
		return "undefined"
	}
	return number(res.Value)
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
