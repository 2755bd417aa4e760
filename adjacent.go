package assay

import (
	"github.com/assay-eval/assay/internal/plan"
)

// recentGroups checks the claim that groups are adjacent, in bounded memory: it
// remembers the last most to 3·most groups, and for each whether it was sealed.
type recentGroups struct {
	most       int
	young, old plan.IDMarks
	added      []uint32 // slots of young that the current batch filled
}

// note records a batch's stretches of equal ids. It returns the first whose group
// has a sealed stretch and another, and then records nothing.
func (r *recentGroups) note(verdicts []plan.Verdict, record bool) (row int, found bool) {
	young, old := &r.young, &r.old
	if young.IDs == nil { // A batch adds up to most ids to fewer than most.
		young.IDs = make([]uint64, 3*r.most)
		young.Marks = make([]uint8, 3*r.most)
	}
	r.added = r.added[:0]
	for i := 0; i < len(verdicts) && !found; i++ {
		stretches := verdicts[i].Stretches
		for j, s := range stretches {
			slot := young.Find(s.ID)
			before := young.Marks[slot]
			now := plan.MarkOf(j, len(stretches))
			if before == 0 && old.N > 0 {
				before = old.Marks[old.Find(s.ID)]
			}
			row = i*plan.ChunkLen + s.Row
			found = plan.Reopens(before, now)
			if found {
				break
			}
			if before == 0 && len(r.added) < r.most {
				young.IDs[slot] = s.ID
				young.Marks[slot] = now
				r.added = append(r.added, uint32(slot))
			}
		}
	}
	if found || !record {
		for _, slot := range r.added {
			young.Marks[slot] = 0
		}
	} else if young.N += len(r.added); young.N >= r.most {
		clear(old.Marks)
		old.N = 0
		*young, *old = *old, *young
	}
	return row, found
}
