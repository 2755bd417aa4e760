package adjacency

// A Stretch is the first row of some with one group id.
type Stretch struct {
	ID  uint64
	Row int
}

// Recent checks the claim that groups are adjacent, in bounded memory: it
// remembers the last most to 3·most groups, and for each whether it was sealed.
type Recent struct {
	most       int
	young, old markTable
	added      []uint32 // slots of young that the current batch filled
}

// NewRecent returns one that suits a memory cap.
func NewRecent(capBytes int64) *Recent {
	return &Recent{most: int(max(min(capBytes/1024, 1<<19), 1<<10))}
}

// Note looks at the stretches of each of a batch's chunks, and records them if asked to.
// It returns the first whose group has a sealed stretch and another, and then records nothing.
func (r *Recent) Note(chunks [][]Stretch, record bool) (chunk, row int, found bool) {
	if r.young.ids == nil {
		r.young.allocate(3 * r.most) // A batch adds up to most ids to fewer than most.
	}
	r.added = r.added[:0]
	for chunk, stretches := range chunks {
		if i := r.add(stretches); i >= 0 {
			r.takeBack()
			return chunk, stretches[i].Row, true
		}
	}
	if record {
		r.keep()
	} else {
		r.takeBack()
	}
	return 0, 0, false
}

// add returns the first stretch that reopens a group, or -1.
func (r *Recent) add(stretches []Stretch) int {
	for i, s := range stretches {
		slot := r.young.find(s.ID)
		before := r.young.marks[slot]
		if before == unseen && r.old.n > 0 {
			before = r.old.marks[r.old.find(s.ID)]
		}
		now := markOf(i, len(stretches))
		if reopens(before, now) {
			return i
		}
		if before == unseen && len(r.added) < r.most {
			r.young.put(slot, s.ID, now)
			r.added = append(r.added, uint32(slot))
		}
	}
	return -1
}

func (r *Recent) takeBack() {
	for _, slot := range r.added {
		r.young.marks[slot] = unseen
	}
}

func (r *Recent) keep() {
	r.young.n += len(r.added)
	if r.young.n < r.most {
		return
	}
	clear(r.old.marks)
	r.old.n = 0
	r.young, r.old = r.old, r.young
}
