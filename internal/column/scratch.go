package column

import "unsafe"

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
func (s *Scratch) Reset() {
	clear(s.strings.all[:s.strings.used]) // They may point into a caller's memory.
	s.words.used, s.strings.used = 0, 0
}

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

// Pick returns the given rows of c, in s. An absent column stays absent.
func (s *Scratch) Pick(c Column, rows []uint32) Column {
	if c.Kind == None {
		return c
	}
	out := c.With(s.Column(c.Kind, len(rows)))
	Gather(out, c, rows)
	if c.Missing != nil {
		out.Missing = Take[bool](s, len(rows))
		gather(out.Missing, c.Missing, rows)
	}
	return out
}

// Resize returns a slice of n elements of any content, reusing buf if it is large enough.
func Resize[T any](buf []T, n int) []T {
	if n > cap(buf) {
		return make([]T, n, n+n/8)
	}
	return buf[:n]
}

// Zeroed is Resize with the elements cleared.
func Zeroed[T any](buf []T, n int) []T {
	buf = Resize(buf, n)
	clear(buf)
	return buf
}
