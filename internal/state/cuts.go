package state

import (
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
)

// A cutter finds the cuts of a set of scores. It orders only the distinct
// positive scores. With m of them, any score has one of 2m+1 slots: 2i+1 if it
// equals the i-th, 2i if it is just below that. Each class is tallied by slot.
type cutter struct {
	scores  []float64       // the distinct positive scores, rising
	counts  [2][]uint64     // by class and slot, if no strip has weights
	weights [2][]kernel.Sum // the same, otherwise
	whole   bool
	every   bool // makes a cut of each distinct score, and counts rows even with weights

	loader
	given  [2][]strip // to Cuts
	set    *kernel.KeySet
	sorter sorter
	items  []item
	keys   []uint64 // of scores
	index  []uint32 // for each leading digit, the slot below the first of keys that has it or a higher one
	slots  []uint32
	wide   []float64
	cuts   []Cut
}

// keySetLimit is the fewest scores that repay clearing and sealing a KeySet.
const keySetLimit = 256

// tally sorts the strips of each class into slots. lead is the leading bits of the float32 keys.
func (c *cutter) tally(strips *[2][]strip, lead uint32) {
	narrow, n := true, 0
	c.whole = true
	for _, class := range strips {
		for i := range class {
			narrow = narrow && !class[i].isWide
			c.whole = c.whole && !class[i].weighted
			n += class[i].n
		}
	}
	if narrow && n >= keySetLimit {
		c.tallyNarrow(strips, lead)
	} else {
		c.tallyWide(strips, lead)
	}
}

// ordered returns the classes whose scores make cuts.
func (c *cutter) ordered(strips *[2][]strip) [][]strip { return strips[kernel.Bit(!c.every):] }

func (c *cutter) clearTallies() {
	for class := range 2 {
		if c.whole || c.every {
			c.counts[class] = column.Zeroed(c.counts[class], 2*len(c.scores)+1)
		}
		if !c.whole {
			c.weights[class] = column.Zeroed(c.weights[class], 2*len(c.scores)+1)
		}
	}
}

