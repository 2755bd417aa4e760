package state

import (
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
)

// sumBlock rows of a few float64 columns fit the first-level cache.
const sumBlock = 1024

// Rows is a block of rows as a Term sees it. The slices are read-only.
type Rows struct {
	Label []float64 // nil if the metric reads no label
	Score []float64 // the column that a metric of one score reads
	// Scores holds each column of the model, for a metric that reads them all.
	Scores [][]float64
}

// A Term is a number per row, whose weighted total is kept.
type Term struct {
	// Name identifies the term: metrics that give the same name share one total.
	Name string
	// Of returns the term of each row, in out or in one of the slices of rows.
	Of func(rows *Rows, out []float64) []float64
}

// Sums keeps the total weight and the weighted totals of some terms.
type Sums struct {
	columns []int
	terms   []Term
	weight  kernel.Sum
	totals  []kernel.Sum
}

// NewSums returns a state whose terms see the given score columns.
func NewSums(columns []int, terms []Term) *Sums {
	return &Sums{columns: columns, terms: terms, totals: make([]kernel.Sum, len(terms))}
}

// Add implements State.
func (s *Sums) Add(in *Input, w *Work) {
	if in.Weight == nil {
		s.weight.Add(float64(in.Len))
	} else {
		s.weight.Merge(kernel.Total(in.Weight, nil))
	}
	if len(s.terms) == 0 {
		return
	}
	size := min(in.Len, sumBlock)
	buf := column.Take[float64](&w.Scratch, size*(2+len(s.columns)))
	w.wide = column.Resize(w.wide, len(s.columns))
	for from := 0; from < in.Len; from += size {
		to := min(from+size, in.Len)
		w.rows = Rows{Scores: w.wide}
		if in.Label.Kind != column.None {
			w.rows.Label = in.Label.Slice(from, to).Float64s(buf[size:])
		}
		for i, c := range s.columns {
			w.wide[i] = in.Scores[c].Slice(from, to).Float64s(buf[size*(2+i):])
			w.rows.Score = w.wide[i]
		}
		var weight []float64
		if in.Weight != nil {
			weight = in.Weight[from:to]
		}
		for i, term := range s.terms {
			s.totals[i].Merge(kernel.Total(term.Of(&w.rows, buf[:to-from]), weight))
		}
	}
	clear(w.wide)
	w.rows = Rows{}
}

// Merge implements State.
func (s *Sums) Merge(other State, _ int64, _ *Work) {
	o := other.(*Sums)
	s.weight.Merge(o.weight)
	for i, total := range o.totals {
		s.totals[i].Merge(total)
	}
}

// Weight returns the total weight of the rows.
func (s *Sums) Weight() float64 { return s.weight.Value() }

// Total returns the weighted total of term i.
func (s *Sums) Total(i int) float64 { return s.totals[i].Value() }
