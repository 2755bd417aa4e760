// Package totals holds the states whose size does not grow with the rows: sums, histograms and confusion counts.
package totals

import (
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/state"
)

// Sums keeps the total weight and the weighted totals of some terms.
type Sums struct {
	columns []int
	terms   []state.Term
	weight  kernel.Sum
	totals  []kernel.Sum
	spread  *spread // of the labels, if asked for
}

// NewSums returns a state whose terms see the given score columns.
func NewSums(columns []int, terms []state.Term, labelSpread bool) *Sums {
	s := &Sums{columns: columns, terms: terms, totals: make([]kernel.Sum, len(terms))}
	if labelSpread {
		s.spread = new(spread)
	}
	return s
}

// Add implements State.
func (s *Sums) Add(in *state.Input, w *state.Work) {
	s.weight.Merge(state.TotalWeight(in.Weight, in.Len))
	if len(s.terms) == 0 && s.spread == nil {
		return
	}
	for b := w.Blocks(in, s.columns); b.Next(); {
		for i, term := range s.terms {
			s.totals[i].Merge(kernel.Total(term.Of(b.Rows, b.Out), b.Weight))
		}
		if s.spread != nil {
			s.spread.merge(spreadOf(b.Rows.Label, b.Weight, b.Out))
		}
	}
}

// Merge implements State.
func (s *Sums) Merge(other state.State, _ int64, _ *state.Work) {
	o := other.(*Sums)
	s.weight.Merge(o.weight)
	mergeSums(&s.totals, o.totals)
	if s.spread != nil {
		s.spread.merge(*o.spread)
	}
}

// Reset implements State.
func (s *Sums) Reset() {
	clear(s.totals)
	s.weight = kernel.Sum{}
	if s.spread != nil {
		*s.spread = spread{}
	}
}

// Weight returns the total weight of the rows.
func (s *Sums) Weight() float64 { return s.weight.Value() }

// Total returns the weighted total of term i.
func (s *Sums) Total(i int) float64 { return s.totals[i].Value() }

// LabelSpread returns the weighted sum of the labels' squared distances from their mean.
func (s *Sums) LabelSpread() float64 { return s.spread.squares.Value() }
