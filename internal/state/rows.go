package state

import (
	"math"

	"github.com/assay-eval/assay/internal/column"
)

// Rows is a block of rows as a Term sees it. The slices are read-only.
type Rows struct {
	Label []float64 // nil if the metric reads no label
	// WholeLabels, if set, says that none has a fraction.
	WholeLabels bool
	Score       []float64 // the column that a metric of one score reads
	// Scores holds each column of the model, for a metric that reads them all.
	Scores [][]float64
	// Labels holds each column of a multi-label target, and is empty for any other. A label that a row lacks is NaN.
	Labels [][]float64
	// Weight is nil for weights of 1. A term is weighted after it is computed, and so seldom needs it.
	Weight []float64
	// Spare is as long as the block, and for the term's own use.
	Spare []float64
}

// Blocks steps through an input in blocks of float64 columns that stay in cache.
type Blocks struct {
	Rows   *Rows
	Weight []float64 // nil means 1
	Out    []float64 // as long as the block, for the reader's own use
	from   int

	in      *Input
	columns []int
	buf     []float64
	to      int
	size    int
}

// Blocks returns a cursor before the first block of an input, with some of its score columns.
func (w *Work) Blocks(in *Input, columns []int) Blocks {
	width := 2 + len(columns) + len(in.Labels)
	size := min(in.Len, 1024, max(1<<16/width&^15, 16))
	w.rows = Rows{Scores: column.Resize(w.rows.Scores, len(columns)), Labels: column.Resize(w.rows.Labels, len(in.Labels))}
	return Blocks{Rows: &w.rows, in: in, columns: columns, size: size, buf: column.Take[float64](&w.Scratch, size*(width+1))}
}

// Next moves to the next block, and reports whether there is one.
func (b *Blocks) Next() bool {
	r := b.Rows
	if b.to == b.in.Len {
		// They may refer to the caller's memory.
		clear(r.Scores)
		clear(r.Labels)
		r.Label, r.Score, r.Weight = nil, nil, nil
		return false
	}
	b.from = b.to
	b.to = min(b.to+b.size, b.in.Len)
	buf := b.buf
	widen := func(c column.Column) []float64 {
		buf = buf[b.size:]
		return c.Slice(b.from, b.to).Float64s(buf)
	}
	b.Out = buf[:b.to-b.from]
	r.Spare = buf[len(buf)-b.size:][:len(b.Out)]
	if b.in.Label.Kind != column.None {
		r.Label, r.WholeLabels = widen(b.in.Label), b.in.Label.Kind == column.Uint8
	}
	for i, c := range b.in.Labels {
		r.Labels[i] = widen(c)
		if c.Missing != nil {
			r.Labels[i] = withGaps(buf, r.Labels[i], c.Missing[b.from:b.to])
		}
	}
	for i, c := range b.columns {
		r.Scores[i] = widen(b.in.Scores[c])
		r.Score = r.Scores[i]
	}
	if b.in.Weight != nil {
		b.Weight = b.in.Weight[b.from:b.to]
		r.Weight = b.Weight
	}
	return true
}

// withGaps returns labels, in the start of buf, with NaN for those that are missing.
func withGaps(buf, labels []float64, missing []bool) []float64 {
	buf = buf[:copy(buf, labels)]
	for i, gone := range missing {
		if gone {
			buf[i] = math.NaN()
		}
	}
	return buf
}

// Labelled returns the rows in which a column of a multi-label target has a label.
func Labelled(label column.Column, s *column.Scratch) []uint32 {
	rows := column.Take[uint32](s, label.Len())[:0]
	for i, gone := range label.Missing {
		if !gone {
			rows = append(rows, uint32(i))
		}
	}
	return rows
}

// A Term is a number per row, whose weighted total is kept.
type Term struct {
	// Name identifies the term: metrics that give the same name share one total.
	Name string
	// Of returns the term of each row, in out or in one of the slices of rows.
	Of func(rows *Rows, out []float64) []float64
	// Keep, if set, is what is kept in place of the total.
	Keep Summary
}

// A Summary is what is kept of a term.
type Summary uint8

// The summaries.
const (
	KeepTotal   Summary = iota
	KeepSpread          // the weighted squared distances from the mean
	KeepLargest         // among 0 and the rows with weight
)

// Derive returns a term of each row as a column, in w's scratch memory.
func Derive(term Term, columns []int, in *Input, w *Work) column.Column {
	values := column.Take[float64](&w.Scratch, in.Len)
	for b := w.Blocks(in, columns); b.Next(); {
		copy(values[b.from:], term.Of(b.Rows, b.Out))
	}
	return column.Of(values)
}

// PickSlices appends to dst the codes of some rows under each slicing.
func PickSlices(dst, slices [][]uint32, rows []uint32, s *column.Scratch) [][]uint32 {
	for _, codes := range slices {
		dst = append(dst, column.As[uint32](s.Pick(column.Of(codes), rows)))
	}
	return dst
}

// PickBlocks returns the blocks of some rows. nil stays nil.
func PickBlocks(block []uint8, rows []uint32, s *column.Scratch) []uint8 {
	if block == nil {
		return nil
	}
	return s.Pick(column.Of(block), rows).Bytes()
}
