package groups

import (
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/wire"
)

// Load implements State.
func (g *Groups) Load(r *wire.Reader, w *state.Work) {
	for i := range g.Sealed {
		g.Sealed[i].Load(r)
	}
	if r.Version() == 1 {
		g.loadFormat1(r, w)
		return
	}
	team := w.Team(r.Threads)
	parts := slices.Repeat([]Groups{{scores: g.scores, ordered: g.ordered}}, r.Threads)
	r.LoadBlocks(func(worker, i int, block *wire.Reader) {
		parts[worker].loadBlock(block, int64(i), team[worker])
		block.Fail(w.Store.Err())
	})
	for i := range parts {
		g.Merge(&parts[i], 0, w)
	}
}

// loadBlock adds a block's rows. Its number is its place in the input.
func (g *Groups) loadBlock(r *wire.Reader, number int64, w *state.Work) {
	s := &w.Scratch
	s.Reset()
	place := state.Place{Step: int64(r.Count(math.MaxInt)), Row: number}
	ends := column.Take[uint32](s, r.Count(maxRunLen))
	wire.LoadList(r, ends)
	rows := 0
	for i, size := range ends {
		r.Require(size > 0, "a group has no rows")
		rows = min(rows+int(min(size, maxRunLen+1)), maxRunLen+1)
		ends[i] = uint32(rows)
	}
	r.Require(rows > 0 && rows <= maxRunLen, "a count is out of range")
	block := groupRun{ends: ends, ids: groupid.Load(r, len(ends), s), columns: g.loadKinds(r, rows, s)}
	for i, c := range block.columns {
		if c.Kind != column.None {
			state.LoadColumn(r, c)
			r.Require(inRange(c, i), "a value is out of range")
		}
	}
	switch {
	case r.Err() != nil:
	case rows >= groupRunLen && rows >= stretchLen*len(ends):
		g.runs = append(g.runs, placedRun{block.storeStretches(g.level, w), place})
	default:
		g.add(cellView{&block, 0, len(ends)}.rows(s, nil), place, 1, w)
	}
}

// loadKinds returns a block's columns, with room for its rows.
func (g *Groups) loadKinds(r *wire.Reader, rows int, s *column.Scratch) []column.Column {
	columns := make([]column.Column, firstScoreColumn+g.scores)
	for i := range columns {
		kind := savedKinds[r.Count(len(savedKinds)-1)]
		if kind != column.None {
			columns[i] = s.Column(kind, rows)
			continue
		}
		r.Require(i != labelColumn && i < firstScoreColumn, "a column is absent")
	}
	return columns
}

// inRange reports whether c holds values that the column at some place may have.
func inRange(c column.Column, place int) bool {
	lo, hi, nan := c.Bounds()
	switch {
	case nan:
		return false
	case place >= firstScoreColumn:
		return true
	case place == labelColumn:
		return lo >= -math.MaxFloat64 && hi <= math.MaxFloat64
	}
	return lo >= 0 && hi <= math.MaxFloat64
}
