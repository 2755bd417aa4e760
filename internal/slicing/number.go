package slicing

import (
	"math"
	"slices"
	"sort"
	"time"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/distinct"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/suggest"
)

// A BadValue is the first row whose value cannot be put in a bucket.
type BadValue struct {
	Column  string
	Row     int
	Problem string // with its cure
}

// Number gives each row the key of its slice under one slicing. columnOf returns a column by its name.
func (by By) Number(slicing int, columnOf func(name string) column.Column, s *column.Scratch) (distinct.Numbering, *BadValue) {
	var keys []uint32
	var values [][]string // of each key
	var first *BadValue
	for k, f := range by[slicing] {
		own, bad := f.number(columnOf(f.Column), s)
		if bad != nil && (first == nil || bad.Row < first.Row) {
			first = bad
		}
		if k == 0 {
			keys = own.Keys
			values = slices.Collect(slices.Chunk(own.Texts, 1))
		} else {
			values = cross(keys, values, own, s)
		}
	}
	all := distinct.Numbering{Keys: keys, Texts: make([]string, len(values))}
	for key := range values {
		all.Texts[key] = by.Key(slicing, values[key])
	}
	return all, first
}

// cross numbers the pairs of keys and those of another facet, in place of keys, and returns the values of each pair.
func cross(keys []uint32, values [][]string, other distinct.Numbering, s *column.Scratch) (crossed [][]string) {
	pairs := column.Take[uint64](s, len(keys))
	for row, key := range other.Keys {
		pairs[row] = uint64(keys[row])<<32 | uint64(key)
	}
	distinct.Words(keys, pairs, func(row int) uint32 {
		own := append(slices.Clip(values[pairs[row]>>32]), other.Texts[uint32(pairs[row])])
		crossed = append(crossed, own)
		return uint32(len(crossed) - 1)
	})
	return crossed
}

func (f Facet) number(c column.Column, s *column.Scratch) (distinct.Numbering, *BadValue) {
	if f.period == nil && f.bounds == nil {
		return distinct.Values(c, s), nil
	}
	buckets := column.Take[float64](s, c.Len())
	if c.Kind != column.String {
		c.Widen(buckets)
	}
	if f.period != nil {
		bad := toStretches(buckets, c, f.period.seconds)
		name := func(row int) string { return f.period.name(time.Unix(int64(buckets[row])*f.period.seconds, 0).UTC()) }
		return distinct.Named(column.Of(buckets), name, s), bad
	}
	bad := toBuckets(buckets, c, f.bounds)
	name := func(row int) string { return f.names[int(buckets[row])] }
	return distinct.Named(column.Of(buckets), name, s), bad
}

// toBuckets replaces each of c's numbers by that of its bucket, or by NaN if the row has no value.
func toBuckets(values []float64, c column.Column, bounds []float64) (bad *BadValue) {
	if c.Kind == column.Float32 { // so that a value typed as a bound is on it
		bounds = slices.Clone(bounds)
		for i, v := range bounds {
			bounds[i] = float64(float32(v))
		}
	}
	for row, v := range values {
		values[row] = math.NaN()
		if c.IsMissing(row) {
			continue
		}
		ok := true
		if c.Kind == column.String {
			v, ok = number.Cell(c.Text(row))
		}
		if !ok && bad == nil {
			problem := " is not a number, which buckets need; correct it, or slice by the column as it is"
			bad = &BadValue{c.Name, row, suggest.Quote(c.Text(row)) + problem}
		}
		if ok && !math.IsNaN(v) {
			values[row] = float64(sort.Search(len(bounds), func(k int) bool { return v < bounds[k] }))
		}
	}
	return bad
}

// toStretches replaces each of c's times by how many whole stretches of some seconds lie between 1970 and it,
// or by NaN if the row has no value.
func toStretches(values []float64, c column.Column, seconds int64) (bad *BadValue) {
	for row, v := range values {
		ok := true
		switch {
		case c.IsMissing(row):
			v = math.NaN()
		case c.Kind == column.String || math.Abs(v) >= number.MaxSeconds:
			v, ok = unixTime(c, row)
		}
		if !ok && bad == nil {
			bad = &BadValue{c.Name, row, suggest.Quote(c.Text(row)) + " is not a time; " + number.TimeCure}
		}
		values[row] = math.Floor(v / float64(seconds))
	}
	return bad
}

// unixTime returns a row's time in whole seconds, or NaN if it has none. It reports false for a value that is no time.
func unixTime(c column.Column, row int) (float64, bool) {
	if t, ok := number.TimeAt(c, row); ok {
		return float64(t.Unix()), true
	}
	v, ok := number.Cell(c.Text(row))
	return math.NaN(), ok && math.IsNaN(v)
}
