package metric

import (
	"math"

	"github.com/assay-eval/assay/internal/kernel"
)

// These functions work on a block in place, through a kernel unless a value is beyond its reach.

const leastNormal = 0x1p-1022

// logOf is also right for a subnormal x, which math.Log on amd64 is not.
func logOf(x float64) float64 {
	if x < leastNormal {
		return math.Log(x*0x1p100) - 100*math.Ln2
	}
	return math.Log(x)
}

// negativeLogs replaces each x by -ln x.
func negativeLogs(x []float64) {
	lo, hi, nan := kernel.Bounds64(x)
	if lo >= leastNormal && hi <= math.MaxFloat64 && !nan {
		kernel.NegativeLog(x)
		return
	}
	for i, v := range x {
		x[i] = -logOf(v)
	}
}

// negativeLog replaces each p by -ln(max(p, eps)).
func negativeLog(p []float64, eps float64) {
	kernel.Clamp(p, p, eps, math.MaxFloat64)
	kernel.NegativeLog(p)
}

// log1ps replaces each x, which is not negative, by ln(1+x).
func log1ps(x, spare []float64) {
	kernel.Affine(spare, x, 1, 1)
	negativeLogs(spare)
	kernel.RestoreLog1p(x, x, spare)
}

// exps replaces each x by e^(factor·x) - less, where less is 0 or 1.
func exps(x []float64, factor, less float64) {
	kernel.Affine(x, x, factor, 0)
	lo, hi, nan := kernel.Bounds64(x)
	if lo >= -kernel.MaxExp && hi <= kernel.MaxExp && !nan {
		kernel.Exp(x, less)
		return
	}
	exp := math.Exp
	if less == 1 {
		exp = math.Expm1
	}
	for i, v := range x {
		x[i] = exp(v)
	}
}

// powers sets dst to each x, which is above 0, raised to a power.
func powers(dst, x []float64, power float64) {
	copy(dst, x)
	negativeLogs(dst)
	exps(dst, -power, 0)
}

// oneIfZero, added to a denominator, makes 0/0 come out as 0.
func oneIfZero(x float64) float64 { return float64(kernel.Bit(x == 0)) }
