package state

import "testing"

func TestPairCountsPassSixtyFourBits(t *testing.T) {
	// All of 2^80 pairs are in the wrong order but for one positive's.
	const n = 1 << 40
	c := NewPairCounter(Mass{n, n}, true)
	c.Add([]Cut{{At: Mass{Pos: 1}}, {Above: Mass{1, n}, At: Mass{Pos: n - 1}}})
	if got, want := c.Pairs(), (Pairs{Right: n, All: n * n}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestCountsByBinOnBothSidesOfSixtyFourBits(t *testing.T) {
	for _, n := range []float64{4, 1 << 30, 1 << 40} {
		c := NewPairCounter(Mass{2 * n, 2 * n}, true)
		c.AddCounts([]uint64{0, uint64(n), uint64(n), 0, uint64(n), uint64(n)})
		if got, want := c.Pairs(), (Pairs{Right: n * n, Tied: n * n, All: 4 * n * n}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
