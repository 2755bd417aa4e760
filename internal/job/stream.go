package job

import (
	"context"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/arrow"
	"github.com/assay-eval/assay/source"
)

// pieceBytes bounds the copies that are made of a frame's Arrow columns. A frame that would take more goes in pieces.
const pieceBytes = 32 << 20

// StreamRows returns the rows of some records. next gives nil after the last.
func StreamRows(next func() (*arrow.Record, error)) Rows {
	read := func(ctx context.Context, c source.Options, add func(assay.Batch) error) error {
		s := frameStream{columns: c, add: add, first: 1}
		defer s.dictionaries.Release()
		for ctx.Err() == nil {
			record, err := next()
			if record == nil {
				return err
			}
			err = s.passInPieces(ctx, &Frame{Records: []*arrow.Record{record}})
			record.Release()
			if err != nil {
				return err
			}
		}
		return ctx.Err()
	}
	return Rows{Again: func() bool { return false }, Read: read, source: streamSource(next)}
}

// InPieces returns the rows of a frame in several batches, if one would take much memory to convert. Others stay as they are.
func (r Rows) InPieces() Rows {
	f := r.frame
	if f != nil && f.bandLen() > 0 {
		r.Whole = false
		r.Read = f.readBands
		return r
	}
	if f == nil || f.pieceLen() == 0 {
		return r
	}
	r.Whole = false
	r.Read = func(ctx context.Context, c source.Options, add func(assay.Batch) error) error {
		if err := f.fetch(ctx); err != nil {
			return err
		}
		s := frameStream{columns: c, add: add, first: 1}
		defer s.dictionaries.Release()
		return s.passInPieces(ctx, f)
	}
	return r
}

// pieceLen returns how many of the frame's rows to convert at a time, or 0 for all.
func (f *Frame) pieceLen() int {
	var bytes int64
	for _, r := range f.Records {
		bytes += r.CopiedBytes()
	}
	if bytes <= pieceBytes || !f.isEven(f.Records[0].Len) {
		return 0
	}
	pieces := (bytes-1)/pieceBytes + 1
	return int(int64(f.Records[0].Len-1)/pieces + 1)
}

// isEven reports whether all columns have some rows. If not, one batch shows which are at fault.
func (f *Frame) isEven(rows int) bool {
	for _, field := range f.Fields {
		if field.Matrix != nil && field.Matrix.rows() != rows {
			return false
		}
		for _, c := range field.Columns {
			if c.CheckLen(rows) != nil {
				return false
			}
		}
	}
	return !slices.ContainsFunc(f.Records, func(r *arrow.Record) bool { return r.Len != rows })
}

// slice returns rows [from, to), whose records are to be released.
func (f *Frame) slice(from, to int) *Frame {
	piece := &Frame{Fields: slices.Clone(f.Fields)}
	for i, field := range f.Fields {
		piece.Fields[i].Columns = nil
		if m := field.Matrix; m != nil {
			piece.Fields[i].Matrix = &Matrix{m.Cells.Slice(from*m.Width, to*m.Width), m.Width}
		}
		for _, c := range field.Columns {
			piece.Fields[i].Columns = append(piece.Fields[i].Columns, c.Slice(from, to))
		}
	}
	for _, r := range f.Records {
		piece.Records = append(piece.Records, r.Slice(from, to))
	}
	return piece
}

// A frameStream passes on frames that have records as batches.
type frameStream struct {
	columns      source.Options
	add          func(assay.Batch) error
	first        int64 // the number of the next row
	widths       []int // of the labels and scores so far
	dictionaries arrow.Dictionaries
}

func (s *frameStream) passInPieces(ctx context.Context, f *Frame) error {
	step := f.pieceLen()
	if step == 0 {
		return s.pass(f)
	}
	rows := f.Records[0].Len
	for from := 0; from < rows && ctx.Err() == nil; from += step {
		piece := f.slice(from, min(from+step, rows))
		err := s.pass(piece)
		for _, r := range piece.Records {
			r.Release()
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (s *frameStream) pass(f *Frame) error {
	f.First = s.first
	for _, r := range f.Records {
		r.Dictionaries = &s.dictionaries
	}
	rows := f.Records[0].Len
	b, shape, err := f.batch(&s.columns)
	if err != nil || rows == 0 {
		return err
	}
	widths := slices.Concat(shape.Labels, shape.Preds)
	if s.first > 1 && !slices.Equal(s.widths, widths) {
		const problem = "the lists have another length from this row on; give each row one element for every class"
		return &assay.InputError{Row: s.first, Problem: problem}
	}
	if s.first == 1 && s.columns.Shape != nil {
		s.columns.Shape(shape.Labels, shape.Preds)
	}
	s.widths = widths
	s.first += int64(rows)
	return s.add(b)
}
