package state

import (
	"sync"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/spill"
)

// Scores keeps every score with its class and weight, in runs that never change
// once made, so that merging only shares them.
//
// A run is sorted by cell: the leading 16 bits of the score's float32 key, then
// the class. Scores that share those bits form a range, which is finished in
// cache. A float32 needs only its other 16 bits stored; a float64 is kept whole.
type Scores struct {
	column int
	runs   []*scoreRun

	// Entries that wait for a run.
	cells  []uint32
	lo, hi uint32 // the bounds of cells
	low    []uint16
	wide   []float64 // if they are float64
	weight []float64 // if they have weights
}

type scoreRun struct {
	strip // all its entries
	dir   directory
}

// scoreRunLen keeps a run in cache while it is sorted, yet its cells long.
const scoreRunLen = 1 << 18

// NewScores returns a state over one score column.
func NewScores(column int) *Scores { return &Scores{column: column} }

// Add implements State.
func (s *Scores) Add(in *Input, w *Work) {
	s.add(byClass(in, in.Scores[s.column], &w.Scratch), w)
}

func (s *Scores) add(e classed, w *Work) {
	var narrow []float32
	if e.score.Kind == column.Float64 {
		narrow = column.Take[float32](&w.Scratch, len(e.class))
		kernel.Narrow(narrow, column.As[float64](e.score))
	} else {
		narrow = column.As[float32](e.score)
	}
	lo, hi, _ := kernel.Bounds32(narrow)
	cells, low := s.extend(e, len(narrow), kernel.Key(lo)>>16<<1, kernel.Key(hi)>>16<<1|1, w)
	kernel.Split(cells, low, narrow, e.class)
}

// extend makes n entries wait for a run. The caller fills in their cells, from lo to hi, and their low bits.
func (s *Scores) extend(e classed, n int, lo, hi uint32, w *Work) (cells []uint32, low []uint16) {
	wide := e.score.Kind == column.Float64
	if wide != (len(s.wide) > 0) || (e.weight != nil) != (len(s.weight) > 0) || len(s.cells)+n > scoreRunLen {
		s.flush(w)
	}
	from := len(s.cells)
	before := s.waitingBytes()
	if from == 0 {
		s.lo, s.hi = lo, hi
	}
	s.lo = min(s.lo, lo)
	s.hi = max(s.hi, hi)
	if wide {
		s.wide = appendPending(s.wide, column.As[float64](e.score))
	}
	s.cells = extendPending(s.cells, n)
	s.low = extendPending(s.low, n)
	s.weight = appendPending(s.weight, e.weight)
	w.Waiting += s.waitingBytes() - before
	return s.cells[from:], s.low[from:]
}

func (s *Scores) waitingBytes() int64 { return int64(6*cap(s.cells) + 8*(cap(s.wide)+cap(s.weight))) }

// extendPending lengthens s by n. It grows fourfold, to waste few fresh pages on the way to a full run.
func extendPending[T any](s []T, n int) []T {
	n += len(s)
	if n > cap(s) {
		s = append(make([]T, 0, max(n, min(4*cap(s), scoreRunLen))), s...)
	}
	return s[:n]
}

func appendPending[T any](s, more []T) []T {
	s = extendPending(s, len(more))
	copy(s[len(s)-len(more):], more)
	return s
}

const scoreCells = 1 << 17

// cellTables are all 0 between uses.
var cellTables = sync.Pool{New: func() any { return new([scoreCells]uint32) }}

// flush sorts the waiting entries into a run.
func (s *Scores) flush(w *Work) {
	if len(s.cells) == 0 {
		return
	}
	next := cellTables.Get().(*[scoreCells]uint32)
	kernel.Count(next[:], s.cells)
	run := &scoreRun{dir: listCells(next[s.lo:s.hi+1], s.lo)}
	run.strip = strip{n: len(s.cells), isWide: len(s.wide) > 0, weighted: len(s.weight) > 0}
	w.arena.begin(w.Store, run.n*run.scoreSize()+8*len(s.weight)+8*len(run.dir))
	kernel.Claim(next[:], s.cells)
	if !run.isWide {
		run.low = place(s.low, s.cells, w)
	}
	run.wide, run.weight = place(s.wide, s.cells, w), place(s.weight, s.cells, w)
	for _, c := range run.dir {
		next[c.cell] = 0
	}
	cellTables.Put(next)
	if w.arena.spilling {
		run.spill(&w.arena, w.Store)
	} else {
		spill.ReleaseWith(w.Store, run, w.arena.reserved)
	}
	s.runs = append(s.runs, run)
	s.emptyWaiting()
}

func (s *Scores) emptyWaiting() {
	s.cells = s.cells[:0]
	s.low = s.low[:0]
	s.wide = s.wide[:0]
	s.weight = s.weight[:0]
}

// place returns values in a run's memory and order, or nil if there are none.
func place[T uint16 | float64](values []T, places []uint32, w *Work) []T {
	if len(values) == 0 {
		return nil
	}
	out := column.As[T](w.arena.column(column.Of(values).Kind, len(values)))
	clear(out) // Brings the memory into cache in order, which scattered writes would not.
	kernel.Put(out, values, places)
	return out
}

// Merge implements State. A few waiting entries are copied, since a short run is slow to make and to read.
func (s *Scores) Merge(other State, _ int64, w *Work) {
	o := other.(*Scores)
	if len(o.cells) > 2*fewScores {
		o.flush(w)
	} else if len(o.cells) > 0 {
		s.takeWaiting(o, w)
	}
	s.runs = append(s.runs, o.runs...)
}

// Reset implements State.
func (s *Scores) Reset() {
	clear(s.runs)
	s.runs = s.runs[:0]
	s.emptyWaiting()
}

// Settle implements Keeper.
func (s *Scores) Settle(w *Work) {
	s.flush(w)
	*s = Scores{column: s.column, runs: s.runs}
}
