// Package park keeps copies of batches under a memory cap, until they are needed again.
package park

import (
	"cmp"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/exchange"
)

// A Batch is one that waits. Many goroutines may read it.
type Batch struct {
	Len int

	outline assay.Batch // its position, and lists of the right lengths
	tape    *exchange.Tape
	columns []stored // as columnsOf lists them, and then the marks
}

// The places of some columns, for Column. FirstPred holds only if there is one label.
const (
	Label     = 0
	FirstPred = 4
)

// A batch's marks are Keep, Judgements and DocOrder.
const marks = 3

// columnsOf lists the places of a batch's columns. The last of b.Columns is the last of all.
func columnsOf(b *assay.Batch) []*assay.Column {
	all := []*assay.Column{&b.Label, &b.Weight, &b.Group, &b.Shows}
	for _, list := range []*[]assay.Column{&b.Labels, &b.Pred, &b.Columns} {
		*list = slices.Clone(*list)
		for i := range *list {
			all = append(all, &(*list)[i])
		}
	}
	return all
}

// New copies a batch of n rows.
func New(pool *exchange.Pool, b assay.Batch, n int, s *column.Scratch) (*Batch, error) {
	p := &Batch{Len: n, tape: pool.NewTape()}
	for _, place := range columnsOf(&b) {
		p.columns = append(p.columns, store(p.tape, column.Unwrap(*place), s))
		*place = assay.Column{}
	}
	for _, c := range []column.Column{column.Optional(b.Keep), column.Optional(b.Judgements), column.Optional(b.DocOrder)} {
		p.columns = append(p.columns, store(p.tape, c, s))
	}
	p.outline = assay.Batch{Labels: b.Labels, Pred: b.Pred, Columns: b.Columns, Position: b.Position}
	return p, p.tape.Close()
}

// Picked returns some rows of a batch, in s.
func Picked(b assay.Batch, rows []uint32, s *column.Scratch) assay.Batch {
	for _, place := range columnsOf(&b) {
		*place = assay.Column(column.Wrap(s.Pick(column.Unwrap(*place), rows)))
	}
	b.Keep = column.AsOptional[bool](s.Pick(column.Optional(b.Keep), rows))
	b.Judgements = column.AsOptional[assay.Judgement](s.Pick(column.Optional(b.Judgements), rows))
	b.DocOrder = column.AsOptional[uint32](s.Pick(column.Optional(b.DocOrder), rows))
	return b
}

// Position returns the batch's.
func (p *Batch) Position() assay.Position { return p.outline.Position }

// ComparePositions orders batches as the input has them.
func ComparePositions(a, b assay.Position) int {
	return cmp.Or(cmp.Compare(a.Order, b.Order), cmp.Compare(a.Row, b.Row))
}

// Column returns rows [from, to) of the column at some place, in s.
func (p *Batch) Column(place, from, to int, s *column.Scratch) (column.Column, error) {
	return p.columns[place].load(p.tape, from, to, s)
}

// LastColumn is Column for the last of the batch's Columns.
func (p *Batch) LastColumn(from, to int, s *column.Scratch) (column.Column, error) {
	return p.Column(len(p.columns)-marks-1, from, to, s)
}

// Load returns the batch, in s.
func (p *Batch) Load(s *column.Scratch) (assay.Batch, error) { return p.LoadWithout(nil, s) }

// LoadWithout leaves empty those of the batch's Columns that are marked.
func (p *Batch) LoadWithout(unwanted []bool, s *column.Scratch) (assay.Batch, error) {
	b := p.outline
	loaded := make([]column.Column, len(p.columns))
	firstNamed := len(loaded) - marks - len(b.Columns)
	for k := range loaded {
		if i := k - firstNamed; i >= 0 && i < len(unwanted) && unwanted[i] {
			continue
		}
		var err error
		loaded[k], err = p.Column(k, 0, p.Len, s)
		if err != nil {
			return b, err
		}
	}
	for k, place := range columnsOf(&b) {
		*place = assay.Column(column.Wrap(loaded[k]))
	}
	loaded = loaded[len(loaded)-marks:]
	b.Keep = column.AsOptional[bool](loaded[0])
	b.Judgements = column.AsOptional[assay.Judgement](loaded[1])
	b.DocOrder = column.AsOptional[uint32](loaded[2])
	return b, nil
}

// Free gives back the memory of a batch that is read no more.
func (p *Batch) Free() { p.tape.Free() }
