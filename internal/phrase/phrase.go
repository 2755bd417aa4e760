// Package phrase words the figures of a report for people, alike in every format.
package phrase

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/clock"
)

// Detail returns a number among a result's details. Read from JSON, a whole one is an integer.
func Detail(res assay.Result, key string) (float64, bool) {
	if n, ok := res.Details[key].(int64); ok {
		return float64(n), true
	}
	v, ok := res.Details[key].(float64)
	return v, ok
}

// Figure returns a detail in some format, or "".
func Figure(res assay.Result, key string, format func(float64) string) string {
	if v, ok := Detail(res, key); ok {
		return format(v)
	}
	return ""
}

// Interval returns the one whose keys start with a prefix, or "".
func Interval(res assay.Result, prefix string, format func(float64) string) string {
	low := Figure(res, prefix+"_low", format)
	if low == "" {
		return ""
	}
	return low + " to " + Figure(res, prefix+"_high", format)
}

// Signed shows a difference.
func Signed(v float64) string {
	if math.Abs(v) >= 1e-5 && math.Abs(v) < 1e15 {
		return fmt.Sprintf("%+.6f", v)
	}
	if v == 0 {
		return "0"
	}
	return fmt.Sprintf("%+.2g", v)
}

// Chance shows a p-value.
func Chance(p float64) string { return strconv.FormatFloat(p, 'g', 2, 64) }

var intervalDetails = []string{
	"ci_low", "ci_high", "delta", "delta_ci_low", "delta_ci_high", "p_value", "p_value_unadjusted", "variance", "z",
	"verdict", "gain", "gain_error", "delta_error", "degrees", "baseline_value", "baseline_rows", "share", "baseline_share", "mix_by",
}

// OtherDetails leaves out those of intervals and of classes, which have columns or a table of their own, or are for programs.
func OtherDetails(res assay.Result) map[string]any {
	byClass := HasClassFigures(res)
	if res.Details["method"] == nil && res.Details["verdict"] == nil && !byClass {
		return res.Details
	}
	details := maps.Clone(res.Details)
	for _, key := range intervalDetails {
		delete(details, key)
	}
	if byClass {
		maps.DeleteFunc(details, func(key string, _ any) bool { return inClassTable(key) })
	}
	return details
}

// Verdict returns that of a result, or "".
func Verdict(res assay.Result) string {
	verdict, _ := res.Details["verdict"].(string)
	return verdict
}

// Step returns that of a result, or "".
func Step(res assay.Result) string {
	if res.Step == nil {
		return ""
	}
	return strconv.FormatInt(*res.Step, 10)
}

// Time returns the start or the end of a result, or "".
func Time(t *time.Time) string {
	if t == nil {
		return ""
	}
	return clock.Format(*t)
}

// Number shows six decimals, or six significant digits where those would be too few or too many.
func Number(v float64) string {
	size := math.Abs(v)
	switch {
	case size >= 1e15 || size < 1e-3 && v != 0:
		return strconv.FormatFloat(v, 'g', 6, 64)
	case v == math.Trunc(v):
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'f', 6, 64)
}

// Pairs writes a map as key=value, in order.
func Pairs[T any](m map[string]T) string {
	text := make([]byte, 0, 128)
	for i, entry := range SortedEntries(m, make([]Entry[T], 0, 8)) {
		if i > 0 {
			text = append(text, ' ')
		}
		text = append(text, entry.Key...)
		text = append(text, '=')
		text = appendShort(text, entry.Value)
	}
	return string(text)
}

func appendShort(text []byte, value any) []byte {
	switch v := value.(type) {
	case string:
		return append(text, v...)
	case int64:
		return strconv.AppendInt(text, v, 10)
	case float64:
		if v == math.Trunc(v) {
			return append(text, Number(v)...)
		}
		return strconv.AppendFloat(text, v, 'g', 6, 64)
	}
	return append(text, fmt.Sprint(value)...)
}

// An Entry is one of a map.
type Entry[T any] struct {
	Key   string
	Value T
}

// SortedEntries appends to an empty list, which can so lie on the caller's stack.
func SortedEntries[T any](m map[string]T, entries []Entry[T]) []Entry[T] {
	for key, value := range m {
		entries = append(entries, Entry[T]{key, value})
	}
	slices.SortFunc(entries, func(a, b Entry[T]) int { return strings.Compare(a.Key, b.Key) })
	return entries
}

// Footer says how many rows there were, and the level of any intervals.
func Footer(r *assay.Report) string {
	if r.Level == 0 {
		return fmt.Sprint(r.Rows, " rows")
	}
	return fmt.Sprintf("%d rows; %.6g%% intervals", r.Rows, 100*r.Level)
}

// Value shows that of a result.
func Value(res assay.Result) string {
	if res.Reason != "" {
		return "undefined"
	}
	return Number(res.Value)
}
