package groups

import (
	"sync/atomic"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/runs"
	"github.com/assay-eval/assay/internal/spill"
	"github.com/assay-eval/assay/internal/state"
)

// store copies the rows into a run, in memory or on disk.
func (r *groupRows) store(level uint64, w *state.Work) *groupRun {
	starts := r.ids.StretchesUpTo(r.n, r.n/stretchLen+1, &w.Scratch)
	if starts != nil {
		stretches := r.stretches(starts, &w.Scratch)
		return stretches.storeStretches(level, w)
	}
	w.Arena.Begin(w.Store, (&groupRun{ids: r.ids, columns: r.columns}).bytes())
	run := r.sortRows(level, w)
	run.keep(w)
	return run
}

// stretches returns the rows with an entry for each stretch, given where those start.
func (r *groupRows) stretches(starts []uint32, s *column.Scratch) groupRun {
	run := groupRun{ids: groupid.IDs{Keys: []uint64{0}}, ends: column.Take[uint32](s, len(starts)), columns: r.columns}
	if len(r.ids.Keys) > 0 {
		run.ids = r.ids.Pick(starts, s.Column)
	}
	last := copy(run.ends, starts[1:])
	run.ends[last] = uint32(r.n)
	return run
}

// bytes returns about what a run of the entries takes in memory.
func (r *groupRun) bytes() int {
	entries := len(r.ids.Keys)
	size := 8*entries + 8*min(entries, 1<<runs.GroupCellBits) + 4*len(r.ends) + 4*len(r.ids.Ends) + len(r.ids.Tags)
	for _, c := range r.columns {
		size += len(c.Bytes())
	}
	return size
}

// keep leaves a run that was just made in memory or on disk, as w's arena has decided.
func (r *groupRun) keep(w *state.Work) {
	r.memo = new(atomic.Pointer[memo])
	if w.Arena.Spilling {
		r.spill(&w.Arena, w.Store)
	} else {
		spill.ReleaseWith(w.Store, r, w.Arena.Reserved)
	}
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
	run.ids.Names = r.ids.Names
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

// storeStretches copies stretches that are in no order into a run, in memory or on disk.
func (r *groupRun) storeStretches(level uint64, w *state.Work) *groupRun {
	s := &w.Scratch
	w.Arena.Begin(w.Store, r.bytes())
	dir, places := placeByCell(r.ids.CellKeys(level, s), level, s)
	order := column.Take[uint32](s, len(places))
	for i, at := range places {
		order[at] = uint32(i)
	}
	run := r.pickStretches(order, w.Arena.Column)
	run.dir = dir
	run.keep(w)
	return run
}

// pickStretches returns some of the entries, in memory from take.
func (r *groupRun) pickStretches(entries []uint32, take func(column.Kind, int) column.Column) *groupRun {
	picked := &groupRun{
		ids:     r.ids.Pick(entries, take),
		ends:    column.As[uint32](take(column.Uint32, len(entries))),
		columns: make([]column.Column, len(r.columns)),
	}
	rows := 0
	for i, entry := range entries {
		rows += int(r.ends[entry]) - r.firstRow(int(entry))
		picked.ends[i] = uint32(rows)
	}
	for i, c := range r.columns {
		if c.Kind == column.None {
			continue
		}
		picked.columns[i] = take(c.Kind, rows)
		dst, src := picked.columns[i].Bytes(), c.Bytes()
		width := c.Kind.Width()
		at := 0
		for j, end := range picked.ends {
			at += copy(dst[at:int(end)*width], src[r.firstRow(int(entries[j]))*width:])
		}
	}
	return picked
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
