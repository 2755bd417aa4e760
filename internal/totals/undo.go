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
	shapes  []histogramShape
	sums    []kernel.Sum
	spreads []spread
}

// Reset empties the journal.
func (j *Journal) Reset() { *j = Journal{j.sizes[:0], j.shapes[:0], j.sums[:0], j.spreads[:0]} }

// Pop removes the top n elements of a stack, and returns them.
func Pop[T any](stack *[]T, n int) []T {
	all := *stack
	*stack = all[:len(all)-n]
	return all[len(all)-n:]
}

func (j *Journal) push(sums ...kernel.Sum) { j.sums = append(j.sums, sums...) }

func (j *Journal) restore(sums []kernel.Sum) { copy(sums, Pop(&j.sums, len(sums))) }

// Mark implements Totals.
func (s *Sums) Mark(_ state.State, j *Journal) {
	j.push(s.weight)
	j.push(s.totals...)
	if s.spread != nil {
		j.spreads = append(j.spreads, *s.spread)
	}
	j.spreads = append(j.spreads, s.spreads...)
}

// Undo implements Totals.
func (s *Sums) Undo(_ state.State, j *Journal) {
	j.restore(s.totals)
	s.weight = Pop(&j.sums, 1)[0]
	copy(s.spreads, Pop(&j.spreads, len(s.spreads)))
	if s.spread != nil {
		*s.spread = Pop(&j.spreads, 1)[0]
	}
}

// Mark implements Totals.
func (c *Confusion) Mark(_ state.State, j *Journal) {
	j.push(c.weight)
	j.push(c.cells...)
	j.push(c.matrix...)
}

// Undo implements Totals.
func (c *Confusion) Undo(_ state.State, j *Journal) {
	j.restore(c.matrix)
	j.restore(c.cells)
	c.weight = Pop(&j.sums, 1)[0]
}

// A histogramShape is the length of each of a histogram's lists and tables of sums.
type histogramShape struct {
	dense                              bool
	listed, listedWeight, listedScores int
	weights, scores                    int
}

// What to shift a cell by, to index a table of each kind.
const (
	byCell = 0
	byBin  = 1
)

// Mark implements Totals. Of the tables, it saves only the sums that next will change.
func (h *Histogram) Mark(next state.State, j *Journal) {
	o := next.(*Histogram)
	j.shapes = append(j.shapes, histogramShape{h.dense, len(h.list.cells), len(h.list.weight), len(h.list.score), len(h.weights), len(h.scores)})
	j.pushTouched(h.weights, o, byCell)
	j.pushTouched(h.scores, o, byBin)
}

func (j *Journal) pushTouched(table []kernel.Sum, next *Histogram, shift uint) {
	if next.dense || len(table) == 0 {
		j.push(table...)
		return
	}
	for _, cell := range next.list.cells {
		j.push(table[cell>>shift])
	}
}

func (j *Journal) restoreTouched(table []kernel.Sum, next *Histogram, shift uint) {
	if next.dense || len(table) == 0 {
		j.restore(table)
		return
	}
	for i, old := range Pop(&j.sums, len(next.list.cells)) {
		table[next.list.cells[i]>>shift] = old
	}
}

// Undo implements Totals. A list that gave way to a table still lies in its memory.
func (h *Histogram) Undo(next state.State, j *Journal) {
	o := next.(*Histogram)
	shape := Pop(&j.shapes, 1)[0]
	h.list = binEntries{h.list.cells[:shape.listed], h.list.weight[:shape.listedWeight], h.list.score[:shape.listedScores]}
	h.weights = h.weights[:shape.weights]
	h.scores = h.scores[:shape.scores]
	if !shape.dense {
		h.dense = false
		h.counts = h.counts[:0]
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
	j.restoreTouched(h.scores, o, byBin)
	j.restoreTouched(h.weights, o, byCell)
}
