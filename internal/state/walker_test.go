package state

import (
	"testing"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/spill"
)

func TestARangeOfManyShortRunsIsOrderedInParts(t *testing.T) {
	const runs, each = 40, 300
	means := Means{Threads: 1, Store: spill.New(1<<14, t.TempDir())}
	s, w := NewScores(0), &Work{Store: means.Store}
	for run := range runs {
		in := ofClass(1, column.Of(make([]float64, each)), nil, &w.Scratch)
		for i := range each {
			column.As[float64](in.score)[i] = 1 + float64(run*each+i)*0x1p-40
		}
		s.add(in, w)
		s.flush(w)
	}
	c, err := newCurve(t.Context(), s.runs, means)
	if err != nil {
		t.Fatal(err)
	}
	var walker *walker
	cuts, most := 0, 0
	visit := func(found []Cut) { cuts, most = cuts+len(found), max(most, len(walker.scores)) }
	walker = newWalker(means, false, visit)
	err = walker.walk(t.Context(), c, 0, Mass{}, 0)
	walker.flush(visit)
	if err != nil || cuts != runs*each || int64(most) > walker.most {
		t.Errorf("%d cuts, from up to %d scores at once where %d fit; error %v", cuts, most, walker.most, err)
	}
}
