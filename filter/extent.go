package filter

import (
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/plan"
)

// An outlook is what some rows may answer, judged without reading them.
type outlook struct {
	least, most uint8
	mayFault    bool
}

func sure(answer uint8) outlook { return outlook{least: answer, most: answer} }

// or widens o by one more answer.
func (o outlook) or(answer uint8) outlook {
	return outlook{min(o.least, answer), max(o.most, answer), o.mayFault}
}

func anyAnswer(mayFault bool) outlook { return outlook{plan.No, plan.Yes, mayFault} }

// RulesOut implements plan.Filter.
func (e *expression) RulesOut(extents []column.Extent) bool {
	return foresee(e.root, extents) == sure(plan.No)
}

func foresee(n *anyOf, extents []column.Extent) outlook {
	either := sure(plan.No)
	for _, terms := range n.Terms {
		all := sure(plan.Yes)
		for _, t := range terms.Terms {
			o := t.foresee(extents)
			all = outlook{min(all.least, o.least), min(all.most, o.most), all.mayFault || o.mayFault}
		}
		either = outlook{max(either.least, all.least), max(either.most, all.most), either.mayFault || all.mayFault}
	}
	return either
}

func (t *term) foresee(extents []column.Extent) (o outlook) {
	switch test := t.Test; {
	case t.Inner != nil:
		o = foresee(t.Inner, extents)
	case test.hasTwoColumns():
		a := extents[test.Left.column].Ends.Kind
		b := extents[test.Right.column].Ends.Kind
		alike := isNumeric(a) && isNumeric(b) || a == column.Time && b == column.Time
		o = anyAnswer(!alike)
	default:
		o = test.foresee(extents[test.Left.column])
	}
	if t.negated() {
		o.least, o.most = plan.Yes-o.most, plan.Yes-o.least
	}
	return o
}

func isNumeric(k column.Kind) bool { return k != column.None && !k.IsText() || k == column.Decimal }

func (t *test) foresee(x column.Extent) outlook {
	o := t.foreseeValues(x.Ends)
	if x.Complete {
		return o
	}
	return o.or(t.ofMissing())
}

// foreseeValues is foresee for the rows that have a value.
func (t *test) foreseeValues(ends column.Column) outlook {
	known := ends.Len() > 0
	switch {
	case known && ends.Text(0) == ends.Text(1):
		r := run{scratch: new(column.Scratch)}
		var answers [2]uint8
		r.test(t, ends, answers[:])
		return outlook{answers[0], answers[0], r.fault != nil}
	case t.Is && known && ends.Kind != column.String: // Text may be nan.
		return sure(plan.No)
	case t.Is:
		return anyAnswer(false)
	case t.list != nil:
		return foreseeList(ends, t.List)
	}
	literal := t.Right.literal
	first, last, ok := outcomes(ends, literal)
	if !ok {
		return anyAnswer(mayFault(ends, literal))
	}
	o := sure(t.says[first])
	for _, answer := range t.says[first : last+1] {
		o = o.or(answer)
	}
	return o
}

// maxForeseen is the longest list that is quicker to hold against an extent than to read some rows.
const maxForeseen = 1000

func foreseeList(ends column.Column, list []*operand) outlook {
	if len(list) > maxForeseen {
		return anyAnswer(true)
	}
	o := sure(plan.No)
	for _, item := range list {
		first, last, ok := outcomes(ends, item.literal)
		if !ok || first <= equal && equal <= last {
			o = o.or(plan.Yes)
		}
		o.mayFault = o.mayFault || mayFault(ends, item.literal)
	}
	return o
}

// mayFault reports whether comparing some value between the ends with a literal may be refused.
func mayFault(ends column.Column, literal value) bool {
	if literal.isTime {
		_, areTimes := asTimes(ends)
		return !areTimes
	}
	return !literal.isText && !isNumeric(ends.Kind)
}

// outcomes compares each end with a literal. ok says that the values between them have the outcomes between those.
func outcomes(ends column.Column, literal value) (first, last uint8, ok bool) {
	byBytes := literal.isText && !literal.isTime
	if ends.Len() == 0 || mayFault(ends, literal) || byBytes && ends.Kind != column.String {
		return 0, 0, false
	}
	r := run{scratch: new(column.Scratch)}
	var found [2]uint8
	r.compare(ends, literal, [4]uint8{unordered, less, equal, greater}, found[:])
	return found[0], found[1], found[0] != unordered && found[0] <= found[1]
}
