package totals

import (
	"math"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/wire"
)

func loadSums(r *wire.Reader, sums []kernel.Sum) {
	for i := range sums {
		sums[i] = state.LoadSum(r)
	}
}

func saveTable(w *wire.Writer, table []kernel.Sum) {
	wire.SaveSparse(w, table, func(s kernel.Sum) { state.SaveSums(w, s) })
}

func loadTable(r *wire.Reader, t *[]kernel.Sum, n int) {
	wire.LoadSparse(r, n, func(i int) { column.Ensure(t, n)[i] = state.LoadSum(r) })
}

// Save implements State.
func (s *Sums) Save(w *wire.Writer) {
	state.SaveSums(w, s.weight)
	state.SaveSums(w, s.totals...)
	if s.spread != nil {
		s.spread.save(w)
	}
	for i := range s.spreads {
		s.spreads[i].save(w)
	}
}

func (s *spread) save(w *wire.Writer) {
	state.SaveSums(w, s.weight, s.squares, s.offsets)
	w.Float(s.origin)
}

func loadSpread(r *wire.Reader) spread {
	return spread{weight: state.LoadSum(r), squares: state.LoadSum(r), offsets: state.LoadSum(r), origin: r.Float()}
}

// Load implements State.
func (s *Sums) Load(r *wire.Reader, _ *state.Work) {
	s.weight = state.LoadSum(r)
	loadSums(r, s.totals)
	if s.spread != nil {
		*s.spread = loadSpread(r)
	}
	for i := range s.spreads {
		s.spreads[i] = loadSpread(r)
	}
}

// Save implements State.
func (c *Confusion) Save(w *wire.Writer) {
	state.SaveSums(w, c.weight)
	saveTable(w, c.cells)
	saveTable(w, c.matrix)
}

// Load implements State.
func (c *Confusion) Load(r *wire.Reader, _ *state.Work) {
	c.weight = state.LoadSum(r)
	loadTable(r, &c.cells, len(c.cells))
	loadTable(r, &c.matrix, len(c.matrix))
}

// The forms of a saved histogram.
const (
	listForm = iota
	weightedListForm
	tableForm
)

// Save implements State.
func (h *Histogram) Save(w *wire.Writer) {
	if h.dense {
		w.Count(tableForm)
		wire.SaveSparse(w, h.counts, w.Uint)
		saveTable(w, h.weights)
		saveTable(w, h.scores)
		return
	}
	w.Count(listForm + kernel.Bit(len(h.list.weight) > 0))
	w.Count(len(h.list.cells))
	for i, cell := range h.list.cells {
		w.Count(int(cell))
		if len(h.list.weight) > 0 {
			w.Float(h.list.weight[i])
		}
		if h.scoreSums {
			w.Float(h.list.score[i])
		}
	}
}

// Load implements State.
func (h *Histogram) Load(r *wire.Reader, _ *state.Work) {
	cells := 2 * h.binning.Bins
	form := r.Count(tableForm)
	h.dense = form == tableForm
	if h.dense {
		wire.LoadSparse(r, cells, func(i int) { column.Ensure(&h.counts, cells)[i] = uint64(r.Count(math.MaxInt)) })
		loadTable(r, &h.weights, cells)
		loadTable(r, &h.scores, cells/2*kernel.Bit(h.scoreSums))
		return
	}
	for n := r.Count(math.MaxInt); n > 0 && r.Err() == nil; n-- {
		h.list.cells = append(h.list.cells, uint32(r.Count(cells-1)))
		if form == weightedListForm {
			h.list.weight = append(h.list.weight, state.LoadWeight(r))
		}
		if h.scoreSums {
			h.list.score = append(h.list.score, r.Float())
		}
	}
}
