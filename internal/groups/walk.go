package groups

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/runs"
	"github.com/assay-eval/assay/internal/state"
)

// A Visit says how formulas read groups.
type Visit struct {
	// Depth holds, for each score column, the most ranks that any formula asks for.
	Depth []int
	// First is the first score column that is visited.
	First int
	// Runs says that each score column is the rows of one run. A group that any of them lacks is left out.
	Runs bool
	// ClassesOnly says that they read no more than the scores of each class.
	ClassesOnly bool
	// InMemoryFor names a formula that needs each group in memory, if there is one.
	InMemoryFor string
	// Group gets each group once for each score column. Workers call it at once, in no set order.
	Group func(worker, score int, group *Group)
}

// The most memory that assembling takes for each row, for each group, and for each row of the largest group.
const (
	rowBytes      = 56
	groupBytes    = 200
	groupRowBytes = 160
)

// Walk visits every group that is not sealed.
func (g *Groups) Walk(ctx context.Context, resources state.Resources, v Visit) error {
	g.sortRuns()
	entries := 0
	for _, run := range g.runs {
		for i := 0; i < len(run.dir) && entries < resources.Threads*state.RowsPerThread; i++ {
			rows, _ := run.size(i)
			entries += rows
		}
	}
	resources.Threads = min(resources.Threads, 1+entries/state.RowsPerThread)
	parts, err := partitions(ctx, resources.Threads, g.runs)
	resources.Threads = min(resources.Threads, max(len(parts), 1))
	if err != nil {
		return err
	}
	walkers := make([]groupWalker, resources.Threads)
	return parallel.For(ctx, len(walkers), len(parts), func(id, i int) error {
		w := &walkers[id]
		w.Visit = v
		w.ofRuns = v.Runs
		w.id = id
		w.resources = resources
		w.work.Store = resources.Store
		return w.walk(ctx, g, parts[i].Pieces)
	})
}

// sortRuns puts the runs in input order.
func (g *Groups) sortRuns() {
	slices.SortStableFunc(g.runs, func(a, b placedRun) int { return a.place.Compare(b.place) })
}

func partitions(ctx context.Context, threads int, all []placedRun) ([]runs.Partition, error) {
	dirs := make([]runs.Directory, len(all))
	for i, run := range all {
		dirs[i] = run.dir
	}
	return runs.Partitions(ctx, threads, dirs, 0)
}

// A groupWalker visits the groups of partitions, within a share of the memory budget.
type groupWalker struct {
	Visit
	assembler
	id        int
	resources state.Resources
	loader    pieceLoader
	work      state.Work

	spreading state.Work // for the parts of a partition that is too large
	seen      []bool     // by run, in the group at hand
	spread    []uint64   // their memory
}

// load sets the assembler's views to some pieces.
func (w *groupWalker) load(g *Groups, pieces []runs.Piece) (err error) {
	w.views, err = w.loader.load(w.views[:0], g.runs, pieces)
	return err
}

func (w *groupWalker) walk(ctx context.Context, g *Groups, pieces []runs.Piece) error {
	var rows, loading, text int64
	for _, p := range pieces {
		n, bytes := g.runs[p.Run].size(int(p.Index))
		rows += int64(n)
		loading += int64(bytes)
		text += int64(g.runs[p.Run].textBytes(int(p.Index)))
	}
	room := w.resources.Room() - loading - rows*rowBytes
	if room > 0 && rows <= maxAssembled && text <= maxAssembled {
		if err := w.load(g, pieces); err != nil {
			return err
		}
		identified := w.identify(min(room/groupBytes, maxAssembled), w.ClassesOnly)
		if identified && int64(w.table.Len())*groupBytes+int64(w.largest)*groupRowBytes <= room {
			w.each(w.First, w.Depth, w.visitWhole)
			return nil
		}
	}
	one, err := w.isOneGroup(g, pieces)
	switch {
	case err != nil:
		return err
	case !one:
		return w.walkParts(ctx, g, pieces)
	case w.InMemoryFor != "" && rows > maxAssembled:
		return fmt.Errorf("%s takes groups of up to %d rows, and one has %d; leave that metric out", w.InMemoryFor, maxAssembled, rows)
	case w.InMemoryFor != "" && rows*(rowBytes+groupRowBytes) <= w.resources.Room(): // Only its many pieces made it look large.
		if err := w.load(g, pieces); err != nil {
			return err
		}
		w.identify(1, false)
		w.each(w.First, w.Depth, w.visitWhole)
		return nil
	case w.InMemoryFor != "":
		need := (loading + rows*(rowBytes+groupRowBytes)) * int64(max(w.resources.Threads, w.resources.Sharing)) * 10 / 3
		return fmt.Errorf("%s holds a whole group in memory, and one has %d rows; give --memory %dMiB or more, or leave that metric out", w.InMemoryFor, rows, need>>20+2)
	}
	return w.walkStreamed(ctx, g, pieces)
}

