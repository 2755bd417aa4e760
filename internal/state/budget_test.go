package state

import (
	"testing"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/spill"
)

// Values are the same whatever is held at once, so only a look inside shows that the budget is kept.

func TestRowsReadBackCountAgainstTheBudget(t *testing.T) {
	const scores = 8 // 65 bytes a row on disk
	means := Means{Threads: 1, Store: spill.New(1<<16, t.TempDir())}
	for spare, streamed := range map[int64]bool{30: true, 100: false} { // bytes a row
		n := int(means.work() / (rowBytes + groupRowBytes + spare))
		in := &Input{Len: n, Label: column.Of(make([]uint8, n))}
		w := &Work{Store: means.Store}
		g := NewGroups(scores, false, 0)
		for range scores {
			in.Scores = append(in.Scores, column.Of(make([]float64, n)))
		}
		g.Add(in, w)
		g.Settle(w)
		away := 0
		err := g.Walk(t.Context(), means, Visit{Depth: make([]int, scores), Group: func(_, _ int, group *Group) {
			if group.away != nil {
				away++
			}
		}})
		if err != nil || (away == scores) != streamed {
			t.Errorf("with %d bytes a row to spare, %d visits were streamed; error %v", spare, away, err)
		}
	}
}

func TestARangeOfManyShortRunsIsOrderedInParts(t *testing.T) {
	const runs, each = 40, 300
	means := Means{Threads: 1, Store: spill.New(1<<14, t.TempDir())}
	s, w := NewScores(0), &Work{Store: means.Store}
	for run := range runs {
		in := classed{class: make([]uint8, each), score: column.Of(make([]float64, each))}.of(1)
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
