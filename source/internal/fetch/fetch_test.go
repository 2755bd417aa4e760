package fetch

import (
	"slices"
	"testing"

	"github.com/assay-eval/assay/internal/table"
)

func spans(bounds ...int64) (all []table.Span) {
	for pair := range slices.Chunk(bounds, 2) {
		all = append(all, table.Span{From: pair[0], To: pair[1]})
	}
	return all
}

func TestPieces(t *testing.T) {
	const end = 10 * pieceBytes
	for name, tc := range map[string][2][]table.Span{
		"near ones join":    {spans(200, 300, 4, 100, 4, 50), spans(4, 300)},
		"far ones do not":   {spans(4, 100, 101+gapBytes, 200+gapBytes), spans(4, 100, 101+gapBytes, 200+gapBytes)},
		"a long one is cut": {spans(4, 5+pieceBytes), spans(4, 4+pieceBytes, 4+pieceBytes, 5+pieceBytes)},
		"the tail is known": {spans(end-9, end+9, end+gapBytes*2, end+gapBytes*3), spans(end-9, end)},
	} {
		if got := piecesOf(tc[0], end); !slices.Equal(got, tc[1]) {
			t.Errorf("%s: got %v, want %v", name, got, tc[1])
		}
	}
}
