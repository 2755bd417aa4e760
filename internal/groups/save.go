package groups

import (
	"context"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/wire"
)

// groupBlockLen is the most rows in a saved block.
const groupBlockLen = 1 << 18

// Save implements State. A run becomes a block, so each group's rows stay in order.
func (g *Groups) Save(w *wire.Writer) {
	for _, total := range g.Sealed {
		total.Save(w)
	}
	for _, run := range g.inOrder() {
		run.saveHeader(w, run.rows())
		if w.Err() != nil {
			return
		}
		w.Fail(run.eachEntry(func(v cellView, entry int) { v.save(w, entry) }))
	}
	w.Count(0)
}

func (g *Groups) inOrder() []placedRun {
	return slices.SortedStableFunc(slices.Values(g.runs), func(a, b placedRun) int { return a.place.Compare(b.place) })
}

func (r placedRun) saveHeader(w *wire.Writer, rows int) {
	w.Count(rows)
	w.Uint(uint64(r.place.Step))
	for _, c := range r.columns {
		w.Count(slices.Index(savedKinds, c.Kind))
	}
}

func (r *groupRun) eachEntry(visit func(v cellView, entry int)) error {
	var memory column.Scratch
	var loaded groupRun
	for i := range r.dir {
		memory.Reset()
		view, err := r.load(i, &loaded, &memory)
		if err != nil {
			return err
		}
		for entry := view.from; entry < view.to; entry++ {
			visit(view, entry)
		}
	}
	return nil
}

func (v cellView) save(w *wire.Writer, entry int) {
	v.ids.Save(w, entry)
	from, to := v.firstRow(entry), v.firstRow(entry+1)
	w.Count(to - from)
	for row := from; row < to; row++ {
		for i := range v.columns {
			c := &v.columns[i]
			switch c.Kind {
			case column.Uint8:
				w.Raw(c.Bytes()[row : row+1])
			case column.Float32:
				w.Float32(column.As[float32](*c)[row])
			case column.Float64:
				w.Float(column.As[float64](*c)[row])
			}
		}
	}
}

// Load implements State.
func (g *Groups) Load(r *wire.Reader, w *state.Work) {
	for i := range g.Sealed {
		g.Sealed[i].Load(r)
	}
	var place state.Place
	for n := r.Count(groupBlockLen); n > 0; n = r.Count(groupBlockLen) {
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

// savedKinds lists the types of a saved column by their numbers.
var savedKinds = []column.Kind{column.None, column.Uint8, column.Float32, column.Float64}

// Scatter is Save with each group written to one of some parts, the same in every process.
func (g *Groups) Scatter(ctx context.Context, parts []*wire.Writer) error {
	for _, run := range g.inOrder() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := run.scatter(parts); err != nil {
			return err
		}
	}
	for _, w := range parts {
		w.Count(0)
	}
	return nil
}

func (r placedRun) scatter(parts []*wire.Writer) error {
	rows := make([]int, len(parts))
	err := r.eachEntry(func(v cellView, entry int) {
		rows[v.ids.Part(entry, len(parts))] += v.firstRow(entry+1) - v.firstRow(entry)
	})
	if err != nil {
		return err
	}
	for i, n := range rows {
		if n > 0 {
			r.saveHeader(parts[i], n)
		}
	}
	return r.eachEntry(func(v cellView, entry int) { v.save(parts[v.ids.Part(entry, len(parts))], entry) })
}
