package groups

import (
	"cmp"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/runs"
	"github.com/assay-eval/assay/internal/spill"
	"github.com/assay-eval/assay/internal/state"
)

// store copies the rows into a run, in memory or on disk.
func (r *groupRows) store(level uint64, w *state.Work) *groupRun {
	ids := &r.ids
	starts := r.ids.StretchesUpTo(r.n, r.n/stretchLen+1, &w.Scratch)
	if len(ids.Keys) == 0 {
		ids = &groupid.IDs{Keys: []uint64{0}}
	}
	entries := cmp.Or(len(starts), r.n)
	size := 8*entries + 4*len(starts) + 8*min(entries, 1<<runs.GroupCellBits) + (4*len(ids.Ends)+len(ids.Tags))/r.n*entries
	for _, c := range r.columns {
		size += len(c.Bytes())
	}
	w.Arena.Begin(w.Store, size)
	var run *groupRun
	if starts != nil {
		run = r.sortStretches(ids, starts, level, w)
	} else {
		run = r.sortRows(level, w)
	}
	if w.Arena.Spilling {
		run.spill(&w.Arena, w.Store)
	} else {
		spill.ReleaseWith(w.Store, run, w.Arena.Reserved)
	}
	return run
}

func (r *groupRows) sortRows(level uint64, w *state.Work) *groupRun {
	run := &groupRun{columns: make([]column.Column, len(r.columns))}
	var places []uint32
	run.dir, places = placeByCell(r.ids.CellKeys(level, &w.Scratch), level, &w.Scratch)
	put := func(c column.Column) column.Column {
		out := w.Arena.Column(c.Kind, r.n)
		column.Clear(out) // Brings the memory into cache in order, which scattered writes would not.
		column.Scatter(out, c, places)
		return out
	}
	run.ids.Keys = column.As[uint64](put(column.Of(r.ids.Keys)))
	if r.ids.Ends != nil {
		r.ids.PutTags(&run.ids, places, w.Arena.Column, &w.Scratch)
	}
	for i, c := range r.columns {
		if c.Kind != column.None {
			run.columns[i] = put(c)
		}
	}
	return run
}

func (r *groupRows) sortStretches(ids *groupid.IDs, starts []uint32, level uint64, w *state.Work) *groupRun {
	s := &w.Scratch
	run := &groupRun{columns: make([]column.Column, len(r.columns)), ends: column.As[uint32](w.Arena.Column(column.Uint32, len(starts)))}
	dir, places := placeByCell(column.As[uint64](s.Pick(column.Of(ids.CellKeys(level, s)), starts)), level, s)
	order := column.Take[uint32](s, len(places))
	for i, at := range places {
		order[at] = uint32(i)
	}
	run.dir = dir
	from := column.As[uint32](s.Pick(column.Of(starts), order))
	run.ids = ids.Pick(from, w.Arena.Column)
	starts = append(starts, uint32(r.n))
	var end uint32
	for i, stretch := range order {
		end += starts[stretch+1] - starts[stretch]
		run.ends[i] = end
	}
	for i, c := range r.columns {
		if c.Kind == column.None {
			continue
		}
		run.columns[i] = w.Arena.Column(c.Kind, r.n)
		dst := run.columns[i].Bytes()
		src := c.Bytes()
		width := c.Kind.Width()
		at := 0
		for j, end := range run.ends {
			at += copy(dst[at:int(end)*width], src[int(from[j])*width:])
		}
	}
	return run
}

// placeByCell returns where each key goes when they are stably sorted by cell, and their directory.
func placeByCell(keys []uint64, level uint64, s *column.Scratch) (runs.Directory, []uint32) {
	var next [1 << runs.GroupCellBits]uint32
	hash := groupid.Salt(level)
	places := column.Take[uint32](s, len(keys))
	for i, key := range keys[:len(places)] {
		places[i] = uint32(hash.Mix(key) >> (64 - runs.GroupCellBits))
	}
	kernel.Count(next[:], places)
	dir := runs.ListCells(next[:], 0)
	kernel.Claim(next[:], places)
	return dir, places
}
