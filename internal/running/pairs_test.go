package running_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/running"
	"github.com/assay-eval/assay/internal/scores"
	"github.com/assay-eval/assay/internal/spill"
	"github.com/assay-eval/assay/internal/state"
)

func randomStep(rng *rand.Rand, values int, weighted bool) *scores.Scores {
	n := 1 + rng.IntN(600)
	rate := rng.Float64() * 1.2
	e := state.Classed{Class: make([]uint8, n)}
	given := make([]float64, n)
	for i := range n {
		e.Class[i] = uint8(kernel.Bit(rng.Float64() < rate-0.1))
		given[i] = float64(rng.IntN(values)-values/2+int(e.Class[i])) / 3
		if values == 3000 || values == 7 && !weighted {
			given[i] = float64(float32(given[i]))
		}
		if weighted {
			e.Weight = append(e.Weight, float64(rng.IntN(3))*math.Exp(20*rng.Float64()))
		}
	}
	e.Score = column.Of(given)
	step := scores.New(0)
	step.AddClassed(e, new(state.Work))
	return step
}

func readInFull(t *testing.T, all *scores.Scores) state.Pairs {
	own := scores.New(0)
	own.Merge(all, 0, new(state.Work))
	curve, err := own.Read(t.Context(), state.Resources{Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	counter, err := curve.Walk(t.Context(), false, nil)
	if err != nil {
		t.Fatal(err)
	}
	return counter.Pairs()
}

func TestRunningCountsAreThoseOfAFullReading(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, values := range []int{1, 7, 3000, 1 << 40} {
		for _, weightedFrom := range []int{0, 70, math.MaxInt} {
			var pairs running.Pairs
			var work state.Work
			all := scores.New(0)
			answered := 0
			for i := range 100 {
				step := randomStep(rng, values, i >= weightedFrom && i%3 > 0)
				all.Merge(step, 0, &work)
				pairs.Note(step, &work)
				got := pairs.Read(all, state.Resources{Threads: 2})
				if got == nil || i%5 > 0 {
					continue
				}
				answered++
				want := readInFull(t, all)
				near := math.Abs(got.Right/got.All-want.Right/want.All)+math.Abs(got.Tied/got.All-want.Tied/want.All) < 1e-14
				if !near || i < weightedFrom && got.Pairs != want {
					t.Fatalf("%d values, step %d: got %v, want %v", values, i, got.Pairs, want)
				}
			}
			if answered < 10 {
				t.Errorf("%d values: only %d readings were answered", values, answered)
			}
		}
	}
}

func TestWithoutRoomItGivesUp(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var pairs running.Pairs
	all := scores.New(0)
	for range 100 {
		all.Merge(randomStep(rng, 1000, false), 0, new(state.Work))
		if pairs.Read(all, state.Resources{Threads: 1, Store: spill.New(1000, "")}) != nil {
			t.Fatal("it took more than the cap")
		}
	}
}
