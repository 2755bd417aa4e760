package arrow

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/table"
)

// CopiedBytes returns about how much memory Columns takes for all the columns, beyond the record's own.
func (r *Record) CopiedBytes() int64 {
	var bytes int64
	_ = table.Contain(func() error { // Columns will report any damage.
		for _, b := range r.batches {
			for _, path := range r.paths {
				bytes += copiedBytes(b, path, len(r.batches) > 1)
			}
		}
		return nil
	})
	return bytes
}

// copiedBytes is CopiedBytes for a column of one batch. joined says that it is first put end to end with others.
func copiedBytes(b arrow.RecordBatch, path []int, joined bool) int64 {
	a := leafOf(b, path)
	kind, isFixed := fixedKinds[a.DataType().ID()]
	var perRow, text int
	switch a := a.(type) {
	case array.ListLike, *array.Struct:
		perRow = 24 * listWidth(b, path) // as float64, by row and then by place, and narrowed again
	case *array.Boolean:
		perRow = 1
	case *array.Dictionary:
		perRow = 12
	case array.BinaryLike:
		perRow = column.String.Width()
		if joined && a.Len() > 0 {
			text = len(a.ValueBytes()) + 8*a.Len()
		}
	default:
		switch {
		case !isFixed:
			perRow = 32
		case !arrow.IsInteger(a.DataType().ID()) && kind != column.Float32 && kind != column.Float64:
			perRow = 16
		case joined:
			perRow = kind.Width()
		}
	}
	if a.NullN() > 0 {
		perRow++
	}
	return int64(perRow)*int64(a.Len()) + int64(text)
}

// Slice returns rows [from, to), as a record to release.
func (r *Record) Slice(from, to int) *Record {
	piece := &Record{Names: r.Names, Len: to - from, paths: r.paths}
	for _, b := range r.batches {
		rows := int(b.NumRows())
		if max(from, 0) < min(to, rows) {
			piece.batches = append(piece.batches, b.NewSlice(int64(max(from, 0)), int64(min(to, rows))))
		}
		from -= rows
		to -= rows
	}
	return piece
}
