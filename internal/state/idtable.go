package state

import (
	"bytes"
	"math/bits"

	"github.com/assay-eval/assay/internal/column"
)

// An idTable numbers ids from 0 in the order first seen.
type idTable struct {
	slots  []idSlot // open addressing, at most a quarter full so that probes seldom repeat
	keys   []uint64
	tags   [][]byte // as long as keys if tagged
	tagged bool
}

type idSlot struct {
	key    uint64
	number int // plus 1; 0 marks a free slot
}

func (t *idTable) reset() {
	// Partitions are alike, so the last one's count is the best guess.
	t.slots = column.Zeroed(t.slots, 1<<bits.Len(uint(4*len(t.keys)+15)))
	t.keys, t.tags, t.tagged = t.keys[:0], t.tags[:0], false
}

// slotOf uses the bits below those that chose the partition.
func slotOf(key uint64, slots int) int {
	slot, _ := bits.Mul64(Mix(key)<<groupCellBits, uint64(slots))
	return int(slot)
}

// find sets dst[i] to the number of the id at from+i.
func (t *idTable) find(dst []int, ids *IDs, from int) {
	if ids.ends != nil && !t.tagged {
		t.tagged, t.tags = true, column.Zeroed(t.tags, len(t.keys))
	}
	slots, tagged := t.slots, t.tagged
	for i, key := range ids.Keys[from:][:len(dst)] {
		at := slotOf(key, len(slots))
		s := slots[at]
		for s.number != 0 && (s.key != key || tagged && !bytes.Equal(t.tags[s.number-1], ids.tag(from+i))) {
			at = (at + 1) & (len(slots) - 1)
			s = slots[at]
		}
		if s.number == 0 {
			s.number = t.insert(at, key, ids.tag(from+i))
			slots = t.slots
		}
		dst[i] = s.number - 1
	}
}

func (t *idTable) insert(at int, key uint64, tag []byte) int {
	t.keys = append(t.keys, key)
	if t.tagged {
		t.tags = append(t.tags, tag)
	}
	t.slots[at] = idSlot{key, len(t.keys)}
	if 4*len(t.keys) > len(t.slots) {
		t.slots = column.Zeroed(t.slots, 2*len(t.slots))
		for i, key := range t.keys {
			at := slotOf(key, len(t.slots))
			for t.slots[at].number != 0 {
				at = (at + 1) & (len(t.slots) - 1)
			}
			t.slots[at] = idSlot{key, i + 1}
		}
	}
	return len(t.keys)
}

func (t *idTable) text(number int) string {
	if t.tagged {
		return idText(t.keys[number], t.tags[number])
	}
	return idText(t.keys[number], nil)
}
