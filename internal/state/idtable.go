package state

import (
	"math/bits"

	"github.com/assay-eval/assay/internal/column"
)

// An idTable numbers ids from 0 in the order first seen.
type idTable struct {
	// slots hold a number plus 1, or 0 if free. They are at most an eighth full, so that nearly every id is in its first.
	slots []uint32
	shift uint
	ids   IDs
	// tagged says that ids has a tag for each key.
	tagged bool
}

// reset readies the table for some lookups. Partitions are alike, so the last one's
// count of ids is the best guess; many lookups repay a table that is emptier still.
func (t *idTable) reset(lookups int) {
	t.resize(1 << bits.Len(uint(max(8*t.len(), min(lookups/2, 1<<14))+15)))
	t.ids = IDs{Keys: t.ids.Keys[:0], ends: t.ids.ends[:0], tags: t.ids.tags[:0]}
	t.tagged = false
}

func (t *idTable) resize(slots int) {
	t.slots = column.Zeroed(t.slots, slots)
	t.shift = uint(65 - bits.Len(uint(slots)))
}

func (t *idTable) len() int { return len(t.ids.Keys) }

// slotOf uses the bits below those that chose the partition.
func slotOf(key uint64, shift uint) uint64 { return Mix(key) << groupCellBits >> (shift & 63) }

// find sets dst[i] to the number of the id at from+i.
func (t *idTable) find(dst []uint32, ids *IDs, from int) {
	if ids.ends != nil && !t.tagged {
		t.tagged, t.ids.ends = true, column.Zeroed(t.ids.ends, t.len())
	}
	keys := ids.Keys[from:][:len(dst)]
	for i := 0; i < len(dst); i++ {
		if !t.tagged {
			i += findKnown(dst[i:], keys[i:], t.slots, t.ids.Keys, t.shift)
		}
		if i < len(dst) {
			dst[i] = t.probe(keys[i], ids.tag(from+i))
		}
	}
}

// findKnown is find for as long as each key is in its first slot, and returns how long that is.
//
//go:noinline
func findKnown(dst []uint32, keys []uint64, slots []uint32, known []uint64, shift uint) int {
	dst = dst[:len(keys)]
	for i, key := range keys {
		number := slots[slotOf(key, shift)] - 1
		if uint(number) >= uint(len(known)) || known[number] != key {
			return i
		}
		dst[i] = number
	}
	return len(keys)
}

func (t *idTable) probe(key uint64, tag []byte) uint32 {
	at := slotOf(key, t.shift)
	mask := uint64(len(t.slots) - 1)
	for ; t.slots[at] != 0; at = (at + 1) & mask {
		number := t.slots[at] - 1
		if t.ids.Keys[number] == key && (!t.tagged || string(t.ids.tag(int(number))) == string(tag)) {
			return number
		}
	}
	t.ids.Keys = append(t.ids.Keys, key)
	if t.tagged {
		t.ids.tags = append(t.ids.tags, tag...)
		t.ids.ends = append(t.ids.ends, uint32(len(t.ids.tags)))
	}
	t.slots[at] = uint32(t.len())
	if 8*t.len() > len(t.slots) {
		t.grow()
	}
	return uint32(t.len() - 1)
}

func (t *idTable) grow() {
	t.resize(2 * len(t.slots))
	for i, key := range t.ids.Keys {
		at := slotOf(key, t.shift)
		for t.slots[at] != 0 {
			at = (at + 1) & uint64(len(t.slots)-1)
		}
		t.slots[at] = uint32(i + 1)
	}
}

func (t *idTable) text(number int) string {
	if t.tagged {
		return idText(t.ids.Keys[number], t.ids.tag(number))
	}
	return idText(t.ids.Keys[number], nil)
}
