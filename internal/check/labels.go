package check

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/distinct"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/suggest"
)

// Negatives is the first two ways in which a chunk writes a label that is not
// positive. All input must keep to one: -1 or 0, or one value beside Config.Positive.
// Value is "" where there is none.
type Negatives [2]Sighting

// note keeps the earliest sightings, even if several columns are searched in turn.
func (n *Negatives) note(value string, row int) {
	i := slices.IndexFunc(n[:], func(s Sighting) bool { return s.Value == value || s.Value == "" })
	if i < 0 {
		i = 1 // A third value may displace the later one.
	}
	if n[i].Value != "" && n[i].Row <= row {
		return
	}
	n[i] = Sighting{value, row}
	if n[1].Value != "" && n[1].Row < n[0].Row {
		n[0], n[1] = n[1], n[0]
	}
}

// Clash words the refusal of a negative label that differs from the one seen before.
func Clash(p *plan.Plan, value, before, where string) string {
	if p.Positive == "" {
		const cure = "so it is unclear which rows are negative; use one of -1 and 0 throughout, or leave out the rows of -1 with --ignore-label -1, or for one metric with :labels=sign"
		if value == "-1" {
			return fmt.Sprintf("label -1 comes after labels from 0 to 1%s, %s", where, cure)
		}
		return fmt.Sprintf("a label from 0 to 1 comes after label -1%s, %s", where, cure)
	}
	cure := "correct it, or check --positive"
	if best, ok := suggest.Nearest(p.Positive, []string{before, value}); ok {
		cure = fmt.Sprintf("correct it, or did you mean --positive %s?", suggest.Quote(best))
	}
	if plan.IsNA(value) || plan.IsNA(before) {
		cure = "if NA is a missing label, drop such rows with --missing skip"
	}
	cure += cmp.Or(plan.IgnoreCure(value), plan.IgnoreCure(before))
	return fmt.Sprintf("label %s is a third value beside the positive %s and the negative %s%s; %s",
		suggest.Quote(value), suggest.Quote(p.Positive), suggest.Quote(before), where, cure)
}

// checkLabels leaves each column of labels as Uint8 if they all fit, and else as Float64.
func (ch *Checker) checkLabels() {
	if !ch.plan.NeedsLabel {
		return
	}
	labels := ch.rows.Labels(ch.plan)
	shows := ch.rows.Columns[Shows]
	for i, c := range labels {
		switch ch.plan.LabelsAs {
		case plan.AsCodes:
			labels[i] = ch.classCodes(c, labelRole)
		case plan.AsPositive:
			labels[i] = c.With(column.Of(ch.matchPositive(c)))
		default:
			labels[i] = ch.narrow(c)
			ch.apply(ch.plan.LabelRules, labels[i], true)
			if ch.plan.TakesMinusOne || ch.plan.ClickUser != "" && shows.Kind == column.None {
				ch.noteNegatives(labels[i])
			}
		}
		labels[i].Missing = c.Missing
		if ch.plan.ClickUser != "" && ch.plan.PositiveClass < 0 {
			ch.checkClicks(labels[i], shows)
		}
	}
}

func (ch *Checker) noteNegatives(c column.Column) {
	if c.Kind == column.Uint8 {
		if row := bytes.IndexByte(c.Bytes(), 0); row >= 0 {
			ch.verdict.Negatives.note("0", ch.given(row))
		}
		return
	}
	labels := column.As[float64](c)
	if row := slices.Index(labels, -1); row >= 0 {
		ch.verdict.Negatives.note("-1", ch.given(row))
	}
	if row := slices.IndexFunc(labels, func(y float64) bool { return y >= 0 && y < 1 }); row >= 0 {
		ch.verdict.Negatives.note("0", ch.given(row))
	}
}

func (ch *Checker) checkClicks(c, shows column.Column) {
	limits := ch.scratch.Widen(shows)
	for i, y := range ch.scratch.Widen(c) {
		if limits == nil && (y < 0 || y > 1) && y != -1 {
			ch.refuse(c, i, "label %s is not from 0 to 1, and %s takes a row as shown once; name the column of shows with --shows",
				c.Text(i), ch.plan.ClickUser)
			return
		}
		if limits != nil && limits[i] >= 0 && (y < 0 || y > limits[i]) {
			ch.refuse(c, i, "%s clicks are not from 0 to the %s shows in column %q; correct one of them", c.Text(i), shows.Text(i), shows.Name)
			return
		}
	}
}

func (ch *Checker) narrow(c column.Column) column.Column {
	if c.Kind == column.Uint8 {
		return c
	}
	wide := ch.scratch.Widen(c)
	small := column.Take[uint8](&ch.scratch, c.Len())
	for i, y := range wide {
		small[i] = uint8(int64(y))
		if float64(small[i]) != y {
			return c.With(column.Of(wide))
		}
	}
	return c.With(column.Of(small))
}

// matchPositive returns 1 where the label is Config.Positive, and else 0.
func (ch *Checker) matchPositive(c column.Column) []uint8 {
	class := column.Take[uint8](&ch.scratch, c.Len())
	positive := plan.Canonical(ch.plan.Positive)
	classOf := func(row int) uint8 {
		value := plan.Canonical(c.Text(row))
		_, named := ch.plan.ClassNumbers[value]
		if !named && len(ch.plan.NamedClasses) > 0 {
			ch.refuseClass(c, row, labelRole)
		}
		if value != positive && !ch.plan.ManyNegatives {
			ch.verdict.Negatives.note(strings.Clone(value), ch.given(row))
		}
		return uint8(kernel.Bit(value == positive))
	}
	switch {
	case ch.plan.ManyNegatives:
		all := distinct.Values(c, &ch.scratch)
		of := column.Take[uint8](&ch.scratch, len(all.Texts))[:0]
		for row, key := range all.Keys {
			if int(key) == len(of) { // Texts are numbered in the order first seen.
				of = append(of, classOf(row))
			}
			class[row] = of[key]
		}
	case c.Kind == column.String:
		classify(class, column.As[string](c), classOf)
	case c.Kind == column.Int64 || c.Kind == column.Uint64:
		classify(class, column.As[uint64](c), classOf)
	default:
		classify(class, ch.scratch.Widen(c), classOf)
	}
	return class
}

// classify calls classOf only for values that it has not met lately.
func classify[T comparable](class []uint8, values []T, classOf func(row int) uint8) {
	var last [2]T
	var known [2]bool
	for i, v := range values {
		c := slices.Index(last[:], v)
		if c >= 0 && known[c] {
			class[i] = uint8(c)
			continue
		}
		class[i] = classOf(i)
		last[class[i]], known[class[i]] = v, true
	}
}
