package plan

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/suggest"
)

// MaxSlices is the most slices that Config.By may make.
const MaxSlices = 100_000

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

// ParseSlicings reads entries such as "country,ts:day" and "price:buckets=0/10/100".
func ParseSlicings(by []string) (all []Slicing, err error) {
	for i, text := range by {
		var s Slicing
		for part := range strings.SplitSeq(text, ",") {
			f, err := parseFacet(part)
			if err == nil && slices.ContainsFunc(s, func(o Facet) bool { return o.Column == f.Column }) || slices.Contains(by[:i], text) {
				err = fmt.Errorf("%s is given twice; remove one", suggest.Quote(f.Column))
			}
			if err != nil {
				return nil, fmt.Errorf("--by %s: %w", suggest.Quote(text), err)
			}
			s = append(s, f)
		}
		all = append(all, s)
	}
	return all, nil
}

// parseFacet takes a colon that starts no known suffix as part of the name.
func parseFacet(text string) (f Facet, err error) {
	at := strings.LastIndexByte(text, ':')
	list, buckets := strings.CutPrefix(text[at+1:], "buckets=")
	f.Column = text
	period := periods[text[at+1:]]
	if at >= 0 && (buckets || period != nil) {
		f.Column, f.period = text[:at], period
	}
	if f.Column == "" {
		return f, errors.New("a column's name is empty; remove the stray comma, or give a name")
	}
	if at < 0 || !buckets {
		return f, nil
	}
	last := ""
	for word := range strings.SplitSeq(list, "/") {
		v, ok := number.Parse(word)
		word = strings.TrimSpace(word)
		if !ok || math.IsNaN(v) || last != "" && v <= f.bounds[len(f.bounds)-1] {
			return f, fmt.Errorf("%s is not a number above the one before; write rising bounds, as in buckets=0/10/100", suggest.Quote(word))
		}
		f.bounds = append(f.bounds, v)
		f.names = append(f.names, "["+last+","+word+")")
		if last == "" {
			f.names[0] = "<" + word
		}
		last = word
	}
	f.names = append(f.names, ">="+last)
	return f, nil
}

// Columns returns those that some slicings read, once each.
func Columns(by []Slicing) (names []string) {
	for _, f := range slices.Concat(by...) {
		if !slices.Contains(names, f.Column) {
			names = append(names, f.Column)
		}
	}
	return names
}

func (p *Plan) oneFacet() bool { return len(p.By) == 1 && len(p.By[0]) == 1 }

// sliceKey names a slice in sets and saved states: by its value alone if there is
// one facet, and else by its slicing's number and each value, quoted.
func (p *Plan) sliceKey(slicing int, values []string) string {
	if p.oneFacet() {
		return values[0]
	}
	key := strconv.AppendInt(nil, int64(slicing), 10)
	for _, value := range values {
		key = strconv.AppendQuote(key, value)
	}
	return string(key)
}

// A sliceName is a key, read back.
type sliceName struct {
	key     string
	slicing int
	values  []string
	order   []float64 // of each value
}

// parseKey reports false for a key that sliceKey cannot have made.
func (p *Plan) parseKey(key string) (name sliceName, ok bool) {
	name = sliceName{key: key, values: []string{key}}
	if !p.oneFacet() {
		digits, _, _ := strings.Cut(key, `"`)
		name.slicing, _ = strconv.Atoi(digits)
		name.values = nil
		for rest := key[len(digits):]; rest != ""; {
			quoted, err := strconv.QuotedPrefix(rest)
			if err != nil {
				return name, false
			}
			value, _ := strconv.Unquote(quoted)
			name.values = append(name.values, value)
			rest = rest[len(quoted):]
		}
	}
	if name.slicing < 0 || name.slicing >= len(p.By) || len(name.values) != len(p.By[name.slicing]) {
		return name, false
	}
	for i, f := range p.By[name.slicing] {
		name.order = append(name.order, orderOf(name.values[i]))
		if f.names != nil && name.values[i] != "" {
			name.order[i] = float64(slices.Index(f.names, name.values[i]))
		}
	}
	return name, true
}
