package blocks

import (
	"math"
	"slices"
	"testing"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
)

func blocksOf(c column.Column) []uint8 {
	all := make([]uint8, c.Len())
	OfIDs(all, c, new(column.Scratch))
	return all
}

// Saved states depend on these, which were worked out apart from this code.
func TestHashesStayTheSame(t *testing.T) {
	if got := blocksOf(column.Of([]string{"7", "-1", "18446744073709551615", "user 7"})); !slices.Equal(got, []uint8{215, 32, 55, 74}) {
		t.Errorf("got %v", got)
	}
	got := make([]uint8, 2)
	OfPositions(got, 1, 5, []uint32{0, 4})
	if !slices.Equal(got, []uint8{178, 243}) {
		t.Errorf("got %v", got)
	}
}

func TestAnIDHasOneBlockInAnyForm(t *testing.T) {
	texts := []string{"7", "-1", "18446744073709551615", "007", "u"}
	want := blocksOf(column.Of(texts))
	ids := groupid.New(column.Of(texts), new(column.Scratch))
	for i, block := range want {
		if OfID(&ids, i) != block {
			t.Errorf("%s lies in two blocks", texts[i])
		}
	}
	for _, c := range []column.Column{column.Of([]int8{7, -1}), column.Of([]int64{7, -1}), column.Of([]float64{7, -1}), column.Of([]uint64{7})} {
		if got := blocksOf(c); !slices.Equal(got, want[:c.Len()]) {
			t.Errorf("%v gives %v, want %v", c.Kind, got, want)
		}
	}
	if got := blocksOf(column.Of([]uint64{math.MaxUint64})); got[0] != want[2] {
		t.Errorf("got %v, want %v", got, want[2])
	}
}

func TestVariance(t *testing.T) {
	// The mean of 1, 2 and 6 moves by 1, 1/2 and -3/2 without each, and has the variance 7/3.
	mean := Jackknife{Shifts: []float64{1, 0.5, -1.5, 0}, Filled: Set{0b0111}}
	if got := mean.Variance(); math.Abs(got-7./3) > 1e-15 {
		t.Errorf("got %v", got)
	}
	lone := Jackknife{Shifts: make([]float64, 4), Filled: Set{0b1000}}
	if mean.VarianceFrom(&mean) != 0 || !math.IsNaN(lone.Variance()) || mean.VarianceFrom(&lone) != 3.5*3/4 {
		t.Errorf("got %v, %v and %v", mean.VarianceFrom(&mean), lone.Variance(), mean.VarianceFrom(&lone))
	}
}
