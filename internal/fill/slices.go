package fill

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/rowlog"
	"github.com/assay-eval/assay/internal/scores"
	"github.com/assay-eval/assay/internal/state"
)

// A Slice is one that a set has rows of.
type Slice struct {
	Key  string
	Rows int64

	slicing, code int  // code is -1 if all its rows are settled
	settled       *Set // or nil
}

// Slices lists those of s, in no set order.
func (s *Set) Slices() []Slice {
	size := len(s.settled)
	for _, c := range s.coded {
		size += len(c.rows)
	}
	all := make([]Slice, 0, size)
	onlySettled := maps.Clone(s.settled)
	for k := range s.coded {
		c := &s.coded[k]
		keys := s.index.Keys(k)
		for code, rows := range c.rows {
			if rows == 0 {
				continue
			}
			slice := Slice{Key: keys[code], Rows: c.counted(code), slicing: k, code: code, settled: onlySettled[keys[code]]}
			if slice.settled != nil {
				slice.Rows += slice.settled.Rows
				delete(onlySettled, slice.Key)
			}
			all = append(all, slice)
		}
	}
	for key, own := range onlySettled {
		all = append(all, Slice{Key: key, Rows: own.Rows, code: -1, settled: own})
	}
	return all
}

// A SliceVisit gets the states of the i-th slice, which last only as long as the call, and what reading them may use.
type SliceVisit func(i int, states *Set, resources state.Resources) error

// EachSlice visits some slices of s, which was made by merging. Workers call visit at once, in no set order.
func EachSlice(ctx context.Context, p *plan.Plan, s *Set, list []Slice, threads int, visit SliceVisit) error {
	if s.err != nil || len(list) == 0 {
		return s.err
	}
	w := sliceWalk{plan: p, set: s, list: list, logs: s.sortLogs(p), visit: visit}
	tasks, rows := tasksOf(list, len(p.By))
	workers := make([]sliceWorker, min(threads, len(tasks)))
	return parallel.For(ctx, len(workers), len(tasks), func(worker, i int) error {
		resources := p.Resources(threads).OfOneWorker()
		// A task with most of the rows would leave the other threads idle.
		resources.Threads = max(int(float64(threads)*float64(tasks[i].rows)/float64(rows+1)+0.5), 1)
		return w.do(ctx, &workers[worker], tasks[i].slices, resources)
	})
}

// sortLogs returns them by slicing and node, with nil where there is none.
func (s *Set) sortLogs(p *plan.Plan) [][]*rowlog.Sorted {
	logs := make([][]*rowlog.Sorted, len(s.coded))
	work := state.Work{Store: p.Store}
	for k, c := range s.coded {
		logs[k] = make([]*rowlog.Sorted, len(c.piles))
		for node, own := range c.piles {
			if own.log != nil {
				logs[k][node] = own.log.Sort(&work)
			}
		}
	}
	return logs
}

// A task is the slices that share a cell, or some that are wholly settled.
type task struct {
	slices []int
	rows   int64
}

// tasksOf returns the largest first, and the rows of all.
func tasksOf(list []Slice, slicings int) (tasks []task, rows int64) {
	tasks = make([]task, (slicings+1)*rowlog.Cells)
	for i, slice := range list {
		t := &tasks[slicings*rowlog.Cells+i%rowlog.Cells]
		if slice.code >= 0 {
			t = &tasks[slice.slicing*rowlog.Cells+slice.code%rowlog.Cells]
		}
		t.slices = append(t.slices, i)
		t.rows += slice.Rows
		rows += slice.Rows
	}
	tasks = slices.DeleteFunc(tasks, func(t task) bool { return t.slices == nil })
	slices.SortStableFunc(tasks, func(a, b task) int { return cmp.Compare(b.rows, a.rows) })
	return tasks, rows
}

type sliceWalk struct {
	plan  *plan.Plan
	set   *Set
	list  []Slice
	logs  [][]*rowlog.Sorted
	visit SliceVisit
}

// A sliceWorker fills a pool of sets with the slices of one cell after another.
type sliceWorker struct {
	filler *Filler
	pool   []*Set
	byCode []*Set // by the bits above the cell; nil for a slice that is not visited
}

func (w *sliceWalk) do(ctx context.Context, worker *sliceWorker, chosen []int, resources state.Resources) error {
	first := w.list[chosen[0]]
	if first.code < 0 {
		return w.visitSettled(ctx, chosen, resources)
	}
	if worker.filler == nil {
		worker.filler = New(w.plan)
	}
	hasLogs := slices.ContainsFunc(w.logs[first.slicing], func(log *rowlog.Sorted) bool { return log != nil })
	if hasLogs {
		if err := w.readCell(ctx, worker, chosen, resources); err != nil {
			return err
		}
	}
	for n, i := range chosen {
		slice := w.list[i]
		set := worker.pooled(n * kernel.Bit(hasLogs)) // With totals alone, one set does for all in turn.
		w.set.coded[slice.slicing].addTotalsTo(set, slice.code)
		worker.finish(set, slice.settled)
		if err := cmp.Or(ctx.Err(), w.visit(i, set, resources)); err != nil {
			return err
		}
		set.Reset()
	}
	return nil
}

func (w *sliceWalk) visitSettled(ctx context.Context, chosen []int, resources state.Resources) error {
	for _, i := range chosen {
		if err := cmp.Or(ctx.Err(), w.visit(i, w.list[i].settled, resources)); err != nil {
			return err
		}
	}
	return nil
}

// readCell gives the logged rows of the n-th chosen slice to the n-th set of the pool.
func (w *sliceWalk) readCell(ctx context.Context, worker *sliceWorker, chosen []int, resources state.Resources) error {
	first := w.list[chosen[0]]
	worker.byCode = column.Zeroed(worker.byCode, len(w.set.coded[first.slicing].rows)/rowlog.Cells+1)
	for n, i := range chosen {
		worker.byCode[w.list[i].code/rowlog.Cells] = worker.pooled(n)
	}
	for node, log := range w.logs[first.slicing] {
		if log == nil {
			continue
		}
		add := func(code int, in *state.Input) { worker.add(code, node, in, resources) }
		if err := worker.filler.reader.Read(ctx, log, first.code%rowlog.Cells, add); err != nil {
			return err
		}
	}
	return nil
}

func (w *sliceWorker) pooled(n int) *Set {
	for len(w.pool) <= n {
		set := NewSet(w.filler.plan)
		for node, n := range w.filler.plan.Nodes {
			if n.ReadsOnlyPairs() {
				set.states[node].(*scores.Scores).ExpectPairs()
			}
		}
		w.pool = append(w.pool, set)
	}
	return w.pool[n]
}

func (w *sliceWorker) add(code, node int, in *state.Input, resources state.Resources) {
	set := w.byCode[code/rowlog.Cells]
	if set == nil {
		return
	}
	work := &w.filler.work
	work.Scratch.Reset()
	set.states[node].Add(in, work)
	if work.Waiting > max(resources.Room()/2, leastWaiting) {
		for _, pooled := range w.pool {
			w.filler.Flush(pooled)
		}
		work.Waiting = 0
	}
}

// finish adds a slice's settled rows, if it has any, and readies its states.
func (w *sliceWorker) finish(set, settled *Set) {
	if settled != nil {
		w.filler.Merge(set, settled, 0)
	}
	w.filler.ready(set)
}