func (w *groupWalker) visitWhole(score int, group *Group) {
	if w.Runs {
		w.seen = column.Zeroed(w.seen, len(w.Depth))
		w.noteRuns(group)
	}
	if !slices.Contains(w.seen, false) {
		w.Group(w.id, score, group)
	}
}

func (w *groupWalker) noteRuns(group *Group) {
	for _, mark := range group.given.marks {
		w.seen[min(state.Mark(mark).Run(), len(w.seen)-1)] = true
	}
}

func (w *groupWalker) isOneGroup(g *Groups, pieces []runs.Piece) (bool, error) {
	var key uint64
	var tag []byte
	for i := range pieces {
		if err := w.load(g, pieces[i:i+1]); err != nil {
			return false, err
		}
		v := w.views[0]
		if i == 0 {
			key = v.ids.Keys[v.from]
			tag = bytes.Clone(v.ids.Tag(v.from))
		}
		for entry := v.from; entry < v.to; entry++ {
			if v.ids.Keys[entry] != key || !bytes.Equal(v.ids.Tag(entry), tag) {
				return false, nil
			}
		}
	}
	return true, nil
}

// maxLevel is past what any budget needs: each level splits 256 ways.
const maxLevel = 16

// walkParts spreads a partition that is too large over smaller ones, by another hash.
func (w *groupWalker) walkParts(ctx context.Context, g *Groups, pieces []runs.Piece) error {
	if g.level == maxLevel {
		return errors.New("some group ids cannot be told apart within the memory cap; raise --memory")
	}
	parts := &Groups{level: g.level + 1}
	work := &w.work
	if g.level == 0 {
		work = w.startSpreading()
	}
	for i := range pieces {
		loadErr := w.load(g, pieces[i:i+1])
		if err := cmp.Or(loadErr, work.Store.Err(), ctx.Err()); err != nil {
			return err
		}
		work.Scratch.Reset()
		parts.add(w.views[0].rows(&work.Scratch, nil), state.Place{}, 0, work)
	}
	parts.Flush(work)
	all, err := partitions(ctx, 1, parts.runs)
	for i := 0; err == nil && i < len(all); i++ {
		err = cmp.Or(ctx.Err(), w.walk(ctx, parts, all[i].Pieces))
	}
	return err
}

// startSpreading lends the parts some of the worker's own room, since that for kept rows is full.
func (w *groupWalker) startSpreading() *state.Work {
	const most = 1 << 30 // Without a cap, only a partition of billions of rows comes here.
	bytes := min(w.resources.Room()/8*5, most)
	w.spread = column.Resize(w.spread, int(bytes/8))
	w.spreading.Store = w.resources.Store.Beside(bytes)
	w.spreading.Arena.Lend(column.BytesOf(w.spread))
	return &w.spreading
}

func (w *groupWalker) walkStreamed(ctx context.Context, g *Groups, pieces []runs.Piece) error {
	for score := w.First; score < len(w.Depth); score++ {
		streamed := &streamedGroup{ctx: ctx, resources: w.resources, work: &w.work, depth: max(w.Depth[score], 1)}
		streamed.parts = func(visit func(*Group)) {
			for i := range pieces {
				err := w.load(g, pieces[i:i+1])
				if !streamed.ok(cmp.Or(err, ctx.Err(), w.resources.Store.Err())) {
					return
				}
				w.identify(1, false)
				w.each(score, w.Depth[:score+1], func(_ int, part *Group) { visit(part) })
			}
		}
		if w.Runs && score == w.First {
			w.seen = column.Zeroed(w.seen, len(w.Depth))
			streamed.parts(w.noteRuns)
		}
		group := streamed.group()
		if streamed.err == nil && !slices.Contains(w.seen, false) {
			w.Group(w.id, score, group)
		}
		if streamed.err != nil {
			return streamed.err
		}
	}
	return nil
}
