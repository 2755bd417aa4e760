package plan

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/suggest"
)

// Negatives is the first two ways in which a chunk writes a label that is not
// positive. All input must keep to one: -1 or 0, or one value beside Config.Positive.
// Value is "" where there is none.
type Negatives [2]Sighting

// A Sighting is the first row with some value.
type Sighting struct {
	Value string
	Row   int
}

// note keeps the earliest sightings, even if several columns are searched in turn.
func (n *Negatives) note(value string, row int) {
	i := slices.IndexFunc(n[:], func(s Sighting) bool { return s.Value == value || s.Value == "" })
	if i < 0 && row < n[1].Row || i >= 0 && (n[i].Value == "" || row < n[i].Row) {
		n[min(uint(i), 1)] = (Sighting{value, row})
		if n[1].Value != "" && n[1].Row < n[0].Row {
			n[0], n[1] = n[1], n[0]
		}
	}
}

// Clash words the refusal of a negative label that differs from the one seen before.
func (p *Plan) Clash(value, before, where string) string {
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
	if isNA(value) || isNA(before) {
		cure = "if NA is a missing label, drop such rows with --missing skip"
	}
	cure += cmp.Or(ignoreCure(value), ignoreCure(before))
	return fmt.Sprintf("label %s is a third value beside the positive %s and the negative %s%s; %s",
		suggest.Quote(value), suggest.Quote(p.Positive), suggest.Quote(before), where, cure)
}

// checkLabels leaves each column of labels as Uint8 if they all fit, and else as Float64.
func (w *Worker) checkLabels() {
	if !w.plan.NeedsLabel {
		return
	}
	labels := w.rows.labels(w.plan)
	shows := w.rows.Columns[Shows]
	for i, c := range labels {
		switch w.plan.labelsAs {
		case asCodes:
			labels[i] = w.classCodes(c, labelRole)
		case asPositive:
			labels[i] = c.With(column.Of(w.matchPositive(c)))
		default:
			labels[i] = w.narrow(c)
			w.apply(w.plan.labelRules, labels[i], true)
			if w.plan.signed || w.plan.clicks != "" && shows.Kind == column.None {
				w.noteNegatives(labels[i])
			}
		}
		labels[i].Missing = c.Missing
		if w.plan.clicks != "" && w.plan.positive < 0 {
			w.checkClicks(labels[i], shows)
		}
	}
}

func (w *Worker) noteNegatives(c column.Column) {
	if c.Kind == column.Uint8 {
		if row := bytes.IndexByte(c.Bytes(), 0); row >= 0 {
			w.verdict.Negatives.note("0", w.given(row))
		}
		return
	}
	labels := column.As[float64](c)
	if row := slices.Index(labels, -1); row >= 0 {
		w.verdict.Negatives.note("-1", w.given(row))
	}
	if row := slices.IndexFunc(labels, func(y float64) bool { return y >= 0 && y < 1 }); row >= 0 {
		w.verdict.Negatives.note("0", w.given(row))
	}
}

func (w *Worker) checkClicks(c, shows column.Column) {
	limits := w.optional(shows)
	for i, y := range w.widen(c) {
		switch {
		case limits == nil && (y < 0 || y > 1) && y != -1:
			w.refuse(c, i, "label %s is not from 0 to 1, and %s takes a row as shown once; name the column of shows with --shows", c.Text(i), w.plan.clicks)
		case limits != nil && limits[i] >= 0 && (y < 0 || y > limits[i]):
			w.refuse(c, i, "%s clicks are not from 0 to the %s shows in column %q; correct one of them", c.Text(i), shows.Text(i), shows.Name)
		default:
			continue
		}
		return
	}
}

func (w *Worker) narrow(c column.Column) column.Column {
	if c.Kind == column.Uint8 {
		return c
	}
	wide := w.widen(c)
	small := column.Take[uint8](&w.work.Scratch, c.Len())
	for i, y := range wide {
		small[i] = uint8(int64(y))
		if float64(small[i]) != y {
			return c.With(column.Of(wide))
		}
	}
	return c.With(column.Of(small))
}

// matchPositive returns 1 where the label is Config.Positive, and else 0.
func (w *Worker) matchPositive(c column.Column) []uint8 {
	class := column.Take[uint8](&w.work.Scratch, c.Len())
	positive := canonical(w.plan.Positive)
	classOf := func(row int) uint8 {
		value := canonical(c.Text(row))
		_, named := w.plan.numbers[value]
		if !named && len(w.plan.names) > 0 {
			w.refuseClass(c, row, labelRole)
		}
		if value != positive && !w.plan.manyNegatives {
			w.verdict.Negatives.note(strings.Clone(value), w.given(row))
		}
		return uint8(kernel.Bit(value == positive))
	}
	switch {
	case w.plan.manyNegatives:
		all := w.distinct(c, c.Text)
		of := column.Take[uint8](&w.work.Scratch, len(all.texts))[:0]
		for row, key := range all.keys {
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
		classify(class, w.widen(c), classOf)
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

// canonical gives one text to the spellings of a value, such as 1, 1.0 and true.
func canonical(text string) string {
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
