package fill

import (
	"maps"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/wire"
)

// Save writes a set that was made by merging, and is settled.
func (s *Set) Save(w *wire.Writer) {
	w.Uint(uint64(s.Rows))
	for _, e := range s.ranges {
		w.Float(e.Lo)
		w.Float(e.Hi)
		w.Count(kernel.Bit(e.Fractions))
	}
	for _, st := range s.states {
		st.Save(w)
	}
	w.Count(len(s.settled))
	for _, value := range slices.Sorted(maps.Keys(s.settled)) {
		w.Bytes([]byte(value))
		s.settled[value].Save(w)
	}
}

// Load reads what Save wrote.
func (f *Filler) Load(r *wire.Reader) *Set { return f.load(r, len(f.plan.By) > 0) }

func (f *Filler) load(r *wire.Reader, sliced bool) *Set {
	s := NewSet(f.plan)
	s.Rows = int64(r.Count(math.MaxInt))
	for i := range s.ranges {
		s.ranges[i] = plan.ValueRange{Lo: r.Float(), Hi: r.Float(), Fractions: r.Count(1) == 1}
	}
	for _, st := range s.states {
		st.Load(r, &f.work)
	}
	mostSlices := 0
	if sliced {
		mostSlices = math.MaxInt
	}
	for n := r.Count(mostSlices); n > 0 && r.Err() == nil; n-- {
		key := string(r.Bytes(1 << 30))
		_, named := f.plan.By.ParseKey(key)
		r.Require(named && s.settled[key] == nil, "a slice comes twice, or has no proper name")
		s.putSlice(key, f.load(r, false))
	}
	return s
}
