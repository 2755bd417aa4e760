package scores

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/state"
)

func TestDirectPairsAreThoseOfTheCurve(t *testing.T) {
	direct := 0
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 0))
		rate := []float64{0.04, 0.5, 0.9}[seed%3]
		n := []int{4, 300, 20_000}[rng.IntN(3)]
		if seed == 0 {
			n = scoreRunLen + 1000
		}
		odd := []float64{0, math.Copysign(0, -1), 1, 0.5, -2, math.Inf(1), math.Inf(-1)}[:1+rng.IntN(7)]
		var s Scores
		var w state.Work
		s.ExpectPairs()
		for range 2 {
			class, score := make([]uint8, n/2), make([]float32, n/2)
			for i := range class {
				class[i] = uint8(rng.Float64() + rate)
				score[i] = float32(1+rng.IntN(10*n)) / float32(10*n)
				if seed%2 == 1 && rng.IntN(50) == 0 {
					score[i] = float32(odd[rng.IntN(len(odd))])
				}
			}
			s.AddClassed(state.Classed{Class: class, Score: column.Of(score)}, &w)
		}
		mass, pairs, ok := s.DirectPairs()
		if !ok && seed > 0 {
			continue
		}
		direct++
		curve, err := s.Read(t.Context(), state.Resources{Threads: 1})
		if err != nil {
			t.Fatal(err)
		}
		want, err := curve.Walk(t.Context(), false, nil)
		if err != nil || mass != curve.Total || pairs != want.Pairs() {
			t.Errorf("seed %d: got %v of %v, want %v of %v; %v", seed, pairs, mass, want.Pairs(), curve.Total, err)
		}
	}
	if direct < 35 {
		t.Errorf("only %d of 60 were counted directly", direct)
	}
}
