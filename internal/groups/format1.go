package groups

import (
	"math"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/wire"
)

// loadFormat1 reads the blocks of the first format, in which each row's values lie together.
func (g *Groups) loadFormat1(r *wire.Reader, w *state.Work) {
	var place state.Place
	for n := r.Count(maxRunLen); n > 0; n = r.Count(maxRunLen) {
		w.Scratch.Reset()
		place.Step = int64(r.Count(math.MaxInt))
		run := groupRun{columns: g.loadKinds(r, n, &w.Scratch)}
		run.loadEntries(r, n, &w.Scratch)
		if r.Err() != nil {
			break
		}
		g.add(cellView{&run, 0, len(run.ends)}.rows(&w.Scratch, nil), place, int64(n), w)
		place.Row += int64(n)
		r.Fail(w.Store.Err())
	}
	g.Flush(w)
}

func (r *groupRun) loadEntries(in *wire.Reader, n int, s *column.Scratch) {
	ids := groupid.NewLoader(n, s)
	r.ends = column.Take[uint32](s, n)[:0]
	for row := 0; row < n && in.Err() == nil; {
		ids.Next(in)
		end := row + in.Count(n-row)
		in.Require(end > row, "a group has no rows")
		r.ends = append(r.ends, uint32(end))
		for ; row < end; row++ {
			r.loadRow(in, row)
		}
	}
	r.ids = ids.IDs()
	for i, c := range r.columns {
		in.Require(c.Kind == column.None || inRange(c, i), "a value is out of range")
	}
}

func (r *groupRun) loadRow(in *wire.Reader, row int) {
	for _, c := range r.columns {
		switch c.Kind {
		case column.Uint8:
			in.Raw(c.Bytes()[row : row+1])
		case column.Float32:
			column.As[float32](c)[row] = in.Float32()
		case column.Float64:
			column.As[float64](c)[row] = in.Float()
		}
	}
}
