package kernel

import "math"

// NegativeLog replaces each x[i] by minus its natural logarithm, to within 1e-15 of its
// value. Every x[i] must be positive, finite and not subnormal.
func NegativeLog(x []float64) {
	n := bulk(len(x), 4)
	if n > 0 {
		logAVX2(x[:n])
	}
	logGo(x[n:])
}

// logSeries holds the coefficients of 2·atanh(s)/s in powers of s².
var logSeries = [10]float64{2, 2. / 3, 2. / 5, 2. / 7, 2. / 9, 2. / 11, 2. / 13, 2. / 15, 2. / 17, 2. / 19}

// logGo writes x as m·2^e with m in [√½, √2). Then ln x = e·ln 2 + 2·atanh(s)
// with s = (m-1)/(m+1), and |s| < 0.172 makes the series short.
func logGo(x []float64) {
	const sqrtHalf, one = 0x3fe6a09e667f3bcd, 0x3ff0000000000000
	c := &logSeries
	for i, v := range x {
		t := math.Float64bits(v) + (one - sqrtHalf)
		e := float64(int64(t>>52) - 1023)
		m := math.Float64frombits(t&(1<<52-1) + sqrtHalf)
		s := (m - 1) / (m + 1)
		z := float64(s * s)
		zz := float64(z * z)
		// Even and odd powers form two short chains that run side by side.
		even := float64(c[8]*zz) + c[6]
		odd := float64(c[9]*zz) + c[7]
		even = float64(even*zz) + c[4]
		odd = float64(odd*zz) + c[5]
		even = float64(even*zz) + c[2]
		odd = float64(odd*zz) + c[3]
		even = float64(even*zz) + c[0]
		odd = float64(odd*zz) + c[1]
		x[i] = float64(e*-math.Ln2) - float64(s*(even+float64(odd*z)))
	}
}
