package scores

import (
	"math/bits"
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
)

// buildIndex spreads the keys over several times as many digits, so that few share one.
func (c *Cutter) buildIndex() (shift uint) {
	if len(c.keys) == 0 {
		return 0
	}
	first := c.keys[0]
	span := c.keys[len(c.keys)-1] - c.keys[0]
	shift = uint(max(bits.Len64(span)-bits.Len(uint(len(c.keys)))-3, 0))
	c.index = column.Zeroed(c.index, int(span>>shift)+1)
	for _, key := range c.keys {
		c.index[(key-first)>>shift]++
	}
	var slot uint32
	for digit, n := range c.index {
		c.index[digit] = slot | crowded*uint32(kernel.Bit(n > 1))
		slot += 2 * n
	}
	return shift
}

func (c *Cutter) findSlots(scores []float64, shift uint) {
	keys, slots := c.keys, c.slots[:len(scores)]
	if len(keys) == 0 {
		clear(slots)
		return
	}
	// Crowded digits are left to a loop of their own, so that this one keeps its values in registers.
	if !nearSlots(slots, scores, keys, c.index, shift) {
		return
	}
	for i, slot := range slots {
		if slot&crowded != 0 {
			key := kernel.Key64(scores[i])
			at := int(slot &^ crowded >> 1)
			end := at + 2
			for step := 2; end < len(keys) && keys[end-1] < key; step *= 2 {
				at, end = end, end+step
			}
			below, found := slices.BinarySearch(keys[at:min(end, len(keys))], key)
			slots[i] = uint32(2*(at+below) + kernel.Bit(found))
		}
	}
}

// crowded marks a slot that is only known to be no lower than it says.
const crowded = 1 << 31

// nearSlots compares each score with the first key of its digit, and reports whether any slot is crowded.
//
//go:noinline
func nearSlots(slots []uint32, scores []float64, keys []uint64, index []uint32, shift uint) bool {
	first := keys[0]
	span := keys[len(keys)-1] - keys[0]
	var all uint32
	slots = slots[:len(scores)]
	for i, v := range scores {
		key := kernel.Key64(v)
		// Not min and max, which the compiler turns into branches when they feed a load.
		offset, below := bits.Sub64(key, first, 0)
		offset &= below - 1
		over, within := bits.Sub64(offset, span, 0)
		entry := index[(offset-over&(within-1))>>(shift&63)]
		near := keys[entry&^crowded>>1]
		slots[i] = entry + uint32(kernel.Bit(key >= near)+kernel.Bit(key > near))
		all |= entry
	}
	return all&crowded != 0
}
