package scores

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/spill"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/wire"
)

// A sample is rows with small whole weights, so that every total of them is exact.
type sample struct {
	class         []uint8
	score, weight []float64
}

// fill adds batches of every type and shape to s.
func fill(s *Scores, rng *rand.Rand, w *state.Work) (all sample) {
	distinct := 1 << rng.IntN(20)
	for range 1 + rng.IntN(4) {
		n := 1 + rng.IntN(1<<rng.IntN(19))
		class, wide, narrow, weight := make([]uint8, n), make([]float64, n), make([]float32, n), make([]float64, n)
		isWide, weighted := rng.IntN(3) == 0, rng.IntN(3) == 0
		for i := range n {
			class[i] = uint8(rng.IntN(2))
			wide[i] = float64(rng.IntN(distinct))/float64(distinct)/3 - 0.01
			narrow[i] = float32(wide[i])
			weight[i] = 1
			if !isWide {
				wide[i] = float64(narrow[i])
			}
			if weighted {
				weight[i] = float64(1 + rng.IntN(4))
			}
		}
		in := state.Classed{Class: class, Score: column.Of(narrow)}
		if isWide {
			in.Score = column.Of(wide)
		}
		if weighted {
			in.Weight = weight
		}
		w.Scratch.Reset()
		s.AddClassed(in, w)
		all = sample{append(all.class, class...), append(all.score, wide...), append(all.weight, weight...)}
	}
	return all
}

func (s sample) cuts() (cuts []state.Cut) {
	at := map[float64][2]float64{}
	for i, score := range s.score {
		mass := at[score]
		mass[s.class[i]] += s.weight[i]
		at[score] = mass
	}
	var above state.Mass
	for _, score := range slices.Backward(slices.Sorted(maps.Keys(at))) {
		mass := state.Mass{Pos: at[score][1], Neg: at[score][0]}
		if mass.Pos > 0 {
			cuts = append(cuts, state.Cut{Score: score, Above: above, At: mass})
		}
		above = state.Mass{Pos: above.Pos + mass.Pos, Neg: above.Neg + mass.Neg}
	}
	return cuts
}

func checkCurve(t *testing.T, s *Scores, resources state.Resources, want []state.Cut) {
	t.Helper()
	curve, err := s.Read(t.Context(), resources)
	if err != nil {
		t.Fatal(err)
	}
	var got []state.Cut
	err = curve.WalkInOrder(t.Context(), func(cuts []state.Cut) { got = append(got, cuts...) })
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("got %d cuts, want %d, or they differ; error %v", len(got), len(want), err)
	}
	counter, err := curve.Walk(t.Context(), false, nil)
	if err != nil || counter.Pairs() != state.PairsOf(want, curve.Total, curve.unweighted) {
		t.Fatalf("the pairs %v are not those of the cuts; error %v", counter.Pairs(), err)
	}
}

func TestTheCurveIsThatOfAPlainSort(t *testing.T) {
	for trial := range uint64(60) {
		t.Run(fmt.Sprint(trial), func(t *testing.T) {
			resources := state.Resources{Threads: 1 + int(trial%3)}
			if trial%2 == 1 {
				resources.Store = spill.New(1<<16, t.TempDir())
			}
			s := New(0)
			want := fill(s, rand.New(rand.NewPCG(trial, 0)), &state.Work{Store: resources.Store}).cuts()
			checkCurve(t, s, resources, want)
			checkCurve(t, savedAndLoaded(t, s, resources), resources, want)
		})
	}
}

func savedAndLoaded(t *testing.T, s *Scores, resources state.Resources) *Scores {
	t.Helper()
	var file bytes.Buffer
	w := wire.NewWriter(&file, wire.Piece)
	w.Threads = resources.Threads
	s.Save(w)
	_, saveErr := w.Close()
	r := wire.NewReader(&file, wire.Piece)
	r.Threads = resources.Threads
	loaded := New(0)
	loaded.Load(r, &state.Work{Store: resources.Store})
	if err := errors.Join(saveErr, r.Close()); err != nil {
		t.Fatal(err)
	}
	return loaded
}
