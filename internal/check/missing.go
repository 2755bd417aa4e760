package check

import (
	"math"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/plan"
)

// What messages call the values of a column.
const (
	labelRole = "label"
	scoreRole = "score"
	classRole = "predicted class"
)

// findMissing marks the rows where c has no value. For floats it returns the bounds, which the same pass finds.
func (ch *Checker) findMissing(c column.Column, role string) plan.ValueRange {
	return ch.eachMissing(c, role, func(row int) { ch.markMissing(c, row, role) })
}

func (ch *Checker) eachMissing(c column.Column, role string, mark func(row int)) plan.ValueRange {
	for i, missing := range c.Missing {
		if missing {
			mark(i)
		}
	}
	e := plan.EmptyRange
	switch {
	case c.Kind == column.String && (role == labelRole || role == classRole):
		for i, text := range column.As[string](c) {
			if ch.isMissingClass(text) {
				mark(i)
			}
		}
	case c.Kind == column.Float32 || c.Kind == column.Float64:
		var nan bool
		e.Lo, e.Hi, nan = c.Bounds()
		if !nan {
			break
		}
		for i, v := range ch.scratch.Widen(c) {
			if math.IsNaN(v) {
				mark(i)
			}
		}
	}
	return e
}

// isMissingClass reports whether a label or a predicted class that is text says that there is none.
func (ch *Checker) isMissingClass(text string) bool {
	text = strings.TrimSpace(text)
	if text != "NA" {
		return text == "" || len(text) == 3 && strings.EqualFold(text, "nan")
	}
	p := ch.plan
	_, named := p.ClassNumbers[text]
	if named || plan.IsNA(p.Positive) {
		return false
	}
	// It may be the one class beside the positive, as in EU and NA, unless missing values are expected.
	mayBeNegative := !p.NeedsLabel || p.LabelsAs == plan.AsPositive && len(p.NamedClasses) == 0 && !p.ManyNegatives
	if mayBeNegative && !p.SkipMissing {
		return false
	}
	ch.verdict.Clues.SkippedNA = true
	return true
}

func (ch *Checker) markMissing(c column.Column, row int, role string) {
	ch.drop(row)
	ch.refuseMissing(c, row, role)
}

func (ch *Checker) refuseMissing(c column.Column, row int, role string) {
	if !ch.plan.SkipMissing && ch.isFirstFault(row) {
		ch.refuse(c, row, "the %s is missing or NaN; fill it in, or drop such rows with --missing skip", role)
	}
}

func (ch *Checker) drop(row int) {
	if ch.missing == nil {
		ch.missing = ch.noMarks(ch.rows.Len)
	}
	ch.missing[row] = true
}

func (ch *Checker) noMarks(rows int) []bool {
	marks := column.Take[bool](&ch.scratch, rows)
	clear(marks)
	return marks
}

// dropMissing runs even if a missing value is a fault, since another may come earlier.
func (ch *Checker) dropMissing() {
	if ch.missing == nil {
		return
	}
	rows := column.Take[uint32](&ch.scratch, ch.rows.Len)[:0]
	for i, missing := range ch.missing {
		if !missing {
			rows = append(rows, uint32(i))
		}
	}
	ch.verdict.Dropped = ch.rows.Len - len(rows)
	ch.keep(rows)
}

// maskLabels converts the labels of a multi-label target, of which a row may lack some. Those become
// positive, so that they pass every check, and stay marked as Missing. A row that lacks all is dropped.
func (ch *Checker) maskLabels(labels []column.Column) {
	lacking := column.Take[uint32](&ch.scratch, ch.rows.Len)
	clear(lacking)
	for i, c := range labels {
		labels[i] = ch.maskLabel(c)
		for row, masked := range labels[i].Missing {
			if masked {
				lacking[row]++
			}
		}
	}
	for row, n := range lacking {
		if int(n) == len(labels) {
			ch.drop(row)
		}
	}
}

func (ch *Checker) maskLabel(c column.Column) column.Column {
	masked := ch.ignored(c)
	mark := func(row int) {
		if !masked[row] {
			masked[row] = true
			ch.refuseMissing(c, row, labelRole)
			ch.verdict.Clues.Masked++
		}
	}
	ch.eachMissing(c, labelRole, mark)
	c.Missing = masked
	if ch.plan.LabelsAs == plan.AsNumbers {
		c = ch.numbers(c, labelRole)
		ch.eachMissing(c, labelRole, mark)
	}
	if !slices.Contains(masked, true) {
		c.Missing = nil
		return c
	}
	filled := c.With(ch.positiveWhereMissing(c))
	filled.Missing = masked
	return filled
}

func (ch *Checker) positiveWhereMissing(c column.Column) column.Column {
	if ch.plan.LabelsAs == plan.AsPositive {
		texts := column.Take[string](&ch.scratch, c.Len())
		for i, missing := range c.Missing {
			texts[i] = ch.plan.Positive
			if !missing {
				texts[i] = c.Text(i)
			}
		}
		return column.Of(texts)
	}
	values := column.Take[float64](&ch.scratch, c.Len())
	c.Widen(values)
	for i, missing := range c.Missing {
		if missing {
			values[i] = 1
		}
	}
	return column.Of(values)
}
