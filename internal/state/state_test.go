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
