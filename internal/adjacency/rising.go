package adjacency

import (
	"slices"
	"sort"
	"sync"

	"github.com/assay-eval/assay/internal/column"
)

// rising holds chunks whose ids rise, for as long as no two overlap. No group of
// theirs can then have come again, which takes no look-up of an id to know.
type rising struct {
	sync.Mutex
	spans []span // in order
	ended bool   // The ids have gone to the tables, as all later ones do.
}

// A span is the ids of a chunk's stretches.
type span struct {
	first, last uint64
	ids         []uint64 // nil if they are all from first to last
}

// farthestBack bounds the spans that move up for one that comes late.
const farthestBack = 1 << 14

// add reports whether a chunk's ids fit among those so far, and keeps them if so.
func (r *rising) add(ids []uint64) bool {
	if r.ended || !rises(ids) {
		return false
	}
	s := span{first: ids[0], last: ids[len(ids)-1]}
	// Two chunks may share an end, since neither seals that group.
	at := sort.Search(len(r.spans), func(i int) bool { return r.spans[i].last > s.first })
	if at < len(r.spans) && r.spans[at].first < s.last || len(r.spans)-at > farthestBack {
		return false
	}
	if s.last-s.first >= uint64(len(ids)) {
		s.ids = slices.Clone(ids)
	}
	r.spans = slices.Insert(r.spans, at, s)
	return true
}

func rises(ids []uint64) bool {
	for i := 1; i < len(ids); i++ {
		if ids[i] <= ids[i-1] {
			return false
		}
	}
	return true
}

// end gives visit the ids of each chunk, and takes no more.
func (r *rising) end(visit func(ids []uint64)) {
	var all []uint64
	for _, s := range r.spans {
		if s.ids == nil {
			all = column.Resize(all, int(s.last-s.first)+1)
			for i := range all {
				all[i] = s.first + uint64(i)
			}
			s.ids = all
		}
		visit(s.ids)
	}
	r.spans = nil
	r.ended = true
}
