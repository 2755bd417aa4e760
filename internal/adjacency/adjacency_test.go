package adjacency_test

import (
	"math/rand/v2"
	"testing"

	"github.com/assay-eval/assay/internal/adjacency"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
)

func TestOnlyASealedGroupMayNotComeAgain(t *testing.T) {
	// Of the first chunk, 1 and 3 may go on elsewhere, and 2 is sealed.
	for _, c := range []struct {
		next    []int64
		reopens bool
	}{{[]int64{3, 4, 1}, false}, {[]int64{4, 2}, true}, {[]int64{4, 3, 5}, true}} {
		var s column.Scratch
		guess := adjacency.NewGuess(1 << 20)
		recent := adjacency.NewRecent(1 << 20)
		var found bool
		for _, chunk := range [][]int64{{1, 2, 3}, c.next} {
			ids := groupid.New(column.Of(chunk), &s)
			guess.Note(&ids, ids.Stretches(len(chunk), &s), &s)
			_, _, found = recent.Note(stretches(chunk...), true)
		}
		if guess.Wrong() != c.reopens || found != c.reopens {
			t.Errorf("%v: the guess says %v, and the claim %v", c.next, guess.Wrong(), found)
		}
	}
}

func TestARefusedBatchLeavesNoMarks(t *testing.T) {
	recent := adjacency.NewRecent(1 << 20)
	_, row, found := recent.Note(stretches(1, 2, 3, 2), true)
	if !found || row != 3 {
		t.Errorf("got row %d, %v", row, found)
	}
	if _, _, found = recent.Note(stretches(1, 2, 3), true); found {
		t.Error("the refused rows were remembered")
	}
}

func stretches(ids ...int64) [][]adjacency.Stretch {
	var all []adjacency.Stretch
	for row, id := range ids {
		all = append(all, adjacency.Stretch{ID: uint64(id), Row: row})
	}
	return [][]adjacency.Stretch{all}
}

func TestAGuessIsWrongJustWhenASealedGroupComesAgain(t *testing.T) {
	for trial := range uint64(3000) {
		rng := rand.New(rand.NewPCG(trial, 0))
		var s column.Scratch
		guess := adjacency.NewGuess(1 << 20)
		stretchesOf, sealed := map[int64]int{}, map[int64]bool{}
		for range 1 + rng.IntN(5) {
			chunk := []int64{rng.Int64N(30) - 3}
			for range rng.IntN(5) {
				chunk = append(chunk, chunk[len(chunk)-1]+[]int64{1, 1, 1, 1, 1, 2, 3, -2}[rng.IntN(8)])
			}
			ids := groupid.New(column.Of(chunk), &s)
			guess.Note(&ids, ids.Stretches(len(chunk), &s), &s)
			want := false
			for i, id := range chunk {
				stretchesOf[id]++
				sealed[id] = sealed[id] || i > 0 && i < len(chunk)-1
			}
			for id, n := range stretchesOf {
				want = want || n > 1 && sealed[id]
			}
			if guess.Wrong() != want {
				t.Fatalf("trial %d: after %v the guess is wrong: %v", trial, chunk, guess.Wrong())
			}
		}
	}
}
