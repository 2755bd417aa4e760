package table

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/x448/float16"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/suggest"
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
	return integer[:len(integer)-len(digits)] + padded[:len(padded)-scale] + "." + padded[len(padded)-scale:]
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
	layout, texts := time.DateTime+".999999999", make([]string, n)
	if dates {
		layout = time.DateOnly
	}
	for i := range texts {
		texts[i] = at(i).UTC().Format(layout)
	}
	return column.Of(texts)
}

// Floats returns the elements of some lists in new memory, with NaN where one is missing.
func Floats(c column.Column) ([]float64, error) {
	values := make([]float64, c.Len())
	if c.Kind != column.String {
		c.Widen(values)
	}
	for i, v := range values {
		ok := true
		switch {
		case c.IsMissing(i):
			values[i] = math.NaN()
		case c.Kind == column.String:
			values[i], ok = number.Cell(c.Text(i))
		case c.Kind == column.Int64 || c.Kind == column.Uint64:
			ok = math.Abs(v) < 1<<53
		}
		if !ok {
			return nil, fmt.Errorf("a list holds %s, which is not a number that a float64 holds; name a list of scores", suggest.Quote(c.Text(i)))
		}
	}
	return values, nil
}

// Lists turns rows that are lists of one length into a column for each place.
type Lists struct {
	// Uneven is the first row of another length, or -1, and Problem says so.
	Uneven  int
	Problem string

	values            []float64
	width, rows, next int
}

// NewLists has room for some rows.
func NewLists(width, rows int, s *column.Scratch) *Lists {
	return &Lists{Uneven: -1, values: column.Take[float64](s, width*rows), width: width, rows: rows}
}

// Add takes the next row. No elements, or one NaN, is a missing row.
func (l *Lists) Add(list []float64) {
	if missing := len(list) == 0 || len(list) == 1 && math.IsNaN(list[0]); !missing && len(list) != l.width && l.Uneven < 0 {
		l.Uneven, l.Problem = l.next, UnevenList(len(list), l.width)
	}
	for k := range l.width {
		if l.values[k*l.rows+l.next] = math.NaN(); k < len(list) {
			l.values[k*l.rows+l.next] = list[k]
		}
	}
	l.next++
}

// UnevenList words the refusal of a list's length.
func UnevenList(length, width int) string {
	return fmt.Sprintf("the list has %d elements and the first has %d; give each row one for every class", length, width)
}

// Append adds the columns to dst, as float32 if the elements were.
func (l *Lists) Append(dst []column.Column, elements column.Kind, s *column.Scratch) []column.Column {
	all := column.Of(l.values)
	if elements == column.Float32 {
		all = s.Column(elements, len(l.values))
		kernel.Narrow(column.As[float32](all), l.values)
	}
	for k := range l.width {
		dst = append(dst, all.Slice(k*l.rows, (k+1)*l.rows))
	}
	return dst
}
