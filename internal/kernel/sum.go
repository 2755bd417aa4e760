package kernel

// A Sum is a compensated total: it carries the rounding error of every
// addition, so its value hardly depends on the order of the terms.
type Sum struct{ hi, lo float64 }

// Add adds x.
func (s *Sum) Add(x float64) { *s = s.plus(x) }

// plus takes no pointer, so that a loop can keep the total in registers.
func (s Sum) plus(x float64) Sum {
	hi := s.hi + x
	seen := hi - s.hi
	return Sum{hi, s.lo + ((s.hi - (hi - seen)) + (x - seen))}
}

// Merge adds another total.
func (s *Sum) Merge(o Sum) {
	s.Add(o.hi)
	s.lo += o.lo
}

// SumOf is the inverse of Parts.
func SumOf(hi, lo float64) Sum { return Sum{hi, lo} }

// Parts returns two numbers that add up to the total.
func (s Sum) Parts() (hi, lo float64) { return s.hi, s.lo }

// Negated returns the total with its sign changed.
func (s Sum) Negated() Sum { return Sum{-s.hi, -s.lo} }

// Value returns the total.
func (s Sum) Value() float64 { return s.hi + s.lo }

// lanes are eight independent totals; element i goes to lane i mod 8.
type lanes struct{ hi, lo [8]float64 }

// shortSum is the length up to which lanes cost more to join than they save.
const shortSum = 48

// Total returns the sum of x[i]·w[i]. A nil w means weights of 1.
func Total(x, w []float64) Sum {
	if w == nil && len(x) <= shortSum {
		var s Sum
		for _, v := range x {
			s = s.plus(v)
		}
		return s
	}
	var l lanes
	if w != nil {
		w = w[:len(x)]
	}
	n := bulk(len(x), 8)
	if n > 0 {
		sumAVX2(&l, x[:n], w)
	}
	if w != nil {
		w = w[n:]
	}
	sumGo(&l, x[n:], w)
	var s Sum
	for i := range min(len(x), 8) {
		s = s.plus(l.hi[i])
		s.lo += l.lo[i]
	}
	return s
}

func sumGo(l *lanes, x, w []float64) {
	for i, v := range x {
		if w != nil {
			v = float64(v * w[i])
		}
		s := Sum{l.hi[i&7], l.lo[i&7]}.plus(v)
		l.hi[i&7], l.lo[i&7] = s.hi, s.lo
	}
}
