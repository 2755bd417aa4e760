package column

import (
	"strconv"

	"github.com/assay-eval/assay/internal/kernel"
)

// Float64s returns the values of a numeric column: its own memory if they are
// float64 already, or else the start of buf.
func (c Column) Float64s(buf []float64) []float64 {
	if c.Kind == Float64 {
		return As[float64](c)
	}
	c.Widen(buf)
	return buf[:c.n]
}

// Widen copies a numeric or Decimal column to the start of dst, or a Time column as seconds since 1970.
func (c Column) Widen(dst []float64) {
	switch c.Kind {
	case Float64:
		copy(dst[:c.n], As[float64](c))
	case Float32:
		kernel.Widen32(dst, As[float32](c))
	case Bool, Uint8:
		kernel.Widen8(dst, As[uint8](c))
	case Decimal:
		widenDecimals(dst, As[int64](c), c.Scale())
	case Time:
		for i := range c.n {
			dst[i] = Seconds(c.Time(i))
		}
	default:
		ConvertInts(dst, c)
	}
}

// ConvertInts copies a column of integers or booleans to the start of dst, as Go converts them.
func ConvertInts[T int64 | float64](dst []T, c Column) {
	switch c.Kind {
	case Bool, Uint8:
		convert(dst, As[uint8](c))
	case Uint16:
		convert(dst, As[uint16](c))
	case Uint32:
		convert(dst, As[uint32](c))
	case Uint64:
		convert(dst, As[uint64](c))
	case Int8:
		convert(dst, As[int8](c))
	case Int16:
		convert(dst, As[int16](c))
	case Int32:
		convert(dst, As[int32](c))
	default:
		convert(dst, As[int64](c))
	}
}

func convert[To int64 | float64, From int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64](dst []To, x []From) {
	dst = dst[:len(x)]
	for i, v := range x {
		dst[i] = To(v)
	}
}

// SmallInts returns a column of integers or booleans as Uint8, if all are from 0 to 127.
func (c Column) SmallInts(s *Scratch) (Column, bool) {
	if c.Kind.Width() == 1 {
		return Of(As[uint8](c)), kernel.MaxByte(As[uint8](c)) < 128
	}
	dst := Take[uint8](s, c.n)
	switch c.Kind.Width() {
	case 2:
		return Of(dst), kernel.LowBytes(dst, As[uint16](c))
	case 4:
		return Of(dst), kernel.LowBytes(dst, As[uint32](c))
	}
	return Of(dst), kernel.LowBytes(dst, As[uint64](c))
}

// Bounds returns the least and greatest value, NaN aside, of a column of kind
// Uint8, Float32 or Float64, and whether it holds a NaN. For Uint8, lo is always 0.
func (c Column) Bounds() (lo, hi float64, nan bool) {
	switch c.Kind {
	case Uint8:
		return 0, float64(kernel.MaxByte(As[uint8](c))), false
	case Float32:
		l, h, nan := kernel.Bounds32(As[float32](c))
		return float64(l), float64(h), nan
	}
	return kernel.Bounds64(As[float64](c))
}

// Float returns row i of a numeric column.
func (c Column) Float(i int) float64 {
	var v [1]float64
	return c.Slice(i, i+1).Float64s(v[:])[0]
}

// Rounded reports whether row i is an integer that float64 does not hold.
func (c Column) Rounded(i int) bool {
	if c.Kind != Int64 && c.Kind != Uint64 {
		return false
	}
	v := c.Float(i)
	return max(v, -v) >= 1<<53 && strconv.FormatFloat(v, 'f', 0, 64) != c.Text(i)
}

// Text returns row i as a user would write it.
func (c Column) Text(i int) string {
	switch c.Kind {
	case String:
		return As[string](c)[i]
	case Coded, Time, Decimal:
		return c.spell(i)
	case Bool:
		return strconv.FormatBool(As[bool](c)[i])
	case Int64:
		return strconv.FormatInt(As[int64](c)[i], 10)
	case Uint64:
		return strconv.FormatUint(As[uint64](c)[i], 10)
	case Float32:
		return formatFloat(c.Float(i), 32)
	}
	return formatFloat(c.Float(i), 64)
}

// spell writes out a row of text that is held in another form.
func (c Column) spell(i int) string {
	switch {
	case c.IsMissing(i):
		return ""
	case c.Kind == Coded:
		return c.dictionary.texts[As[uint32](c)[i]]
	case c.Kind == Time:
		return TimeText(c.Time(i), c.Unit())
	}
	return DecimalText(strconv.FormatInt(As[int64](c)[i], 10), c.Scale())
}

// Plain returns a Coded, Time or Decimal column as a String column in s, and any other as it is.
func (s *Scratch) Plain(c Column) Column {
	if !c.Kind.IsText() || c.Kind == String {
		return c
	}
	texts := Take[string](s, c.n)
	if c.Kind == Coded {
		kernel.Pick(texts, c.dictionary.texts, As[uint32](c))
	} else {
		spellAll(texts, c)
	}
	for i, missing := range c.Missing {
		if missing {
			texts[i] = ""
		}
	}
	out := c.With(Of(texts))
	out.Missing = c.Missing
	return out
}

// spellAll writes out a Time or Decimal column. Equal neighbours, as dates mostly are, share one text.
func spellAll(texts []string, c Column) {
	c.Missing = nil
	values := As[int64](c)
	for i, v := range values {
		if i > 0 && v == values[i-1] {
			texts[i] = texts[i-1]
		} else {
			texts[i] = c.spell(i)
		}
	}
}

func formatFloat(v float64, bits int) string {
	if v > -1e21 && v < 1e21 && (v == 0 || v <= -1e-6 || v >= 1e-6) {
		return strconv.FormatFloat(v, 'f', -1, bits)
	}
	return strconv.FormatFloat(v, 'g', -1, bits)
}
