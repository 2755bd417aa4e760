package resample

import (
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/exact"
)

func difference(a, b []float64) []float64 {
	d := slices.Clone(a)
	for i := range d {
		d[i] -= b[i]
	}
	return d
}

// variance is the unbiased one. It is NaN for fewer than two values, and exactly 0 for equal ones.
func variance(x []float64) float64 {
	if len(x) < 2 {
		return math.NaN()
	}
	n := float64(len(x))
	offsets := difference(x, slices.Repeat(x[:1], len(x)))
	mean := exact.Total(offsets) / n
	for i := range offsets {
		offsets[i] -= mean
	}
	return sumOfSquares(offsets) / (n - 1)
}

// sumOfSquares has the same bits in any order.
func sumOfSquares(x []float64) float64 {
	var sum exact.Sum
	for _, v := range x {
		sum.Add(float64(v * v))
	}
	return sum.Value()
}
