package table

import (
	"math"
	"math/big"
	"time"

	"github.com/assay-eval/assay/internal/column"
)

// Decimals reads integers, or big-endian two's complement bytes, that have scale digits after the point.
// If they do not fit a Decimal column they come as text, which keeps every digit.
func Decimals(c column.Column, scale int32, s *column.Scratch) column.Column {
	var out column.Column
	digits, fit := integers(c, s)
	if fit && scale >= 0 && scale <= column.MaxScale {
		out = column.OfDecimals(digits, int(scale))
	} else {
		out = decimalTexts(c, int(scale), s)
	}
	out.Missing = c.Missing
	return out
}

// integers returns integers, or big-endian two's complement bytes, and whether all fit 64 bits.
func integers(c column.Column, s *column.Scratch) (values []int64, fit bool) {
	if c.Kind == column.Int64 {
		return column.As[int64](c), true
	}
	values = column.Take[int64](s, c.Len())
	if !c.Kind.IsText() {
		column.ConvertInts(values, c)
		return values, c.Kind != column.Uint64
	}
	for i, bytes := range column.As[string](s.Plain(c)) {
		values[i], fit = bigEndian(bytes)
		if !fit {
			return nil, false
		}
	}
	return values, true
}

func bigEndian(bytes string) (v int64, fits bool) {
	if bytes != "" && bytes[0] >= 0x80 {
		v = -1
	}
	for _, b := range []byte(bytes) {
		if v < math.MinInt64>>8 || v > math.MaxInt64>>8 {
			return 0, false
		}
		v = v<<8 | int64(b)
	}
	return v, true
}

func decimalTexts(c column.Column, scale int, s *column.Scratch) column.Column {
	texts := column.Take[string](s, c.Len())
	for i := range texts {
		digits := c.Text(i)
		if c.Kind.IsText() {
			n := new(big.Int).SetBytes([]byte(digits))
			if digits != "" && digits[0] >= 0x80 {
				n.Sub(n, new(big.Int).Lsh(big.NewInt(1), 8*uint(len(digits))))
			}
			digits = n.String()
		}
		texts[i] = ""
		if !c.IsMissing(i) {
			texts[i] = column.DecimalText(digits, scale)
		}
	}
	return column.Of(texts)
}

// Times reads integers that count units since 1970: as seconds if numbers are wanted, and else as a Time column.
func Times(c column.Column, unit time.Duration, use Use, s *column.Scratch) column.Column {
	ticks, _ := integers(c, s)
	out := column.OfTimes(ticks, unit)
	if use == Number {
		out = column.Of(s.Widen(out))
	}
	out.Missing = c.Missing
	return out
}

// TimesOf is Times for times that have no unit. They get one that holds them all, or else come as text.
func TimesOf(times []time.Time, use Use, s *column.Scratch) column.Column {
	if use == Number {
		seconds := column.Take[float64](s, len(times))
		for i, t := range times {
			seconds[i] = column.Seconds(t)
		}
		return column.Of(seconds)
	}
	ticks := column.Take[int64](s, len(times))
	for _, unit := range []time.Duration{time.Microsecond, time.Nanosecond} {
		if countTicks(ticks, times, unit) {
			return column.OfTimes(ticks, unit)
		}
	}
	texts := column.Take[string](s, len(times))
	for i, t := range times {
		texts[i] = column.TimeText(t, time.Nanosecond)
	}
	return column.Of(texts)
}

// countTicks reports whether each time is a count of units that fits 64 bits.
func countTicks(ticks []int64, times []time.Time, unit time.Duration) bool {
	perSecond := int64(time.Second / unit)
	limit := math.MaxInt64/perSecond - 1
	for i, t := range times {
		seconds := t.Unix()
		nanoseconds := time.Duration(t.Nanosecond())
		if seconds > limit || seconds < -limit || nanoseconds%unit != 0 {
			return false
		}
		ticks[i] = seconds*perSecond + int64(nanoseconds/unit)
	}
	return true
}

// Plain writes out the block's Coded, Time and Decimal columns, in s.
func (b *Block) Plain(s *column.Scratch) {
	for i, c := range b.Columns {
		b.Columns[i] = s.Plain(c)
	}
}
