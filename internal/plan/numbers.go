package plan

import (
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/suggest"
)

// numbers returns c as Uint8, Float32 or Float64, without changing a value.
func (w *Worker) numbers(c column.Column, role string) column.Column {
	var out column.Column
	switch c.Kind {
	case column.None, column.Uint8, column.Float32, column.Float64:
		return c
	case column.String:
		out = column.Of(w.parse(c, role))
	default:
		var small bool
		if out, small = c.SmallInts(&w.work.Scratch); small {
			break
		}
		out = column.Of(w.widen(c))
		if lo, hi, _ := out.Bounds(); max(-lo, hi) >= 1<<53 {
			w.checkExact(c, role)
		}
	}
	out.Missing = c.Missing
	return c.With(out)
}

func (w *Worker) parse(c column.Column, role string) []float64 {
	values := column.Take[float64](&w.work.Scratch, c.Len())
	for i, text := range column.As[string](c) {
		v, ok := number.Cell(text)
		if values[i] = v; ok || c.IsMissing(i) {
			continue
		}
		if w.isFirstFault(i) {
			w.refuse(c, i, "%s %s is not a number; %s", role, suggest.Quote(text), textCure(text, role))
		}
	}
	return values
}

func textCure(text, role string) string {
	_, commaDecimal := number.Parse(strings.Replace(text, ",", ".", 1))
	switch {
	case commaDecimal:
		return "write it with a decimal point and no comma"
	case slices.Contains([]string{"na", "n/a", "#n/a", "null", "none", `\n`}, strings.ToLower(strings.TrimSpace(text))):
		return "leave a missing value empty, and drop its row with --missing skip"
	case role == "label":
		return "if the column names classes, name the positive one with --positive, or all with --classes"
	}
	return "correct it, or name another column"
}

// checkExact refuses integers that float64 would round, since they could tie.
func (w *Worker) checkExact(c column.Column, role string) {
	for i := range c.Len() {
		if !c.IsMissing(i) && c.Rounded(i) {
			w.refuse(c, i, "%s %s has more digits than a float64 holds; subtract an offset, or store the column as floats", role, c.Text(i))
			return
		}
	}
}
