// Package render writes reports for people and programs.
// Text from the data stays text in every format.
package render

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/escape"
)

// grid returns a line of titles and a line for each result, without the columns that say nothing.
func grid(r *assay.Report, lastTitle string) [][]string {
	lines := make([][]string, 1+len(r.Results))
	// add appends a column, unless it is empty throughout, or is the same throughout and onlyIfVaried.
	add := func(title string, onlyIfVaried bool, cell func(assay.Result) string) {
		cells := []string{title}
		for _, res := range r.Results {
			cells = append(cells, cell(res))
		}
		distinct := slices.Compact(slices.Clone(cells[1:]))
		if len(distinct) > 1 || len(distinct) == 1 && distinct[0] != "" && !onlyIfVaried {
			for i, text := range cells {
				lines[i] = append(lines[i], text)
			}
		}
	}
	add("step", false, stepText)
	add("monitor", false, func(res assay.Result) string { return res.Name })
	add("slice", false, func(res assay.Result) string { return pairs(res.Slice) })
	add("metric", false, func(res assay.Result) string { return res.Metric })
	add("model", true, func(res assay.Result) string { return res.Model })
	add("value", false, func(res assay.Result) string {
		if res.Reason != "" {
			return "undefined"
		}
		return number(res.Value)
	})
	add("interval", false, func(res assay.Result) string { return interval(res, "ci", number) })
	add("delta", false, func(res assay.Result) string { return figure(res, "delta", signed) })
	add("of delta", false, func(res assay.Result) string { return interval(res, "delta_ci", signed) })
	add("p", false, func(res assay.Result) string { return figure(res, "p_value", chance) })
	add(lastTitle, false, func(res assay.Result) string { return cmp.Or(res.Reason, pairs(otherDetails(res))) })
	return lines
}

// detail returns a number among a result's details. Read from JSON, a whole one is an integer.
func detail(res assay.Result, key string) (float64, bool) {
	if n, ok := res.Details[key].(int64); ok {
		return float64(n), true
	}
	v, ok := res.Details[key].(float64)
	return v, ok
}

func figure(res assay.Result, key string, format func(float64) string) string {
	if v, ok := detail(res, key); ok {
		return format(v)
	}
	return ""
}

func interval(res assay.Result, prefix string, format func(float64) string) string {
	if low := figure(res, prefix+"_low", format); low != "" {
		return low + " to " + figure(res, prefix+"_high", format)
	}
	return ""
}

func signed(v float64) string {
	if math.Abs(v) >= 1e-5 && math.Abs(v) < 1e15 {
		return fmt.Sprintf("%+.6f", v)
	}
	if v == 0 {
		return "0"
	}
	return fmt.Sprintf("%+.2g", v)
}

func chance(p float64) string { return strconv.FormatFloat(p, 'g', 2, 64) }

var intervalDetails = []string{
	"ci_low", "ci_high", "delta", "delta_ci_low", "delta_ci_high", "p_value", "p_value_unadjusted", "variance", "z",
}

// otherDetails leaves out those of intervals, which have columns of their own or are for programs.
func otherDetails(res assay.Result) map[string]any {
	details := maps.Clone(res.Details)
	if _, compared := details["method"]; !compared {
		return details
	}
	for _, key := range intervalDetails {
		delete(details, key)
	}
	return details
}

// Table writes the report for a terminal: a line for each result, then the notices.
func Table(w io.Writer, r *assay.Report) error {
	text := escape.Align(grid(r, "")) + "\n" + footer(r) + "\n"
	for _, notice := range r.Notices {
		text += "notice: " + escape.Terminal(notice) + "\n"
	}
	_, err := io.WriteString(w, text)
	return err
}

func footer(r *assay.Report) string {
	if r.Level == 0 {
		return fmt.Sprint(r.Rows, " rows")
	}
	return fmt.Sprintf("%d rows; %.6g%% intervals", r.Rows, 100*r.Level)
}

// Markdown writes what Table does, as a Markdown table and list.
func Markdown(w io.Writer, r *assay.Report) error {
	var out strings.Builder
	for i, line := range grid(r, "details") {
		for _, cell := range line {
			out.WriteString("| " + escape.Markdown(cell) + " ")
		}
		out.WriteString("|\n")
		if i == 0 {
			out.WriteString(strings.Repeat("|---", len(line)) + "|\n")
		}
	}
	out.WriteString("\n" + footer(r) + "\n")
	if len(r.Notices) > 0 {
		out.WriteString("\n")
	}
	for _, notice := range r.Notices {
		out.WriteString("- notice: " + escape.Markdown(notice) + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// CSV writes a row for each result, always with the same columns and every digit.
// An undefined value is empty.
func CSV(w io.Writer, r *assay.Report) error {
	records := [][]string{{"metric", "model", "slice", "step", "name", "rows", "value", "reason", "details"}}
	for _, res := range r.Results {
		details, err := json.Marshal(res.Details)
		if err != nil {
			return err
		}
		records = append(records, []string{
			escape.CSV(res.Metric),
			escape.CSV(res.Model),
			escape.CSV(pairs(res.Slice)),
			stepText(res),
			escape.CSV(res.Name),
			strconv.FormatInt(res.Rows, 10),
			exactly(res.Value),
			escape.CSV(res.Reason),
			escape.CSV(string(details)),
		})
	}
	return csv.NewWriter(w).WriteAll(records)
}

func exactly(v float64) string {
	if math.IsNaN(v) {
		return ""
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}

func stepText(res assay.Result) string {
	if res.Step == nil {
		return ""
	}
	return strconv.FormatInt(*res.Step, 10)
}

// number shows six decimals, or six significant digits where those would be too few or too many.
func number(v float64) string {
	size := math.Abs(v)
	switch {
	case size >= 1e15 || size < 1e-3 && v != 0:
		return strconv.FormatFloat(v, 'g', 6, 64)
	case v == math.Trunc(v):
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'f', 6, 64)
}

// pairs writes a map as key=value, in order.
func pairs[T any](m map[string]T) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(m)) {
		text := fmt.Sprint(m[key])
		if v, ok := any(m[key]).(float64); ok {
			text = strconv.FormatFloat(v, 'g', 6, 64)
			if v == math.Trunc(v) {
				text = number(v)
			}
		}
		parts = append(parts, key+"="+text)
	}
	return strings.Join(parts, " ")
}
