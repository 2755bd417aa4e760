package adjacency

import (
	"math/bits"

	"github.com/assay-eval/assay/internal/groupid"
)

// A mark is what is known of a group.
type mark uint8

const (
	unseen mark = iota
	markOpen
	markSealed
)

// markOf returns the mark of the i-th of a chunk's stretches. The first and the last may go on in other chunks.
func markOf(i, stretches int) mark {
	if i > 0 && i < stretches-1 {
		return markSealed
	}
	return markOpen
}

// reopens reports whether a group has a sealed stretch and another.
func reopens(before, now mark) bool { return before != unseen && max(before, now) == markSealed }

// A markTable is a hash table of group ids, with linear probing. A map took most of the time when groups were short.
type markTable struct {
	ids   []uint64
	marks []mark
	n     int
}

func (t *markTable) allocate(slots int) {
	t.ids = make([]uint64, slots)
	t.marks = make([]mark, slots)
}

// find returns the slot that has id, or the empty one where it belongs.
func (t *markTable) find(id uint64) int {
	slot, _ := bits.Mul64(groupid.Mix(id), uint64(len(t.ids)))
	for t.marks[slot] != unseen && t.ids[slot] != id {
		slot++
		if slot == uint64(len(t.ids)) {
			slot = 0
		}
	}
	return int(slot)
}

func (t *markTable) put(slot int, id uint64, m mark) {
	t.ids[slot] = id
	t.marks[slot] = m
}

func (t *markTable) grow() {
	old := *t
	t.allocate(max(4*len(old.ids), 256))
	for i, m := range old.marks {
		if m != unseen {
			t.put(t.find(old.ids[i]), old.ids[i], m)
		}
	}
}
