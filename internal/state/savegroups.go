package state

import (
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/wire"
)

// groupBlockLen is the most rows in a saved block.
const groupBlockLen = 1 << 18

// The forms of a saved id. Text adds its length to savedText.
const (
	savedSigned = iota
	savedUnsigned
	savedText
)

// Save implements State. A run becomes a block, so each group's rows stay in order.
func (g *Groups) Save(w *wire.Writer) {
	for _, total := range g.Sealed {
		total.Save(w)
	}
	for _, run := range g.inOrder() {
		rows := 0
		for i := range run.dir {
			n, _ := run.size(i)
			rows += n
		}
		run.saveHeader(w, rows)
		if w.Err() == nil {
			w.Fail(run.eachEntry(func(v cellView, entry int) { v.save(w, entry) }))
		}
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
	key := v.ids.Keys[entry]
	tag := v.ids.tag(entry)
	switch {
	case len(tag) == 0:
		w.Count(savedSigned)
		w.Int(int64(key))
	case tag[0] == tagLarge:
		w.Count(savedUnsigned)
		w.Uint(key)
	default:
		w.Count(savedText + len(tag) - 1)
		w.Raw(tag[1:])
	}
	from := v.firstRow(entry)
	to := v.firstRow(entry + 1)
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
func (g *Groups) Load(r *wire.Reader, w *Work) {
	for i := range g.Sealed {
		g.Sealed[i].Load(r)
	}
	var place Place
	for n := r.Count(groupBlockLen); n > 0; n = r.Count(groupBlockLen) {
		w.Scratch.Reset()
		place.Step = int64(r.Count(math.MaxInt))
		run := groupRun{columns: make([]column.Column, firstScoreColumn+g.scores)}
		for i := range run.columns {
			kind := savedKinds[r.Count(len(savedKinds)-1)]
			r.Require(kind != column.None || i != labelColumn && i < firstScoreColumn, "a column is absent")
			if kind != column.None {
				run.columns[i] = w.Scratch.Column(kind, n)
			}
		}
		run.loadEntries(r, n, &w.Scratch)
		if r.Err() == nil {
			g.add(cellView{&run, 0, len(run.ends)}.rows(&w.Scratch, nil), place, int64(n), w)
			place.Row += int64(n)
			r.Fail(w.Store.Err())
		}
	}
	g.Settle(w)
}

func (r *groupRun) loadEntries(in *wire.Reader, n int, s *column.Scratch) {
	r.ids = IDs{Keys: column.Take[uint64](s, n)[:0], ends: column.Take[uint32](s, n)[:0]}
	r.ends = column.Take[uint32](s, n)[:0]
	var text []byte
	for row := 0; row < n && in.Err() == nil; {
		form := in.Count(savedText + MaxIDBytes)
		switch form {
		case savedSigned:
			r.ids.push(uint64(in.Int()), false)
		case savedUnsigned:
			key := in.Uint()
			r.ids.push(key, key >= 1<<63)
		default:
			text = column.Resize(text, form-savedText)
			in.Raw(text)
			r.ids.pushText(string(text))
		}
		end := row + in.Count(n-row)
		in.Require(end > row, "a group has no rows")
		for r.ends = append(r.ends, uint32(end)); row < end; row++ {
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
	}
	r.ids = r.ids.trimmed(len(r.ids.tags))
	for i, c := range r.columns {
		if c.Kind != column.None {
			lo, hi, nan := c.Bounds()
			in.Require(!nan && (i >= firstScoreColumn || hi <= math.MaxFloat64 && (lo >= 0 || i == labelColumn && lo >= -math.MaxFloat64)), "a value is out of range")
		}
	}
}
