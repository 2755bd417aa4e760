package assay

import (
	"math/bits"

	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/state"
)

// recentGroups checks the claim that groups are adjacent, in bounded memory: it
// remembers the last most to 3·most groups, and for each whether it was sealed.
type recentGroups struct {
	most       int
	young, old groupMarks
	added      []uint32 // slots of young that the current batch filled
}

// groupMarks is a hash table with linear probing. A map took most of the time when groups were short.
type groupMarks struct {
	ids   []uint64
	marks []uint8 // 0 in an empty slot
	n     int
}

const (
	markOpen = 1 + iota
	markSealed
)

// find returns the slot that has id, or the empty one where it belongs.
func (t *groupMarks) find(id uint64) int {
	slot, _ := bits.Mul64(state.Mix(id), uint64(len(t.ids)))
	for t.marks[slot] != 0 && t.ids[slot] != id {
		if slot++; slot == uint64(len(t.ids)) {
			slot = 0
		}
	}
	return int(slot)
}

// note records a batch's stretches of equal ids. It returns the first whose group
// has a sealed stretch and another, and then records nothing.
func (r *recentGroups) note(verdicts []plan.Verdict, record bool) (row int, found bool) {
	young, old := &r.young, &r.old
	if young.ids == nil { // A batch adds up to most ids to fewer than most.
		young.ids, young.marks = make([]uint64, 3*r.most), make([]uint8, 3*r.most)
	}
	r.added = r.added[:0]
	for i := 0; i < len(verdicts) && !found; i++ {
		stretches := verdicts[i].Stretches
		for j, s := range stretches {
			slot := young.find(s.ID)
			before, now := young.marks[slot], uint8(markOpen)
			if before == 0 && old.n > 0 {
				before = old.marks[old.find(s.ID)]
			}
			if j > 0 && j < len(stretches)-1 {
				now = markSealed
			}
			if row, found = i*plan.ChunkLen+s.Row, before != 0 && max(before, now) == markSealed; found {
				break
			}
			if before == 0 && len(r.added) < r.most {
				young.ids[slot], young.marks[slot], r.added = s.ID, now, append(r.added, uint32(slot))
			}
		}
	}
	if found || !record {
		for _, slot := range r.added {
			young.marks[slot] = 0
		}
	} else if young.n += len(r.added); young.n >= r.most {
		clear(old.marks)
		old.n = 0
		*young, *old = *old, *young
	}
	return row, found
}
