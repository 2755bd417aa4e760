package scores

import (
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/radix"
	"github.com/assay-eval/assay/internal/state"
)

// A Cutter finds the cuts of a set of scores. It orders only the distinct
// positive scores. With m of them, any score has one of 2m+1 slots: 2i+1 if it
// equals the i-th, 2i if it is just below that. Each class is tallied by slot.
type Cutter struct {
	scores     []float64       // the distinct positive scores, rising
	counts     [2][]uint64     // by class and slot, if no segment has weights
	weights    [2][]kernel.Sum // the same, otherwise
	unweighted bool
	every      bool // makes a cut of each distinct score, and counts rows even with weights

	narrow bool // the last tally was by set, and not by keys
	shift  uint // of index

	loader
	given  [2][]segment // to Cuts
	set    *kernel.KeySet
	sorter radix.Sorter
	items  []radix.Item
	keys   []uint64 // of scores
	index  []uint32 // for each leading digit, the slot below the first of keys that has it or a higher one
	slots  []uint32
	wide   []float64
	cuts   []state.Cut
}

// keySetLimit is the fewest scores that repay clearing and sealing a KeySet.
const keySetLimit = 256

// tally sorts the segments of each class into slots. lead is the leading bits of the float32 keys.
func (c *Cutter) tally(segments *[2][]segment, lead uint32) {
	narrow, n := true, 0
	c.unweighted = true
	for _, class := range segments {
		for i := range class {
			narrow = narrow && !class[i].isWide
			c.unweighted = c.unweighted && !class[i].weighted
			n += class[i].n
		}
	}
	if narrow && n >= keySetLimit {
		c.tallyNarrow(segments, lead)
	} else {
		c.tallyWide(segments, lead)
	}
}

// ordered returns the classes whose scores make cuts.
func (c *Cutter) ordered(segments *[2][]segment) [][]segment { return segments[kernel.Bit(!c.every):] }

func (c *Cutter) clearTallies() {
	for class := range 2 {
		if c.unweighted || c.every {
			c.counts[class] = column.Zeroed(c.counts[class], 2*len(c.scores)+1)
		}
		if !c.unweighted {
			c.weights[class] = column.Zeroed(c.weights[class], 2*len(c.scores)+1)
		}
	}
}

func (c *Cutter) tallyNarrow(segments *[2][]segment, lead uint32) {
	if c.set == nil {
		c.set = new(kernel.KeySet)
	}
	set := c.set
	clear(set[:])
	for _, class := range c.ordered(segments) {
		c.blocks(class, func(s *segment) { set.Add(s.low) })
	}
	c.scores = column.Resize(c.scores, set.Seal())
	c.narrow = true
	c.clearTallies()
	for class := range segments {
		c.blocks(segments[class], func(s *segment) {
			c.place(s, lead)
			c.tallySlots(class, s.weight)
			if class == 1 || c.every {
				scores, low := c.scores, s.low[:len(c.slots)]
				for i, slot := range c.slots {
					scores[slot>>1] = float64(kernel.FromKey(lead<<16 | uint32(low[i])))
				}
			}
		})
	}
}

// place sets c.slots to those of a segment, among the scores of the last tally.
func (c *Cutter) place(s *segment, lead uint32) {
	c.slots = column.Resize(c.slots, s.n)
	if c.narrow {
		c.set.Slots(c.slots, s.low)
	} else {
		c.findSlots(c.widen(*s, lead), c.shift)
	}
}

// tallySlots adds the entries that have c.slots.
func (c *Cutter) tallySlots(class int, weight []float64) {
	if c.unweighted || c.every {
		kernel.Count(c.counts[class], c.slots)
	}
	if weight != nil {
		kernel.AddAt(c.weights[class], c.slots, weight)
	}
	for i := 0; i < len(c.slots) && weight == nil && !c.unweighted; i++ {
		c.weights[class][c.slots[i]].Add(1)
	}
}

func (c *Cutter) widen(s segment, lead uint32) []float64 {
	if s.isWide {
		return s.wide
	}
	c.wide = column.Resize(c.wide, len(s.low))
	for i, low := range s.low {
		c.wide[i] = float64(kernel.FromKey(lead<<16 | uint32(low)))
	}
	return c.wide
}

func (c *Cutter) tallyWide(segments *[2][]segment, lead uint32) {
	c.items = c.items[:0]
	for _, class := range c.ordered(segments) {
		for _, s := range class {
			for _, v := range c.widen(c.load(s), lead) {
				c.items = append(c.items, radix.Item{Key: kernel.Key64(v)})
			}
		}
	}
	c.sorter.Sort(c.items)
	c.keys, c.scores = c.keys[:0], c.scores[:0]
	for i, it := range c.items {
		if i == 0 || it.Key != c.items[i-1].Key {
			c.keys = append(c.keys, it.Key)
			c.scores = append(c.scores, kernel.FromKey64(it.Key))
		}
	}
	c.tallyKeys(segments, lead)
}

