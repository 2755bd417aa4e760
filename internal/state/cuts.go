package state

import (
	"math/bits"
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
)

// A Cut is a score at which some positive weight lies. The ROC and
// precision-recall curves turn only at such scores; between two of them there
// are only negatives.
type Cut struct {
	Score float64
	Above Mass // of the rows that score higher
	At    Mass // of the rows with exactly this score
	// The rows above and at the score, whatever they weigh. They are set only where every score is a cut.
	RowsAbove, Rows int64
}

// A strip is some scores of one class.
type strip struct {
	low    []uint16 // float32 keys without their leading bits, or else
	wide   []float64
	weight []float64 // nil means 1
}

func (s strip) len() int { return len(s.low) + len(s.wide) }

// A cutter finds the cuts of a set of scores. It orders only the distinct
// positive scores. With m of them, any score has one of 2m+1 slots: 2i+1 if it
// equals the i-th, 2i if it is just below that. Each class is tallied by slot.
type cutter struct {
	scores  []float64       // the distinct positive scores, rising
	counts  [2][]uint64     // by class and slot, if no strip has weights
	weights [2][]kernel.Sum // the same, otherwise
	whole   bool
	every   bool // makes a cut of each distinct score, and counts rows even with weights

	set    *kernel.KeySet
	sorter sorter
	items  []item
	keys   []uint64 // of scores
	index  []uint32 // for each leading digit, the first of keys that has it or a higher one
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
		for _, s := range class {
			narrow, c.whole, n = narrow && s.wide == nil, c.whole && s.weight == nil, n+s.len()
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
		for _, s := range class {
			set.Add(s.low)
		}
	}
	c.scores = column.Resize(c.scores, set.Seal())[:0]
	for i, word := range set {
		for members := uint32(word); members != 0; members &= members - 1 {
			key := lead<<16 | uint32(32*i+bits.TrailingZeros32(members))
			c.scores = append(c.scores, float64(kernel.FromKey(key)))
		}
	}
	c.clearTallies()
	for class := range strips {
		for _, s := range strips[class] {
			if c.whole || c.every {
				set.Count(c.counts[class], s.low)
			}
			if c.whole {
				continue
			}
			weights := c.weights[class]
			for i, key := range s.low {
				weights[set.Slot(key)].Add(weightAt(s.weight, i))
			}
		}
	}
}

func (c *cutter) widen(s strip, lead uint32) []float64 {
	if s.wide != nil {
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
			for _, v := range c.widen(s, lead) {
				c.items = append(c.items, item{key: kernel.Key64(v)})
			}
		}
	}
	c.sorter.sort(c.items)
	c.keys, c.scores = c.keys[:0], c.scores[:0]
	for i, it := range c.items {
		if i == 0 || it.key != c.items[i-1].key {
			c.keys, c.scores = append(c.keys, it.key), append(c.scores, kernel.FromKey64(it.key))
		}
	}
	c.clearTallies()
	shift := c.buildIndex()
	for class := range strips {
		for _, s := range strips[class] {
			c.slots = column.Resize(c.slots, s.len())
			c.findSlots(c.widen(s, lead), shift)
			if c.whole || c.every {
				counts := c.counts[class]
				for _, slot := range c.slots {
					counts[slot]++
				}
			}
			if c.whole {
				continue
			}
			weights := c.weights[class]
			for i, slot := range c.slots {
				weights[slot].Add(weightAt(s.weight, i))
			}
		}
	}
}

// buildIndex spreads the keys over several times as many digits, so that few share one.
func (c *cutter) buildIndex() (shift uint) {
	if len(c.keys) == 0 {
		return 0
	}
	first, span := c.keys[0], c.keys[len(c.keys)-1]-c.keys[0]
	shift = uint(max(bits.Len64(span)-bits.Len(uint(len(c.keys)))-3, 0))
	c.index = column.Zeroed(c.index, int(span>>shift)+2)
	for _, key := range c.keys {
		c.index[(key-first)>>shift]++
	}
	startsFromCounts(c.index)
	return shift
}

func (c *cutter) findSlots(scores []float64, shift uint) {
	keys, index, slots := c.keys, c.index, c.slots[:len(scores)]
	if len(keys) == 0 {
		clear(slots)
		return
	}
	first, last := keys[0], keys[len(keys)-1]
	for i, v := range scores {
		key := kernel.Key64(v)
		digit := (min(max(key, first), last) - first) >> (shift & 63)
		at, end := int(index[digit]), int(index[digit+1])
		if end-at > 1 {
			below, _ := slices.BinarySearch(keys[at:end-1], key)
			at += below
		}
		slots[i] = uint32(2*at + kernel.Bit(key >= keys[at]) + kernel.Bit(key > keys[at]))
	}
}

// cutBlock cuts fit the first-level cache.
const cutBlock = 512

// emit gives visit the cuts of the last tally, a block at a time from the
// highest down. above and rows sum up all higher scores.
func (c *cutter) emit(above Mass, rows int64, visit func([]Cut)) {
	var pos, neg kernel.Sum
	pos.Add(above.Pos)
	neg.Add(above.Neg)
	for to := len(c.scores); to > 0; to -= cutBlock {
		from := max(to-cutBlock, 0)
		c.cuts = column.Resize(c.cuts, to-from)
		cuts, n := c.cuts, 0
		for i := to - 1; i >= from; i-- {
			cut := &cuts[n]
			if cut.Score = c.scores[i]; c.every {
				cut.RowsAbove, cut.Rows = rows, int64(c.counts[0][2*i+1]+c.counts[1][2*i+1])
				rows += cut.Rows
			}
			if c.whole {
				above.Neg += float64(int64(c.counts[0][2*i+2]))
				cut.Above, cut.At = above, Mass{float64(int64(c.counts[1][2*i+1])), float64(int64(c.counts[0][2*i+1]))}
				above = Mass{above.Pos + cut.At.Pos, above.Neg + cut.At.Neg}
				n++
				continue
			}
			neg.Merge(c.weights[0][2*i+2])
			cut.Above, cut.At = Mass{pos.Value(), neg.Value()}, Mass{c.weights[1][2*i+1].Value(), c.weights[0][2*i+1].Value()}
			pos.Merge(c.weights[1][2*i+1])
			neg.Merge(c.weights[0][2*i+1])
			n += kernel.Bit(cut.At.Pos > 0 || c.every)
		}
		if n > 0 {
			visit(cuts[:n])
		}
	}
}
