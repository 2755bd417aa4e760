// Package segment searches rows for the parts in which a number stands out: a value of a column, a range, or two of those.
package segment

import (
	"cmp"
	"math/bits"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/kernel"
)

// A Condition holds for the rows whose code in a facet is from From to before To.
type Condition struct {
	Facet    *Facet
	From, To int
}

// A Segment is the rows that meet one condition, or two on different columns.
type Segment []Condition

// String returns the segment as a filter.
func (s Segment) String() string {
	ordered := slices.SortedFunc(slices.Values(s), func(a, b Condition) int { return cmp.Compare(a.Facet.Place, b.Facet.Place) })
	var tests []string
	for _, c := range ordered {
		tests = append(tests, c.tests()...)
	}
	return strings.Join(tests, " and ")
}

func (c Condition) tests() (tests []string) {
	f := c.Facet
	name := quoteName(f.Column)
	if !f.isRange() {
		return []string{name + " " + f.tests[c.From-1]}
	}
	if c.From > 1 {
		tests = append(tests, name+" >= "+f.cutText(c.From-2))
	}
	if c.To < f.size() {
		tests = append(tests, name+" < "+f.cutText(c.To-2))
	}
	return tests
}

// ends returns how many bounds a range has.
func (c Condition) ends() int { return kernel.Bit(c.From > 1) + kernel.Bit(c.To < c.Facet.size()) }

// widened returns the segment with a further bin at each end of its ranges, where what it stands for may well go on.
func (s Segment) widened() Segment {
	s = slices.Clone(s)
	for i, c := range s {
		if c.Facet.isRange() && !c.Facet.exact {
			s[i].From = max(c.From-1, 1)
			s[i].To = c.To + 1
		}
	}
	return s
}

// rows returns those of the sample that are in the segment.
func (s Segment) rows() []uint32 {
	codes := s[0].Facet.Codes
	first, last := s[0], s[len(s)-1]
	var rows []uint32
	var found [1024]uint32
	for from := 0; from < len(codes); from += len(found) {
		n := 0
		for row := from; row < min(from+len(found), len(codes)); row++ { // with no branch on the codes, for speed
			found[n] = uint32(row)
			n += first.holds(codes[row]) & last.holds(last.Facet.Codes[row])
		}
		rows = append(rows, found[:n]...)
	}
	return rows
}

// holds returns 1 or 0.
func (c Condition) holds(code uint16) int {
	return kernel.Bit(uint(int(code)-c.From) < uint(c.To-c.From))
}

var (
	plainName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	keyword   = regexp.MustCompile(`^(?i:and|or|not|in|is|null|nan|inf|true|false)$`)
)

func quoteName(name string) string {
	if plainName.MatchString(name) && !keyword.MatchString(name) {
		return name
	}
	return quote(name, "`")
}

func quote(text, mark string) string { return mark + strings.ReplaceAll(text, mark, mark+mark) + mark }

// A Set marks some rows of a sample.
type Set []uint64

func newSet(rows []uint32, of int) Set {
	set := make(Set, (of+63)/64)
	for _, row := range rows {
		set[row/64] |= 1 << (row % 64)
	}
	return set
}

// shareIn returns the share of the set's rows that another has too.
func (s Set) shareIn(other Set) float64 {
	own, both := 0, 0
	for i, word := range s {
		own += bits.OnesCount64(word)
		both += bits.OnesCount64(word & other[i])
	}
	return float64(both) / float64(own)
}

// nearlyAll is the share of a child's rows that its parent has.
const nearlyAll = 0.9

// Related reports whether two sets are parent and child, or near twins.
func (s Set) Related(other Set) bool {
	ours, theirs := s.shareIn(other), other.shareIn(s)
	return max(ours, theirs) >= nearlyAll || min(ours, theirs) >= 0.7
}
