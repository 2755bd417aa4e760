// Package scores keeps every score with its class, and reads them back as the cuts of a curve.
package scores

import (
	"sync"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/runs"
	"github.com/assay-eval/assay/internal/spill"
	"github.com/assay-eval/assay/internal/state"
)

// Scores keeps every score with its class and weight, in runs that never change
// once made, so that merging only shares them.
//
// A run is sorted by cell: the leading 16 bits of the score's float32 key, then
// the class. Scores that share those bits form a range, which is finished in
// cache. A float32 needs only its other 16 bits stored; a float64 is kept whole.
type Scores struct {
	column       int
	runs         []*scoreRun
	expectsPairs bool

	// Entries that wait for a run.
	cells  []uint32
	lo, hi uint32 // the bounds of cells
	low    []uint16
	wide   []float64 // if they are float64
	weight []float64 // if they have weights
	block  []uint8   // if blocks are kept, which they are for all entries or for none
}

type scoreRun struct {
	segment // all its entries
	dir     runs.Directory
}

// bytes returns what the run takes in memory.
func (r *scoreRun) bytes() int {
	return r.n*(r.scoreSize()+8*kernel.Bit(r.weighted)+kernel.Bit(r.blocked)) + 8*len(r.dir)
}

// keep leaves a run that was just made in memory or on disk, as w's arena has decided.
func (r *scoreRun) keep(w *state.Work) {
	if w.Arena.Spilling {
		r.spill(&w.Arena, w.Store)
	} else {
		spill.ReleaseWith(w.Store, r, w.Arena.Reserved)
	}
}

// scoreRunLen keeps a run in cache while it is sorted, yet its cells long.
const scoreRunLen = 1 << 18

// New returns a state over one score column.
func New(column int) *Scores { return &Scores{column: column} }

// Add implements State.
func (s *Scores) Add(in *state.Input, w *state.Work) {
	s.AddClassed(state.ByClass(in, in.Scores[s.column], &w.Scratch), w)
}

// AddClassed is Add for rows that are already split by class.
func (s *Scores) AddClassed(e state.Classed, w *state.Work) {
	var narrow []float32
	if e.Score.Kind == column.Float64 {
		narrow = column.Take[float32](&w.Scratch, len(e.Class))
		kernel.Narrow(narrow, column.As[float64](e.Score))
	} else {
		narrow = column.As[float32](e.Score)
	}
	lo, hi, _ := kernel.Bounds32(narrow)
	cells, low := s.extend(e, len(narrow), kernel.Key(lo)>>16<<1, kernel.Key(hi)>>16<<1|1, w)
	kernel.Split(cells, low, narrow, e.Class)
}

// extend makes n entries wait for a run. The caller fills in their cells, from lo to hi, and their low bits.
func (s *Scores) extend(e state.Classed, n int, lo, hi uint32, w *state.Work) (cells []uint32, low []uint16) {
	wide := e.Score.Kind == column.Float64
	if wide != (len(s.wide) > 0) || (e.Weight != nil) != (len(s.weight) > 0) || len(s.cells)+n > s.runLen(wide, e.Weight != nil, w) {
		s.makeRun(w)
	}
	from := len(s.cells)
	before := s.waitingBytes()
	if from == 0 {
		s.lo, s.hi = lo, hi
	}
	s.lo = min(s.lo, lo)
	s.hi = max(s.hi, hi)
	if wide {
		s.wide = appendPending(s.wide, column.As[float64](e.Score))
	}
	s.cells = extendPending(s.cells, n)
	s.low = extendPending(s.low, n)
	s.weight = appendPending(s.weight, e.Weight)
	s.block = appendPending(s.block, e.Block)
	w.Waiting += s.waitingBytes() - before
	return s.cells[from:], s.low[from:]
}

// runLen returns how many entries like some may wait for a run.
func (s *Scores) runLen(wide, weighted bool, w *state.Work) int {
	if s.expectsPairs && !wide && !weighted && len(s.runs) == 0 {
		return directLen
	}
	return w.RunLen(scoreRunLen, 6+8*(kernel.Bit(wide)+kernel.Bit(weighted)))
}

func (s *Scores) waitingBytes() int64 {
	return int64(6*cap(s.cells) + 8*(cap(s.wide)+cap(s.weight)) + cap(s.block))
}

// extendPending lengthens s by n. It grows fourfold, to waste few fresh pages on the way to a full run.
func extendPending[T any](s []T, n int) []T {
	n += len(s)
	if n > cap(s) {
		size := min(4*cap(s), scoreRunLen)
		if n > scoreRunLen {
			size = 2 * cap(s)
		}
		s = append(make([]T, 0, max(n, size)), s...)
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

// makeRun sorts the waiting entries into a run.
func (s *Scores) makeRun(w *state.Work) {
	if len(s.cells) == 0 {
		return
	}
	next := cellTables.Get().(*[scoreCells]uint32)
	kernel.Count(next[:], s.cells)
	run := &scoreRun{dir: runs.ListCells(next[s.lo:s.hi+1], s.lo)}
	run.segment = segment{n: len(s.cells), isWide: len(s.wide) > 0, weighted: len(s.weight) > 0, blocked: len(s.block) > 0}
	w.Arena.Begin(w.Store, run.bytes())
	kernel.Claim(next[:], s.cells)
	if !run.isWide {
		run.low = place(s.low, s.cells, w)
	}
	run.wide, run.weight = place(s.wide, s.cells, w), place(s.weight, s.cells, w)
	run.block = place(s.block, s.cells, w)
	for _, c := range run.dir {
		next[c.Cell] = 0
	}
	cellTables.Put(next)
	run.keep(w)
	s.runs = append(s.runs, run)
	s.emptyWaiting()
}

func (s *Scores) emptyWaiting() {
	s.cells = s.cells[:0]
	s.low = s.low[:0]
	s.wide = s.wide[:0]
	s.weight = s.weight[:0]
	s.block = s.block[:0]
}

// place returns values in a run's memory and order, or nil if there are none.
func place[T uint8 | uint16 | float64](values []T, places []uint32, w *state.Work) []T {
	if len(values) == 0 {
		return nil
	}
	out := column.As[T](w.Arena.Column(column.Of(values).Kind, len(values)))
	clear(out) // Brings the memory into cache in order, which scattered writes would not.
	kernel.Put(out, values, places)
	return out
}

// Merge implements State. A few waiting entries are copied, since a short run is slow to make and to read.
func (s *Scores) Merge(other state.State, _ int64, w *state.Work) {
	o := other.(*Scores)
	if len(o.cells) > 2*fewScores {
		o.makeRun(w)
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

// Flush implements RowState.
func (s *Scores) Flush(w *state.Work) {
	s.makeRun(w)
	*s = Scores{column: s.column, runs: s.runs, expectsPairs: s.expectsPairs}
}
