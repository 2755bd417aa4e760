package fill

import (
	"context"
	"math"
	"sync"

	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/wire"
)

// Save writes a set that was made by merging. Its slices need not be settled: they are filled and written a few at a time, in no set order.
func (s *Set) Save(p *plan.Plan, w *wire.Writer) {
	list := s.Slices()
	s.saveStates(w, len(list))
	var turn sync.Mutex
	buffers := sync.Pool{New: func() any { return &wire.Writer{Threads: 1} }}
	save := func(i int, slice *Set, _ state.Resources) error {
		out := buffers.Get().(*wire.Writer)
		defer buffers.Put(out)
		small := list[i].Rows <= mostBufferedRows
		if small {
			slice.saveAsSlice(out, list[i].Key)
		}
		turn.Lock()
		defer turn.Unlock()
		if small {
			w.Take(out)
		} else {
			slice.saveAsSlice(w, list[i].Key)
		}
		return w.Err()
	}
	w.Fail(EachSlice(context.Background(), p, s, list, w.Threads, save))
}

// A slice of up to mostBufferedRows is encoded beside others. A larger one is streamed, on all threads.
const mostBufferedRows = 1 << 16

func (s *Set) saveAsSlice(w *wire.Writer, key string) {
	w.Bytes([]byte(key))
	s.saveStates(w, 0)
}

// saveStates ends with the count of the slices that will follow.
func (s *Set) saveStates(w *wire.Writer, slices int) {
	w.Uint(uint64(s.Rows))
	for _, e := range s.ranges {
		w.Float(e.Lo)
		w.Float(e.Hi)
		w.Count(kernel.Bit(e.Fractions))
	}
	for _, st := range s.states {
		st.Save(w)
	}
	w.Count(slices)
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