// tallyOne is tally for scores of which all that make cuts have one key.
func (c *Cutter) tallyOne(segments *[2][]segment, lead uint32, key uint64) {
	c.unweighted = !slices.ContainsFunc(slices.Concat(segments[:]...), func(s segment) bool { return s.weighted })
	c.keys = append(c.keys[:0], key)
	c.scores = append(c.scores[:0], kernel.FromKey64(key))
	c.tallyKeys(segments, lead)
}

func (c *Cutter) tallyKeys(segments *[2][]segment, lead uint32) {
	c.clearTallies()
	c.narrow = false
	c.shift = c.buildIndex()
	for class := range segments {
		c.blocks(segments[class], func(s *segment) {
			c.place(s, lead)
			c.tallySlots(class, s.weight)
		})
	}
}

// CutBlock cuts fit the first-level cache.
const CutBlock = 512

// emit gives visit the cuts of the last tally, from the highest down, and holds back
// a short last block until flush. So the blocks are the same however a range was
// split to fit in memory. above and rows sum up all higher scores.
func (c *Cutter) emit(above state.Mass, rows int64, visit func([]state.Cut)) {
	if c.unweighted && !c.every {
		c.emitCounts(above, visit)
		return
	}
	var pos, neg kernel.Sum
	pos.Add(above.Pos)
	neg.Add(above.Neg)
	cuts := slices.Grow(c.cuts, min(len(c.scores), CutBlock-len(c.cuts)))
	for i := len(c.scores) - 1; i >= 0; i-- {
		cuts = cuts[:len(cuts)+1]
		cut := &cuts[len(cuts)-1]
		cut.Score = c.scores[i]
		if c.every {
			cut.RowsAbove = rows
			cut.Rows = int64(c.counts[0][2*i+1] + c.counts[1][2*i+1])
			rows += cut.Rows
		}
		if c.unweighted {
			above.Neg += float64(int64(c.counts[0][2*i+2]))
			cut.Above = above
			cut.At = state.Mass{Pos: float64(int64(c.counts[1][2*i+1])), Neg: float64(int64(c.counts[0][2*i+1]))}
			above = state.Mass{Pos: above.Pos + cut.At.Pos, Neg: above.Neg + cut.At.Neg}
		} else {
			neg.Merge(c.weights[0][2*i+2])
			cut.Above = state.Mass{Pos: pos.Value(), Neg: neg.Value()}
			cut.At = state.Mass{Pos: c.weights[1][2*i+1].Value(), Neg: c.weights[0][2*i+1].Value()}
			pos.Merge(c.weights[1][2*i+1])
			neg.Merge(c.weights[0][2*i+1])
			cuts = cuts[:len(cuts)-kernel.Bit(cut.At.Pos == 0 && !c.every)]
		}
		if len(cuts) == CutBlock {
			visit(cuts)
			cuts = cuts[:0]
		}
	}
	c.cuts = cuts
}

// emitCounts is emit for the usual case, which has no branches.
func (c *Cutter) emitCounts(above state.Mass, visit func([]state.Cut)) {
	for left := len(c.scores); left > 0; {
		n := min(left, CutBlock-len(c.cuts))
		left -= n
		c.cuts = slices.Grow(c.cuts, n)[:len(c.cuts)+n]
		cuts := c.cuts[len(c.cuts)-n:]
		neg := c.counts[0][2*left:]
		pos := c.counts[1][2*left:]
		scores := c.scores[left:]
		for k := range cuts {
			i, cut := n-1-k, &cuts[k]
			at := state.Mass{Pos: float64(int64(pos[2*i+1])), Neg: float64(int64(neg[2*i+1]))}
			above.Neg += float64(int64(neg[2*i+2]))
			cut.Score = scores[i]
			cut.Above = above
			cut.At = at
			above = state.Mass{Pos: above.Pos + at.Pos, Neg: above.Neg + at.Neg}
		}
		if len(c.cuts) == CutBlock {
			c.flush(visit)
		}
	}
}

func (c *Cutter) flush(visit func([]state.Cut)) {
	if len(c.cuts) > 0 {
		visit(c.cuts)
	}
	c.cuts = c.cuts[:0]
}

// A Class is the scores of one class, with their weights. nil means 1.
type Class struct{ Score, Weight []float64 }

// Cuts gives visit the cuts of the negatives and the positives, in blocks from the highest score down.
func (c *Cutter) Cuts(classes *[2]Class, visit func([]state.Cut)) {
	for i, class := range classes {
		c.given[i] = append(c.given[i][:0], wideSegment(class.Score, class.Weight))
	}
	c.tally(&c.given, 0)
	c.emit(state.Mass{}, 0, visit)
	c.flush(visit)
}
