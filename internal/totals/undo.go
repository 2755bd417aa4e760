package totals

import (
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/state"
)

// Totals is a state of bounded size whose merges can be undone, last first.
// Windows expire steps so, and never subtract a number that was rounded.
type Totals interface {
	state.State
	// Mark notes what the Merge of next that follows will overwrite.
	Mark(next state.State, j *Journal)
	// Undo takes that merge back.
	Undo(next state.State, j *Journal)
}

// A Journal is stacks of what was overwritten. Their memory is reused.
type Journal struct {
	sizes   []int
	sums    []kernel.Sum
	spreads []spread
}

// Reset empties the journal.
func (j *Journal) Reset() { *j = Journal{j.sizes[:0], j.sums[:0], j.spreads[:0]} }

// Pop removes the top n elements of a stack, and returns them.
func Pop[T any](stack *[]T, n int) []T {
	all := *stack
	*stack = all[:len(all)-n]
	return all[len(all)-n:]
}

func (j *Journal) restore(sums []kernel.Sum) { copy(sums, Pop(&j.sums, len(sums))) }

// Mark implements Totals.
func (s *Sums) Mark(_ state.State, j *Journal) {
	j.sums = append(append(j.sums, s.weight), s.totals...)
	if s.spread != nil {
		j.spreads = append(j.spreads, *s.spread)
	}
}

// Undo implements Totals.
func (s *Sums) Undo(_ state.State, j *Journal) {
	j.restore(s.totals)
	s.weight = Pop(&j.sums, 1)[0]
	if s.spread != nil {
		*s.spread = Pop(&j.spreads, 1)[0]
	}
}

// Mark implements Totals.
func (c *Confusion) Mark(_ state.State, j *Journal) {
	j.sums = append(append(append(j.sums, c.weight), c.cells...), c.matrix...)
}

// Undo implements Totals.
func (c *Confusion) Undo(_ state.State, j *Journal) {
	j.restore(c.matrix)
	j.restore(c.cells)
	c.weight = Pop(&j.sums, 1)[0]
}

// Mark implements Totals. Of the tables, it saves only the sums that next will change.
func (h *Histogram) Mark(next state.State, j *Journal) {
	o := next.(*Histogram)
	j.sizes = append(j.sizes, kernel.Bit(h.dense), len(h.list.cells), len(h.list.weight), len(h.list.score), len(h.weights), len(h.scores))
	for shift, sums := range [][]kernel.Sum{h.weights, h.scores} {
		if o.dense {
			j.sums = append(j.sums, sums...)
		}
		for i := 0; i < len(o.list.cells) && len(sums) > 0; i++ {
			j.sums = append(j.sums, sums[o.list.cells[i]>>shift])
		}
	}
}

// Undo implements Totals. A list that gave way to a table still lies in its memory.
func (h *Histogram) Undo(next state.State, j *Journal) {
	o := next.(*Histogram)
	sizes := Pop(&j.sizes, 6)
	h.list = binEntries{h.list.cells[:sizes[1]], h.list.weight[:sizes[2]], h.list.score[:sizes[3]]}
	h.weights = h.weights[:sizes[4]]
	h.scores = h.scores[:sizes[5]]
	if sizes[0] == 0 {
		h.dense, h.counts = false, h.counts[:0]
		return
	}
	counts := h.counts
	for i, n := range o.counts {
		counts[i] -= n
	}
	if len(o.list.weight) == 0 {
		for _, cell := range o.list.cells {
			counts[cell]--
		}
	}
	for shift := 1; shift >= 0; shift-- {
		if sums := [][]kernel.Sum{h.weights, h.scores}[shift]; o.dense {
			j.restore(sums)
		} else if len(sums) > 0 {
			for i, old := range Pop(&j.sums, len(o.list.cells)) {
				sums[o.list.cells[i]>>shift] = old
			}
		}
	}
}
