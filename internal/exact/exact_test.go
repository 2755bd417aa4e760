package exact

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestExactRoundsOnce(t *testing.T) {
	for trial := range uint64(300) {
		rng := rand.New(rand.NewPCG(trial, 0))
		var parts [2]Sum
		want := new(big.Float).SetPrec(2200)
		low, span := rng.IntN(2000)-1080, 1+rng.IntN(80)
		for range rng.IntN(50) {
			x := math.Ldexp(rng.NormFloat64(), low+rng.IntN(span))
			parts[rng.IntN(2)].Add(x)
			want.Add(want, big.NewFloat(x))
		}
		parts[0].Merge(&parts[1])
		if rounded, _ := want.Float64(); parts[0].Value() != rounded {
			t.Fatalf("trial %d: got %v, want %v", trial, parts[0].Value(), rounded)
		}
	}
	var e Sum
	for _, x := range []float64{math.MaxFloat64, math.MaxFloat64, 5e-324, -math.MaxFloat64, -math.MaxFloat64} {
		e.Add(x)
	}
	if e.Value() != 5e-324 {
		t.Errorf("the extremes add up to %v, want 5e-324", e.Value())
	}
}

func TestExactCarriesOn(t *testing.T) {
	const n, x = 3 << 20, 1 - 0x1p-53 // Every limb that x touches is full.
	var e Sum
	for range n {
		e.Add(x)
		e.Add(math.MaxInt32)
	}
	e.Add(-n * (1 << 31))
	if got := e.Value(); got != -n*0x1p-53 {
		t.Errorf("got %v, want %v", got, -n*0x1p-53)
	}
}

func TestMoveLeavesNothingBehind(t *testing.T) {
	var sum Sum
	for _, terms := range [][]float64{{}, {3}, {-0.1}, {5e-324}, {math.MaxFloat64}, {math.Inf(1)}, {1e17, 1, -1e17}} {
		for _, v := range terms {
			sum.Add(v)
		}
		var to Sum
		got := Move(&to, &sum)
		if got != Total(terms) || got != to.Value() || sum != (Sum{}) {
			t.Errorf("%v: got %v, or something is left", terms, got)
		}
	}
}
