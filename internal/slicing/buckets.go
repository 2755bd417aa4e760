package slicing

import (
	"math"
	"slices"
	"time"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/suggest"
)

// noBucket is that of a row without a value.
const noBucket = math.MinInt64

func (f Facet) inBuckets() bool { return f.period != nil || f.bounds != nil }

// buckets returns each row's: its place among the bounds, or how many whole stretches of time lie between 1970 and it.
// No row of c is marked as missing.
func (f Facet) buckets(c column.Column, s *column.Scratch) ([]int64, *BadValue) {
	buckets := column.Take[int64](s, c.Len())
	if f.period != nil && c.Kind == column.Time && ticksToStretches(buckets, c, f.period.seconds) {
		return buckets, nil
	}
	if f.period != nil || c.Kind != column.Decimal {
		c = s.Plain(c)
	}
	var values []float64
	if c.Kind != column.String {
		values = s.Widen(c)
	}
	if f.period != nil {
		return buckets, toStretches(buckets, c, values, f.period.seconds)
	}
	return buckets, toBuckets(buckets, c, values, f.bounds)
}

func (f Facet) bucketName(bucket int64) string {
	switch {
	case bucket == noBucket:
		return ""
	case f.period != nil:
		return f.period.name(time.Unix(bucket*f.period.seconds, 0).UTC())
	}
	return f.names[bucket]
}

// toBuckets takes c's numbers, unless it is text.
func toBuckets(buckets []int64, c column.Column, values, bounds []float64) *BadValue {
	if c.Kind == column.Float32 { // so that a value typed as a bound is on it
		bounds = slices.Clone(bounds)
		for i, v := range bounds {
			bounds[i] = float64(float32(v))
		}
	}
	for row := range buckets {
		var v float64
		ok := true
		if c.Kind == column.String {
			v, ok = number.Cell(c.Text(row))
		} else {
			v = values[row]
		}
		if !ok {
			problem := " is not a number, which buckets need; correct it, or slice by the column as it is"
			return &BadValue{c.Name, row, suggest.Quote(c.Text(row)) + problem}
		}
		buckets[row] = bucketOf(v, bounds)
	}
	return nil
}

// bucketOf counts the bounds that v has reached.
func bucketOf(v float64, bounds []float64) int64 {
	if math.IsNaN(v) {
		return noBucket
	}
	return int64(kernel.Reached(v, bounds))
}

// toStretches takes c's numbers, unless it is text.
func toStretches(stretches []int64, c column.Column, values []float64, seconds int64) *BadValue {
	for row := range stretches {
		var v float64
		ok := true
		if c.Kind == column.String || math.Abs(values[row]) >= number.MaxSeconds {
			v, ok = unixTime(c, row)
		} else {
			v = values[row]
		}
		if !ok {
			return &BadValue{c.Name, row, suggest.Quote(c.Text(row)) + " is not a time; " + number.TimeCure}
		}
		stretches[row] = noBucket
		if !math.IsNaN(v) {
			stretches[row] = int64(math.Floor(v / float64(seconds)))
		}
	}
	return nil
}

// ticksToStretches is toStretches in integers. It reports false for what only a Time column's text can settle:
// a year that has not four digits, or ticks that are longer than a stretch.
func ticksToStretches(stretches []int64, c column.Column, seconds int64) bool {
	const yearZero, yearTenThousand = -62_167_219_200, 253_402_300_800
	length := time.Duration(seconds) * time.Second
	if length%c.Unit() != 0 {
		return false
	}
	ticks := int64(length / c.Unit())
	var stretch, from, to int64 // of the last row, since times mostly come in order
	for row, tick := range column.As[int64](c) {
		if tick < from || tick >= to {
			stretch = tick/ticks - int64(kernel.Bit(tick%ticks < 0))
			from = stretch * ticks
			to = from + ticks
			if stretch < yearZero/seconds || stretch >= yearTenThousand/seconds {
				return false
			}
			if to < from { // It overflowed.
				to = from
			}
		}
		stretches[row] = stretch
	}
	return true
}

// unixTime returns a row's time in whole seconds, or NaN if it has none. It reports false for a value that is no time.
func unixTime(c column.Column, row int) (float64, bool) {
	if t, ok := number.TimeAt(c, row); ok {
		return float64(t.Unix()), true
	}
	v, ok := number.Cell(c.Text(row))
	return math.NaN(), ok && math.IsNaN(v)
}
