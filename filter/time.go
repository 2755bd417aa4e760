package filter

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/plan"
)

// A moment is a literal that spells a time. One time has many spellings, so it does not compare by bytes.
type moment struct {
	at   time.Time
	text string
}

// otherDate matches the start of a date that is not ISO's, such as 03/02/2025 or Mar 2, 2025. Its bytes do not sort as times do.
var otherDate = regexp.MustCompile(`^\s*(\d{1,2}[-./ ]+\w+[-./ ]+\d|\d{4}[./]\d\d?[./]\d|\d{4}-(\d-\d|\d\d-\d\b)|\pL{3,9} \d\d?,? \d{4})`)

// smallCount is a number of seconds that ends in 1973. A year, a date such as
// 20250302 and a spreadsheet's count of days are all smaller.
const smallCount = 1e8

func (r *run) compareTime(c column.Column, m moment, says [4]uint8, out []uint8) {
	if times, ok := asTimes(c); ok {
		compareTicks(times, m.at, says, out)
		return
	}
	c = r.scratch.Plain(c)
	for i := range out {
		out[i] = says[r.orderInTime(c, i, m)]
	}
}

// orderInTime compares a row with a time. A number counts from 1970, and text that is no date compares by bytes.
func (r *run) orderInTime(c column.Column, i int, m moment) int {
	if c.IsMissing(i) {
		return unordered
	}
	var v float64
	if c.Kind == column.String {
		text := column.As[string](c)[i]
		if t, ok := number.Time(strings.TrimSpace(text)); ok {
			return equal + t.Compare(m.at)
		}
		var isNumber bool
		v, isNumber = number.Cell(text)
		if !isNumber && !otherDate.MatchString(text) {
			return equal + strings.Compare(text, m.text)
		}
	} else {
		v = c.Float(i)
	}
	if math.IsNaN(v) {
		return unordered
	}
	if v > 1 && v < smallCount && m.at.Unix() >= smallCount {
		r.refuse(c, i, "the filter compares %s with a time, but it could be a year, a date, or days or seconds since some start; "+
			"compare it with a number")
		return unordered
	}
	t, ok := number.TimeAt(c, i)
	if !ok {
		r.refuse(c, i, "the filter compares %s with a time; "+number.TimeCure)
		return unordered
	}
	return equal + t.Compare(m.at)
}

// inTimes adds to out the rows that equal one of some times, which are in order.
func (r *run) inTimes(c column.Column, moments []moment, out []uint8) {
	c = r.scratch.Plain(c)
	for i := range out {
		if out[i] == plan.Yes {
			continue
		}
		if r.orderInTime(c, i, moments[0]) == unordered {
			out[i] = plan.Unknown
			continue
		}
		_, found := slices.BinarySearchFunc(moments, i, func(m moment, i int) int { return equal - r.orderInTime(c, i, m) })
		out[i] = answer(found)
	}
}

// orderCells compares two columns' values where they are not both numbers: as
// times if one is, and else by bytes.
func (r *run) orderCells(a, b column.Column, i int) int {
	s, t := a.Text(i), b.Text(i)
	if at, ok := number.Time(t); ok {
		return r.orderInTime(a, i, moment{at, t})
	}
	if at, ok := number.Time(s); ok {
		return reversed[r.orderInTime(b, i, moment{at, s})]
	}
	_, numberS := parseExact(s)
	_, numberT := parseExact(t)
	// NA is missing beside a number, but beside itself it may well be a name.
	if numberS && numberT && (s != number.NA || t != number.NA) {
		return unordered
	}
	return equal + strings.Compare(s, t)
}

var reversed = [4]int{unordered: unordered, less: greater, equal: equal, greater: less}
