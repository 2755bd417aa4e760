package blocks

import (
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/wire"
)

// A Table is a compensated total for each block.
type Table [Count]kernel.Sum

// Add adds each value, times its weight if there are any, to its block.
func (t *Table) Add(block []uint8, values, weights []float64) {
	values = values[:len(block)]
	if weights == nil {
		for i, b := range block {
			t[b].Add(values[i])
		}
		return
	}
	for i, b := range block {
		t[b].Add(float64(values[i] * weights[i]))
	}
}

// AddWeights adds the weight of each row to its block. nil means 1.
func (t *Table) AddWeights(block []uint8, weights []float64) {
	if weights != nil {
		t.Add(block, weights, nil)
		return
	}
	if len(block) < 4*Count {
		for _, b := range block {
			t[b].Add(1)
		}
		return
	}
	var counts [Count]uint32
	for _, b := range block {
		counts[b]++
	}
	for b, n := range counts {
		t[b].Add(float64(n))
	}
}

// Merge adds another table.
func (t *Table) Merge(o *Table) {
	for b := range t {
		t[b].Merge(o[b])
	}
}

// Total returns that of all blocks.
func (t *Table) Total() (all kernel.Sum) {
	for b := range t {
		all.Merge(t[b])
	}
	return all
}

// Without returns what is left of the table's total without one block.
func (t *Table) Without(total kernel.Sum, block int) float64 {
	total.Merge(t[block].Negated())
	return total.Value()
}

// Save writes the totals that are not 0.
func (t *Table) Save(w *wire.Writer) {
	wire.SaveSparse(w, t[:], func(s kernel.Sum) { state.SaveSums(w, s) })
}

// Load fills an empty table with what Save wrote.
func (t *Table) Load(r *wire.Reader) {
	wire.LoadSparse(r, Count, func(b int) { t[b] = state.LoadSum(r) })
}
