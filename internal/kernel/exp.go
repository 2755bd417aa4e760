package kernel

import "math"

// MaxExp is the largest size of a value that Exp takes.
const MaxExp = 700

// Exp replaces each x[i] by e^x[i] - less, to within 1e-15 of its value. less is 0 or 1.
func Exp(x []float64, less float64) {
	n := bulk(len(x), 4)
	if n > 0 {
		expAVX2(x[:n], less)
	}
	expGo(x[n:], less)
}

// expSeries holds the coefficients of (e^f - 1 - f)/f² in powers of f.
var expSeries = [12]float64{
	1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040, 1. / 40320, 1. / 362880,
	1. / 3628800, 1. / 39916800, 1. / 479001600, 1. / 6227020800,
}

// expGo writes x as k·ln 2 + f with k whole and |f| < 0.35. Then e^x = 2^k·(e^f - 1) + 2^k.
func expGo(x []float64, less float64) {
	const (
		rounder = 0x1.8p52        // Adding it leaves a whole number in the last bits.
		ln2High = 0x1.62e42feep-1 // short enough for its product with k to be exact
		ln2Low  = math.Ln2 - ln2High
	)
	c := &expSeries
	for i, v := range x {
		t := float64(v*math.Log2E) + rounder
		k := t - rounder
		f := v - float64(k*ln2High) - float64(k*ln2Low)
		ff := float64(f * f)
		even, odd := c[10], c[11]
		for j := 8; j >= 0; j -= 2 {
			even = float64(even*ff) + c[j]
			odd = float64(odd*ff) + c[j+1]
		}
		small := f + float64(ff*(even+float64(odd*f)))
		scale := math.Float64frombits((math.Float64bits(t) + 1023) << 52)
		x[i] = float64(scale*small) + (scale - less)
	}
}
