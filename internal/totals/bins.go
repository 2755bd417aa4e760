package totals

import (
	"iter"
	"slices"

	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/radix"
	"github.com/assay-eval/assay/internal/state"
)

// Bins is a histogram as a formula reads it.
type Bins struct {
	Total state.Mass

	h      *Histogram
	listed []Bin // if h is not dense
}

// Read returns the bins. They are valid until h changes.
func (h *Histogram) Read() *Bins {
	b := &Bins{h: h}
	if !h.dense {
		b.listed = h.list.collect()
	}
	if b.counted() {
		var pos, neg uint64
		for c := h.counts; len(c) >= 2; c = c[2:] {
			neg, pos = neg+c[0], pos+c[1]
		}
		b.Total = state.Mass{Pos: float64(pos), Neg: float64(neg)}
		return b
	}
	var pos, neg kernel.Sum
	for bin := range b.Up() {
		pos.Add(bin.Pos)
		neg.Add(bin.Neg)
	}
	b.Total = state.Mass{Pos: pos.Value(), Neg: neg.Value()}
	return b
}

// counted reports whether the counts alone hold every row.
func (b *Bins) counted() bool { return b.h.dense && len(b.h.weights) == 0 }

// collectCounts is collect for a long list of cells alone, which it sorts a digit at a time from the lowest.
func (e binEntries) collectCounts() []Bin {
	const digitBits = 11
	cells := slices.Clone(e.cells)
	spare := make([]uint32, len(e.cells))
	places := make([]uint32, len(e.cells))
	for shift, top := 0, slices.Max(cells); top>>shift > 0; shift += digitBits {
		var next [1 << digitBits]uint32
		for i, cell := range cells {
			places[i] = cell >> (shift & 31) % (1 << digitBits)
		}
		kernel.Count(next[:], places)
		radix.StartsFromCounts(next[:])
		kernel.Claim(next[:], places)
		kernel.Put(spare, cells, places)
		cells, spare = spare, cells
	}
	var at uint32
	for i := range cells { // Each cell's bin is numbered, so that no branch depends on the data.
		at += uint32(kernel.Bit(cells[i]>>1 != cells[max(i, 1)-1]>>1))
		places[i], spare[at] = 2*at+cells[i]&1, cells[i]>>1
	}
	bins := make([]Bin, at+1)
	counts := make([]uint32, 2*at+2)
	kernel.Count(counts, places)
	for i := range bins {
		bins[i] = Bin{Index: int(spare[i]), Mass: state.Mass{Pos: float64(counts[2*i+1]), Neg: float64(counts[2*i])}}
	}
	return bins
}

func (e binEntries) collect() []Bin {
	if len(e.weight)+len(e.score) == 0 && len(e.cells) >= 256 {
		return e.collectCounts()
	}
	items := make([]radix.Item, len(e.cells))
	for i, cell := range e.cells {
		items[i] = radix.Item{Key: uint64(cell / 2), Row: i}
	}
	new(radix.Sorter).Sort(items)
	bins := make([]Bin, 0, len(items))
	var mass [2]kernel.Sum
	var score kernel.Sum
	for i, it := range items {
		mass[e.cells[it.Row]&1].Add(state.WeightAt(e.weight, it.Row))
		if len(e.score) > 0 {
			score.Add(e.score[it.Row])
		}
		if i+1 == len(items) || items[i+1].Key != it.Key {
			bins = append(bins, Bin{int(it.Key), state.Mass{Pos: mass[1].Value(), Neg: mass[0].Value()}, score.Value()})
			mass, score = [2]kernel.Sum{}, kernel.Sum{}
		}
	}
	return bins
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
			if len(h.counts) > 0 {
				bin.Mass = state.Mass{Pos: float64(int64(h.counts[2*i+1])), Neg: float64(int64(h.counts[2*i]))}
			}
			if len(h.weights) > 0 {
				bin.Mass = state.Mass{Pos: bin.Pos + h.weights[2*i+1].Value(), Neg: bin.Neg + h.weights[2*i].Value()}
			}
			if len(h.scores) > 0 {
				bin.ScoreSum = h.scores[i].Value()
			}
			if bin.Total() != 0 && !yield(bin) {
				return
			}
		}
	}
}

// Pairs counts the pairs, with the rows of one bin tied.
func (b *Bins) Pairs() state.Pairs {
	counter := state.NewPairCounter(b.Total, len(b.h.weights)+len(b.h.list.weight) == 0)
	if b.counted() {
		counter.AddCounts(b.h.counts)
		return counter.Pairs()
	}
	var above kernel.Sum
	for bin := range b.walk(true) {
		counter.Add([]state.Cut{{Above: state.Mass{Neg: above.Value()}, At: bin.Mass}})
		above.Add(bin.Neg)
	}
	return counter.Pairs()
}
