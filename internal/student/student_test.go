package student

import (
	"math"
	"slices"
	"testing"
)

func TestValuesOfTheTables(t *testing.T) {
	for _, tc := range []struct{ degrees, quantile float64 }{{1, 12.7062}, {9, 2.2622}, {30, 2.0423}, {0, 1.96}} {
		if got := At(0.95).Quantile(tc.degrees); math.Abs(got-tc.quantile) > 1e-4 {
			t.Errorf("%v degrees: the quantile is %v", tc.degrees, got)
		}
		if got := TwoSided(-tc.quantile, tc.degrees); math.Abs(got-0.05) > 1e-5 {
			t.Errorf("%v degrees: the chance is %v", tc.degrees, got)
		}
	}
}

func TestHolm(t *testing.T) {
	got := Holm([]float64{0.25, 0.0625, 0.3125, 0.75})
	if want := []float64{0.75, 0.25, 0.75, 0.75}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
