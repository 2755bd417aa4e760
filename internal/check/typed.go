package check

import (
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/plan"
)

// untype leaves Coded, Time and Decimal columns only where they are read as such: in those to slice by, and Coded group ids.
func (ch *Checker) untype() {
	p := ch.plan
	if ch.rows.Columns[Group].Kind != column.Coded {
		ch.untypeAll(ch.rows.Columns[Group:Group+1], false)
	}
	ch.untypeAll(ch.rows.Columns[Weight:Key], true)
	ch.untypeAll(ch.rows.Columns[Key:Key+1], false)
	ch.untypeAll(ch.rows.Labels(p), p.NeedsLabel && p.LabelsAs == plan.AsNumbers && p.IgnoreLabel == "")
	ch.untypeAll(ch.rows.Scores(p), p.LabelsAs != plan.AsCodes)
}

// untypeAll writes such columns out as text, but for decimals that would only be parsed again as numbers.
func (ch *Checker) untypeAll(columns []column.Column, areNumbers bool) {
	for i, c := range columns {
		switch {
		case c.Kind == column.Decimal && areNumbers:
			columns[i] = c.With(column.Of(ch.scratch.Widen(c)))
			columns[i].Missing = c.Missing
		case c.Kind.IsText():
			columns[i] = ch.scratch.Plain(c)
		}
	}
}

// oddIDs is the key of whether a dictionary has a text that checkTextIDs must find the rows of.
type oddIDs struct{}

func hasOddIDs(d *column.Dictionary) bool {
	return column.Derive(d, oddIDs{}, func() bool {
		return slices.ContainsFunc(d.Texts(), func(id string) bool { return len(id) > groupid.MaxBytes || id == "NA" })
	})
}
