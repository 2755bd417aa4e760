package assay

import "github.com/assay-eval/assay/internal/plan"

// recentGroups checks the claim that groups are adjacent, in bounded memory: it
// remembers the last most to 2·most groups, and for each whether it was sealed.
type recentGroups struct {
	most       int
	young, old map[uint64]bool
}

// note records a batch's stretches of equal ids. It returns the first whose group
// has a sealed stretch and another, and then records nothing.
func (r *recentGroups) note(verdicts []plan.Verdict, record bool) (row int, found bool) {
	if r.young == nil {
		r.young = map[uint64]bool{}
	}
	var added []uint64
	for i := 0; i < len(verdicts) && !found; i++ {
		stretches := verdicts[i].Stretches
		for j, s := range stretches {
			sealed, seen := r.young[s.ID]
			if !seen {
				sealed, seen = r.old[s.ID]
			}
			inner := j > 0 && j < len(stretches)-1
			if row, found = i*plan.ChunkLen+s.Row, seen && (sealed || inner); found {
				break
			}
			if !seen && len(added) < r.most {
				r.young[s.ID], added = inner, append(added, s.ID)
			}
		}
	}
	for i := 0; i < len(added) && (found || !record); i++ {
		delete(r.young, added[i])
	}
	if len(r.young) >= r.most {
		clear(r.old)
		r.young, r.old = r.old, r.young
	}
	return row, found
}
