package state

import (
	"context"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/wire"
)

// The most entries in a saved block of scores, and rows in one of groups.
const (
	scoreBlockLen = 1 << 17
	groupBlockLen = 1 << 18
)

// The flags of a block of scores.
const (
	flagPositive = 1 << iota
	flagWide
	flagWeighted
	allFlags = 1<<iota - 1
)

// A scoreBlock gathers scores of one class and shape, so that once sorted they differ little.
type scoreBlock struct {
	items  []item
	weight []float64
}

// Save implements State.
func (s *Scores) Save(w *wire.Writer) {
	s.Settle(new(Work))
	var blocks [allFlags + 1]scoreBlock
	var reader loader
	var order sorter
	write := func(flags int) {
		b := &blocks[flags]
		if len(b.items) == 0 {
			return
		}
		order.sort(b.items)
		w.Count(len(b.items))
		w.Count(flags)
		last := uint64(0)
		for _, it := range b.items {
			if w.Uint(it.key - last); flags&flagWeighted != 0 {
				w.Float(b.weight[it.row])
			}
			last = it.key
		}
		b.items, b.weight = b.items[:0], b.weight[:0]
	}
	c := Curve{runs: s.runs}
	ranges, err := scoreRanges(context.Background(), 1, s.runs)
	w.Fail(err)
	for _, part := range ranges {
		for _, p := range part.pieces {
			class, one := c.strip(p)
			if one = reader.load(one); w.Err() != nil {
				return
			}
			flags := int(class)*flagPositive | kernel.Bit(one.isWide)*flagWide | kernel.Bit(one.weighted)*flagWeighted
			for i, b := 0, &blocks[flags]; i < one.n; i++ {
				if one.isWide {
					b.items = append(b.items, item{kernel.Key64(one.wide[i]), len(b.items)})
				} else {
					b.items = append(b.items, item{uint64(part.id<<16 | uint32(one.low[i])), len(b.items)})
				}
				if one.weighted {
					b.weight = append(b.weight, one.weight[i])
				}
				if len(b.items) == scoreBlockLen {
					write(flags)
				}
			}
		}
	}
	for flags := range blocks {
		write(flags)
	}
	w.Count(0)
	w.Fail(reader.err)
}

// Load implements State.
func (s *Scores) Load(r *wire.Reader, w *Work) {
	for n := r.Count(scoreBlockLen); n > 0; n = r.Count(scoreBlockLen) {
		w.Scratch.Reset()
		flags, key := r.Count(allFlags), uint64(0)
		scores, narrow := column.Take[float64](&w.Scratch, n), column.Take[float32](&w.Scratch, n)
		e := classed{class: column.Take[uint8](&w.Scratch, n), score: column.Of(narrow)}.of(uint8(flags & flagPositive))
		if flags&flagWide != 0 {
			e.score = column.Of(scores)
		}
		if flags&flagWeighted != 0 {
			e.weight = column.Take[float64](&w.Scratch, n)
		}
		for i := range n {
			key += r.Uint()
			if scores[i], narrow[i] = kernel.FromKey64(key), kernel.FromKey(uint32(key)); e.weight != nil {
				e.weight[i] = loadWeight(r)
			}
		}
		_, _, nan := e.score.Bounds()
		if r.Require(!nan, "a score is NaN"); r.Err() == nil {
			s.add(e, w)
			r.Fail(w.Store.Err())
		}
	}
	s.Settle(w)
}

// savedKinds lists the types of a saved column by their numbers.
var savedKinds = []column.Kind{column.None, column.Uint8, column.Float32, column.Float64}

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
		if run.saveHeader(w, rows); w.Err() == nil {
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
	switch key, tag := v.ids.Keys[entry], v.ids.tag(entry); {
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
	from, to := v.firstRow(entry), v.firstRow(entry+1)
	w.Count(to - from)
	for row := from; row < to; row++ {
		for i := range v.columns {
			switch c := &v.columns[i]; c.Kind {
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
			if r.Require(kind != column.None || i != labelColumn && i < firstScoreColumn, "a column is absent"); kind != column.None {
				run.columns[i] = w.Scratch.Column(kind, n)
			}
		}
		if run.loadEntries(r, n, &w.Scratch); r.Err() == nil {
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
		switch form := in.Count(savedText + MaxIDBytes); form {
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
