package groups

import (
	"slices"
	"weak"

	"github.com/assay-eval/assay/internal/exact"
	"github.com/assay-eval/assay/internal/state"
)

// A memo is the totals that some formulas made of some runs. It lies on the first of them, since
// each read merges a new state and only the runs last. They never change, so it cannot go stale.
type memo struct {
	formulas any
	runs     []runName
	totals   []exact.Sum
}

// A runName identifies a run in its place, and does not keep it alive.
type runName struct {
	run   weak.Pointer[groupRun]
	place state.Place
}

func (g *Groups) runNames() []runName {
	g.sortRuns()
	names := make([]runName, len(g.runs))
	for i, r := range g.runs {
		names[i] = runName{weak.Make(r.groupRun), r.place}
	}
	return names
}

// Remember notes the totals of a walk, under a pointer that stands for its formulas.
func (g *Groups) Remember(formulas any, totals []exact.Sum) {
	names := g.runNames()
	if len(names) > 0 {
		g.runs[0].memo.Store(&memo{formulas, names, totals})
	}
}

// Recall returns what was last remembered of just these rows, or nil. It must not be changed.
func (g *Groups) Recall(formulas any) []exact.Sum {
	if len(g.runs) == 0 {
		return nil
	}
	g.sortRuns()
	m := g.runs[0].memo.Load()
	if m == nil || m.formulas != formulas || !slices.Equal(m.runs, g.runNames()) {
		return nil
	}
	return m.totals
}
