// Package fill keeps a plan's states, for all rows, each slice and each step, and adds checked rows to them.
package fill

import (
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/blocks"
	"github.com/assay-eval/assay/internal/check"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groups"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/rowlog"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/totals"
)

// A Filler adds rows to sets, and sets to each other. Its memory is reused.
type Filler struct {
	// FirstRow is the number that the input gives its first row, so that a header does not move rows to other blocks.
	FirstRow int64

	plan   *plan.Plan
	work   state.Work
	sealer groups.Sealer
	reader rowlog.Reader

	touched []*Set // the steps of a clock that the last Fill added to

	ofStep, sliced, signed, retrieved check.Table
	unsigned, scaled, targetScores    []column.Column
	targetSlices                      [][]uint32
	input, targeted, grouped          state.Input
	unlabelled, rescored              state.Input
	ends                              [2]column.Column
}

// New returns a filler for p.
func New(p *plan.Plan) *Filler { return &Filler{plan: p, work: state.Work{Store: p.Store}} }

// Release drops the filler's references to the last rows.
func (f *Filler) Release() {
	clear(f.scaled)
	clear(f.touched)
	f.touched = f.touched[:0]
	clear(f.grouped.Scores[:cap(f.grouped.Scores)])
	f.input = state.Input{}
	f.targeted = state.Input{}
	f.unlabelled = state.Input{}
	clear(f.rescored.Scores[:cap(f.rescored.Scores)])
	f.rescored = state.Input{Scores: f.rescored.Scores[:0]}
	clear(f.ends[:])
	f.grouped = state.Input{Scores: f.grouped.Scores[:0]}
	f.work.Scratch.Reset()
}

// A part is some or all of a chunk's rows.
type part struct {
	*check.Table
	of    *check.Rows
	place state.Place
}

// Fill adds rows to s. place is that of the first. All rows of a set have their codes from one index.
func (f *Filler) Fill(s *Set, rows *check.Rows, place state.Place) {
	f.work.Scratch.Reset()
	all := part{&rows.Table, rows, place}
	f.noteRanges(s, rows)
	if f.plan.Blocks {
		rows.Columns[check.Block] = f.blocksOf(rows, place)
	}
	if rows.Has(check.Time) {
		f.fillSteps(s, all)
		return
	}
	f.fill(s, all)
}

func (f *Filler) fill(s *Set, all part) {
	if len(all.Slices) > 0 {
		s.takeCodes(f.plan, all.of.Index)
		s.count(all.Table)
	}
	s.Rows += int64(f.fillSet(s, all, func(*plan.Node) bool { return true }))
	if len(all.Slices) > 0 && slices.ContainsFunc(f.plan.Nodes, isSealed) {
		f.fillSettled(s, all)
	}
	f.boundKept(s)
	if f.plan.KeepRows && !s.forgot {
		f.keepRows(s, all)
	}
}

// blocksOf returns the block of each row: by its group, else by its key, else by its position.
func (f *Filler) blocksOf(rows *check.Rows, place state.Place) column.Column {
	block := column.Take[uint8](&f.work.Scratch, rows.Len)
	switch {
	case rows.Has(check.Group):
		blocks.OfIDs(block, rows.Columns[check.Group], &f.work.Scratch)
	case rows.Has(check.Key):
		blocks.OfIDs(block, rows.Columns[check.Key], &f.work.Scratch)
	default:
		blocks.OfPositions(block, place.File, place.Row-f.FirstRow, rows.Offsets)
	}
	return column.Of(block)
}

func isSealed(n *plan.Node) bool { return n.Sealed }

// fillSettled gives the slices' own sets what cannot wait in a log.
func (f *Filler) fillSettled(s *Set, rows part) {
	scratch := &f.work.Scratch
	plain := check.Table{Len: rows.Len, Columns: rows.Columns}
	for k, codes := range rows.Slices {
		keys := s.index.Keys(k)
		for code, picked := range scratch.RowsByKey(codes, len(keys)) {
			used := scratch.Used()
			f.sliced.Pick(&plain, picked, scratch)
			f.fillSet(s.ensureSlice(f.plan, keys[code]), part{&f.sliced, rows.of, rows.place}, isSealed)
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

// fillSet fills some states, and returns how many of the rows count.
// It gives unretrieved rows only to the states of groups, which know what to do with them.
func (f *Filler) fillSet(s *Set, rows part, chosen func(*plan.Node) bool) int {
	if !rows.Has(check.Judgements) {
		f.fillStates(s, rows, chosen)
		return rows.Len
	}
	f.retrieved.Pick(rows.Table, rows.Retrieved(&f.work.Scratch), &f.work.Scratch)
	f.fillStates(s, rows, func(n *plan.Node) bool { return chosen(n) && n.ByGroup })
	rows.Table = &f.retrieved
	f.fillStates(s, rows, func(n *plan.Node) bool { return chosen(n) && !n.ByGroup })
	return rows.Len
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
				f.fillState(s, i, seen)
			}
		}
	}
}

func (f *Filler) fillState(s *Set, node int, rows part) {
	n := f.plan.Nodes[node]
	used := f.work.Scratch.Used()
	if !n.Pooled {
		f.addInput(s, node, f.inputOf(n, rows), rows)
		f.work.Scratch.Rewind(used)
		return
	}
	for target, score := range n.Scores.Columns() {
		f.addInput(s, node, f.pooledInput(n, target, score), rows)
		f.work.Scratch.Rewind(used)
	}
}

func (f *Filler) addInput(s *Set, node int, in *state.Input, rows part) {
	n := f.plan.Nodes[node]
	st := s.states[node]
	switch {
	case n.Sealed && rows.of.Seals && in.IDs.Keys != nil:
		g := st.(*groups.Groups)
		seal := func(score int, group *groups.Group) { n.Formulas.Fold(score, group, g.Sealed) }
		g.AddAdjacent(in, &f.work, &f.sealer, n.Formulas.Depth, seal)
	case in.Len == 0:
	case len(in.Slices) == 0 || n.Sealed:
		st.Add(in, &f.work)
	default:
		f.fillSliced(s, node, in)
	}
}

// fillSliced adds rows to a node's state of all rows, and to its piles.
func (f *Filler) fillSliced(s *Set, node int, in *state.Input) {
	if s.coded[0].piles[node].log != nil {
		s.states[node].Add(in, &f.work)
		for k, codes := range in.Slices {
			s.coded[k].piles[node].log.Add(in, codes, &f.work)
		}
		return
	}
	all := s.states[node].(*totals.Sums)
	for k, codes := range in.Slices {
		c := &s.coded[k]
		c.piles[node].sums.Add(in, codes, len(c.rows), all, &f.work)
		all = nil
	}
}
