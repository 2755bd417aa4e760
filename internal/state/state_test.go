package state

import (
	"cmp"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestExactRoundsOnce(t *testing.T) {
	for trial := range uint64(300) {
		rng := rand.New(rand.NewPCG(trial, 0))
		var parts [2]Exact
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
	var e Exact
	for _, x := range []float64{math.MaxFloat64, math.MaxFloat64, 5e-324, -math.MaxFloat64, -math.MaxFloat64} {
		e.Add(x)
	}
	if e.Value() != 5e-324 {
		t.Errorf("the extremes add up to %v, want 5e-324", e.Value())
	}
}

func TestSortIsStable(t *testing.T) {
	var s sorter
	for trial := range uint64(100) {
		rng := rand.New(rand.NewPCG(trial, 0))
		items := make([]item, rng.IntN(1<<rng.IntN(15)))
		for i := range items {
			items[i] = item{rng.Uint64() >> rng.IntN(65) >> (trial % 64), i}
		}
		want := slices.SortedStableFunc(slices.Values(items), func(a, b item) int { return cmp.Compare(a.key, b.key) })
		s.sort(items)
		if !slices.Equal(items, want) {
			t.Fatalf("trial %d: %d items are out of order", trial, len(items))
		}
	}
}

func TestPairCountsPassSixtyFourBits(t *testing.T) {
	// All of 2^80 pairs are in the wrong order but for one positive's.
	const n = 1 << 40
	c := newPairCounter(Mass{n, n}, true)
	c.add([]Cut{{At: Mass{Pos: 1}}, {Above: Mass{1, n}, At: Mass{Pos: n - 1}}})
	if got, want := c.Pairs(), (Pairs{Right: n, All: n * n}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestTextIDsWithOneHashStayApart(t *testing.T) {
	ids := IDs{Keys: []uint64{7, 7, 7, 7}, ends: []uint32{0, 2, 4, 6}, tags: []byte("sasbsa")}
	var table idTable
	table.reset(0)
	got := make([]uint32, 4)
	table.find(got, &ids, 0)
	if !slices.Equal(got, []uint32{0, 1, 2, 1}) || table.text(0) != "7" || table.text(2) != "b" {
		t.Errorf("ids are numbered %v", got)
	}
}

func TestExactCarriesOn(t *testing.T) {
	const n, x = 3 << 20, 1 - 0x1p-53 // Every limb that x touches is full.
	var e Exact
	for range n {
		e.Add(x)
		e.Add(math.MaxInt32)
	}
	e.Add(-n * (1 << 31))
	if got := e.Value(); got != -n*0x1p-53 {
		t.Errorf("got %v, want %v", got, -n*0x1p-53)
	}
}
