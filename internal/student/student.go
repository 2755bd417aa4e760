// Package student has the distribution that tests rest on, and the adjustment for many tests.
package student

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
)

// normalFrom is the degrees of freedom from which Student's t is the normal distribution to seven digits.
const normalFrom = 1e7

// Quantiles remembers those of one level, since many slices have the same degrees of freedom.
type Quantiles struct {
	level float64
	known map[float64]float64
}

// At returns them for a level.
func At(level float64) Quantiles { return Quantiles{level, map[float64]float64{}} }

// Quantile returns the t, or with 0 degrees the z, within plus and minus which the level's share of the distribution lies.
func (s Quantiles) Quantile(degrees float64) float64 {
	if degrees < 1 || degrees >= normalFrom {
		return math.Sqrt2 * math.Erfinv(s.level)
	}
	t, ok := s.known[degrees]
	if !ok {
		x := mathext.InvRegIncBeta(0.5, degrees/2, s.level)
		t = math.Sqrt(degrees * x / (1 - x))
		s.known[degrees] = t
	}
	return t
}

// TwoSided returns the chance of a statistic at least as far from 0.
func TwoSided(t, degrees float64) float64 {
	if degrees < 1 || degrees >= normalFrom {
		return math.Erfc(math.Abs(t) / math.Sqrt2)
	}
	return mathext.RegIncBeta(degrees/2, 0.5, degrees/(degrees+t*t))
}

// Holm returns the p-values of one family of tests, adjusted by Holm's step-down method.
func Holm(own []float64) []float64 {
	order := make([]int, len(own))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(own[a], own[b]) })
	adjusted := make([]float64, len(own))
	floor := 0.0
	for rank, i := range order {
		floor = max(floor, min(float64(len(own)-rank)*own[i], 1))
		adjusted[i] = floor
	}
	return adjusted
}
