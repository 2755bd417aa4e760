package totals

import (
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/state"
)

// SlicedSums is a Sums for each of many slices, in arrays by their codes.
type SlicedSums struct {
	columns []int
	terms   []state.Term
	rows    []uint64       // without weights
	weights []kernel.Sum   // of the others
	totals  [][]kernel.Sum // by term
}

// NewSlicedSums returns one whose terms see the given score columns.
func NewSlicedSums(columns []int, terms []state.Term) *SlicedSums {
	return &SlicedSums{columns: columns, terms: terms, totals: make([][]kernel.Sum, len(terms))}
}

// Lengthen returns a table of at least n elements, of which the new ones are zero.
func Lengthen[T any](table []T, n int) []T {
	if n <= len(table) {
		return table
	}
	return append(table, make([]T, n-len(table))...)
}

// Add takes rows whose codes are below slices. If all is not nil it gets them too, so that no term is computed twice.
func (s *SlicedSums) Add(in *state.Input, codes []uint32, slices int, all *Sums, w *state.Work) {
	if in.Weight == nil {
		s.rows = Lengthen(s.rows, slices)
		kernel.Count(s.rows, codes)
	} else {
		s.weights = Lengthen(s.weights, slices)
		kernel.AddAt(s.weights, codes, in.Weight)
	}
	if all != nil {
		all.weight.Merge(state.TotalWeight(in.Weight, in.Len))
	}
	for b := w.Blocks(in, s.columns); b.Next(); codes = codes[len(b.Out):] {
		for i, term := range s.terms {
			values := term.Of(b.Rows, b.Out)
			if all != nil {
				all.totals[i].Merge(kernel.Total(values, b.Weight))
			}
			s.totals[i] = Lengthen(s.totals[i], slices)
			kernel.AddAt(s.totals[i], codes[:len(b.Out)], weighted(b.Out, values, b.Weight))
		}
	}
}

// weighted returns the values times their weights, in dst if there are any.
func weighted(dst, values, weights []float64) []float64 {
	if weights == nil {
		return values
	}
	for i, weight := range weights {
		dst[i] = values[i] * weight
	}
	return dst
}

// Merge adds the totals of another that has the same codes.
func (s *SlicedSums) Merge(o *SlicedSums) {
	s.rows = Lengthen(s.rows, len(o.rows))
	for code, n := range o.rows {
		s.rows[code] += n
	}
	s.weights = Lengthen(s.weights, len(o.weights))
	mergeSums(&s.weights, o.weights)
	for i, totals := range o.totals {
		s.totals[i] = Lengthen(s.totals[i], len(totals))
		mergeSums(&s.totals[i], totals)
	}
}

// AddTo adds the totals of one slice to a state.
func (s *SlicedSums) AddTo(to *Sums, code int) {
	if code < len(s.rows) {
		to.weight.Add(float64(s.rows[code]))
	}
	if code < len(s.weights) {
		to.weight.Merge(s.weights[code])
	}
	for i, totals := range s.totals {
		if code < len(totals) {
			to.totals[i].Merge(totals[code])
		}
	}
}
