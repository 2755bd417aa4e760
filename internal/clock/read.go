package clock

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/suggest"
)

// Missing stands for a row that has no time.
const Missing = math.MinInt64

// The times that are read, in microseconds. The years 1 and 9999 are how databases write that there is none.
var (
	earliest = time.Date(100, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro()
	latest   = time.Date(9000, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro()
)

// Read returns a column's times in microseconds since 1970, in s. bad is the first row that has something else, or -1. Such a row is Missing too.
func Read(c column.Column, s *column.Scratch) (times []int64, bad int) {
	times = column.Take[int64](s, c.Len())
	switch c.Kind {
	case column.Time:
		readTicks(times, column.As[int64](c), c.Unit())
	case column.Int64, column.Int32, column.Uint32:
		column.ConvertInts(times, c)
		readCounts(times)
	case column.String, column.Coded:
		readTexts(times, s.Plain(c))
	default:
		for i := range times {
			times[i] = readOne(c, i)
		}
	}
	for i, missing := range c.Missing {
		if missing {
			times[i] = Missing
		}
	}
	bad = -1
	for i, t := range times {
		if t >= earliest && t <= latest {
			continue
		}
		times[i] = Missing
		if bad < 0 && !isMissing(c, i) {
			bad = i
		}
	}
	return times, bad
}

func readTicks(times, ticks []int64, unit time.Duration) {
	if unit < time.Microsecond {
		for i, tick := range ticks {
			times[i] = floorDiv(tick*int64(unit), 1000)
		}
		return
	}
	micros := unit.Microseconds()
	most := math.MaxInt64 / micros
	for i, tick := range ticks {
		times[i] = min(max(tick, -most), most) * micros
	}
}

func floorDiv(a, b int64) int64 {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}

func readCounts(times []int64) {
	for i, count := range times {
		switch unit := number.EpochUnit(count); unit {
		case 0:
			times[i] = Missing
		case time.Nanosecond:
			times[i] = count / 1000
		default:
			times[i] = count * unit.Microseconds()
		}
	}
}

func readTexts(times []int64, c column.Column) {
	texts := column.As[string](c)
	for i, text := range texts {
		if i > 0 && text == texts[i-1] {
			times[i] = times[i-1]
		} else {
			times[i] = readOne(c, i)
		}
	}
}

func readOne(c column.Column, row int) int64 {
	t, ok := number.TimeAt(c, row)
	if !ok {
		return Missing
	}
	return t.UnixMicro()
}

func isMissing(c column.Column, row int) bool {
	if c.IsMissing(row) {
		return true
	}
	text := strings.TrimSpace(c.Text(row))
	return text == "" || text == "NA" || text == "NaT" || strings.EqualFold(text, "nan")
}

// Problem words the refusal of a row that Read found to be bad.
func Problem(c column.Column, row int) string {
	text := suggest.Quote(c.Text(row))
	if _, isTime := number.TimeAt(c, row); isTime {
		return text + " is not in the years 100 to 8999; if it stands for no time, leave the cell empty"
	}
	return text + " is not a time; " + number.TimeCure
}

// SmallNumbers returns a notice if the latest time of a column is so early that it may not count seconds, and else "".
func SmallNumbers(name string, last time.Time) string {
	if last.Unix() < 0 || last.Unix() >= 1e8 {
		return ""
	}
	return fmt.Sprintf("the times of column %s all lie before 1974, since numbers were read as seconds since 1970; "+
		"if they are dates such as 20250302, or count another unit, write them as in 2025-03-02 09:30", suggest.Quote(name))
}
