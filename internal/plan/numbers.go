package plan

import (
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/suggest"
	"github.com/assay-eval/assay/metric"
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
		out, small = c.SmallInts(&w.work.Scratch)
		if small {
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
		values[i] = v
		if ok || c.IsMissing(i) {
			continue
		}
		if w.isFirstFault(i) {
			w.refuse(c, i, "%s %s is not a number; %s", role, suggest.Quote(text), w.plan.textCure(text, role))
		}
	}
	return values
}

func (p *Plan) textCure(text, role string) string {
	_, commaDecimal := number.Parse(strings.Replace(text, ",", ".", 1))
	switch {
	case commaDecimal:
		return "write it with a decimal point and no comma"
	case slices.Contains([]string{"na", "n/a", "#n/a", "null", "none", `\n`}, strings.ToLower(strings.TrimSpace(text))):
		return "leave a missing value empty, and drop its row with --missing skip"
	case role == labelRole && p.mayTakeClasses():
		return "if the predictions are classes too, say --pred-is class; if they are scores, name the positive class with --positive, or all with --classes"
	case role == labelRole:
		return "if the column names classes, name the positive one with --positive, or all with --classes"
	case role == scoreRole && p.mayTakeClasses():
		return "if the column holds predicted classes, say --pred-is class"
	}
	return "correct it, or name another column"
}

// mayTakeClasses reports whether the metrics and columns would also do for predicted classes.
func (p *Plan) mayTakeClasses() bool {
	if p.PredIs != Scores || p.LabelColumns > 1 || p.ScoreColumns() > len(p.Models) {
		return false
	}
	return slices.ContainsFunc(p.Specs, decides)
}

// decides reports whether a spec turns scores into predicted classes.
func decides(spec *metric.Spec) bool {
	switch spec.Read.(type) {
	case metric.OverOutcomes:
		return true
	case metric.OverClassPairs:
		return false
	}
	return spec.Label == metric.Class && spec.Score == metric.Ordered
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
