package blocks

import (
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/totals"
	"github.com/assay-eval/assay/internal/wire"
)

// Sums is a totals.Sums for each block, in tables.
type Sums struct {
	Support
	// Tables has the weight and then each term. It is empty until there are rows.
	Tables []Table

	columns []int
	terms   []state.Term

	// What a window's merges overwrote.
	oldSupports []Support
	oldTables   []Table
}

// NewSums returns a state whose terms see the given score columns.
func NewSums(columns []int, terms []state.Term) *Sums { return &Sums{columns: columns, terms: terms} }

func (s *Sums) tables() []Table {
	if len(s.Tables) == 0 {
		s.Tables = column.Zeroed(s.Tables, 1+len(s.terms))
	}
	return s.Tables
}

// Add implements State.
func (s *Sums) Add(in *state.Input, w *state.Work) {
	s.add(in, in.Block, Count, &w.Scratch)
	tables := s.tables()
	tables[0].AddWeights(in.Block, in.Weight)
	rest := in.Block
	for b := w.Blocks(in, s.columns); b.Next(); rest = rest[len(b.Out):] {
		for i, term := range s.terms {
			tables[1+i].Add(rest[:len(b.Out)], term.Of(b.Rows, b.Out), b.Weight)
		}
	}
}

// Merge implements State.
func (s *Sums) Merge(other state.State, _ int64, _ *state.Work) {
	o := other.(*Sums)
	s.merge(&o.Support)
	for i := range o.Tables {
		s.tables()[i].Merge(&o.Tables[i])
	}
}

// Reset implements State.
func (s *Sums) Reset() {
	s.Support = Support{}
	s.Tables = s.Tables[:0]
	s.oldSupports = s.oldSupports[:0]
	s.oldTables = s.oldTables[:0]
}

// Mark implements Totals.
func (s *Sums) Mark(state.State, *totals.Journal) {
	s.oldSupports = append(s.oldSupports, s.Support)
	s.oldTables = append(s.oldTables, s.tables()...)
}

// Undo implements Totals.
func (s *Sums) Undo(state.State, *totals.Journal) {
	s.Support = totals.Pop(&s.oldSupports, 1)[0]
	copy(s.Tables, totals.Pop(&s.oldTables, len(s.Tables)))
}

// Save implements State.
func (s *Sums) Save(w *wire.Writer) {
	s.save(w)
	for i := range s.tables() {
		s.Tables[i].Save(w)
	}
}

// Load implements State.
func (s *Sums) Load(r *wire.Reader, _ *state.Work) {
	s.Support = loadSupport(r)
	for i := range s.tables() {
		s.Tables[i].Load(r)
	}
}
