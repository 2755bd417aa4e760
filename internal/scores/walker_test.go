package scores

import (
	"testing"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/spill"
	"github.com/assay-eval/assay/internal/state"
)

func TestARangeOfManyShortRunsIsOrderedInParts(t *testing.T) {
	const runs, each = 40, 300
	resources := state.Resources{Threads: 1, Store: spill.New(1<<14, t.TempDir())}
	s, w := New(0), &state.Work{Store: resources.Store}
	for run := range runs {
		in := state.OfClass(1, column.Of(make([]float64, each)), nil, &w.Scratch)
		for i := range each {
			column.As[float64](in.Score)[i] = 1 + float64(run*each+i)*0x1p-40
		}
		s.AddClassed(in, w)
		s.makeRun(w)
	}
	c, err := newCurve(t.Context(), s.runs, resources)
	if err != nil {
		t.Fatal(err)
	}
	var walker *walker
	cuts, most := 0, 0
	visit := func(found []state.Cut) { cuts, most = cuts+len(found), max(most, len(walker.scores)) }
	walker = newWalker(resources, false, visit)
	err = walker.walk(t.Context(), c, 0, state.Mass{}, 0)
	walker.flush(visit)
	if err != nil || cuts != runs*each || int64(most) > walker.capacity {
		t.Errorf("%d cuts, from up to %d scores at once where %d fit; error %v", cuts, most, walker.capacity, err)
	}
}
