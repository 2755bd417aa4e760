package filter

import (
	"fmt"
	"math"
	"strings"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/suggest"
)

// A run is one evaluation of an expression. Each test goes down a whole column.
type run struct {
	data    []column.Column
	scratch *column.Scratch
	fault   *plan.Fault
}

// Test implements plan.Filter.
func (e *expression) Test(columns []column.Column, out []uint8, s *column.Scratch) *plan.Fault {
	r := run{data: columns, scratch: s}
	r.anyOf(e.root, out)
	return r.fault
}

func (r *run) anyOf(n *anyOf, out []uint8) {
	r.combine(len(n.Terms), out, true, func(i int, out []uint8) {
		terms := n.Terms[i].Terms
		r.combine(len(terms), out, false, func(j int, out []uint8) { r.term(terms[j], out) })
	})
}

// combine sets out to the greatest or the least of n answers.
func (r *run) combine(n int, out []uint8, greatest bool, answer func(i int, out []uint8)) {
	defer r.scratch.Rewind(r.scratch.Used())
	answer(0, out)
	other := column.Take[uint8](r.scratch, len(out))
	for i := 1; i < n; i++ {
		answer(i, other)
		for row, v := range other {
			if greatest {
				out[row] = uint8(max(int(out[row]), int(v)))
			} else {
				out[row] = uint8(min(int(out[row]), int(v)))
			}
		}
	}
}

func (r *run) term(t *term, out []uint8) {
	defer r.scratch.Rewind(r.scratch.Used())
	switch test := t.Test; {
	case t.Inner != nil:
		r.anyOf(t.Inner, out)
	case test.hasTwoColumns():
		r.compareColumns(r.data[test.Left.column], r.data[test.Right.column], test.says, out)
	default:
		r.test(test, r.data[test.Left.column], out)
	}
	if t.negated() {
		for i, v := range out {
			out[i] = plan.Yes - v
		}
	}
}

// negated reports whether the answer of the term's parentheses or test is to be turned round.
func (t *term) negated() bool {
	return (len(t.Nots)%2 == 1) != (t.Test != nil && t.Test.negated())
}

// test answers a test of one column, before any negation.
func (r *run) test(t *test, c column.Column, out []uint8) {
	switch {
	case c.Kind == column.Coded:
		r.testCoded(t, c, out)
	case t.Is:
		r.isNull(c, out)
	case t.list != nil:
		r.in(c, t.list, out)
	default:
		r.compare(c, t.Right.literal, t.says, out)
	}
}

// testCoded tests each entry of the dictionary once. If one is at fault, only the rows can tell whether that matters.
func (r *run) testCoded(t *test, c column.Column, out []uint8) {
	entries := c.Dictionary()
	answers := column.Derive(entries, t, func() []uint8 {
		answers := make([]uint8, len(entries.Texts()))
		own := run{scratch: r.scratch}
		own.test(t, column.Of(entries.Texts()), answers)
		if own.fault != nil {
			return nil
		}
		return answers
	})
	if answers == nil {
		r.test(t, r.scratch.Plain(c), out)
		return
	}
	kernel.Pick(out, answers, column.As[uint32](c))
	answerMissing(c, t.ofMissing(), out)
}

// ofMissing returns the answer for a row that has no value.
func (t *test) ofMissing() uint8 {
	if t.Is {
		return plan.Yes
	}
	return plan.Unknown
}

func answerMissing(c column.Column, answer uint8, out []uint8) {
	for i, missing := range c.Missing {
		if missing {
			out[i] = answer
		}
	}
}

// answer has no branch, for speed.
func answer(yes bool) uint8 { return uint8(plan.Yes * kernel.Bit(yes)) }

// isNull also counts the text nan, which is how a text file writes a NaN.
func (r *run) isNull(c column.Column, out []uint8) {
	for i := range out {
		out[i] = answer(missing(c, i) || c.Kind == column.String && strings.EqualFold(column.As[string](c)[i], "nan"))
	}
}

// refuse notes a fault, unless an earlier row has one. The problem has a place for the row's value.
func (r *run) refuse(c column.Column, row int, problem string) {
	if r.fault == nil || row < r.fault.Row {
		r.fault = &plan.Fault{Row: row, Column: c.Name, Problem: fmt.Sprintf(problem, suggest.Quote(c.Text(row)))}
	}
}

