package fill

import (
	"github.com/assay-eval/assay/internal/running"
	"github.com/assay-eval/assay/internal/scores"
	"github.com/assay-eval/assay/internal/totals"
)

// A window that keeps every step would read all its scores again for each. Where only pairs are wanted of them, as for auc,
// it keeps those counts up to date instead.

// noteScores tells the running counts of s, and of its slices, of rows that have been merged into it.
func (f *Filler) noteScores(s, more *Set) {
	for node, pairs := range s.running {
		f.work.Scratch.Reset()
		pairs.Note(more.states[node].(*scores.Scores), &f.work)
	}
	for key, slice := range more.settled {
		f.noteScores(s.settled[key], slice)
	}
}

// countPairs gives a copy of s, and its slices, what the running counts of s know.
func (f *Filler) countPairs(s, copied *Set, threads int) {
	for node, n := range f.plan.Nodes {
		if !n.ReadsOnlyPairs() || f.plan.Device != nil || s.Rows < running.FewScores {
			continue
		}
		if s.running == nil {
			s.running = map[int]*running.Pairs{}
		}
		if s.running[node] == nil {
			s.running[node] = new(running.Pairs)
		}
		copied.counts = totals.Lengthen(copied.counts, len(f.plan.Nodes))
		copied.counts[node] = s.running[node].Read(s.states[node].(*scores.Scores), f.plan.Resources(threads))
	}
	for key, slice := range s.settled {
		f.countPairs(slice, copied.settled[key], threads)
	}
}

// Counts returns the pairs of a node's scores if they are known without reading those, and else nil.
func (s *Set) Counts(node int) *running.Counts {
	if s.counts == nil {
		return nil
	}
	return s.counts[node]
}
