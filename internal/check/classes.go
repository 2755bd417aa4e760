package check

import (
	"math"
	"strings"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/distinct"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/suggest"
)

// classNumbers returns each label's class, or NaN where it is missing.
func (ch *Checker) classNumbers(c column.Column) column.Column {
	if c.Kind != column.String && !ch.plan.NumericNames {
		return ch.numbers(c, labelRole)
	}
	all := distinct.Values(c, &ch.scratch)
	of := column.Take[float64](&ch.scratch, len(all.Texts))
	for key, text := range all.Texts {
		var named bool
		of[key], named = ch.plan.ClassOf(text)
		ch.verdict.Clues.NamedLabels = ch.verdict.Clues.NamedLabels || named
	}
	values := column.Take[float64](&ch.scratch, c.Len())
	for i, key := range all.Keys {
		values[i] = of[key]
		if math.IsInf(values[i], 1) {
			ch.refuseClass(c, i, labelRole)
		}
	}
	return c.With(column.Of(values))
}

func (ch *Checker) refuseClass(c column.Column, row int, role string) {
	if !ch.isFirstFault(row) {
		return
	}
	text := c.Text(row)
	ch.refuse(c, row, "%s %s is not one of the classes, which are named by --classes or else by the score columns; %s%s",
		role, suggest.Quote(text), suggest.Cure(text, ch.plan.NamedClasses), plan.IgnoreCure(text))
}

// A ClassSighting is the first row of a column that has a class.
type ClassSighting struct {
	plan.Class
	Row    int
	Column string
}

// classCodes returns the code of each row's class. No row of c is missing.
func (ch *Checker) classCodes(c column.Column, role string) column.Column {
	all := distinct.Values(c, &ch.scratch)
	of := column.Take[float64](&ch.scratch, len(all.Texts))[:0]
	codes := column.Take[float64](&ch.scratch, c.Len())
	for row, key := range all.Keys {
		if int(key) == len(of) { // Texts are numbered in the order first seen.
			of = append(of, ch.sightClass(c, row, role).Code())
		}
		codes[row] = of[key]
	}
	return c.With(column.Of(codes))
}

func (ch *Checker) sightClass(c column.Column, row int, role string) plan.Class {
	if !ch.isFirstFault(row) { // The chunk is refused, and may have a class for each row.
		return plan.Class{}
	}
	class := plan.Class{Name: strings.Clone(plan.Canonical(c.Text(row))), Labelled: role == labelRole, Predicted: role != labelRole}
	_, named := ch.plan.ClassNumbers[class.Name]
	v, isNumber := number.Parse(class.Name)
	switch {
	case named:
	case len(ch.plan.NamedClasses) > 0:
		ch.refuseClass(c, row, role)
	case isNumber && v != math.Trunc(v):
		ch.refuse(c, row, "%s %s has a fraction; if these are scores, leave out --pred-is, and if they are classes, name them with --classes", role, c.Text(row))
	case len(class.Name) > groupid.MaxBytes:
		ch.refuse(c, row, "the %s is longer than %d bytes; name a column of classes", role, groupid.MaxBytes)
	}
	ch.verdict.Classes = append(ch.verdict.Classes, ClassSighting{class, ch.given(row), strings.Clone(c.Name)})
	return class
}
