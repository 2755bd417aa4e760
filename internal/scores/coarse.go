package scores

import (
	"context"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/state"
)

// A coarse walk is for formulas that need every score only in places, as a chart does. It sums up each range in a few
// parts with one pass, and orders only the scores of the parts that a formula cannot take whole.

const (
	rangeParts = 32
	// leastCoarse scores repay the parts.
	leastCoarse = 512
	// mostRefined parts of a range are each worth another pass over it.
	mostRefined = 4
)

// A CoarseVisit gets a block of adjacent cuts, from a higher score to a lower one. A cut that stands for several scores
// has the least of them as its Score, and their weighted mean in means, which is nil if there are no such cuts.
type CoarseVisit func(worker int, cuts []state.Cut, means []float64)

// WalkCoarse is Walk over every score, except that adjacent ones may come as one cut if whole says so of it.
func (c *Curve) WalkCoarse(ctx context.Context, whole func(*state.Cut) bool, visit CoarseVisit) error {
	walkers := make([]coarseWalker, c.Threads())
	for id := range walkers {
		w := &walkers[id]
		w.walker = newWalker(c.resources, true, func(cuts []state.Cut) { visit(id, cuts, nil) })
		w.whole = whole
		w.visitParts = func(cuts []state.Cut, means []float64) { visit(id, cuts, means) }
		defer w.release()
	}
	return parallel.For(ctx, len(walkers), len(c.ranges), func(id, i int) error {
		w := &walkers[id]
		if c.few == nil && w.walkCoarse(c, i) {
			return w.err
		}
		defer w.flush(w.visit)
		return w.walk(ctx, c, i, state.Mass{}, 0)
	})
}

type coarseWalker struct {
	*walker
	whole      func(*state.Cut) bool
	visitParts func([]state.Cut, []float64)

	parts   [rangeParts]rangePart
	summed  []state.Cut // of the parts that have scores, from the highest down
	means   []float64
	numbers []int // of those parts
	chosen  [2]Class
}

// A rangePart sums up the scores of a range that agree in their next few bits.
type rangePart struct {
	rows   [2]int64 // by class
	weight [2]kernel.Sum
	total  kernel.Sum // of the weighted scores
	least  float64
}

func partOf(score float64) int {
	return int(uint16(kernel.Key(float32(score)))) / (1 << 16 / rangeParts)
}

// walkCoarse reports false, and has visited nothing, if range i is better walked score by score.
func (w *coarseWalker) walkCoarse(c *Curve, i int) bool {
	rows := uint32(0)
	for _, p := range c.ranges[i].Pieces {
		rows += min(p.To-p.From, leastCoarse)
	}
	if rows < leastCoarse {
		return false
	}
	lead := c.ranges[i].ID
	c.segments(i, &w.segments)
	w.sumUp(lead)
	w.listParts(c.above[i], c.rowsAbove[i])
	var refined []int
	for k := range w.summed {
		if math.IsInf(w.means[k], 0) || math.IsNaN(w.means[k]) || !w.whole(&w.summed[k]) {
			refined = append(refined, k)
		}
	}
	tooLarge := func(k int) bool { return w.summed[k].Rows > w.capacity }
	if len(refined) > mostRefined || slices.ContainsFunc(refined, tooLarge) {
		return false
	}
	from := 0
	for _, k := range append(refined, len(w.summed)) {
		if from < k {
			w.visitParts(w.summed[from:k], w.means[from:k])
		}
		if k < len(w.summed) {
			w.refine(k, lead)
		}
		from = k + 1
	}
	return true
}

func (w *coarseWalker) sumUp(lead uint32) {
	for i := range w.parts {
		w.parts[i] = rangePart{least: math.Inf(1)}
	}
	for class, segments := range w.segments {
		w.blocks(segments, func(s *segment) {
			if !s.isWide && !s.weighted && w.sumUpNarrow(class, s.low, lead) {
				return
			}
			for i, score := range w.widen(*s, lead) {
				part := &w.parts[partOf(score)]
				weight := state.WeightAt(s.weight, i)
				part.rows[class]++
				part.weight[class].Add(weight)
				part.total.Add(float64(weight * score))
				part.least = min(part.least, score)
			}
		})
	}
}

// sumUpNarrow works on the low bits, in which the float32 scores of a range rise evenly. It reports false for a range where they do not.
func (w *coarseWalker) sumUpNarrow(class int, low []uint16, lead uint32) bool {
	const countShift = 40 // The total of a run's low bits fits below.
	first := float64(kernel.FromKey(lead << 16))
	step := float64(kernel.FromKey(lead<<16|1)) - first
	if float64(kernel.FromKey(lead<<16|math.MaxUint16)) != first+math.MaxUint16*step || math.IsInf(first, 0) {
		return false
	}
	var parts [rangeParts]struct{ sum, highest uint64 } // highest is of the complement, so that 0 is none
	for _, v := range low {
		p := &parts[v/(1<<16/rangeParts)]
		p.sum += 1<<countShift + uint64(v)
		p.highest = max(p.highest, uint64(^v))
	}
	for i, p := range parts {
		rows := p.sum >> countShift
		if rows == 0 {
			continue
		}
		part := &w.parts[i]
		part.rows[class] += int64(rows)
		part.weight[class].Add(float64(rows))
		part.total.Add(float64(float64(rows) * first))
		part.total.Add(float64(float64(p.sum%(1<<countShift)) * step))
		part.least = min(part.least, first+float64(^uint16(p.highest))*step)
	}
	return true
}

func (w *coarseWalker) listParts(above state.Mass, rowsAbove int64) {
	w.summed = w.summed[:0]
	w.means = w.means[:0]
	w.numbers = w.numbers[:0]
	for number, part := range slices.Backward(w.parts[:]) {
		rows := part.rows[0] + part.rows[1]
		if rows == 0 {
			continue
		}
		at := state.Mass{Pos: part.weight[1].Value(), Neg: part.weight[0].Value()}
		w.summed = append(w.summed, state.Cut{Score: part.least, Above: above, At: at, RowsAbove: rowsAbove, Rows: rows})
		w.means = append(w.means, part.total.Value()/at.Total())
		w.numbers = append(w.numbers, number)
		above = state.Mass{Pos: above.Pos + at.Pos, Neg: above.Neg + at.Neg}
		rowsAbove += rows
	}
}

// refine visits each score of the k-th listed part.
func (w *coarseWalker) refine(k int, lead uint32) {
	for class, segments := range w.segments {
		own := &w.chosen[class]
		own.Score = own.Score[:0]
		own.Weight = own.Weight[:0]
		w.blocks(segments, func(s *segment) { own.addPart(s, w.numbers[k], lead) })
		w.given[class] = append(w.given[class][:0], wideSegment(own.Score, own.Weight))
	}
	w.tally(&w.given, 0)
	w.emit(w.summed[k].Above, w.summed[k].RowsAbove, w.visit)
	w.flush(w.visit)
}

// addPart appends the scores of a segment that lie in one part of their range.
func (c *Class) addPart(s *segment, part int, lead uint32) {
	for i, low := range s.low {
		if int(low)/(1<<16/rangeParts) == part {
			c.Score = append(c.Score, float64(kernel.FromKey(lead<<16|uint32(low))))
			c.Weight = append(c.Weight, state.WeightAt(s.weight, i))
		}
	}
	for i, score := range s.wide {
		if partOf(score) == part {
			c.Score = append(c.Score, score)
			c.Weight = append(c.Weight, state.WeightAt(s.weight, i))
		}
	}
}
