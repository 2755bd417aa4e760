package runs

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assay-eval/assay/internal/column"
)

func TestPartitionsHoldEveryPieceOnceAndInOrder(t *testing.T) {
	for trial := range uint64(30) {
		rng := rand.New(rand.NewPCG(trial, 0))
		shift := uint(trial % 2)
		dirs := make([]Directory, 1+rng.IntN(20))
		var want []Piece
		for run := range dirs {
			counts := make([]uint32, 1+rng.IntN(2000))
			first := rng.Uint32N(500)
			var index, end uint32
			for i := range counts {
				counts[i] = rng.Uint32N(3)
				if counts[i] > 0 {
					want = append(want, Piece{uint32(run), index, first + uint32(i), end, end + counts[i]})
					index++
					end += counts[i]
				}
			}
			dirs[run] = ListCells(counts, first)
		}
		slices.SortStableFunc(want, func(a, b Piece) int { return cmp.Compare(a.Cell>>shift, b.Cell>>shift) })

		parts, err := Partitions(t.Context(), 1+rng.IntN(4), dirs, shift)
		var got []Piece
		for _, part := range parts {
			if part.Pieces[0].Cell>>shift != part.ID || part.Pieces[len(part.Pieces)-1].Cell>>shift != part.ID {
				t.Fatalf("trial %d: partition %d has the pieces of another", trial, part.ID)
			}
			got = append(got, part.Pieces...)
		}
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("trial %d: got %d pieces, want %d, or their order differs; error %v", trial, len(got), len(want), err)
		}
	}
}

func TestAnArenaNeverHandsOutMemoryTwice(t *testing.T) {
	var arena Arena
	var columns [][]byte
	for i := range 60 { // enough to reach the slabs
		arena.Begin(nil, 100_001)
		c := arena.Column(column.Uint8, 100_001).Bytes()
		copy(c, bytes.Repeat([]byte{byte(i)}, len(c)))
		columns = append(columns, c)
	}
	for i, c := range columns {
		if bytes.Count(c, []byte{byte(i)}) != 100_001 {
			t.Fatalf("column %d was overwritten", i)
		}
	}
}
