package column

import (
	"iter"
	"sync"
	"unsafe"

	"github.com/assay-eval/assay/internal/kernel"
)

// Scratch hands out short-lived slices from memory that it reuses, so that a
// steady stream of batches allocates nothing. The zero value is ready.
type Scratch struct {
	words   pool[uint64]
	strings pool[string] // apart, since the collector must see their pointers
}

type pool[T any] struct {
	all  []T
	used int
}

func (p *pool[T]) take(n int) []T {
	if p.all == nil || p.used+n > len(p.all) {
		// Earlier slices keep the old memory. Growing past used makes the next round fit.
		p.all = make([]T, max(p.used+n, 2*len(p.all)))
	}
	p.used += n
	return p.all[p.used-n : p.used : p.used]
}

// Reset takes back every slice handed out.
func (s *Scratch) Reset() { s.Rewind([2]int{}) }

// Take returns n elements of any content, valid until Reset.
func Take[T Element](s *Scratch, n int) []T {
	return As[T](s.Column(kindOf[T](), n))
}

// Column returns n rows of any content, valid until Reset.
func (s *Scratch) Column(k Kind, n int) Column {
	if k == String {
		return Of(s.strings.take(n))
	}
	words := s.words.take((n*k.Width() + 7) / 8)
	return Column{Kind: k, data: unsafe.Pointer(unsafe.SliceData(words)), n: n}
}

// Like is Column for rows of c's kind, with its name and any dictionary, unit or scale. None is missing.
func (s *Scratch) Like(c Column, n int) Column {
	c.data = s.Column(c.Kind, n).data
	c.n = n
	c.Missing = nil
	return c
}

// Pick returns the given rows of c, in s. An absent column stays absent.
func (s *Scratch) Pick(c Column, rows []uint32) Column {
	if c.Kind == None {
		return c
	}
	out := s.Like(c, len(rows))
	Gather(out, c, rows)
	if c.Missing != nil {
		out.Missing = Take[bool](s, len(rows))
		kernel.Pick(out.Missing, c.Missing, rows)
	}
	return out
}

// Used returns a mark for Rewind.
func (s *Scratch) Used() [2]int { return [2]int{s.words.used, s.strings.used} }

// Rewind takes back the slices handed out since Used gave the mark.
func (s *Scratch) Rewind(mark [2]int) {
	clear(s.strings.all[mark[1]:s.strings.used]) // They may point into a caller's memory.
	s.words.used = mark[0]
	s.strings.used = mark[1]
}

// RowsByKey yields each key below n that some row has, with those rows in order.
func (s *Scratch) RowsByKey(keys []uint32, n int) iter.Seq2[int, []uint32] {
	next := Take[uint32](s, n+1)
	rows := Take[uint32](s, len(keys))
	clear(next)
	kernel.Count(next[1:], keys)
	for key := range n {
		next[key+1] += next[key]
	}
	var block [512]uint32
	for from := 0; from < len(keys); from += len(block) {
		places := block[:copy(block[:], keys[from:])]
		kernel.Claim(next, places)
		for i, at := range places {
			rows[at] = uint32(from + i)
		}
	}
	return func(yield func(int, []uint32) bool) {
		var from uint32
		for key, to := range next[:n] {
			if to > from && !yield(key, rows[from:to]) {
				return
			}
			from = to
		}
	}
}

// Widen returns the values of a numeric column: its own memory if they are float64 already, or else a copy in s.
// An absent column gives nil.
func (s *Scratch) Widen(c Column) []float64 {
	switch c.Kind {
	case None:
		return nil
	case Float64:
		return As[float64](c)
	}
	return c.Float64s(Take[float64](s, c.Len()))
}

var scratches = sync.Pool{New: func() any { return new(Scratch) }}

// WithScratch lends one, to a goroutine that has none of its own.
func WithScratch(use func(*Scratch) error) error {
	s := scratches.Get().(*Scratch)
	defer scratches.Put(s)
	defer s.Reset()
	return use(s)
}
