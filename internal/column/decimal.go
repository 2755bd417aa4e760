package column

import (
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// MaxScale is the most digits that a Decimal column has after the point. A float64 holds 10^22, and no higher power.
const MaxScale = 22

// OfDecimals returns a Decimal column, whose values are digits / 10^scale. The scale is from 0 to MaxScale.
func OfDecimals(digits []int64, scale int) Column {
	c := Of(digits)
	c.Kind = Decimal
	c.scale = int64(scale)
	return c
}

// Scale returns how many of a Decimal column's digits, which As[int64] gives, come after the point.
func (c Column) Scale() int { return int(c.scale) }

// DecimalText writes integer / 10^scale with every digit, for any scale.
func DecimalText(integer string, scale int) string {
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

// widenDecimals gives the nearest float64 to each value, as parsing its text would.
func widenDecimals(dst []float64, digits []int64, scale int) {
	tens := math.Pow10(scale)
	fives := uint64(math.Ldexp(tens, -scale))
	for i, v := range digits {
		switch {
		case v > 1<<53:
			dst[i] = math.Ldexp(quotient(uint64(v), fives), -scale)
		case v < -1<<53:
			dst[i] = -math.Ldexp(quotient(-uint64(v), fives), -scale)
		default: // Both are exact, so the division rounds once.
			dst[i] = float64(v) / tens
		}
	}
}

// quotient returns the nearest float64 to a / b.
func quotient(a, b uint64) float64 {
	shiftA := bits.LeadingZeros64(a)
	shiftB := bits.LeadingZeros64(b)
	a <<= shiftA
	q, rest := bits.Div64(a>>1, a<<63, b<<shiftB)
	if rest != 0 { // The last bit lies far below those that are kept, and only breaks a tie.
		q |= 1
	}
	return math.Ldexp(float64(q), shiftB-shiftA-63)
}
