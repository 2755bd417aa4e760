// Package number reads numbers and times from text.
//
// strconv defines the result, and the tests hold the two together. Plain
// decimals, which is nearly all that prediction files hold, take a shorter way.
package number

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
	"strings"
	"unsafe"
)

// Parse reads a decimal number, nan or inf, with any spaces around it.
func Parse(s string) (float64, bool) {
	if v, ok := plain(s); ok {
		return v, true
	}
	s = strings.TrimSpace(s)
	if strings.ContainsAny(s, "xX") { // strconv would take hexadecimal
		return 0, false
	}
	if strings.EqualFold(s, "-nan") { // as C prints it
		return math.NaN(), true
	}
	v, err := strconv.ParseFloat(s, 64)
	return v, err == nil && !strings.Contains(s, "_")
}

// NA is how R writes a missing value.
const NA = "NA"

// Cell reads a table cell as Parse does, and also true as 1, false as 0, and blank and NA as NaN.
func Cell(s string) (float64, bool) {
	if v, ok := plain(s); ok {
		return v, true
	}
	s = strings.TrimSpace(s)
	switch {
	case s == "" || s == NA:
		return math.NaN(), true
	case strings.EqualFold(s, "true"):
		return 1, true
	case strings.EqualFold(s, "false"):
		return 0, true
	}
	return Parse(s)
}

// Integer reads s if it is an integer written the one way that Go would print
// it, and returns its sign and magnitude. "007", "+7" and "-0" are not.
func Integer(s string) (magnitude uint64, negative, ok bool) {
	if len(s) > 1 && s[0] == '-' {
		s = s[1:]
		negative = true
	}
	if s == "" || len(s) > 20 || s[0] == '0' && (len(s) > 1 || negative) {
		return 0, false, false
	}
	magnitude, end := digits(s, 0, 0)
	if end < len(s) || len(s) == 20 && s > "18446744073709551615" {
		return 0, false, false
	}
	return magnitude, negative, !negative || magnitude <= 1<<63
}

var (
	powersOf10 = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
		1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22}
	powersOf5 = func() (p [28]uint64) {
		p[0] = 1
		for i := 1; i < len(p); i++ {
			p[i] = 5 * p[i-1]
		}
		return p
	}()
)

// plain reads [-]digits[.digits][e-dd] with up to 19 significant digits. It is dense for speed.
func plain(s string) (float64, bool) {
	if s == "" {
		return 0, false
	}
	var sign uint64
	if s[0] == '-' {
		sign = 1
	}
	s = s[sign:]
	var m uint64
	i, places := 0, 0
	for ; i < len(s) && s[i]-'0' <= 9; i++ {
		m = 10*m + uint64(s[i]-'0')
	}
	count := i
	if i < len(s) && s[i] == '.' {
		m, i = digits(s, i+1, m)
		places = i - count - 1
		count += places
	}
	if count == 0 || count > 19 && len(strings.TrimLeft(s[:i], "0.")) > 19 {
		return 0, false
	}
	if rest := s[i:]; rest != "" {
		if len(rest) != 4 || rest[0]|0x20 != 'e' || rest[1] != '-' || rest[2]-'0' > 9 || rest[3]-'0' > 9 {
			return 0, false
		}
		places += 10*int(rest[2]-'0') + int(rest[3]-'0')
	}
	var v float64
	switch {
	case m < 1<<53 && places < len(powersOf10):
		v = float64(int64(m)) / powersOf10[places] // Both are exact, so one rounding.
	case m > 0 && places < len(powersOf5):
		v = divide(m, places)
	default:
		return 0, false
	}
	return math.Float64frombits(math.Float64bits(v) | sign<<63), true
}

// digits appends the digits at s[i:] to m, and returns the index after them.
func digits(s string, i int, m uint64) (uint64, int) {
	for ; i+8 <= len(s); i += 8 {
		w := binary.LittleEndian.Uint64(unsafe.Slice(unsafe.StringData(s[i:]), 8)) ^ 0x3030303030303030
		if (w|(w+0x7676767676767676))&0x8080808080808080 != 0 {
			break
		}
		// Join neighbours into numbers of two, four and eight digits.
		w = (w*10 + w>>8) & 0x00ff00ff00ff00ff
		w = (w*100 + w>>16) & 0x0000ffff0000ffff
		m = m*1e8 + (w*10000+w>>32)&0xffffffff
	}
	for ; i < len(s) && s[i]-'0' <= 9; i++ {
		m = 10*m + uint64(s[i]-'0')
	}
	return m, i
}

// divide returns m / 10^places, correctly rounded. It divides by 5^places in
// integers, to 62 bits or more, and marks any remainder in the last bit.
func divide(m uint64, places int) float64 {
	d := powersOf5[places]
	up := bits.LeadingZeros64(m)
	down := bits.LeadingZeros64(d)
	m, d = m<<up, d<<down
	q, rem := bits.Div64(m>>2, m<<62, d)
	if rem != 0 {
		q |= 1
	}
	return float64(int64(q)) * math.Float64frombits(uint64(1023+down-up-62-places)<<52)
}
