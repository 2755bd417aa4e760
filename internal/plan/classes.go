package plan

import (
	"math"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/suggest"
)

// classNumbers returns each label's class, or NaN where it is missing.
func (w *Worker) classNumbers(c column.Column) column.Column {
	if c.Kind != column.String && !w.plan.numeric {
		return w.numbers(c, labelRole)
	}
	all := w.distinct(c, c.Text)
	of := column.Take[float64](&w.work.Scratch, len(all.texts))
	for key, text := range all.texts {
		var named bool
		of[key], named = w.plan.classOf(text)
		w.verdict.Clues.NamedLabels = w.verdict.Clues.NamedLabels || named
	}
	values := column.Take[float64](&w.work.Scratch, c.Len())
	for i, key := range all.keys {
		values[i] = of[key]
		if math.IsInf(values[i], 1) {
			w.refuseClass(c, i, labelRole)
		}
	}
	return c.With(column.Of(values))
}

// classOf returns the number of a label's class: NaN if it is missing, and +Inf if there is no such class.
func (l *labelling) classOf(text string) (class float64, named bool) {
	class, named = l.numbers[canonical(text)]
	if named {
		return class, true
	}
	if isNA(text) {
		return math.NaN(), false
	}
	v, isNumber := number.Cell(text)
	if isNumber && (!l.numeric || math.IsNaN(v)) {
		return v, false
	}
	return math.Inf(1), false
}

func (w *Worker) refuseClass(c column.Column, row int, role string) {
	if !w.isFirstFault(row) {
		return
	}
	text := c.Text(row)
	w.refuse(c, row, "%s %s is not one of the classes, which are named by --classes or else by the score columns; %s%s",
		role, suggest.Quote(text), suggest.Cure(text, w.plan.names), ignoreCure(text))
}
