package topk

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func checkFind[T float32 | float64](t *testing.T, rng *rand.Rand) {
	scores, excluded := make([]T, rng.IntN(200)), make([]bool, 200)
	var allowed []T
	for i := range scores {
		scores[i] = []T{T(rng.IntN(5)), T(rng.NormFloat64()), T(math.Inf(-1))}[rng.IntN(3)]
		excluded[i] = rng.IntN(4) == 0
		if excluded[i] {
			scores[i] = T(math.NaN())
		} else {
			allowed = append(allowed, scores[i])
		}
	}
	slices.Sort(allowed)
	k := 1 + rng.IntN(150)
	var want []uint32
	for i, score := range scores {
		if !excluded[i] && score >= allowed[max(len(allowed)-k, 0)] {
			want = append(want, uint32(i))
		}
	}
	var f Finder[T]
	if got, bad := f.Find(scores, k, excluded); !slices.Equal(got, want) || bad != -1 {
		t.Fatalf("the top %d of %v: got %v and %d, want %v", k, scores, got, bad, want)
	}
	if _, bad := f.Find(scores, k, make([]bool, 200)); bad != slices.Index(excluded, true) {
		t.Fatalf("the first NaN of %v is not at %d", scores, bad)
	}
}

func TestFindAgainstSorting(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		checkFind[float32](t, rng)
		checkFind[float64](t, rng)
	}
}
