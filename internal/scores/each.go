package scores

import (
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/state"
)

// Len returns how many scores there are.
func (s *Scores) Len() int {
	n := len(s.cells)
	for _, run := range s.runs {
		n += run.n
	}
	return n
}

// Each gives visit every score with its class, some at a time and in no set order. Weights that are nil mean 1.
func (s *Scores) Each(visit func(class int, scores, weights []float64)) error {
	var one [1]float64
	for i, cell := range s.cells {
		if len(s.wide) > 0 {
			one[0] = s.wide[i]
		} else {
			one[0] = float64(kernel.FromKey(cell>>1<<16 | uint32(s.low[i])))
		}
		var weight []float64
		if len(s.weight) > 0 {
			weight = s.weight[i : i+1]
		}
		visit(int(cell&1), one[:], weight)
	}
	var c Cutter
	for _, run := range s.runs {
		loaded := c.load(run.segment)
		loaded.disk = nil
		for i, cell := range run.dir {
			part := loaded.slice(run.dir.Bounds(i))
			visit(int(cell.Cell&1), c.widen(part, cell.Cell>>1), part.weight)
		}
	}
	return c.err
}

// entries gives visit every entry, some at a time and in no set order. They last until it returns.
func (s *Scores) entries(w *state.Work, visit func(e state.Classed)) error {
	const mostEntries = 1 << 16
	s.makeRun(w)
	l := loader{wantsBlocks: true}
	var memory column.Scratch
	for _, run := range s.runs {
		for i, listed := range run.dir {
			from, end := run.dir.Bounds(i)
			for ; from < end; from += mostEntries {
				memory.Reset()
				one := l.load(run.slice(from, min(from+mostEntries, end)))
				e := state.OfClass(uint8(listed.Cell&1), one.column(listed.Cell>>1, &memory), one.weight, &memory)
				e.Block = one.block
				visit(e)
			}
		}
	}
	return l.err
}

// column returns the scores of a segment in the width that they were given in.
func (s *segment) column(lead uint32, memory *column.Scratch) column.Column {
	if s.isWide {
		return column.Of(s.wide)
	}
	narrow := column.Take[float32](memory, s.n)
	for i, low := range s.low {
		narrow[i] = kernel.FromKey(lead<<16 | uint32(low))
	}
	return column.Of(narrow)
}

// AddAs adds the scores of another state as if all were of one class. It keeps no blocks.
func (s *Scores) AddAs(class uint8, other *Scores, w *state.Work) error {
	return other.entries(w, func(e state.Classed) {
		w.Scratch.Reset()
		s.AddClassed(state.OfClass(class, e.Score, e.Weight, &w.Scratch), w)
	})
}