// numbersOf notes a fault if the column holds other text. ordered says that the test is one of size.
func (r *run) numbersOf(c column.Column, ordered bool) numbers {
	n, bad := asNumbers(c, r.scratch)
	if bad < 0 {
		return n
	}
	_, isTime := number.Time(c.Text(bad))
	switch {
	case isTime:
		r.refuse(c, bad, "the filter compares the time %s with a number; write a time in quotes, as in '2026-01-31 09:30'")
	case ordered: // As text, 10 would be less than 9.
		r.refuse(c, bad, "the filter compares %s with a number; correct the value, or leave it empty if it is missing")
	default:
		r.refuse(c, bad, "the filter compares %s with a number; correct the value, or put quotes around the number to compare as text")
	}
	return n
}

func (r *run) in(c column.Column, l *list, out []uint8) {
	clear(out)
	if c.Kind == column.Time && len(l.moments) > 0 { // No other literal can equal a time.
		inTicks(c, l.moments, out)
		return
	}
	if len(l.numbers) > 0 {
		r.inNumbers(c, l, out)
	}
	if len(l.texts) > 0 {
		for i, text := range asTexts(c, r.scratch) {
			out[i] |= answer(l.texts[text])
			if missing(c, i) {
				out[i] = plan.Unknown
			}
		}
	}
	if len(l.moments) > 0 {
		r.inTimes(c, l.moments, out)
	}
}

func (r *run) inNumbers(c column.Column, l *list, out []uint8) {
	set := l.numbers
	if c.Kind == column.Float32 {
		set = make(map[exact]bool, len(set))
		for n := range l.numbers {
			set[narrowed(n, c)] = true
		}
	}
	var n numbers
	if len(l.texts) == 0 {
		n = r.numbersOf(c, false)
	} else { // With texts in the list, text in the column is no fault.
		n, _ = asNumbers(c, r.scratch)
	}
	for i := range out {
		out[i] = answer(set[n.at(i)])
		if len(l.texts) == 0 && math.IsNaN(n.near[i]) {
			out[i] = plan.Unknown
		}
	}
}

// The outcomes of a comparison.
const (
	unordered = iota
	less
	equal
	greater
)

var operators = map[string][4]uint8{
	"==": {unordered: plan.Unknown, equal: plan.Yes},
	"=":  {unordered: plan.Unknown, equal: plan.Yes},
	"!=": {unordered: plan.Unknown, less: plan.Yes, greater: plan.Yes},
	"<>": {unordered: plan.Unknown, less: plan.Yes, greater: plan.Yes},
	"<":  {unordered: plan.Unknown, less: plan.Yes},
	"<=": {unordered: plan.Unknown, less: plan.Yes, equal: plan.Yes},
	">":  {unordered: plan.Unknown, greater: plan.Yes},
	">=": {unordered: plan.Unknown, greater: plan.Yes, equal: plan.Yes},
}

// order has no branch, for speed. With a NaN it is unordered.
func order(a, b float64) int {
	return less*kernel.Bit(a < b) + equal*kernel.Bit(a == b) + greater*kernel.Bit(a > b)
}

func (r *run) compare(c column.Column, literal value, says [4]uint8, out []uint8) {
	switch {
	case literal.isTime:
		r.compareTime(c, literal.moment, says, out)
	case literal.isText:
		r.compareText(c, literal.text, says, out)
	default:
		n := narrowed(literal.number, c)
		each := numbers{near: []float64{n.near}, rest: []float64{n.rest}}
		ordered := says[less] != says[greater]
		compareNumbers(r.numbersOf(c, ordered), each, says, out)
	}
}

func (r *run) compareText(c column.Column, literal string, says [4]uint8, out []uint8) {
	for i, text := range asTexts(c, r.scratch) {
		out[i] = says[equal+strings.Compare(text, literal)]
		if missing(c, i) {
			out[i] = plan.Unknown
		}
	}
}

func compareNumbers(a, b numbers, says [4]uint8, out []uint8) {
	for i := range out {
		x, y := a.at(i), b.at(i)
		o := order(x.near, y.near)
		if x.rest != y.rest && o == equal {
			o = order(x.rest, y.rest)
		}
		out[i] = says[o]
	}
}

// compareColumns compares two values as numbers if both are, and else as orderCells does.
func (r *run) compareColumns(a, b column.Column, says [4]uint8, out []uint8) {
	if a.Kind == column.Time && b.Kind == column.Time {
		compareTimeColumns(a, b, says, out)
		return
	}
	a = r.scratch.Plain(a)
	b = r.scratch.Plain(b)
	x, _ := asNumbers(a, r.scratch)
	y, _ := asNumbers(b, r.scratch)
	compareNumbers(x, y, says, out)
	for i := range out {
		if out[i] == plan.Unknown && !missing(a, i) && !missing(b, i) {
			out[i] = says[r.orderCells(a, b, i)]
		}
	}
}
