package groups

import (
	"testing"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/spill"
	"github.com/assay-eval/assay/internal/state"
)

// Values are the same whatever is held at once, so only a look inside shows that the budget is kept.

func TestRowsReadBackCountAgainstTheBudget(t *testing.T) {
	const scores = 8 // 65 bytes a row on disk
	resources := state.Resources{Threads: 1, Store: spill.New(1<<16, t.TempDir())}
	for spare, streamed := range map[int64]bool{30: true, 100: false} { // bytes a row
		n := int(resources.Room() / (rowBytes + groupRowBytes + spare))
		in := &state.Input{Len: n, Label: column.Of(make([]uint8, n))}
		w := &state.Work{Store: resources.Store}
		g := New(scores, false, 0)
		for range scores {
			in.Scores = append(in.Scores, column.Of(make([]float64, n)))
		}
		g.Add(in, w)
		g.Flush(w)
		external := 0
		err := g.Walk(t.Context(), resources, Visit{Depth: make([]int, scores), Group: func(_, _ int, group *Group) {
			if group.external != nil {
				external++
			}
		}})
		if err != nil || (external == scores) != streamed {
			t.Errorf("with %d bytes a row to spare, %d visits were streamed; error %v", spare, external, err)
		}
	}
}
