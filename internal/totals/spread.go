package totals

import (
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/state"
)

// A spread is the weighted squared distances of some values from their mean.
// The mean is kept as an offset from one of the values, so that values such as
// 1e9 ± 1 lose no digits, and equal values have a spread of exactly 0.
type spread struct {
	weight, squares kernel.Sum
	origin          float64
	offsets         kernel.Sum // weighted, from origin
}

// spreadOf uses scratch, which is as long as x.
func spreadOf(x, weight, scratch []float64) spread {
	heaviest := 0
	for i, w := range weight {
		if w > weight[heaviest] {
			heaviest = i
		}
	}
	s := spread{weight: state.TotalWeight(weight, len(x)), origin: x[heaviest]}
	if s.weight.Value() == 0 {
		return spread{}
	}
	for i, v := range x {
		scratch[i] = v - s.origin
	}
	s.offsets = kernel.Total(scratch, weight)
	mean := s.mean()
	for i, d := range scratch {
		scratch[i] = (d - mean) * (d - mean)
	}
	s.squares = kernel.Total(scratch, weight)
	return s
}

func (s *spread) mean() float64 { return s.offsets.Value() / s.weight.Value() }

func (s *spread) merge(o spread) {
	if o.weight.Value() > s.weight.Value() { // The heavier origin is the nearer to the mean.
		*s, o = o, *s
	}
	a := s.weight.Value()
	b := o.weight.Value()
	if b == 0 {
		return
	}
	shift := o.origin - s.origin
	gap := shift + (o.mean() - s.mean())
	s.squares.Merge(o.squares)
	s.squares.Add(float64(gap * gap * (a / (a + b) * b)))
	s.offsets.Merge(o.offsets)
	s.offsets.Add(float64(shift * b))
	s.weight.Merge(o.weight)
}
