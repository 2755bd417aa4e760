package groups

import (
	"sync/atomic"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/runs"
	"github.com/assay-eval/assay/internal/spill"
)

// A groupRun is entries sorted by cell. On disk it keeps only its directory, the
// kinds of its columns, and where each cell ends.
type groupRun struct {
	dir     runs.Directory // of entries
	ids     groupid.IDs    // one for each entry
	ends    []uint32       // each entry's last row + 1; nil if entries are single rows
	columns []column.Column

	disk              *spill.Block
	cells             []diskCell // one more than dir has
	stretched, tagged bool

	memo *atomic.Pointer[memo] // of a run that is kept
}

// A diskCell is where a cell starts: in the block, in rows and in tag bytes.
type diskCell struct{ offset, row, tag uint32 }

// firstRow returns the first row of an entry, or the run's length after the last.
func (r *groupRun) firstRow(entry int) int {
	if r.ends == nil || entry == 0 {
		return entry
	}
	return int(r.ends[entry-1])
}

// size returns the rows of the i-th listed cell, and about how many bytes it takes to load.
func (r *groupRun) size(i int) (rows, bytes int) {
	if r.disk != nil {
		return int(r.cells[i+1].row - r.cells[i].row), int(r.cells[i+1].offset-r.cells[i].offset) + 512
	}
	from, to := r.dir.Bounds(i)
	return r.firstRow(to) - r.firstRow(from), 0
}

// textBytes returns the size of the tags of the i-th listed cell.
func (r *groupRun) textBytes(i int) int {
	from, to := r.dir.Bounds(i)
	if r.ids.Names != nil {
		return r.ids.Names.TagBytes(to - from)
	}
	if r.disk != nil {
		return int(r.cells[i+1].tag - r.cells[i].tag)
	}
	if r.ids.Ends == nil {
		return 0
	}
	return int(r.ids.Ends[to-1]-r.ids.Ends[from]) + len(r.ids.Tag(from))
}

// spill moves a run that was made in a's temporary memory to disk, a cell at a
// time, so that one read brings a cell back.
func (r *groupRun) spill(a *runs.Arena, store *spill.Store) {
	data := column.Take[byte](&a.Temp, a.Reserved)[:0]
	cells := make([]diskCell, 1, len(r.dir)+1)
	for i := range r.dir {
		from, to := r.dir.Bounds(i)
		start := cells[i]
		end := diskCell{row: uint32(r.firstRow(to))}
		data = append(data, column.Of(r.ids.Keys[from:to]).Bytes()...)
		if r.ends != nil {
			data = append(data, column.Of(r.ends[from:to]).Bytes()...)
		}
		if r.ids.Ends != nil {
			end.tag = r.ids.Ends[to-1]
			data = append(append(data, column.Of(r.ids.Ends[from:to]).Bytes()...), r.ids.Tags[start.tag:end.tag]...)
		}
		for _, c := range r.columns {
			data = append(data, c.Slice(int(start.row), int(end.row)).Bytes()...)
		}
		end.offset = uint32(len(data))
		cells = append(cells, end)
	}
	r.disk = a.Write(store, data)
	if r.disk == nil {
		return
	}
	r.cells = cells
	r.stretched = r.ends != nil
	r.tagged = r.ids.Ends != nil
	r.ids = groupid.IDs{Names: r.ids.Names}
	r.ends = nil
	for i, c := range r.columns {
		r.columns[i] = column.Column{Kind: c.Kind}
	}
}

// A cellView is some adjacent entries of a run that is in memory.
type cellView struct {
	*groupRun
	from, to int
}

func (v *cellView) prefetch(index int) {
	kernel.Prefetch(v.columns[index].Slice(v.firstRow(v.from), v.firstRow(v.to)).Bytes())
}

// load returns the i-th listed cell. One from disk is made in into and s.
func (r *groupRun) load(i int, into *groupRun, s *column.Scratch) (cellView, error) {
	from, to := r.dir.Bounds(i)
	if r.disk == nil {
		return cellView{r, from, to}, nil
	}
	start, end := r.cells[i], r.cells[i+1]
	data := column.Take[byte](s, int(end.offset-start.offset))
	if err := r.disk.Read(data, int(start.offset)); err != nil {
		return cellView{}, err
	}
	next := func(k column.Kind, n int) (c column.Column) {
		if k != column.None {
			c = column.Over(k, data[:n*k.Width()])
			data = data[n*k.Width():]
		}
		return c
	}
	rebased := func(base uint32) []uint32 {
		ends := column.As[uint32](next(column.Uint32, to-from))
		for i := range ends {
			ends[i] -= base
		}
		return ends
	}
	*into = groupRun{ids: groupid.IDs{Keys: column.As[uint64](next(column.Uint64, to-from))}, columns: into.columns[:0]}
	into.ids.Names = r.ids.Names
	if r.stretched {
		into.ends = rebased(start.row)
	}
	if r.tagged {
		into.ids.Ends = rebased(start.tag)
		into.ids.Tags = next(column.Uint8, int(end.tag-start.tag)).Bytes()
	}
	for _, c := range r.columns {
		into.columns = append(into.columns, next(c.Kind, int(end.row-start.row)))
	}
	return cellView{into, 0, to - from}, nil
}

// rows returns the view with an id for each row, in s.
func (v cellView) rows(s *column.Scratch, columns []column.Column) groupRows {
	first := v.firstRow(v.from)
	end := v.firstRow(v.to)
	for _, c := range v.columns {
		columns = append(columns, c.Slice(first, end))
	}
	if v.ends == nil && v.ids.Ends == nil {
		return groupRows{end - first, groupid.IDs{Keys: v.ids.Keys[first:end], Names: v.ids.Names}, columns}
	}
	entries := column.Take[uint32](s, end-first)[:0]
	for entry := v.from; entry < v.to; entry++ {
		for range v.firstRow(entry+1) - v.firstRow(entry) {
			entries = append(entries, uint32(entry))
		}
	}
	return groupRows{end - first, v.ids.Pick(entries, s.Column), columns}
}

// rows returns the run's length.
func (r *groupRun) rows() int {
	if r.disk != nil {
		return int(r.cells[len(r.dir)].row)
	}
	return r.firstRow(len(r.ids.Keys))
}

// A pieceLoader brings pieces of runs into memory, which it reuses.
type pieceLoader struct {
	loaded []groupRun
	memory column.Scratch
}

// load appends a view of each piece. They last until the next call.
func (l *pieceLoader) load(views []cellView, all []placedRun, pieces []runs.Piece) ([]cellView, error) {
	l.memory.Reset()
	if len(l.loaded) < len(pieces) {
		l.loaded = make([]groupRun, len(pieces)+len(pieces)/8)
	}
	for i, p := range pieces {
		view, err := all[p.Run].load(int(p.Index), &l.loaded[i], &l.memory)
		if err != nil {
			return views, err
		}
		views = append(views, view)
	}
	return views, nil
}
