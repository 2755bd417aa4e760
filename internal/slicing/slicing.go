// Package slicing gives each row the code of its slice under --by, and names and orders the slices.
package slicing

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/suggest"
)

// MaxSlices is the most slices that Config.By may make.
const MaxSlices = 1_000_000

// By is all the ways to slice.
type By []Slicing

// A Slicing is one entry of Config.By: some columns, crossed.
type Slicing []Facet

// A Facet is a column, perhaps in buckets.
type Facet struct {
	Column string
	period *period   // if it is in buckets of time
	bounds []float64 // between buckets of numbers
	names  []string  // of those buckets
}

// A period is a kind of bucket of time, in UTC.
type period struct {
	seconds int64 // of a stretch that never spans two buckets
	name    func(time.Time) string
}

var periods = map[string]*period{
	"minute": {60, formatted("2006-01-02 15:04")},
	"hour":   {3600, formatted("2006-01-02 15:04")},
	"day":    {86400, formatted(time.DateOnly)},
	"week":   {86400, isoWeek},
	"month":  {86400, formatted("2006-01")},
}

func formatted(layout string) func(time.Time) string {
	return func(t time.Time) string { return t.Format(layout) }
}

func isoWeek(t time.Time) string {
	year, week := t.ISOWeek()
	return fmt.Sprintf("%04d-W%02d", year, week)
}

// Parse reads entries such as "country,ts:day" and "price:buckets=0/10/100".
func Parse(entries []string) (all By, err error) {
	for i, text := range entries {
		s, err := parseSlicing(text, slices.Contains(entries[:i], text))
		if err != nil {
			return nil, fmt.Errorf("--by %s: %w", suggest.Quote(text), err)
		}
		all = append(all, s)
	}
	return all, nil
}

func parseSlicing(text string, repeated bool) (s Slicing, err error) {
	for part := range strings.SplitSeq(text, ",") {
		f, err := parseFacet(part)
		if err != nil {
			return nil, err
		}
		if repeated || slices.ContainsFunc(s, func(o Facet) bool { return o.Column == f.Column }) {
			return nil, fmt.Errorf("%s is given twice; remove one", suggest.Quote(f.Column))
		}
		s = append(s, f)
	}
	return s, nil
}

// parseFacet takes a colon that starts no known suffix as part of the name.
func parseFacet(text string) (Facet, error) {
	f := Facet{Column: text}
	var list string
	var inBuckets bool
	if at := strings.LastIndexByte(text, ':'); at >= 0 {
		list, inBuckets = strings.CutPrefix(text[at+1:], "buckets=")
		f.period = periods[text[at+1:]]
		if inBuckets || f.period != nil {
			f.Column = text[:at]
		}
	}
	if f.Column == "" {
		return f, errors.New("a column's name is empty; remove the stray comma, or give a name")
	}
	if !inBuckets {
		return f, nil
	}
	err := f.parseBounds(list)
	return f, err
}

func (f *Facet) parseBounds(list string) error {
	last := ""
	for word := range strings.SplitSeq(list, "/") {
		v, ok := number.Parse(word)
		word = strings.TrimSpace(word)
		if !ok || math.IsNaN(v) || last != "" && v <= f.bounds[len(f.bounds)-1] {
			return fmt.Errorf("%s is not a number above the one before; write rising bounds, as in buckets=0/10/100", suggest.Quote(word))
		}
		name := "[" + last + "," + word + ")"
		if last == "" {
			name = "<" + word
		}
		f.bounds = append(f.bounds, v)
		f.names = append(f.names, name)
		last = word
	}
	f.names = append(f.names, ">="+last)
	return nil
}

// Columns returns those that the slicings read, once each.
func (by By) Columns() (names []string) {
	for _, f := range slices.Concat(by...) {
		if !slices.Contains(names, f.Column) {
			names = append(names, f.Column)
		}
	}
	return names
}
