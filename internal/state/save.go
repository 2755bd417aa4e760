package state

import (
	"math"

	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/wire"
)

// This file, savescores.go and savegroups.go write what docs/state-format.md describes.

func saveSums(w *wire.Writer, sums ...kernel.Sum) {
	for _, s := range sums {
		hi, lo := s.Parts()
		w.Float(hi)
		w.Float(lo)
	}
}

func loadSum(r *wire.Reader) kernel.Sum { return kernel.SumOf(r.Float(), r.Float()) }

func loadSums(r *wire.Reader, sums []kernel.Sum) {
	for i := range sums {
		sums[i] = loadSum(r)
	}
}

// saveSparse writes the elements that are not zero, each after its distance from the one before, and then 0.
func saveSparse[T comparable](w *wire.Writer, table []T, save func(T)) {
	var zero T
	last := -1
	for i, v := range table {
		if v != zero {
			w.Count(i - last)
			save(v)
			last = i
		}
	}
	w.Count(0)
}

func loadSparse(r *wire.Reader, n int, load func(i int)) {
	for i := -1; ; {
		step := r.Count(n - 1 - i)
		i += step
		if step == 0 {
			return
		}
		load(i)
	}
}

func saveTable(w *wire.Writer, table []kernel.Sum) {
	saveSparse(w, table, func(s kernel.Sum) { saveSums(w, s) })
}

func loadTable(r *wire.Reader, t *[]kernel.Sum, n int) {
	loadSparse(r, n, func(i int) { table(t, n)[i] = loadSum(r) })
}

// Save implements State.
func (s *Sums) Save(w *wire.Writer) {
	saveSums(w, s.weight)
	saveSums(w, s.totals...)
	if p := s.spread; p != nil {
		saveSums(w, p.weight, p.squares, p.offsets)
		w.Float(p.origin)
	}
}

// Load implements State.
func (s *Sums) Load(r *wire.Reader, _ *Work) {
	s.weight = loadSum(r)
	loadSums(r, s.totals)
	if s.spread != nil {
		*s.spread = spread{weight: loadSum(r), squares: loadSum(r), offsets: loadSum(r), origin: r.Float()}
	}
}

// Save implements State.
func (c *Confusion) Save(w *wire.Writer) {
	saveSums(w, c.weight)
	saveTable(w, c.cells)
	saveTable(w, c.matrix)
}

// Load implements State.
func (c *Confusion) Load(r *wire.Reader, _ *Work) {
	c.weight = loadSum(r)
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
		saveSparse(w, h.counts, w.Uint)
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
func (h *Histogram) Load(r *wire.Reader, _ *Work) {
	cells := 2 * h.binning.Bins
	form := r.Count(tableForm)
	h.dense = form == tableForm
	if h.dense {
		loadSparse(r, cells, func(i int) { table(&h.counts, cells)[i] = uint64(r.Count(math.MaxInt)) })
		loadTable(r, &h.weights, cells)
		loadTable(r, &h.scores, cells/2*kernel.Bit(h.scoreSums))
		return
	}
	for n := r.Count(math.MaxInt); n > 0 && r.Err() == nil; n-- {
		h.list.cells = append(h.list.cells, uint32(r.Count(cells-1)))
		if form == weightedListForm {
			h.list.weight = append(h.list.weight, loadWeight(r))
		}
		if h.scoreSums {
			h.list.score = append(h.list.score, r.Float())
		}
	}
}

func loadWeight(r *wire.Reader) float64 {
	v := r.Float()
	r.Require(v >= 0 && v <= math.MaxFloat64, "a weight is out of range")
	return v
}

// Save writes the sum.
func (e Exact) Save(w *wire.Writer) {
	e.carry()
	saveSparse(w, e.limbs[:], w.Int)
	w.Float(e.special)
}

// Load reads what Save wrote.
func (e *Exact) Load(r *wire.Reader) {
	loadSparse(r, len(e.limbs), func(i int) { e.limbs[i] = r.Int() })
	e.special, e.terms = r.Float(), 2
}

// Save implements State.
func (s *ClassScores) Save(w *wire.Writer) {
	for i := range s.parts {
		s.parts[i].Save(w)
	}
}

// Load implements State.
func (s *ClassScores) Load(r *wire.Reader, w *Work) {
	for i := range s.parts {
		s.parts[i].Load(r, w)
	}
}

// Save writes the counts.
func (c *PairCounter) Save(w *wire.Writer) {
	for _, v := range []uint64{uint64(kernel.Bit(c.whole)), c.wrongCount.hi, c.wrongCount.lo, c.tiedCount.hi, c.tiedCount.lo} {
		w.Uint(v)
	}
	saveSums(w, c.wrong, c.tied)
}

// Load reads what Save wrote, of rows with the given mass.
func (c *PairCounter) Load(r *wire.Reader, total Mass) {
	*c = newPairCounter(total, r.Count(1) == 1)
	c.wrongCount = uint128{r.Uint(), r.Uint()}
	c.tiedCount = uint128{r.Uint(), r.Uint()}
	c.wrong = loadSum(r)
	c.tied = loadSum(r)
}
