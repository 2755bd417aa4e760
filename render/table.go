// Package render writes reports and metric definitions for people and programs.
package render

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/assay-eval/assay"
)

// JSON writes the report with every digit of each value.
func JSON(w io.Writer, r *assay.Report) error {
	enc := json.NewEncoder(w)
	enc.SetIndent("", "  ")
	return enc.Encode(r)
}

// Table writes the report for a person: a line for each result, then the notices.
func Table(w io.Writer, r *assay.Report) error {
	models := slices.ContainsFunc(r.Results, func(res assay.Result) bool { return res.Model != r.Results[0].Model })
	var lines [][]string
	add := func(metric, model, value, details string) {
		line := []string{metric, model, value, details}
		if !models {
			line = slices.Delete(line, 1, 2)
		}
		lines = append(lines, line)
	}
	add("metric", "model", "value", "")
	for _, res := range r.Results {
		if res.Reason != "" {
			add(res.Metric, res.Model, "undefined", res.Reason)
		} else {
			add(res.Metric, res.Model, number(res.Value), details(res.Details))
		}
	}
	text := align(lines) + fmt.Sprintf("\n%d rows\n", r.Rows)
	for _, notice := range r.Notices {
		text += "notice: " + Printable(notice) + "\n"
	}
	_, err := io.WriteString(w, text)
	return err
}

// align pads cells into columns.
func align(lines [][]string) string {
	var padded, out strings.Builder
	tw := tabwriter.NewWriter(&padded, 0, 0, 2, ' ', 0)
	for _, line := range lines {
		for _, cell := range line {
			_, _ = io.WriteString(tw, Printable(cell)+"\t") // A Builder never fails.
		}
		_, _ = io.WriteString(tw, "\n")
	}
	_ = tw.Flush()
	for line := range strings.Lines(padded.String()) {
		out.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return out.String()
}

// number shows six decimals, or six significant digits where those would be too few or too many.
func number(v float64) string {
	switch size := math.Abs(v); {
	case size >= 1e15 || size < 1e-3 && v != 0:
		return strconv.FormatFloat(v, 'g', 6, 64)
	case v == math.Trunc(v):
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'f', 6, 64)
}

func details(d map[string]any) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(d)) {
		text := fmt.Sprint(d[key])
		if v, ok := d[key].(float64); ok {
			text = number(v)
		}
		parts = append(parts, key+"="+text)
	}
	return strings.Join(parts, " ")
}

// Printable escapes whatever in s a terminal would obey instead of showing.
func Printable(s string) string {
	var out strings.Builder
	for _, r := range s {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}
