package rowlog

import (
	"unsafe"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/runs"
	"github.com/assay-eval/assay/internal/spill"
	"github.com/assay-eval/assay/internal/state"
)

// A run is rows sorted by cell, in input order within each.
type run struct {
	rows    // only the kinds of the columns, if it is on disk
	dir     runs.Directory
	tagEnds []uint32 // of each listed cell, if there are tags
	width   int      // of a row, without its tag
	bytes   int
	disk    *spill.Block // has cell after cell, so that one read fetches a cell
}

func newRun(given rows, codes []uint32, w *state.Work) *run {
	s := &w.Scratch
	defer s.Rewind(s.Used())
	r := &run{rows: rows{n: given.n, columns: make([]column.Column, len(given.columns)), names: given.names}}
	places, upper := r.sort(codes, s)
	r.width = column.Optional(upper).Kind.Width()
	for _, c := range given.columns {
		r.width += c.Kind.Width()
	}
	r.bytes = r.n*r.width + len(given.tags)
	w.Arena.Begin(w.Store, r.bytes+12*len(r.dir)+int(unsafe.Sizeof(column.Column{}))*len(r.columns))
	for i, c := range given.columns {
		r.columns[i] = placed(c, places, &w.Arena)
	}
	r.columns[upperColumn] = placed(column.Optional(upper), places, &w.Arena)
	if given.columns[tagSizeColumn].Kind != column.None {
		r.placeTags(given, places, w)
	}
	if w.Arena.Spilling {
		r.spill(w)
	} else {
		spill.ReleaseWith(w.Store, r, w.Arena.Reserved)
	}
	return r
}

// sort makes the directory. It returns each row's place, or nil if they are in order, and
// the bits of its code above the cell if any row has some.
func (r *run) sort(codes []uint32, s *column.Scratch) (places []uint32, upper []uint16) {
	var all uint32
	for _, code := range codes {
		all |= code
	}
	places = column.Take[uint32](s, len(codes))
	if all < Cells {
		copy(places, codes)
	} else {
		upper = column.Take[uint16](s, len(codes))
		for i, code := range codes {
			places[i] = code % Cells
			upper[i] = uint16(code >> cellBits)
		}
	}
	var next [Cells]uint32
	if kernel.CountRising(next[:], places) {
		r.dir = runs.ListCells(next[:], 0)
		return nil, upper
	}
	kernel.Count(next[:], places)
	r.dir = runs.ListCells(next[:], 0)
	kernel.Claim(next[:], places)
	return places, upper
}

func placed(c column.Column, places []uint32, a *runs.Arena) column.Column {
	if c.Kind == column.None {
		return c
	}
	out := a.Column(c.Kind, c.Len())
	if places == nil {
		copy(out.Bytes(), c.Bytes())
		return out
	}
	column.Clear(out) // Brings the memory into cache in order, which scattered writes would not.
	if c.Kind.Width() == 2 {
		kernel.Put(column.As[uint16](out), column.As[uint16](c), places)
	} else {
		column.Scatter(out, c, places)
	}
	return out
}

func (r *run) placeTags(given rows, places []uint32, w *state.Work) {
	ids := given.ids(&w.Scratch)
	sorted := ids
	if places != nil {
		sorted = groupid.IDs{}
		ids.PutTags(&sorted, places, w.Scratch.Column, &w.Scratch)
	}
	r.tags = w.Arena.Column(column.Uint8, len(sorted.Tags)).Bytes()
	copy(r.tags, sorted.Tags)
	for i := range r.dir {
		_, to := r.dir.Bounds(i)
		r.tagEnds = append(r.tagEnds, sorted.Ends[to-1])
	}
}

// tagBounds returns where the tags of the i-th listed cell lie.
func (r *run) tagBounds(i int) (from, to int) {
	if r.tagEnds == nil {
		return 0, 0
	}
	if i > 0 {
		from = int(r.tagEnds[i-1])
	}
	return from, int(r.tagEnds[i])
}

// spill moves a run that was made in the arena's temporary memory to disk.
func (r *run) spill(w *state.Work) {
	data := column.Take[byte](&w.Arena.Temp, r.bytes)[:0]
	for i := range r.dir {
		for _, c := range r.columns {
			data = append(data, c.Slice(r.dir.Bounds(i)).Bytes()...)
		}
		from, to := r.tagBounds(i)
		data = append(data, r.tags[from:to]...)
	}
	r.disk = w.Arena.Write(w.Store, data)
	if r.disk == nil {
		return
	}
	r.tags = nil
	for i, c := range r.columns {
		r.columns[i] = column.Column{Kind: c.Kind}
	}
}

// appendCell adds the rows of the i-th listed cell to a buffer that they suit.
func (r *run) appendCell(b *buffer, i int, s *column.Scratch) error {
	from, to := r.dir.Bounds(i)
	tagsFrom, tagsTo := r.tagBounds(i)
	b.extend(r.rows, to-from)
	if r.disk == nil {
		for k := range r.columns {
			c := &r.columns[k]
			if width := c.Kind.Width(); width > 0 {
				copy(b.last(k, to-from), c.Bytes()[from*width:])
			}
		}
		b.tags = append(b.tags, r.tags[tagsFrom:tagsTo]...)
		return nil
	}
	defer s.Rewind(s.Used())
	data := column.Take[byte](s, (to-from)*r.width+tagsTo-tagsFrom)
	if err := r.disk.Read(data, from*r.width+tagsFrom); err != nil {
		return err
	}
	for k := range r.columns {
		data = data[copy(b.last(k, to-from), data):]
	}
	b.tags = append(b.tags, data...)
	return nil
}