func (c *cutter) tallyNarrow(strips *[2][]strip, lead uint32) {
	if c.set == nil {
		c.set = new(kernel.KeySet)
	}
	set := c.set
	clear(set[:])
	for _, class := range c.ordered(strips) {
		c.blocks(class, func(s *strip) { set.Add(s.low) })
	}
	c.scores = column.Resize(c.scores, set.Seal())
	c.clearTallies()
	for class := range strips {
		c.blocks(strips[class], func(s *strip) {
			c.slots = column.Resize(c.slots, s.n)
			set.Slots(c.slots, s.low)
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

// tallySlots adds the entries that have c.slots.
func (c *cutter) tallySlots(class int, weight []float64) {
	if c.whole || c.every {
		kernel.Count(c.counts[class], c.slots)
	}
	if weight != nil {
		kernel.AddAt(c.weights[class], c.slots, weight)
	}
	for i := 0; i < len(c.slots) && weight == nil && !c.whole; i++ {
		c.weights[class][c.slots[i]].Add(1)
	}
}

func (c *cutter) widen(s strip, lead uint32) []float64 {
	if s.isWide {
		return s.wide
	}
	c.wide = column.Resize(c.wide, len(s.low))
	for i, low := range s.low {
		c.wide[i] = float64(kernel.FromKey(lead<<16 | uint32(low)))
	}
	return c.wide
}

func (c *cutter) tallyWide(strips *[2][]strip, lead uint32) {
	c.items = c.items[:0]
	for _, class := range c.ordered(strips) {
		for _, s := range class {
			for _, v := range c.widen(c.load(s), lead) {
				c.items = append(c.items, item{key: kernel.Key64(v)})
			}
		}
	}
	c.sorter.sort(c.items)
	c.keys, c.scores = c.keys[:0], c.scores[:0]
	for i, it := range c.items {
		if i == 0 || it.key != c.items[i-1].key {
			c.keys = append(c.keys, it.key)
			c.scores = append(c.scores, kernel.FromKey64(it.key))
		}
	}
	c.tallyKeys(strips, lead)
}

// tallyOne is tally for scores of which all that make cuts have one key.
func (c *cutter) tallyOne(strips *[2][]strip, lead uint32, key uint64) {
	c.whole = !slices.ContainsFunc(slices.Concat(strips[:]...), func(s strip) bool { return s.weighted })
	c.keys = append(c.keys[:0], key)
	c.scores = append(c.scores[:0], kernel.FromKey64(key))
	c.tallyKeys(strips, lead)
}

func (c *cutter) tallyKeys(strips *[2][]strip, lead uint32) {
	c.clearTallies()
	shift := c.buildIndex()
	for class := range strips {
		c.blocks(strips[class], func(s *strip) {
			c.slots = column.Resize(c.slots, s.n)
			c.findSlots(c.widen(*s, lead), shift)
			c.tallySlots(class, s.weight)
		})
	}
}

// cutBlock cuts fit the first-level cache.
const cutBlock = 512

// emit gives visit the cuts of the last tally, from the highest down, and holds back
// a short last block until flush. So the blocks are the same however a range was
// split to fit in memory. above and rows sum up all higher scores.
func (c *cutter) emit(above Mass, rows int64, visit func([]Cut)) {
	if c.whole && !c.every {
		c.emitCounts(above, visit)
		return
	}
	var pos, neg kernel.Sum
	pos.Add(above.Pos)
	neg.Add(above.Neg)
	cuts := slices.Grow(c.cuts, min(len(c.scores), cutBlock-len(c.cuts)))
	for i := len(c.scores) - 1; i >= 0; i-- {
		cuts = cuts[:len(cuts)+1]
		cut := &cuts[len(cuts)-1]
		cut.Score = c.scores[i]
		if c.every {
			cut.RowsAbove = rows
			cut.Rows = int64(c.counts[0][2*i+1] + c.counts[1][2*i+1])
			rows += cut.Rows
		}
		if c.whole {
			above.Neg += float64(int64(c.counts[0][2*i+2]))
			cut.Above = above
			cut.At = Mass{float64(int64(c.counts[1][2*i+1])), float64(int64(c.counts[0][2*i+1]))}
			above = Mass{above.Pos + cut.At.Pos, above.Neg + cut.At.Neg}
		} else {
			neg.Merge(c.weights[0][2*i+2])
			cut.Above = Mass{pos.Value(), neg.Value()}
			cut.At = Mass{c.weights[1][2*i+1].Value(), c.weights[0][2*i+1].Value()}
			pos.Merge(c.weights[1][2*i+1])
			neg.Merge(c.weights[0][2*i+1])
			cuts = cuts[:len(cuts)-kernel.Bit(cut.At.Pos == 0 && !c.every)]
		}
		if len(cuts) == cutBlock {
			visit(cuts)
			cuts = cuts[:0]
		}
	}
	c.cuts = cuts
}

// emitCounts is emit for the usual case, which has no branches.
func (c *cutter) emitCounts(above Mass, visit func([]Cut)) {
	for left := len(c.scores); left > 0; {
		n := min(left, cutBlock-len(c.cuts))
		left -= n
		c.cuts = slices.Grow(c.cuts, n)[:len(c.cuts)+n]
		cuts := c.cuts[len(c.cuts)-n:]
		neg := c.counts[0][2*left:]
		pos := c.counts[1][2*left:]
		scores := c.scores[left:]
		for k := range cuts {
			i, cut := n-1-k, &cuts[k]
			at := Mass{float64(int64(pos[2*i+1])), float64(int64(neg[2*i+1]))}
			above.Neg += float64(int64(neg[2*i+2]))
			cut.Score = scores[i]
			cut.Above = above
			cut.At = at
			above = Mass{above.Pos + at.Pos, above.Neg + at.Neg}
		}
		if len(c.cuts) == cutBlock {
			c.flush(visit)
		}
	}
}

func (c *cutter) flush(visit func([]Cut)) {
	if len(c.cuts) > 0 {
		visit(c.cuts)
	}
	c.cuts = c.cuts[:0]
}

// A Class is the scores of one class, with their weights. nil means 1.
type Class struct{ Score, Weight []float64 }

// Cuts gives visit the cuts of the negatives and the positives, in blocks from the highest score down.
func (c *cutter) Cuts(classes *[2]Class, visit func([]Cut)) {
	for i, class := range classes {
		c.given[i] = append(c.given[i][:0], wideStrip(class.Score, class.Weight))
	}
	c.tally(&c.given, 0)
	c.emit(Mass{}, 0, visit)
	c.flush(visit)
}
