// Package totals holds the states whose size does not grow with the rows: sums, histograms and confusion counts.
package totals

import (
	"slices"

	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/state"
)

// Sums keeps the total weight and the weighted totals of some terms.
type Sums struct {
	columns []int
	terms   []state.Term
	weight  kernel.Sum
	totals  []kernel.Sum
	spread  *spread  // of the labels, if asked for
	spreads []spread // by term, if any keeps one
}

// NewSums returns a state whose terms see the given score columns.
func NewSums(columns []int, terms []state.Term, labelSpread bool) *Sums {
	s := &Sums{columns: columns, terms: terms, totals: make([]kernel.Sum, len(terms))}
	if labelSpread {
		s.spread = new(spread)
	}
	if slices.ContainsFunc(terms, func(t state.Term) bool { return t.Keep == state.KeepSpread }) {
		s.spreads = make([]spread, len(terms))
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
			s.addTerm(i, term.Of(b.Rows, b.Out), b.Rows)
		}
		if s.spread != nil {
			s.spread.merge(spreadOf(b.Rows.Label, b.Weight, b.Out))
		}
	}
}

func (s *Sums) addTerm(i int, values []float64, r *state.Rows) {
	switch s.terms[i].Keep {
	case state.KeepSpread:
		s.spreads[i].merge(spreadOf(values, r.Weight, r.Spare))
	case state.KeepLargest:
		s.raise(i, largestOf(values, r.Weight))
	default:
		s.totals[i].Merge(kernel.Total(values, r.Weight))
	}
}

func largestOf(values, weights []float64) (largest float64) {
	if weights == nil {
		_, largest, _ = kernel.Bounds64(values)
		return largest
	}
	for i, v := range values {
		if v > largest && weights[i] > 0 {
			largest = v
		}
	}
	return largest
}

// raise keeps a term's largest value in the place of its total.
func (s *Sums) raise(i int, v float64) {
	if v > s.totals[i].Value() {
		s.totals[i] = kernel.Sum{}
		s.totals[i].Add(v)
	}
}

// Merge implements State.
func (s *Sums) Merge(other state.State, _ int64, _ *state.Work) {
	o := other.(*Sums)
	s.weight.Merge(o.weight)
	for i, term := range s.terms {
		switch term.Keep {
		case state.KeepSpread:
			s.spreads[i].merge(o.spreads[i])
		case state.KeepLargest:
			s.raise(i, o.totals[i].Value())
		default:
			s.totals[i].Merge(o.totals[i])
		}
	}
	if s.spread != nil {
		s.spread.merge(*o.spread)
	}
}

// Reset implements State.
func (s *Sums) Reset() {
	clear(s.totals)
	clear(s.spreads)
	s.weight = kernel.Sum{}
	if s.spread != nil {
		*s.spread = spread{}
	}
}

// Weight returns the total weight of the rows.
func (s *Sums) Weight() float64 { return s.weight.Value() }

// Total returns what is kept of term i.
func (s *Sums) Total(i int) float64 {
	if s.terms[i].Keep == state.KeepSpread {
		return s.spreads[i].squares.Value()
	}
	return s.totals[i].Value()
}

// LabelSpread returns the weighted sum of the labels' squared distances from their mean.
func (s *Sums) LabelSpread() float64 { return s.spread.squares.Value() }
