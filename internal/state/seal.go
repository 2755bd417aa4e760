package state

import (
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/column"
)

// Stretches returns the first row of each stretch of equal ids among n rows.
func (d *IDs) Stretches(n int, s *column.Scratch) []uint32 {
	if d.starts == nil || d.rows != n {
		d.starts = d.stretches(n, n, s)
		d.rows = n
	}
	return d.starts
}

const sealedRows = 1 << 12

// AddAdjacent is Add for rows whose groups are adjacent. A group that starts and
// ends within them is given to visit and dropped. Only the first and the last are
// kept, since they may go on in other inputs.
func (g *Groups) AddAdjacent(in *Input, w *Work, depth []int, visit func(score int, group *Group)) {
	s := &w.Scratch
	rows := w.groupRows(in)
	defer clear(w.columns)
	starts := in.IDs.Stretches(in.Len, s)
	if len(starts) < 3 {
		g.add(rows, in.Place, in.Extent, w)
		return
	}
	run := groupRun{ids: in.IDs.pick(starts, s.Column), ends: starts[1:], columns: rows.columns}
	a := &w.assembler
	for from := 1; from < len(starts)-1; { // a few thousand rows at a time, so that their copies stay in cache
		more, _ := slices.BinarySearch(starts[from:len(starts)-1], starts[from]+sealedRows)
		a.views = append(a.views[:0], cellView{&run, from, from + more})
		a.identify(math.MaxInt64, false)
		a.each(0, depth, visit)
		from += more
	}
	clear(a.views)

	edges := column.Take[uint32](s, in.Len)[:0]
	for _, stretch := range [][2]uint32{{0, starts[1]}, {starts[len(starts)-1], uint32(in.Len)}} {
		for row := stretch[0]; row < stretch[1]; row++ {
			edges = append(edges, row)
		}
	}
	for i, c := range rows.columns {
		rows.columns[i] = s.Pick(c, edges)
	}
	g.add(groupRows{len(edges), in.IDs.pick(edges, s.Column), rows.columns}, in.Place, in.Extent, w)
}

func (g *Groups) mergeSealed(o *Groups) {
	for i := range o.Sealed {
		g.Sealed[i].Merge(&o.Sealed[i])
	}
}
