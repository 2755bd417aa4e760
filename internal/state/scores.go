package state

import (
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
	keys   []uint32
	lo, hi uint32 // the bounds of keys
	class  []uint8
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
	kernel.Keys(s.extend(e, kernel.Key(lo), kernel.Key(hi), w), narrow)
}

// extend makes entries wait for a run. The caller fills in their keys, from lo to hi.
func (s *Scores) extend(e classed, lo, hi uint32, w *Work) (keys []uint32) {
	wide := e.score.Kind == column.Float64
	if wide != (len(s.wide) > 0) || (e.weight != nil) != (len(s.weight) > 0) || len(s.keys)+len(e.class) > scoreRunLen {
		s.flush(w)
	}
	n, before := len(s.keys), 5*cap(s.keys)+8*(cap(s.wide)+cap(s.weight))
	if n == 0 {
		s.lo, s.hi = lo, hi
	}
	if s.lo, s.hi = min(s.lo, lo), max(s.hi, hi); wide {
		s.wide = appendPending(s.wide, column.As[float64](e.score))
	}
	s.keys, s.class, s.weight = extendPending(s.keys, len(e.class)), appendPending(s.class, e.class), appendPending(s.weight, e.weight)
	w.Waiting += int64(5*cap(s.keys) + 8*(cap(s.wide)+cap(s.weight)) - before)
	return s.keys[n:]
}

// extendPending lengthens s by n. It grows fourfold, to waste few fresh pages on the way to a full run.
func extendPending[T any](s []T, n int) []T {
	if n += len(s); n > cap(s) {
		s = append(make([]T, 0, max(n, min(4*n, scoreRunLen))), s...)
	}
	return s[:n]
}

func appendPending[T any](s, more []T) []T {
	s = extendPending(s, len(more))
	copy(s[len(s)-len(more):], more)
	return s
}

const scoreCells = 1 << 17

func cellOf(key uint32, class uint8) uint32 { return key>>16<<1 | uint32(class&1) }

// flush sorts the waiting entries into a run.
func (s *Scores) flush(w *Work) {
	if len(s.keys) == 0 {
		return
	}
	next := (*[scoreCells]uint32)(table(&w.cells, scoreCells))
	countCells(next, s.keys, s.class)
	first := cellOf(s.lo, 0)
	run := &scoreRun{dir: listCells(next[first:cellOf(s.hi, 1)+1], first)}
	run.strip = strip{n: len(s.keys), isWide: len(s.wide) > 0, weighted: len(s.weight) > 0}
	w.arena.begin(w.Store, run.n*run.scoreSize()+8*len(s.weight)+8*len(run.dir))
	if !run.isWide {
		run.low = place[uint16](s, s.keys, run.dir, next, w)
	}
	run.wide, run.weight = place[float64](s, s.wide, run.dir, next, w), place[float64](s, s.weight, run.dir, next, w)
	for _, c := range run.dir {
		next[c.cell] = 0
	}
	if w.arena.spilling {
		run.spill(&w.arena, w.Store)
	} else {
		spill.ReleaseWith(w.Store, run, w.arena.reserved)
	}
	s.runs = append(s.runs, run)
	s.keys, s.class, s.wide, s.weight = s.keys[:0], s.class[:0], s.wide[:0], s.weight[:0]
}

//go:noinline
func countCells(counts *[scoreCells]uint32, keys []uint32, class []uint8) {
	class = class[:len(keys)]
	for i, key := range keys {
		counts[cellOf(key, class[i])]++
	}
}

// place returns a value of each waiting entry in the run's order, or nil if they have none.
func place[To uint16 | float64, From uint32 | float64](s *Scores, values []From, dir directory, next *[scoreCells]uint32, w *Work) []To {
	if len(values) == 0 {
		return nil
	}
	for i, c := range dir {
		from, _ := dir.bounds(i)
		next[c.cell] = uint32(from)
	}
	out := column.As[To](w.arena.column(column.Of([]To(nil)).Kind, len(values)))
	clear(out) // Brings the memory into cache in order, which scattered writes would not.
	scatter(out, values, next, s.keys, s.class)
	return out
}

// scatter is kept out of line so that its loop has the registers to itself.
//
//go:noinline
func scatter[To uint16 | float64, From uint32 | float64](out []To, values []From, next *[scoreCells]uint32, keys []uint32, class []uint8) {
	keys, class = keys[:len(values)], class[:len(values)]
	for i, v := range values {
		out[claim(&next[cellOf(keys[i], class[i])])] = To(v)
	}
}

// Merge implements State.
func (s *Scores) Merge(other State, _ int64, w *Work) {
	o := other.(*Scores)
	o.flush(w)
	s.runs = append(s.runs, o.runs...)
}

// Mark implements State.
func (s *Scores) Mark(State) func() { return restore(s) }
