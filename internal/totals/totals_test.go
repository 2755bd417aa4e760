package totals_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/totals"
)

func randomInput(rng *rand.Rand) *state.Input {
	n := 1 + rng.IntN(12)
	labels := make([]float64, n)
	scores := make([]float64, n)
	weights := make([]float64, n)
	for i := range n {
		labels[i] = float64(rng.IntN(2))
		scores[i] = float64(rng.IntN(5)) / 4
		weights[i] = math.Exp(rng.Float64() * 60)
	}
	in := &state.Input{Len: n, Label: column.Of(labels), Scores: []column.Column{column.Of(scores)}}
	if rng.IntN(2) == 0 {
		in.Weight = weights
	}
	return in
}

var score = state.Term{Name: "score", Of: func(r *state.Rows, _ []float64) []float64 { return r.Score }}

// shown returns all that formulas can read of a state.
func shown(st totals.Totals) string {
	switch st := st.(type) {
	case *totals.Sums:
		return fmt.Sprint(st.Weight(), st.Total(0), st.LabelSpread())
	case *totals.Histogram:
		return fmt.Sprint(slices.Collect(st.Read().Up()))
	case *totals.Confusion:
		return fmt.Sprint(st.Read())
	}
	return fmt.Sprint(st.(*totals.PredictedClasses).Read(map[float64]int{0: 0, 1: 1}))
}

func TestUndoRestoresEveryBit(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, newState := range []func() totals.Totals{
		func() totals.Totals { return totals.NewSums([]int{0}, []state.Term{score}, true) },
		func() totals.Totals { return totals.NewHistogram(totals.Binning{Bins: 8}, 0, true) },
		func() totals.Totals {
			return totals.NewConfusion(totals.Decision{Threshold: .5}, []int{0}, false, true)
		},
		func() totals.Totals { return totals.NewPredictedClasses(0, false) },
	} {
		for range 100 {
			var work state.Work
			var journal totals.Journal
			var steps []totals.Totals
			var before []string
			all := newState()
			for range 4 {
				step := newState()
				step.Add(randomInput(rng), &work)
				steps = append(steps, step)
				before = append(before, shown(all))
				all.Mark(step, &journal)
				all.Merge(step, 0, &work)
			}
			for i, step := range slices.Backward(steps) {
				all.Undo(step, &journal)
				if got := shown(all); got != before[i] {
					t.Fatalf("%T: got %s, want %s", all, got, before[i])
				}
			}
		}
	}
}

func TestTotalsByHand(t *testing.T) {
	in := &state.Input{Len: 3, Label: column.Of([]uint8{1, 0, 1}), Scores: []column.Column{column.Of([]float64{.75, .5, .25})}, Weight: []float64{1, 2, 1}}
	for want, st := range map[string]totals.Totals{
		"4 2 1":                           totals.NewSums([]int{0}, []state.Term{score}, true),
		"[{0 {1 0} 0.25} {1 {1 2} 1.75}]": totals.NewHistogram(totals.Binning{Bins: 2}, 0, true),
		"&{4 false [{0 1 2 1} {1 2 1 0}] [] [] -1}": totals.NewConfusion(totals.Decision{Threshold: .5}, []int{0}, false, false),
	} {
		st.Add(in, new(state.Work))
		if got := shown(st); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
