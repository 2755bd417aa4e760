package job

import (
	"context"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/source"
)

// A Matrix is floats that lie row after row.
type Matrix struct {
	Cells column.Column
	Width int
}

func (m *Matrix) rows() int { return m.Cells.Len() / m.Width }

// columns copies it into scratch memory.
func (m *Matrix) columns(scratch *column.Scratch) []column.Column {
	if m.Cells.Kind == column.Float32 {
		return turn[uint32](m, scratch)
	}
	return turn[uint64](m, scratch)
}

func turn[Bits uint32 | uint64](m *Matrix, scratch *column.Scratch) []column.Column {
	rows := m.rows()
	step := (rows+15)&^15 | 16 // an odd number of cache lines, so that the columns do not crowd into one set
	turned := scratch.Column(m.Cells.Kind, step*m.Width)
	kernel.Transpose(column.As[Bits](turned), step, column.As[Bits](m.Cells), m.Width)
	columns := make([]column.Column, m.Width)
	for i := range columns {
		columns[i] = turned.Slice(i*step, i*step+rows)
	}
	return columns
}

func (f *Frame) turnMatrices(scratch *column.Scratch) {
	for i, field := range f.Fields {
		if field.Matrix != nil {
			f.Fields[i] = Field{Name: field.Name, Columns: field.Matrix.columns(scratch)}
		}
	}
}

// bandLen returns how many rows of the frame's matrices stay in cache from being turned to being read, or 0 to take all at once.
func (f *Frame) bandLen() int {
	const (
		bandBytes  = 2 << 20
		fewestRows = 1024 // so that the cost of a batch is small beside theirs
	)
	rows, rowBytes := 0, 0
	for _, field := range f.Fields {
		if m := field.Matrix; m != nil {
			rows = m.rows()
			rowBytes += m.Width * m.Cells.Kind.Width()
		}
	}
	if rows == 0 || f.Records != nil || !f.isEven(rows) {
		return 0
	}
	band := max(bandBytes/rowBytes, fewestRows) &^ 15
	if rows < 4*band {
		return 0
	}
	return band
}

// readBands gives the rows as a file's are given: the first band alone, and then the others on all cores.
func (f *Frame) readBands(ctx context.Context, c source.Options, add func(assay.Batch) error) error {
	if err := f.fetch(ctx); err != nil {
		return err
	}
	band := f.bandLen()
	if band == 0 { // The matrices have been turned since.
		return f.Rows().Read(ctx, c, add)
	}
	rows := f.Fields[slices.IndexFunc(f.Fields, func(field Field) bool { return field.Matrix != nil })].Matrix.rows()
	threads := parallel.Threads(c.Threads)
	if c.InOrder {
		threads = 1
	}
	scratches := make([]column.Scratch, threads)
	give := func(worker, from int) error {
		piece := f.slice(from, min(from+band, rows))
		piece.First = int64(from + 1)
		scratches[worker].Reset()
		piece.turnMatrices(&scratches[worker])
		b, shape, err := piece.batch(&c)
		if err != nil {
			return err
		}
		if from == 0 && c.Shape != nil {
			c.Shape(shape.Labels, shape.Preds)
		}
		return add(b)
	}
	if err := give(0, 0); err != nil {
		return err
	}
	return parallel.For(ctx, threads, (rows-1)/band, func(worker, i int) error { return give(worker, (i+1)*band) })
}
