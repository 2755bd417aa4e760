package state

import (
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
)

// MaxBins keeps a cell, 2·bin + class, within 31 bits.
const MaxBins = 1 << 30

// Binning says how scores in [0,1] fall into bins.
type Binning struct {
	// Bins is their number. A score p falls in bin min(floor(p·Bins), Bins-1).
	Bins int
	// Thresholds selects bin floor(p·(Bins-1)) instead, computed in float32.
	Thresholds bool
}

// A Bin is the rows of one bin.
type Bin struct {
	Index int
	Mass
	ScoreSum float64 // the weighted total of the scores, if it was asked for
}

// Histogram keeps the weight of each class in each bin. It only lists its rows
// until there are enough of them to pay for a table of all bins.
type Histogram struct {
	binning   Binning
	column    int
	scoreSums bool

	list binEntries

	dense   bool
	counts  []uint64     // by cell: the rows without weights
	weights []kernel.Sum // by cell: the others
	scores  []kernel.Sum // by bin
}

type binEntries struct {
	cells  []uint32
	weight []float64 // nil means 1
	score  []float64 // weighted; nil unless asked for
}

// NewHistogram returns a state over one score column.
func NewHistogram(b Binning, column int, scoreSums bool) *Histogram {
	return &Histogram{binning: b, column: column, scoreSums: scoreSums}
}

// Add implements State.
func (h *Histogram) Add(in *Input, w *Work) {
	const block = 2048
	all := byClass(in, in.Scores[h.column], &w.Scratch)
	size := min(len(all.class), block)
	cells := column.Take[uint32](&w.Scratch, size)
	wide, weighted := column.Take[float64](&w.Scratch, size), column.Take[float64](&w.Scratch, size)
	for from := 0; from < len(all.class); from += size {
		to := min(from+size, len(all.class))
		p, e := all.score.Slice(from, to).Float64s(wide), binEntries{cells: cells[:to-from]}
		h.binning.cells(e.cells, p, all.class[from:to])
		if all.weight != nil {
			e.weight = all.weight[from:to]
		}
		if h.scoreSums {
			e.score = weighted[:copy(weighted, p)]
			for i, weight := range e.weight {
				e.score[i] *= weight
			}
		}
		h.add(e)
	}
}

func (b Binning) cells(dst []uint32, p []float64, class []uint8) {
	if !b.Thresholds {
		kernel.Cells(dst, p, class, b.Bins)
		return
	}
	last := float32(b.Bins - 1)
	for i, v := range p {
		dst[i] = 2*uint32(int32(float32(v)*last)) + uint32(class[i])
	}
}

func (h *Histogram) add(e binEntries) {
	if !h.dense && len(h.list.cells)+len(e.cells) > h.binning.Bins/2 {
		h.makeDense()
	}
	if !h.dense {
		h.list.weight = appendWeights(h.list.weight, len(h.list.cells), e.weight, len(e.cells))
		h.list.cells, h.list.score = append(h.list.cells, e.cells...), append(h.list.score, e.score...)
		return
	}
	if e.weight == nil && len(e.cells) > 0 {
		counts := table(&h.counts, 2*h.binning.Bins)
		for _, cell := range e.cells {
			counts[cell]++
		}
	}
	if len(e.weight) > 0 {
		weights := table(&h.weights, 2*h.binning.Bins)
		for i, cell := range e.cells {
			weights[cell].Add(e.weight[i])
		}
	}
	if len(e.score) > 0 {
		scores := table(&h.scores, h.binning.Bins)
		for i, cell := range e.cells {
			scores[cell/2].Add(e.score[i])
		}
	}
}

// appendWeights joins the weights of n rows and of m more, where nil means 1.
func appendWeights(a []float64, n int, b []float64, m int) []float64 {
	if a == nil && b == nil {
		return nil
	}
	for len(a) < n {
		a = append(a, 1)
	}
	a = append(a, b...)
	for len(a) < n+m {
		a = append(a, 1)
	}
	return a
}

func table[T any](t *[]T, n int) []T {
	if *t == nil {
		*t = make([]T, n)
	}
	return *t
}

func (h *Histogram) makeDense() {
	list := h.list
	h.dense, h.list = true, binEntries{}
	h.add(list)
}

// Merge implements State.
func (h *Histogram) Merge(other State, _ int64, _ *Work) {
	o := other.(*Histogram)
	if !o.dense {
		h.add(o.list)
		return
	}
	h.makeDense()
	if o.counts != nil {
		counts := table(&h.counts, len(o.counts))
		for i, n := range o.counts {
			if n != 0 { // Pages that are never written cost no memory.
				counts[i] += n
			}
		}
	}
	mergeSums(&h.weights, o.weights)
	mergeSums(&h.scores, o.scores)
}

func mergeSums(dst *[]kernel.Sum, src []kernel.Sum) {
	for i, s := range src {
		if s != (kernel.Sum{}) {
			table(dst, len(src))[i].Merge(s)
		}
	}
}

// Mark implements State. It saves only the cells that next will change.
func (h *Histogram) Mark(next State) func() {
	saved, o := *h, next.(*Histogram)
	switch {
	case !h.dense:
		return restore(h)
	case o.dense:
		saved.counts, saved.weights, saved.scores = slices.Clone(h.counts), slices.Clone(h.weights), slices.Clone(h.scores)
		return func() { *h = saved }
	}
	counts, weights, scores := saveCells(h.counts, o.list.cells, 0), saveCells(h.weights, o.list.cells, 0), saveCells(h.scores, o.list.cells, 1)
	return func() {
		counts(h.counts)
		weights(h.weights)
		scores(h.scores)
	}
}

// saveCells returns a function that puts back the present values of some cells.
func saveCells[T any](table []T, cells []uint32, shift uint) func(table []T) {
	old := make([]T, len(cells)*min(len(table), 1))
	for i := range old {
		old[i] = table[cells[i]>>shift]
	}
	return func(table []T) {
		if len(old) == 0 && len(cells) > 0 {
			clear(table) // It did not exist.
		}
		for i, v := range old {
			table[cells[i]>>shift] = v
		}
	}
}
