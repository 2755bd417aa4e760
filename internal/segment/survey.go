package segment

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/assay-eval/assay/internal/column"
)

const (
	mostValues   = 1 << 14
	longestValue = 200 // bytes
	// fineRanges is the most that a column is cut into.
	fineRanges = 255
)

// A Survey counts the values of a column in some of its rows, to choose its facets.
type Survey struct {
	counts map[string]int // with "nan" for a missing value
	rows   int
}

// Add counts some rows of c.
func (s *Survey) Add(c column.Column, rows []uint32) {
	if s.counts == nil {
		s.counts = map[string]int{}
	}
	s.rows += len(rows)
	for _, row := range rows {
		text := c.Text(int(row))
		switch {
		case c.IsMissing(int(row)) || isNull(text):
			text = "nan"
		case len(text) > longestValue:
			text = text[:longestValue+1]
		}
		s.counts[strings.Clone(text)]++
	}
}

// Facets returns the column's, for a sample of some rows. asText rules out reading it as numbers or times.
func (s *Survey) Facets(name string, place, rows int, asText bool) (facets []*Facet) {
	var ranges *Facet
	if !asText {
		ranges = cmp.Or(s.ranges(false), s.ranges(true))
	}
	values := s.values(ranges)
	for _, f := range []*Facet{values, ranges} {
		if f != nil {
			f.Column = name
			f.Place = place
			f.Codes = make([]uint16, rows)
			facets = append(facets, f)
		}
	}
	return facets
}

// values returns nil if none comes twice. ranges may be nil.
func (s *Survey) values(ranges *Facet) *Facet {
	var texts []string
	for text, n := range s.counts {
		if n > 1 && len(text) <= longestValue && utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl) {
			texts = append(texts, text)
		}
	}
	slices.SortFunc(texts, func(a, b string) int { return cmp.Or(s.counts[b]-s.counts[a], strings.Compare(a, b)) })
	texts = texts[:min(len(texts), mostValues)]
	covered := 0
	for _, text := range texts {
		covered += s.counts[text]
	}
	if ranges != nil && covered < s.rows/2 { // It is a quantity, whose values mostly repeat by chance.
		texts = slices.DeleteFunc(texts, func(text string) bool { return s.counts[text] < leastRows })
	}
	if len(texts) == 0 {
		return nil
	}
	f := &Facet{byText: map[string]uint16{}, byNumber: map[float64]uint16{}}
	f.pairs = ranges == nil || ranges.size() > coarseRanges+1 && s.counts[texts[0]] >= s.rows/mostInPair
	for _, text := range texts {
		f.addValue(text, ranges != nil && !ranges.times)
	}
	return f
}

func (f *Facet) addValue(text string, numeric bool) {
	code := uint16(f.size())
	if isNull(text) {
		f.null = code
		f.tests = append(f.tests, "is null")
		return
	}
	f.byText[text] = code
	v, isNumber := magnitude(text, false)
	if !isNumber {
		v, _ = magnitude(text, true)
	}
	if !math.IsNaN(v) {
		f.byNumber[v] = code
	}
	if isNumber && v != math.Trunc(v) && !math.IsNaN(v) {
		f.byNumber[float64(float32(v))] = code
	}
	if !numeric || !plainNumber.MatchString(text) {
		text = quote(text, "'")
	}
	f.tests = append(f.tests, "== "+text)
}

var plainNumber = regexp.MustCompile(`^(true|false|-?(0|[1-9]\d*)(\.\d+)?)$`)

type counted struct {
	value float64
	rows  int
}

// ranges returns nil unless all values are numbers, or all are times, and they differ.
func (s *Survey) ranges(times bool) *Facet {
	var all []counted
	for text, n := range s.counts {
		v, ok := magnitude(text, times)
		if !ok {
			return nil
		}
		if !math.IsNaN(v) && !math.IsInf(v, 0) {
			all = append(all, counted{v, n})
		}
	}
	slices.SortFunc(all, func(a, b counted) int { return cmp.Compare(a.value, b.value) })
	f := &Facet{times: times, exact: len(all) <= fineRanges, pairs: true}
	edges := edgesOf(all)
	for i := 1; i < len(edges); i++ {
		cut := roundest(edges[i-1], edges[i], times)
		if cut > edges[i-1] {
			f.cuts = append(f.cuts, cut)
		}
	}
	if f.cuts == nil {
		return nil
	}
	return f
}

// edgesOf returns some sorted values if they are few, and else their quantiles.
func edgesOf(all []counted) (edges []float64) {
	total := 0
	for _, c := range all {
		total += c.rows
	}
	passed, last := 0, -1
	for _, c := range all {
		passed += c.rows
		quantile := passed * (fineRanges - 1) / total
		if quantile > last || len(all) <= fineRanges {
			edges = append(edges, c.value)
		}
		last = quantile
	}
	return edges
}

var timeSteps = []float64{86400, 12 * 3600, 6 * 3600, 3600, 1800, 600, 60, 10}

// roundest returns the number above low and up to high that people would most readily write. Of times it returns whole seconds, or at most low.
func roundest(low, high float64, times bool) float64 {
	if times {
		for _, step := range timeSteps {
			if cut := math.Floor(high/step) * step; cut > low {
				return cut
			}
		}
		return math.Floor(high)
	}
	if low < 0 && high >= 0 {
		return 0
	}
	first := int(math.Log10(max(-low, high))) + 1
	for exponent := first; exponent > first-17; exponent-- {
		for _, step := range []float64{5, 1} {
			digits := math.Floor(high/math.Pow10(exponent)/step+1e-9) * step
			cut, err := strconv.ParseFloat(fmt.Sprintf("%.0fe%d", digits, exponent), 64)
			if err == nil && cut > low && cut <= high {
				return cut
			}
		}
	}
	return high
}
