// Package fill keeps a plan's states, for all rows, each slice and each step, and adds checked rows to them.
package fill

import (
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/check"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groups"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/state"
)

// A Filler adds rows to sets, and sets to each other. Its memory is reused.
type Filler struct {
	plan   *plan.Plan
	work   state.Work
	sealer groups.Sealer

	sliced, signed, retrieved      check.Table
	unsigned, scaled, targetScores []column.Column
	input, targeted, grouped       state.Input
}

// New returns a filler for p.
func New(p *plan.Plan) *Filler { return &Filler{plan: p, work: state.Work{Store: p.Store}} }

// Release drops the filler's references to the last rows.
func (f *Filler) Release() {
	clear(f.scaled)
	clear(f.grouped.Scores[:cap(f.grouped.Scores)])
	f.input = state.Input{}
	f.targeted = state.Input{}
	f.grouped = state.Input{Scores: f.grouped.Scores[:0]}
	f.work.Scratch.Reset()
}

// A part is some or all of a chunk's rows.
type part struct {
	*check.Table
	of    *check.Rows
	place state.Place
}

// Fill adds rows to s. place is that of the first.
func (f *Filler) Fill(s *Set, rows *check.Rows, place state.Place) {
	scratch := &f.work.Scratch
	scratch.Reset()
	f.noteRanges(s, rows)
	f.fillSet(s, part{&rows.Table, rows, place})
	for _, slices := range rows.Slices {
		for key, picked := range scratch.RowsByKey(slices.Keys, len(slices.Texts)) {
			used := scratch.Used()
			f.sliced.Pick(&rows.Table, picked, scratch)
			f.fillSet(s.ensureSlice(f.plan, slices.Texts[key]), part{&f.sliced, rows, place})
			scratch.Rewind(used)
		}
	}
}

func (f *Filler) noteRanges(s *Set, rows *check.Rows) {
	for i, r := range rows.Bounds {
		s.ranges[1+i].Merge(r)
	}
	if !f.plan.NeedsLabel || rows.Len == 0 {
		return
	}
	for _, c := range rows.Labels(f.plan) {
		var r plan.ValueRange
		r.Lo, r.Hi, _ = c.Bounds()
		r.Fractions = c.Kind == column.Float64 && slices.ContainsFunc(column.As[float64](c), hasFraction)
		s.ranges[0].Merge(r)
	}
}

func hasFraction(y float64) bool { return y != math.Trunc(y) }

// fillSet gives unretrieved rows only to the states of groups, which know what to do with them.
func (f *Filler) fillSet(s *Set, rows part) {
	if f.plan.KeepRows {
		f.keepRows(s, rows)
	}
	if !rows.Has(check.Judgements) {
		s.Rows += int64(rows.Len)
		f.fillStates(s, rows, func(*plan.Node) bool { return true })
		return
	}
	f.retrieved.Pick(rows.Table, rows.Retrieved(&f.work.Scratch), &f.work.Scratch)
	s.Rows += int64(f.retrieved.Len)
	f.fillStates(s, rows, func(n *plan.Node) bool { return n.ByGroup })
	rows.Table = &f.retrieved
	f.fillStates(s, rows, func(n *plan.Node) bool { return !n.ByGroup })
}

// fillStates goes view by view, so that the labels are read once for each.
func (f *Filler) fillStates(s *Set, rows part, chosen func(*plan.Node) bool) {
	for view := range plan.Views {
		var seen part
		for i, n := range f.plan.Nodes {
			if n.View != view || !chosen(n) {
				continue
			}
			if seen.Table == nil {
				seen = f.prepare(view, rows)
			}
			if seen.Len > 0 {
				f.fillState(s.states[i], n, seen)
			}
		}
	}
}

func (f *Filler) fillState(st state.State, n *plan.Node, rows part) {
	defer f.work.Scratch.Rewind(f.work.Scratch.Used())
	in := f.inputOf(n, rows)
	if n.Sealed && rows.of.Seals && in.IDs.Keys != nil {
		g := st.(*groups.Groups)
		seal := func(score int, group *groups.Group) { n.Formulas.Fold(score, group, g.Sealed) }
		g.AddAdjacent(in, &f.work, &f.sealer, n.Formulas.Depth, seal)
	} else if in.Len > 0 {
		st.Add(in, &f.work)
	}
}
