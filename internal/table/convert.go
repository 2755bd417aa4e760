package table

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/x448/float16"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/number"
)

// Texts returns a column in which an empty text is missing.
func Texts(texts []string, s *column.Scratch) column.Column {
	out := column.Of(texts)
	for i, text := range texts {
		if text != "" {
			continue
		}
		if out.Missing == nil {
			out.Missing = column.Take[bool](s, len(texts))
			clear(out.Missing)
		}
		out.Missing[i] = true
	}
	return out
}

// Halves widens float16 values.
func Halves(bits []uint16) column.Column {
	values := make([]float32, len(bits))
	for i, b := range bits {
		values[i] = float16.Frombits(b).Float32()
	}
	return column.Of(values)
}

// Decimals writes out integers, or big-endian two's complement bytes, that have
// scale digits after the point. As text they keep every digit.
func Decimals(c column.Column, scale int32) column.Column {
	texts := make([]string, c.Len())
	for i := range texts {
		digits := c.Text(i)
		if c.Kind == column.String {
			n := new(big.Int).SetBytes([]byte(digits))
			if digits != "" && digits[0] >= 0x80 {
				n.Sub(n, new(big.Int).Lsh(big.NewInt(1), 8*uint(len(digits))))
			}
			digits = n.String()
		}
		texts[i] = withPoint(digits, int(scale))
	}
	return column.Of(texts)
}

func withPoint(integer string, scale int) string {
	digits := strings.TrimPrefix(integer, "-")
	switch {
	case scale == 0:
		return integer
	case scale < 0 || scale > 100:
		return integer + "e" + strconv.Itoa(-scale)
	}
	padded := strings.Repeat("0", max(scale+1-len(digits), 0)) + digits
	sign := integer[:len(integer)-len(digits)]
	point := len(padded) - scale
	return sign + padded[:point] + "." + padded[point:]
}

// Day is the unit of dates.
const Day = 24 * time.Hour

// Times reads integers that count units since 1970.
func Times(c column.Column, unit time.Duration, use Use) column.Column {
	counts := make([]int64, c.Len())
	column.ConvertInts(counts, c)
	return TimesOf(len(counts), unit == Day, use, func(i int) time.Time {
		if unit >= time.Second {
			return time.Unix(counts[i]*int64(unit/time.Second), 0)
		}
		perSecond := int64(time.Second / unit)
		return time.Unix(counts[i]/perSecond, counts[i]%perSecond*int64(unit))
	})
}

// TimesOf returns n times as seconds since 1970 if numbers are wanted, and else as text, in UTC.
func TimesOf(n int, dates bool, use Use, at func(i int) time.Time) column.Column {
	if use == Number {
		seconds := make([]float64, n)
		for i := range seconds {
			t := at(i)
			seconds[i] = float64(t.Unix()) + float64(t.Nanosecond())/1e9
		}
		return column.Of(seconds)
	}
	layout := time.DateTime + ".999999999"
	if dates {
		layout = time.DateOnly
	}
	texts := make([]string, n)
	for i := range texts {
		texts[i] = at(i).UTC().Format(layout)
	}
	return column.Of(texts)
}

// FloatAt returns row i as a number, or NaN if it is missing.
// ok is false for other text, and for an integer that float64 rounds.
func FloatAt(c column.Column, i int) (v float64, ok bool) {
	switch {
	case c.IsMissing(i):
		return math.NaN(), true
	case c.Kind == column.String:
		return number.Cell(c.Text(i))
	}
	return c.Float(i), !c.Rounded(i)
}

// Floats is FloatAt for every row. bad is the first that is not ok, or -1, and all such are NaN.
func Floats(c column.Column) (values []float64, bad int) {
	values = make([]float64, c.Len())
	bad = -1
	if c.Kind != column.String {
		c.Widen(values)
	}
	for i, v := range values {
		widenedExactly := c.Kind != column.String && !c.IsMissing(i) && math.Abs(v) < 1<<53
		if widenedExactly {
			continue
		}
		var ok bool
		values[i], ok = FloatAt(c, i)
		if !ok {
			values[i] = math.NaN()
			if bad < 0 {
				bad = i
			}
		}
	}
	return values, bad
}
