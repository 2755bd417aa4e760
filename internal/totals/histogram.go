package totals

import (
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/state"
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
	state.Mass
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
	weight []float64 // empty means 1
	score  []float64 // weighted; empty unless asked for
}

// NewHistogram returns a state over one score column.
func NewHistogram(b Binning, column int, scoreSums bool) *Histogram {
	return &Histogram{binning: b, column: column, scoreSums: scoreSums}
}

// Add implements State.
func (h *Histogram) Add(in *state.Input, w *state.Work) {
	const block = 2048
	all := state.ByClass(in, in.Scores[h.column], &w.Scratch)
	size := min(len(all.Class), block)
	cells := column.Take[uint32](&w.Scratch, size)
	wide := column.Take[float64](&w.Scratch, size)
	weighted := column.Take[float64](&w.Scratch, size)
	for from := 0; from < len(all.Class); from += size {
		to := min(from+size, len(all.Class))
		p := all.Score.Slice(from, to)
		e := binEntries{cells: cells[:to-from]}
		h.binning.cells(e.cells, p, all.Class[from:to], wide)
		if all.Weight != nil {
			e.weight = all.Weight[from:to]
		}
		if h.scoreSums {
			e.score = weighted[:to-from]
			p.Widen(e.score)
			for i, weight := range e.weight {
				e.score[i] *= weight
			}
		}
		h.add(e)
	}
}

// cells uses buf, which is as long as dst.
func (b Binning) cells(dst []uint32, p column.Column, class []uint8, buf []float64) {
	last := float32(b.Bins - 1)
	switch {
	case b.Thresholds:
		if p.Kind == column.Float64 {
			wide := column.As[float64](p)
			p = column.Over(column.Float32, column.BytesOf(buf)).Slice(0, len(dst))
			kernel.Narrow(column.As[float32](p), wide)
		}
		kernel.Cells32(dst, column.As[float32](p), class, last, last)
	case p.Kind == column.Float32 && b.Bins&(b.Bins-1) == 0 && b.Bins <= 1<<24: // The product is exact in float32 too.
		kernel.Cells32(dst, column.As[float32](p), class, float32(b.Bins), last)
	default:
		kernel.Cells(dst, p.Float64s(buf), class, b.Bins)
	}
}

func (h *Histogram) add(e binEntries) {
	if !h.dense && len(h.list.cells)+len(e.cells) > h.binning.Bins {
		h.makeDense()
	}
	if !h.dense {
		h.list.weight = appendWeights(h.list.weight, len(h.list.cells), e.weight, len(e.cells))
		h.list.cells = append(h.list.cells, e.cells...)
		h.list.score = append(h.list.score, e.score...)
		return
	}
	if len(e.weight) == 0 && len(e.cells) > 0 {
		kernel.Count(column.Ensure(&h.counts, 2*h.binning.Bins), e.cells)
	}
	if len(e.weight) > 0 {
		kernel.AddAt(column.Ensure(&h.weights, 2*h.binning.Bins), e.cells, e.weight)
	}
	if len(e.score) > 0 {
		scores := column.Ensure(&h.scores, h.binning.Bins)
		for i, cell := range e.cells {
			scores[cell/2].Add(e.score[i])
		}
	}
}

// appendWeights joins the weights of n rows and of m more, where none means 1.
func appendWeights(a []float64, n int, b []float64, m int) []float64 {
	if len(a)+len(b) == 0 {
		return a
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

func (h *Histogram) makeDense() {
	list := h.list
	h.dense = true
	h.list = list.emptied()
	h.add(list)
}

// Merge implements State.
func (h *Histogram) Merge(other state.State, _ int64, _ *state.Work) {
	o := other.(*Histogram)
	if !o.dense {
		h.add(o.list)
		return
	}
	h.makeDense()
	h.addCounts(o.counts)
	mergeSums(&h.weights, o.weights)
	mergeSums(&h.scores, o.scores)
}

func (h *Histogram) addCounts(more []uint64) {
	const large = 1 << 17
	if len(h.counts) == 0 && len(more) <= large {
		h.counts = append(h.counts, more...)
		return
	}
	if len(more) == 0 {
		return
	}
	counts := column.Ensure(&h.counts, len(more))[:len(more)]
	if len(more) <= large {
		for i := 1; i < len(more); i += 2 { // A bin at a time, which is quicker.
			counts[i-1] += more[i-1]
			counts[i] += more[i]
		}
		return
	}
	for i, n := range more {
		if n != 0 { // Pages that are never written cost no memory.
			counts[i] += n
		}
	}
}

func mergeSums(dst *[]kernel.Sum, src []kernel.Sum) {
	for i, s := range src {
		if s != (kernel.Sum{}) {
			column.Ensure(dst, len(src))[i].Merge(s)
		}
	}
}

// Reset implements State.
func (h *Histogram) Reset() {
	h.dense = false
	h.list = h.list.emptied()
	h.counts = h.counts[:0]
	h.weights = h.weights[:0]
	h.scores = h.scores[:0]
}

func (e binEntries) emptied() binEntries { return binEntries{e.cells[:0], e.weight[:0], e.score[:0]} }
