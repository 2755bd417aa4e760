package state

import (
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
)

// Groups keeps rows with their group ids, in runs that never change once made.
//
// A run is sorted by cell, a hash of the id, and keeps input order within a cell.
// So the runs, taken in order of place, give each group's rows in input order
// with no position stored. Where rows of a group are adjacent, one entry stands
// for the whole stretch.
type Groups struct {
	ordered bool
	runs    []placedRun

	// Small inputs wait here for a run.
	waiting groupRows
	memory  [][]uint64 // behind waiting.columns
	place   Place      // of the first waiting row
	next    Place      // of the row that would follow them
}

// groupRows has the columns label, weight, shows and marks (each perhaps absent) and each score.
type groupRows struct {
	n       int
	ids     IDs
	columns []column.Column
}

const (
	labelColumn = iota
	weightColumn
	showsColumn
	marksColumn
	firstScoreColumn
)

type groupRun struct {
	dir     directory // of entries
	ids     IDs       // one for each entry
	ends    []uint32  // each entry's last row + 1; nil if entries are single rows
	columns []column.Column
}

type placedRun struct {
	*groupRun
	place Place
}

const (
	groupCellBits = 8
	// A run shorter than this has cells too short to read quickly.
	groupRunLen = 1 << 15
	// Stretches this long, on average, are cheaper to copy whole than row by row.
	stretchLen = 4
)

// NewGroups returns a state that keeps every score column of its input. If
// ordered, it keeps each group's rows in input order.
func NewGroups(ordered bool) *Groups { return &Groups{ordered: ordered} }

// Add implements State.
func (g *Groups) Add(in *Input, w *Work) {
	w.columns = append(w.columns[:0], in.Label, optional(in.Weight), optional(in.Shows), optional(in.Marks))
	w.columns = append(w.columns, in.Scores...)
	defer clear(w.columns)
	rows := groupRows{in.Len, in.IDs, w.columns}
	if !g.continues(&rows, in.Place) {
		g.flush(w)
	}
	if g.waiting.n == 0 {
		if in.Len >= groupRunLen {
			g.runs = append(g.runs, placedRun{rows.sort(w), in.Place})
			return
		}
		g.place = in.Place
		g.waiting.columns = column.Zeroed(g.waiting.columns, len(rows.columns))
		table(&g.memory, len(rows.columns))
	}
	g.next = in.Place
	g.next.Row += in.Extent
	g.waiting.n += rows.n
	g.waiting.ids.append(rows.ids, rows.n)
	for i, c := range rows.columns {
		g.waiting.columns[i] = column.Append(&g.memory[i], g.waiting.columns[i], c)
	}
	if g.waiting.n >= 2*groupRunLen || len(g.waiting.ids.tags) > 1<<24 {
		g.flush(w)
	}
}

func optional(values []float64) column.Column {
	if values == nil {
		return column.Column{}
	}
	return column.Of(values)
}

// continues reports whether rows can share a run with those that wait.
func (g *Groups) continues(rows *groupRows, place Place) bool {
	for i, c := range g.waiting.columns {
		if c.Kind != rows.columns[i].Kind {
			return false
		}
	}
	return !g.ordered || place == g.next
}

func (g *Groups) flush(w *Work) {
	if g.waiting.n == 0 {
		return
	}
	g.runs = append(g.runs, placedRun{g.waiting.sort(w), g.place})
	ids := &g.waiting.ids
	g.waiting.n, ids.Keys, ids.ends, ids.tags = 0, ids.Keys[:0], nil, ids.tags[:0]
}

// sort copies the rows into a run.
func (r *groupRows) sort(w *Work) *groupRun {
	if len(r.ids.Keys) == 0 {
		return r.sortStretches(&IDs{Keys: []uint64{0}}, []uint32{0}, w)
	}
	if starts := r.stretches(&w.Scratch); starts != nil {
		return r.sortStretches(&r.ids, starts, w)
	}
	run := &groupRun{columns: make([]column.Column, len(r.columns))}
	var order []uint32
	run.dir, order = orderByCell(r.ids.Keys, &w.Scratch)
	run.ids = r.ids.pick(order, &w.arena)
	for i, c := range r.columns {
		if c.Kind != column.None {
			run.columns[i] = w.arena.column(c.Kind, r.n)
			column.Gather(run.columns[i], c, order)
		}
	}
	return run
}

// stretches returns the first row of each stretch of equal ids, or nil if they are short.
func (r *groupRows) stretches(s *column.Scratch) []uint32 {
	keys, most := r.ids.Keys, r.n/stretchLen+1
	starts := column.Take[uint32](s, most+1)
	starts[0] = 0
	n := 1
	if r.ids.ends == nil {
		for i := 1; i < len(keys) && n <= most; i++ {
			starts[n] = uint32(i)
			n += kernel.Bit(keys[i] != keys[i-1])
		}
	} else {
		for i := 1; i < len(keys) && n <= most; i++ {
			starts[n] = uint32(i)
			n += kernel.Bit(!r.ids.same(i, i-1))
		}
	}
	if n > most {
		return nil
	}
	return starts[:n]
}

func (r *groupRows) sortStretches(ids *IDs, starts []uint32, w *Work) *groupRun {
	s := &w.Scratch
	run := &groupRun{columns: make([]column.Column, len(r.columns)), ends: make([]uint32, len(starts))}
	var order []uint32
	run.dir, order = orderByCell(column.As[uint64](s.Pick(column.Of(ids.Keys), starts)), s)
	from := column.As[uint32](s.Pick(column.Of(starts), order))
	run.ids = ids.pick(from, &w.arena)
	starts = append(starts, uint32(r.n))
	end := uint32(0)
	for i, stretch := range order {
		end += starts[stretch+1] - starts[stretch]
		run.ends[i] = end
	}
	for i, c := range r.columns {
		if c.Kind == column.None {
			continue
		}
		run.columns[i] = w.arena.column(c.Kind, r.n)
		dst, src, width, at := run.columns[i].Bytes(), c.Bytes(), c.Kind.Width(), 0
		for j, end := range run.ends {
			at += copy(dst[at:int(end)*width], src[int(from[j])*width:])
		}
	}
	return run
}

// orderByCell returns the indexes of keys, stably sorted by cell, and their directory.
func orderByCell(keys []uint64, s *column.Scratch) (directory, []uint32) {
	var next [1 << groupCellBits]uint32
	cells, order := column.Take[uint8](s, len(keys)), column.Take[uint32](s, len(keys))
	for i, key := range keys {
		cell := uint8(mix(key) >> (64 - groupCellBits))
		cells[i] = cell
		next[cell]++
	}
	dir := listCells(next[:], 0)
	for i, cell := range cells {
		order[claim(&next[cell])] = uint32(i)
	}
	return dir, order
}

// firstRow returns the first row of an entry, or the run's length after the last.
func (r *groupRun) firstRow(entry int) int {
	if r.ends == nil || entry == 0 {
		return entry
	}
	return int(r.ends[entry-1])
}

// Merge implements State.
func (g *Groups) Merge(other State, epochs int64, w *Work) {
	o := other.(*Groups)
	o.flush(w)
	for _, run := range o.runs {
		run.place.Epoch += epochs
		g.runs = append(g.runs, run)
	}
}

// Mark implements State.
func (g *Groups) Mark(State) func() { return restore(g) }
