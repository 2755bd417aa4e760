// Package groups keeps rows with their group ids, and gives each group to formulas.
package groups

import (
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/exact"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/state"
)

// Groups keeps rows with their group ids, in runs that never change once made.
//
// A run is sorted by cell, a hash of the id, and keeps input order within a cell.
// So the runs, taken in order of place, give each group's rows in input order
// with no position stored. Where rows of a group are adjacent, one entry stands
// for the whole stretch.
type Groups struct {
	// Sealed is the totals of the groups that were folded and dropped.
	Sealed []exact.Sum

	scores  int
	level   uint64 // how often the rows have been partitioned before
	ordered bool
	wide    [firstScoreColumn - weightColumn]bool // for each optional column, whether it has needed float64
	runs    []placedRun
	columns []column.Column // of the input that is being added

	// Small inputs wait here for a run.
	waiting groupRows
	memory  [][]uint64  // behind waiting.columns
	place   state.Place // of the first waiting row
	next    state.Place // of the row that would follow them
}

// groupRows has the columns label, weight, shows and marks (each perhaps absent) and each score.
type groupRows struct {
	n       int
	ids     groupid.IDs
	columns []column.Column
}

// width returns about the bytes of a row.
func (r *groupRows) width() int {
	bytes := 8 + (4*len(r.ids.Ends)+len(r.ids.Tags))/max(r.n, 1)
	for _, c := range r.columns {
		bytes += c.Kind.Width()
	}
	return bytes
}

const (
	labelColumn = iota
	weightColumn
	showsColumn
	marksColumn
	firstScoreColumn
)

type placedRun struct {
	*groupRun
	place state.Place
}

const (
	// A run shorter than this has cells too short to read quickly.
	groupRunLen = 1 << 15
	// No run is longer than this, and so no saved block.
	maxRunLen = state.MaxRunLen
	// Stretches this long, on average, are cheaper to copy whole than row by row.
	stretchLen = 4
)

// New returns a state that keeps the given number of score columns, which is
// all that its input has. If ordered, it keeps each group's rows in input order.
func New(scores int, ordered bool, sealedTotals int) *Groups {
	return &Groups{scores: scores, ordered: ordered, Sealed: make([]exact.Sum, sealedTotals)}
}

// Add implements State.
func (g *Groups) Add(in *state.Input, w *state.Work) {
	g.add(g.rowsOf(in), in.Place, in.GivenLen, w)
	clear(g.columns)
}

// rowsOf returns the input's columns in their places. The caller clears g.columns when it is done, since they refer to the input.
func (g *Groups) rowsOf(in *state.Input) groupRows {
	g.columns = append(g.columns[:0], in.Label, column.Optional(in.Weight), column.Optional(in.Shows), column.Optional(in.Marks))
	g.columns = append(g.columns, in.Scores...)
	return groupRows{in.Len, in.IDs, g.columns}
}

func (g *Groups) add(rows groupRows, place state.Place, givenLen int64, w *state.Work) {
	g.narrow(rows.columns[weightColumn:firstScoreColumn], &w.Scratch)
	if !g.continues(&rows, place) {
		g.makeRun(w)
	}
	runLen := w.RunLen(2*groupRunLen, rows.width())
	if g.waiting.n == 0 {
		if 2*rows.n >= runLen {
			g.runs = append(g.runs, placedRun{rows.store(g.level, w), place})
			return
		}
		g.place = place
		g.waiting.columns = column.Zeroed(g.waiting.columns, len(rows.columns))
		column.Ensure(&g.memory, len(rows.columns))
	}
	g.next = place
	g.next.Row += givenLen
	g.waiting.n += rows.n
	g.waiting.ids.Append(rows.ids, rows.n)
	for i, c := range rows.columns {
		before := len(g.memory[i])
		g.waiting.columns[i] = column.Append(&g.memory[i], g.waiting.columns[i], c)
		w.Waiting += 16 * int64(len(g.memory[i])-before) // with a share for the ids
	}
	if g.waiting.n >= runLen || len(g.waiting.ids.Tags) > 1<<24 {
		g.makeRun(w)
	}
}

// narrow makes float32 of the optional columns that lose nothing by it. After one that would, it
// no longer tries, since rows of different kinds cannot share a run.
func (g *Groups) narrow(columns []column.Column, s *column.Scratch) {
	for i, c := range columns {
		if c.Kind != column.Float64 || g.wide[i] {
			continue
		}
		narrow := column.Take[float32](s, c.Len())
		g.wide[i] = !kernel.NarrowExactly(narrow, column.As[float64](c))
		if !g.wide[i] {
			columns[i] = column.Of(narrow)
		}
	}
}

// continues reports whether rows can share a run with those that wait.
func (g *Groups) continues(rows *groupRows, place state.Place) bool {
	for i, c := range g.waiting.columns {
		if c.Kind != rows.columns[i].Kind {
			return false
		}
	}
	if rows.ids.Names != g.waiting.ids.Names {
		return false
	}
	return g.waiting.n+rows.n <= maxRunLen && (!g.ordered || place == g.next)
}

func (g *Groups) makeRun(w *state.Work) {
	if g.waiting.n == 0 {
		return
	}
	g.runs = append(g.runs, placedRun{g.waiting.store(g.level, w), g.place})
	g.waiting.n = 0
	g.waiting.ids.Reset()
}

// Merge implements State.
func (g *Groups) Merge(other state.State, epochs int64, w *state.Work) {
	o := other.(*Groups)
	o.makeRun(w)
	for i := range o.Sealed {
		g.Sealed[i].Merge(&o.Sealed[i])
	}
	for _, run := range o.runs {
		run.place.Epoch += epochs
		g.runs = append(g.runs, run)
	}
}

// Reset implements State.
func (g *Groups) Reset() {
	clear(g.Sealed)
	g.runs, g.waiting = nil, groupRows{}
}

// Flush implements RowState.
func (g *Groups) Flush(w *state.Work) {
	g.makeRun(w)
	g.memory, g.waiting = nil, groupRows{}
}
