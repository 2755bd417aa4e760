package plan

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/number"
)

// Canonical gives one text to the spellings of a value, such as 1, 1.0 and true.
func Canonical(text string) string {
	text = strings.TrimSpace(text)
	if _, _, ok := number.Integer(text); ok {
		return text
	}
	v, ok := number.Cell(text)
	if !ok || math.IsNaN(v) {
		return text
	}
	return strconv.FormatFloat(v+0, 'f', -1, 64)
}

// IsNumber reports whether text spells one.
func IsNumber(text string) bool {
	_, ok := number.Cell(text)
	return ok && !IsNA(text)
}

// IsNA reports whether text is how R writes a missing value.
func IsNA(text string) bool { return strings.TrimSpace(text) == "NA" }

// IgnoreCure adds to a refusal if the label is one that commonly marks padding or a row without a label.
func IgnoreCure(label string) string {
	if !slices.Contains([]string{"-100", "-1", "-99", "-999", "-9999", "255"}, Canonical(label)) {
		return ""
	}
	return "; if it marks rows to leave out, say --ignore-label " + Canonical(label)
}
