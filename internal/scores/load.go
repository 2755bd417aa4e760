package scores

import (
	"math"
	"slices"
	"sync"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/runs"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/wire"
)

// Load implements State.
func (s *Scores) Load(r *wire.Reader, w *state.Work) {
	if r.Version() == 1 {
		s.loadFormat1(r, w)
		return
	}
	team := w.Team(r.Threads)
	var mu sync.Mutex
	r.LoadBlocks(func(worker, i int, block *wire.Reader) {
		run := loadRun(block, team[worker])
		block.Fail(w.Store.Err())
		mu.Lock()
		defer mu.Unlock()
		for len(s.runs) <= i {
			s.runs = append(s.runs, nil)
		}
		s.runs[i] = run
	})
	if r.Err() != nil {
		s.runs = nil // Some are missing.
	}
}

// loadRun returns nil if the block is damaged.
func loadRun(r *wire.Reader, w *state.Work) *scoreRun {
	w.Scratch.Reset()
	flags := r.Count(allFlags)
	run := &scoreRun{dir: loadDirectory(r, &w.Scratch)}
	if r.Err() != nil {
		return nil
	}
	_, run.n = run.dir.Bounds(len(run.dir) - 1)
	run.setFlags(flags)
	w.Arena.Begin(w.Store, run.bytes())
	if run.isWide {
		run.wide = column.As[float64](w.Arena.Column(column.Float64, run.n))
	} else {
		run.low = column.As[uint16](w.Arena.Column(column.Uint16, run.n))
	}
	if run.weighted {
		run.weight = column.As[float64](w.Arena.Column(column.Float64, run.n))
	}
	if run.blocked {
		run.block = w.Arena.Column(column.Uint8, run.n).Bytes()
	}
	for i, listed := range run.dir {
		cell := run.slice(run.dir.Bounds(i))
		loadCell(r, cell, &w.Scratch)
		r.Require(cell.liesIn(listed.Cell>>1), "a score is NaN, or out of its place")
	}
	if run.weighted {
		state.LoadColumn(r, column.Of(run.weight))
		lo, hi, nan := kernel.Bounds64(run.weight)
		r.Require(lo >= 0 && hi <= math.MaxFloat64 && !nan, "a weight is out of range")
	}
	if run.blocked {
		wire.LoadList(r, run.block)
	}
	run.keep(w)
	return run
}

func loadDirectory(r *wire.Reader, s *column.Scratch) runs.Directory {
	n := r.Count(scoreCells)
	cells, sizes := column.Take[uint32](s, n), column.Take[uint32](s, n)
	wire.LoadList(r, cells)
	wire.LoadList(r, sizes)
	rows := 0
	for i, cell := range cells {
		r.Require(cell < scoreCells && sizes[i] > 0 && (i == 0 || cell > cells[i-1]), "the cells of some scores are out of order")
		rows += int(min(sizes[i], scoreRunLen+1))
	}
	r.Require(rows > 0 && rows <= scoreRunLen, "a count is out of range")
	return runs.NewDirectory(cells, sizes)
}

func loadCell(r *wire.Reader, cell segment, s *column.Scratch) {
	switch {
	case cell.isWide:
		state.LoadColumn(r, column.Of(cell.wide))
	case cell.n < bucketedCell:
		wire.LoadList(r, cell.low)
	default:
		loadBucketed(r, cell.low, s)
	}
}

func loadBucketed(r *wire.Reader, low []uint16, s *column.Scratch) {
	var sizes [256]uint32
	wire.LoadList(r, sizes[:])
	second := column.Take[uint8](s, len(low))
	wire.LoadList(r, second)
	for first, size := range sizes {
		if uint64(size) > uint64(len(low)) {
			r.Damaged("a count is too large")
			return
		}
		for i, b := range second[:size] {
			low[i] = uint16(first)<<8 | uint16(b)
		}
		low, second = low[size:], second[size:]
	}
	r.Require(len(low) == 0, "a count is too small")
}

// liesIn reports whether all the scores are numbers of one range.
func (s *segment) liesIn(lead uint32) bool {
	if s.isWide {
		lo, hi, nan := kernel.Bounds64(s.wide)
		return !nan && rangeOf(lo) == lead && rangeOf(hi) == lead
	}
	lowest, highest := rangeOf(math.Inf(-1)), rangeOf(math.Inf(1))
	if lead == highest { // Only NaN lies above infinity.
		return slices.Max(s.low) == 0
	}
	return lead >= lowest && lead < highest
}
