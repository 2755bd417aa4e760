package state

import (
	"math"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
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
	class  []uint8
	wide   []float64 // if they are float64
	weight []float64 // if they have weights
}

type scoreRun struct {
	dir    directory
	low    []uint16  // float32 scores
	wide   []float64 // float64 scores
	weight []float64 // nil means 1
}

// scoreRunLen keeps a run in cache while it is sorted, yet its cells long.
const scoreRunLen = 1 << 18

// NewScores returns a state over one score column.
func NewScores(column int) *Scores { return &Scores{column: column} }

// Add implements State.
func (s *Scores) Add(in *Input, w *Work) {
	e := byClass(in, in.Scores[s.column], &w.Scratch)
	wide := e.score.Kind == column.Float64
	if wide != (len(s.wide) > 0) || (e.weight != nil) != (len(s.weight) > 0) || len(s.keys)+len(e.class) > scoreRunLen {
		s.flush(w)
	}
	var narrow []float32
	if wide {
		narrow = column.Take[float32](&w.Scratch, len(e.class))
		kernel.Narrow(narrow, column.As[float64](e.score))
		s.wide = appendPending(s.wide, column.As[float64](e.score))
	} else {
		narrow = column.As[float32](e.score)
	}
	n := len(s.keys)
	s.keys = extendPending(s.keys, len(narrow))
	kernel.Keys(s.keys[n:], narrow)
	s.class, s.weight = appendPending(s.class, e.class), appendPending(s.weight, e.weight)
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

func cellOf(key uint32, class uint8) uint32 { return key>>16<<1 | uint32(class&1) }

// flush sorts the waiting entries into a run.
func (s *Scores) flush(w *Work) {
	const cells = 1 << 17
	n := len(s.keys)
	if n == 0 {
		return
	}
	next := (*[cells]uint32)(table(&w.cells, cells))
	keys, class := s.keys, s.class[:n]
	lo, hi := uint32(math.MaxUint32), uint32(0)
	for i, key := range keys {
		next[cellOf(key, class[i])]++
		lo, hi = min(lo, key), max(hi, key)
	}
	run := &scoreRun{dir: listCells(next[cellOf(lo, 0):cellOf(hi, 1)+1], cellOf(lo, 0))}
	if len(s.wide) == 0 {
		low := column.As[uint16](w.arena.column(column.Uint16, n))
		for i, key := range keys {
			at := &next[cellOf(key, class[i])]
			low[*at] = uint16(key)
			*at++
		}
		run.low = low
	}
	run.wide, run.weight = s.place(s.wide, run.dir, next, w), s.place(s.weight, run.dir, next, w)
	for _, c := range run.dir {
		next[c.cell] = 0
	}
	s.runs = append(s.runs, run)
	s.keys, s.class, s.wide, s.weight = s.keys[:0], s.class[:0], s.wide[:0], s.weight[:0]
}

// place returns a value of each waiting entry in the run's order, or nil if they have none.
func (s *Scores) place(values []float64, dir directory, next *[1 << 17]uint32, w *Work) []float64 {
	if len(values) == 0 {
		return nil
	}
	for i, c := range dir {
		from, _ := dir.bounds(i)
		next[c.cell] = uint32(from)
	}
	out := column.As[float64](w.arena.column(column.Float64, len(values)))
	keys, class := s.keys[:len(values)], s.class[:len(values)]
	for i, v := range values {
		at := &next[cellOf(keys[i], class[i])]
		out[*at] = v
		*at++
	}
	return out
}

// Merge implements State.
func (s *Scores) Merge(other State, _ int64, w *Work) {
	o := other.(*Scores)
	o.flush(w)
	s.runs = append(s.runs, o.runs...)
}
