package groups

import (
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/state"
)

// A Sealer finishes adjacent groups as they pass. Its memory is reused.
type Sealer struct{ assembler assembler }

// sealedRows are assembled at a time, so that their copies stay in cache.
const sealedRows = 1 << 12

// AddAdjacent is Add for rows whose groups are adjacent. A group that starts and
// ends within them is given to visit and dropped. Only the first and the last are
// kept, since they may go on in other inputs.
func (g *Groups) AddAdjacent(in *state.Input, w *state.Work, sealer *Sealer, depth []int, visit func(score int, group *Group)) {
	rows := g.rowsOf(in)
	defer clear(g.columns)
	starts := in.IDs.Stretches(in.Len, &w.Scratch)
	if len(starts) >= 3 {
		sealer.visitInner(rows, starts, &w.Scratch, depth, visit)
		rows = outerStretches(rows, starts, &w.Scratch)
	}
	g.add(rows, in.Place, in.GivenLen, w)
}

// visitInner visits each stretch but the first and the last.
func (s *Sealer) visitInner(rows groupRows, starts []uint32, scratch *column.Scratch, depth []int, visit func(score int, group *Group)) {
	run := groupRun{ids: rows.ids.Pick(starts, scratch.Column), ends: starts[1:], columns: rows.columns}
	a, last := &s.assembler, len(starts)-1
	for from := 1; from < last; {
		more, _ := slices.BinarySearch(starts[from:last], starts[from]+sealedRows)
		a.takeEntries(cellView{&run, from, from + more})
		a.each(0, depth, visit)
		from += more
	}
	a.release()
}

// outerStretches returns the rows of the first stretch and the last, in place of the columns of rows.
func outerStretches(rows groupRows, starts []uint32, s *column.Scratch) groupRows {
	kept := column.Take[uint32](s, rows.n)[:0]
	for row := range starts[1] {
		kept = append(kept, row)
	}
	for row := starts[len(starts)-1]; row < uint32(rows.n); row++ {
		kept = append(kept, row)
	}
	for i, c := range rows.columns {
		rows.columns[i] = s.Pick(c, kept)
	}
	return groupRows{len(kept), rows.ids.Pick(kept, s.Column), rows.columns}
}
