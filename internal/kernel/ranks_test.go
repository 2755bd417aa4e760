package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestRanksAreThoseOfEveryPair(t *testing.T) {
	var x RankIndex
	ranked := 0
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 0))
		span := []int64{500, 1 << 20, math.MaxUint32}[seed%3]
		first := math.MinInt32 + rng.Int64N(math.MaxUint32-span+1)
		next := func() int32 {
			if rng.IntN(25) == 0 { // a crowd
				return int32(first + span/2 + rng.Int64N(2))
			}
			return int32(first + rng.Int64N(span))
		}
		indexed, keys := fill(1+rng.IntN(600), next), fill(rng.IntN(300), next)
		if !x.Set(indexed) {
			continue
		}
		ranked++
		var want, twin Ranks
		for _, key := range keys {
			for _, own := range indexed {
				want.Below += uint64(Bit(own < key))
				want.Equal += uint64(Bit(own == key))
			}
		}
		x.rankGo(&twin, keys)
		if got := x.Rank(keys); got != want || twin != want {
			t.Fatalf("seed %d: got %v and %v, want %v", seed, got, twin, want)
		}
	}
	if ranked < 150 || x.Set(make([]int32, 100)) {
		t.Errorf("%d of 200 were indexed, or keys that all tie were", ranked)
	}
}

func TestCountRising(t *testing.T) {
	counts := []uint32{1, 0, 0, 0}
	if !CountRising(counts, []uint32{0, 0, 2, 3, 3, 3}) || CountRising(counts, []uint32{1, 2, 1}) || [4]uint32(counts) != [4]uint32{3, 0, 1, 3} {
		t.Errorf("got %v", counts)
	}
}
