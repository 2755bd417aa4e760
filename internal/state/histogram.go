package state

import (
	"iter"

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

// Bins is a histogram as a formula reads it.
type Bins struct {
	Total Mass

	h      *Histogram
	listed []Bin // if h is not dense
}

// Read returns the bins. They are valid until h changes.
func (h *Histogram) Read() *Bins {
	b := &Bins{h: h}
	if !h.dense {
		b.listed = h.list.collect()
	}
	var pos, neg kernel.Sum
	for bin := range b.Up() {
		pos.Add(bin.Pos)
		neg.Add(bin.Neg)
	}
	b.Total = Mass{pos.Value(), neg.Value()}
	return b
}

func (e binEntries) collect() []Bin {
	items := make([]item, len(e.cells))
	for i, cell := range e.cells {
		items[i] = item{uint64(cell / 2), i}
	}
	new(sorter).sort(items)
	var bins []Bin
	var mass [2]kernel.Sum
	var score kernel.Sum
	for i, it := range items {
		mass[e.cells[it.row]&1].Add(weightAt(e.weight, it.row))
		if e.score != nil {
			score.Add(e.score[it.row])
		}
		if i+1 == len(items) || items[i+1].key != it.key {
			bins = append(bins, Bin{int(it.key), Mass{mass[1].Value(), mass[0].Value()}, score.Value()})
			mass, score = [2]kernel.Sum{}, kernel.Sum{}
		}
	}
	return bins
}

func weightAt(weight []float64, i int) float64 {
	if weight == nil {
		return 1
	}
	return weight[i]
}

// Up yields the bins that have weight, from the lowest.
func (b *Bins) Up() iter.Seq[Bin] { return b.walk(false) }

func (b *Bins) walk(down bool) iter.Seq[Bin] {
	return func(yield func(Bin) bool) {
		h, n := b.h, len(b.listed)
		if h.dense {
			n = h.binning.Bins
		}
		for step := range n {
			i := step
			if down {
				i = n - 1 - step
			}
			bin := Bin{Index: i}
			if !h.dense {
				bin = b.listed[i]
			}
			if h.counts != nil {
				bin.Mass = Mass{float64(int64(h.counts[2*i+1])), float64(int64(h.counts[2*i]))}
			}
			if h.weights != nil {
				bin.Mass = Mass{bin.Pos + h.weights[2*i+1].Value(), bin.Neg + h.weights[2*i].Value()}
			}
			if h.scores != nil {
				bin.ScoreSum = h.scores[i].Value()
			}
			if bin.Total() != 0 && !yield(bin) {
				return
			}
		}
	}
}

// Pairs counts the pairs, with the rows of one bin tied.
func (b *Bins) Pairs() Pairs {
	counter := newPairCounter(b.Total, b.h.weights == nil && b.h.list.weight == nil)
	var above kernel.Sum
	for bin := range b.walk(true) {
		counter.add([]Cut{{Above: Mass{Neg: above.Value()}, At: bin.Mass}})
		above.Add(bin.Neg)
	}
	return counter.pairs()
}
