package check

import (
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/suggest"
)

// convert makes numbers of the columns that hold them, and finds missing values.
func (ch *Checker) convert() {
	ch.convertLabels()
	ch.convertScores()
	ch.convertNumbers(Weight, "weight")
	ch.convertNumbers(Shows, "count of shows")
	ch.convertNumbers(Event, "event")
	ch.convertNumbers(Upper, "high end")
	ch.convertNumbers(Popularity, "popularity")
	ch.convertNumbers(Run, "run")
	ch.findMissing(ch.rows.Columns[Item], "item")
	ch.findMissing(ch.rows.Columns[Group], "group")
	ch.findMissing(ch.rows.Columns[Key], "key")
}

func (ch *Checker) convertNumbers(place int, role string) {
	ch.rows.Columns[place] = ch.numbers(ch.rows.Columns[place], role)
	ch.findMissing(ch.rows.Columns[place], role)
}

func (ch *Checker) convertLabels() {
	labels := ch.rows.Labels(ch.plan)
	if ch.plan.MasksLabels && ch.plan.NeedsLabel {
		ch.maskLabels(labels)
		return
	}
	for i, c := range labels {
		switch {
		case c.Kind == column.None || !ch.plan.NeedsLabel:
		case ch.plan.LabelsAs == plan.AsClasses:
			labels[i] = ch.classNumbers(c)
		case ch.plan.LabelsAs == plan.AsNumbers:
			labels[i] = ch.numbers(c, labelRole)
		}
		ch.findMissing(labels[i], labelRole)
		labels[i].Missing = nil // Those rows are dropped.
	}
}

func (ch *Checker) convertScores() {
	scores := ch.rows.Scores(ch.plan)
	for i, c := range scores {
		if ch.plan.LabelsAs == plan.AsCodes {
			ch.findMissing(c, classRole)
			ch.rows.Bounds = append(ch.rows.Bounds, plan.EmptyRange)
			continue
		}
		scores[i] = ch.numbers(c, scoreRole)
		if scores[i].Kind == column.Uint8 {
			scores[i] = c.With(column.Of(ch.scratch.Widen(scores[i])))
			scores[i].Missing = c.Missing
		}
		ch.rows.Bounds = append(ch.rows.Bounds, ch.findMissing(scores[i], scoreRole))
	}
}

// numbers returns c as Uint8, Float32 or Float64, without changing a value.
func (ch *Checker) numbers(c column.Column, role string) column.Column {
	var out column.Column
	switch c.Kind {
	case column.None, column.Uint8, column.Float32, column.Float64:
		return c
	case column.String:
		out = column.Of(ch.parse(c, role))
	default:
		var small bool
		out, small = c.SmallInts(&ch.scratch)
		if small {
			break
		}
		out = column.Of(ch.scratch.Widen(c))
		if lo, hi, _ := out.Bounds(); max(-lo, hi) >= 1<<53 {
			ch.checkExact(c, role)
		}
	}
	out.Missing = c.Missing
	return c.With(out)
}

func (ch *Checker) parse(c column.Column, role string) []float64 {
	values := column.Take[float64](&ch.scratch, c.Len())
	for i, text := range column.As[string](c) {
		v, ok := number.Cell(text)
		values[i] = v
		if ok || c.IsMissing(i) {
			continue
		}
		if ch.isFirstFault(i) {
			ch.refuse(c, i, "%s %s is not a number; %s", role, suggest.Quote(text), textCure(ch.plan, text, role))
		}
	}
	return values
}

func textCure(p *plan.Plan, text, role string) string {
	_, commaDecimal := number.Parse(strings.Replace(text, ",", ".", 1))
	switch {
	case commaDecimal:
		return "write it with a decimal point and no comma"
	case slices.Contains([]string{"na", "n/a", "#n/a", "null", "none", `\n`}, strings.ToLower(strings.TrimSpace(text))):
		return "leave a missing value empty, and drop its row with --missing skip"
	case role == labelRole && mayTakeClasses(p):
		return "if the predictions are classes too, say --pred-is class; if they are scores, name the positive class with --positive, or all with --classes"
	case role == labelRole:
		return "if the column names classes, name the positive one with --positive, or all with --classes"
	case role == scoreRole && mayTakeClasses(p):
		return "if the column holds predicted classes, say --pred-is class"
	}
	return "correct it, or name another column"
}

// mayTakeClasses reports whether the metrics and columns would also do for predicted classes.
func mayTakeClasses(p *plan.Plan) bool {
	if p.PredIs != plan.Scores || p.LabelColumns > 1 || p.ScoreColumns() > len(p.Models) {
		return false
	}
	return slices.ContainsFunc(p.Specs, plan.Decides)
}

// checkExact refuses integers that float64 would round, since they could tie.
func (ch *Checker) checkExact(c column.Column, role string) {
	for i := range c.Len() {
		if !c.IsMissing(i) && c.Rounded(i) {
			ch.refuse(c, i, "%s %s has more digits than a float64 holds; subtract an offset, or store the column as floats", role, c.Text(i))
			return
		}
	}
}
