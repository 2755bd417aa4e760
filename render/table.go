// Package render writes reports for people and programs.
// Text from the data stays text in every format.
package render

import (
	"bytes"
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/escape"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/phrase"
)

// Table writes the report for a terminal: a line for each result, then the notices.
func Table(w io.Writer, r *assay.Report) error {
	columns := gridColumns(r.Results, "")
	widths := widthsOf(columns, r.Results)
	var foot strings.Builder
	for title, lines := range classTables(columns, r.Results) {
		foot.WriteString("\n" + escape.Terminal(title) + "\n" + escape.Align(lines))
	}
	foot.WriteString("\n" + phrase.Footer(r) + "\n")
	for _, text := range phrase.Explanations(r) {
		foot.WriteString(escape.Terminal(text) + "\n")
	}
	for _, notice := range r.Notices {
		foot.WriteString("notice: " + escape.Terminal(notice) + "\n")
	}
	for _, gate := range r.Passed { // The command tells of failures itself.
		foot.WriteString("passed: " + escape.Terminal(gate) + "\n")
	}
	head := widths.AppendLine(nil, titlesOf(columns))
	return writeGrid(w, head, r.Results, columns, widths.AppendLine, foot.String())
}

func widthsOf(columns []gridColumn, results []assay.Result) escape.Widths {
	widths := make(escape.Widths, len(columns))
	padded := max(len(columns)-1, 0) // Nothing follows the last.
	parallel.Spans(parallel.Threads(0), padded, 1, func(from, to int) {
		for i := from; i < to; i++ {
			widest := escape.Width(columns[i].title)
			for _, res := range results {
				widest = max(widest, escape.Width(columns[i].cell(res)))
			}
			widths[i] = widest
		}
	})
	return widths
}

// Markdown writes what Table does, as a Markdown table and list.
func Markdown(w io.Writer, r *assay.Report) error {
	columns := gridColumns(r.Results, "details")
	head := markdownHead(titlesOf(columns))
	var foot strings.Builder
	for title, lines := range classTables(columns, r.Results) {
		foot.WriteString("\n" + escape.Markdown(title) + "\n\n")
		foot.Write(markdownHead(lines[0]))
		for _, line := range lines[1:] {
			foot.Write(appendMarkdownLine(nil, line))
		}
	}
	foot.WriteString("\n" + phrase.Footer(r) + "\n")
	for _, text := range phrase.Explanations(r) {
		foot.WriteString("\n" + escape.Markdown(text) + "\n")
	}
	if len(r.Notices)+len(r.Failures)+len(r.Passed) > 0 {
		foot.WriteString("\n")
	}
	list := func(kind string, texts []string) {
		for _, text := range texts {
			foot.WriteString("- " + kind + ": " + escape.Markdown(text) + "\n")
		}
	}
	list("notice", r.Notices)
	list("failed", r.Failures)
	list("passed", r.Passed)
	return writeGrid(w, head, r.Results, columns, appendMarkdownLine, foot.String())
}

func markdownHead(titles []string) []byte {
	return append(appendMarkdownLine(nil, titles), strings.Repeat("|---", len(titles))+"|\n"...)
}

func appendMarkdownLine(text []byte, cells []string) []byte {
	for _, cell := range cells {
		text = append(text, "| "...)
		text = append(text, escape.Markdown(cell)...)
		text = append(text, ' ')
	}
	return append(text, "|\n"...)
}

// CSV writes a row for each result, always with the same columns and every digit.
// An undefined value is empty. Steps of a clock add the columns start, end and empty.
func CSV(w io.Writer, r *assay.Report) error {
	head := "metric,model,slice,step,name,rows,value,reason,details"
	timed := slices.ContainsFunc(r.Results, func(res assay.Result) bool { return res.End != nil })
	if timed {
		head += ",start,end,empty"
	}
	if _, err := io.WriteString(w, head+"\n"); err != nil {
		return err
	}
	return writeSpans(w, len(r.Results), func(text []byte, from, to int) ([]byte, error) {
		out := bytes.NewBuffer(text)
		records := csv.NewWriter(out)
		var details encoder
		for _, res := range r.Results[from:to] {
			details.text = details.text[:0]
			object(&details, res.Details, (*encoder).value)
			record := recordOf(res, string(details.text))
			if timed {
				record = append(record, timeCell(res.Start), timeCell(res.End), strconv.FormatBool(res.Empty))
			}
			_ = records.Write(record) // A Buffer never fails.
		}
		records.Flush()
		return out.Bytes(), details.err
	})
}

func recordOf(res assay.Result, details string) []string {
	return []string{
		escape.CSV(res.Metric),
		escape.CSV(res.Model),
		escape.CSV(phrase.Pairs(res.Slice)),
		phrase.Step(res),
		escape.CSV(res.Name),
		strconv.FormatInt(res.Rows, 10),
		escape.CSVNumber(res.Value),
		escape.CSV(res.Reason),
		escape.CSV(details),
	}
}

func timeCell(t *time.Time) string {
	if t == nil {
		return ""
	}
	return t.Format(time.RFC3339)
}
