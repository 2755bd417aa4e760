package render

import (
	"fmt"
	"maps"
	"math"
	"strconv"

	"github.com/assay-eval/assay"
)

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
	low := figure(res, prefix+"_low", format)
	if low == "" {
		return ""
	}
	return low + " to " + figure(res, prefix+"_high", format)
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
	"verdict", "gain", "gain_error", "degrees", "baseline_value", "baseline_rows",
}

// otherDetails leaves out those of intervals, which have columns of their own or are for programs.
func otherDetails(res assay.Result) map[string]any {
	if _, compared := res.Details["method"]; !compared {
		return res.Details
	}
	details := maps.Clone(res.Details)
	for _, key := range intervalDetails {
		delete(details, key)
	}
	return details
}

func verdictOf(res assay.Result) string {
	verdict, _ := res.Details["verdict"].(string)
	return verdict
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
	text := make([]byte, 0, 128)
	for i, entry := range sortedEntries(m, make([]entry[T], 0, 8)) {
		if i > 0 {
			text = append(text, ' ')
		}
		text = append(text, entry.key...)
		text = append(text, '=')
		text = appendShort(text, entry.value)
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
			return append(text, number(v)...)
		}
		return strconv.AppendFloat(text, v, 'g', 6, 64)
	}
	return append(text, fmt.Sprint(value)...)
}
