package plan

import (
	"math"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/number"
)

// What messages call the values of a column.
const (
	labelRole = "label"
	scoreRole = "score"
	classRole = "predicted class"
)

// findMissing marks the rows where c has no value. For floats it returns the bounds, which the same pass finds.
func (w *Worker) findMissing(c column.Column, role string) extent {
	return w.eachMissing(c, role, func(row int) { w.markMissing(c, row, role) })
}

func (w *Worker) eachMissing(c column.Column, role string, mark func(row int)) extent {
	for i, missing := range c.Missing {
		if missing {
			mark(i)
		}
	}
	e := noExtent
	switch {
	case c.Kind == column.String && (role == labelRole || role == classRole):
		for i, text := range column.As[string](c) {
			if w.isMissingClass(text) {
				mark(i)
			}
		}
	case c.Kind == column.Float32 || c.Kind == column.Float64:
		var nan bool
		e.lo, e.hi, nan = c.Bounds()
		if !nan {
			break
		}
		for i, v := range w.widen(c) {
			if math.IsNaN(v) {
				mark(i)
			}
		}
	}
	return e
}

// isMissingClass reports whether a label or a predicted class that is text says that there is none.
func (w *Worker) isMissingClass(text string) bool {
	text = strings.TrimSpace(text)
	if text != "NA" {
		return text == "" || len(text) == 3 && strings.EqualFold(text, "nan")
	}
	p := w.plan
	_, named := p.numbers[text]
	if named || isNA(p.Positive) {
		return false
	}
	// It may be the one class beside the positive, as in EU and NA, unless missing values are expected.
	mayBeNegative := !p.NeedsLabel || p.labelsAs == asPositive && len(p.names) == 0 && !p.manyNegatives
	if mayBeNegative && !p.SkipMissing {
		return false
	}
	w.verdict.Clues.SkippedNA = true
	return true
}

func (w *Worker) markMissing(c column.Column, row int, role string) {
	w.drop(row)
	w.refuseMissing(c, row, role)
}

func (w *Worker) refuseMissing(c column.Column, row int, role string) {
	if !w.plan.SkipMissing && w.isFirstFault(row) {
		w.refuse(c, row, "the %s is missing or NaN; fill it in, or drop such rows with --missing skip", role)
	}
}

func (w *Worker) drop(row int) {
	if w.missing == nil {
		w.missing = w.noMarks(w.rows.Len)
	}
	w.missing[row] = true
}

func (w *Worker) noMarks(rows int) []bool {
	marks := column.Take[bool](&w.work.Scratch, rows)
	clear(marks)
	return marks
}

// dropMissing runs even if a missing value is a fault, since another may come earlier.
func (w *Worker) dropMissing() {
	if w.missing == nil {
		return
	}
	rows := column.Take[uint32](&w.work.Scratch, w.rows.Len)[:0]
	for i, missing := range w.missing {
		if !missing {
			rows = append(rows, uint32(i))
		}
	}
	w.verdict.Dropped = w.rows.Len - len(rows)
	w.keep(rows)
}

// maskLabels converts the labels of a multi-label target, of which a row may lack some. Those become
// positive, so that they pass every check, and stay marked as Missing. A row that lacks all is dropped.
func (w *Worker) maskLabels(labels []column.Column) {
	lacking := column.Take[uint32](&w.work.Scratch, w.rows.Len)
	clear(lacking)
	for i, c := range labels {
		labels[i] = w.maskLabel(c)
		for row, masked := range labels[i].Missing {
			if masked {
				lacking[row]++
			}
		}
	}
	for row, n := range lacking {
		if int(n) == len(labels) {
			w.drop(row)
		}
	}
}

func (w *Worker) maskLabel(c column.Column) column.Column {
	masked := w.ignored(c)
	mark := func(row int) {
		if !masked[row] {
			masked[row] = true
			w.refuseMissing(c, row, labelRole)
			w.verdict.Clues.Masked++
		}
	}
	w.eachMissing(c, labelRole, mark)
	c.Missing = masked
	if w.plan.labelsAs == asNumbers {
		c = w.numbers(c, labelRole)
		w.eachMissing(c, labelRole, mark)
	}
	if !slices.Contains(masked, true) {
		c.Missing = nil
		return c
	}
	filled := c.With(w.positiveWhereMissing(c))
	filled.Missing = masked
	return filled
}

func (w *Worker) positiveWhereMissing(c column.Column) column.Column {
	if w.plan.labelsAs == asPositive {
		texts := column.Take[string](&w.work.Scratch, c.Len())
		for i, missing := range c.Missing {
			texts[i] = w.plan.Positive
			if !missing {
				texts[i] = c.Text(i)
			}
		}
		return column.Of(texts)
	}
	values := column.Take[float64](&w.work.Scratch, c.Len())
	c.Widen(values)
	for i, missing := range c.Missing {
		if missing {
			values[i] = 1
		}
	}
	return column.Of(values)
}

// ignored marks the rows whose label is Config.IgnoreLabel.
func (w *Worker) ignored(c column.Column) []bool {
	marks := w.noMarks(c.Len())
	if w.plan.IgnoreLabel == "" {
		return marks
	}
	text := canonical(w.plan.IgnoreLabel)
	value, isNumber := number.Cell(text)
	switch {
	case c.Kind == column.String:
		all := w.distinct(c, c.Text)
		matches := column.Take[bool](&w.work.Scratch, len(all.texts))
		for key, own := range all.texts {
			matches[key] = canonical(own) == text
		}
		for i, key := range all.keys {
			marks[i] = matches[key]
		}
	case isNumber:
		if c.Kind == column.Float32 {
			value = float64(float32(value))
		}
		for i, y := range w.widen(c) {
			marks[i] = y == value && !c.IsMissing(i)
		}
	}
	if isNumber && math.IsNaN(value) { // A reader has turned NA or nan into a missing value.
		w.eachMissing(c, "", func(row int) { marks[row] = true })
	}
	return marks
}

// sayNoToIgnored rules out the rows that have Config.IgnoreLabel: as all their labels if the others can be kept, and else as any.
func (w *Worker) sayNoToIgnored(said []uint8) {
	labels := w.rows.labels(w.plan)
	if labels[0].Kind == column.None {
		return
	}
	counts := column.Take[uint32](&w.work.Scratch, len(said))
	least := uint32(1)
	clear(counts)
	if w.plan.masks {
		least = uint32(len(labels))
	}
	for _, c := range labels {
		for i, ignored := range w.ignored(c) {
			if ignored {
				counts[i]++
			}
		}
	}
	for i, n := range counts {
		if n >= least {
			said[i] = No
		}
	}
}

// ignoreCure adds to a refusal if the label is one that commonly marks padding or a row without a label.
func ignoreCure(label string) string {
	if !slices.Contains([]string{"-100", "-1", "-99", "-999", "-9999", "255"}, canonical(label)) {
		return ""
	}
	return "; if it marks rows to leave out, say --ignore-label " + canonical(label)
}
