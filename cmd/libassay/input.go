package main

/*
#define ASSAY_TYPES_ONLY
#include "assay.h"
*/
import "C"

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"time"
	"unsafe"

	goarrow "github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/cdata"

	"github.com/assay-eval/assay/internal/arrow"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/job"
)

// An input is the columns of one call.
type input struct {
	main    job.Frame
	tables  map[string]*job.Frame
	frame   *job.Frame // that entries are being added to
	readers []array.RecordReader
	stream  bool // the first reader has yet to be read
	begun   bool
}

var kinds = [...]column.Kind{
	C.ASSAY_BOOL:     column.Bool,
	C.ASSAY_INT8:     column.Int8,
	C.ASSAY_INT16:    column.Int16,
	C.ASSAY_INT32:    column.Int32,
	C.ASSAY_INT64:    column.Int64,
	C.ASSAY_UINT8:    column.Uint8,
	C.ASSAY_UINT16:   column.Uint16,
	C.ASSAY_UINT32:   column.Uint32,
	C.ASSAY_UINT64:   column.Uint64,
	C.ASSAY_FLOAT32:  column.Float32,
	C.ASSAY_FLOAT64:  column.Float64,
	C.ASSAY_TEXT:     column.String,
	C.ASSAY_TIME:     column.Int64,
	C.ASSAY_FLOAT16:  column.Float16,
	C.ASSAY_BFLOAT16: column.BFloat16,
	C.ASSAY_CODES:    column.Uint32,
}

// newInput returns one to release, even with an error.
func newInput(first *C.assay_column, count C.size_t) (in *input, err error) {
	in = &input{main: job.Frame{Fields: make([]job.Field, 0, count)}}
	in.frame = &in.main
	entries := unsafe.Slice(first, count)
	for i := 0; i < len(entries); i++ {
		c := &entries[i]
		isArrow := c._type == C.ASSAY_ARROW_TABLE || c._type == C.ASSAY_ARROW_STREAM && standsAlone(entries, i)
		if isArrow && c.values != nil {
			if err := in.addArrow(c); err != nil {
				return in, err
			}
			continue
		}
		if c._type == C.ASSAY_TABLE && c.name != nil {
			in.startTable(C.GoString(c.name))
			continue
		}
		if isMatrix(c) {
			in.addMatrix(c)
			continue
		}
		hasField := c.name != nil || in.endsInColumn() // One without a name continues the list before it.
		if !wellFormed(c) || !hasField {
			return in, malformed(i)
		}
		values := valuesOf(c)
		if c._type == C.ASSAY_CODES {
			values = withTexts(values, entries[i+1:])
			if values.Kind == column.None {
				return in, malformed(i)
			}
			i++
		}
		in.addColumn(c, values)
	}
	return in, nil
}

// standsAlone reports whether an entry is the only one of its table.
func standsAlone(entries []C.assay_column, i int) bool {
	first := i == 0 || entries[i-1]._type == C.ASSAY_TABLE
	last := i == len(entries)-1 || entries[i+1]._type == C.ASSAY_TABLE
	return first && last
}

func (in *input) startTable(name string) {
	if in.tables == nil {
		in.tables = map[string]*job.Frame{}
	}
	in.frame = cmp.Or(in.tables[name], new(job.Frame))
	in.tables[name] = in.frame
}

func (in *input) endsInColumn() bool {
	fields := in.frame.Fields
	return len(fields) > 0 && fields[len(fields)-1].Matrix == nil
}

func malformed(entry int) error {
	return job.Misused(fmt.Errorf("entry %d of the columns is not as assay.h describes; check its type, length and pointers", entry))
}

// withTexts returns codes as a Coded column, or no column unless the entry that follows has a text for each.
func withTexts(given column.Column, following []C.assay_column) column.Column {
	if len(following) == 0 {
		return column.Column{}
	}
	texts := &following[0]
	if texts._type != C.ASSAY_TEXT || texts.name != nil || texts.missing != nil || !wellFormed(texts) {
		return column.Column{}
	}
	codes := column.As[uint32](given)
	if len(codes) > 0 && int64(slices.Max(codes)) >= min(int64(texts.length), math.MaxInt32) {
		return column.Column{}
	}
	return column.OfCodes(codes, column.NewDictionary(column.As[string](valuesOf(texts))))
}

func wellFormed(c *C.assay_column) bool {
	t := c._type &^ C.ASSAY_CUDA
	if t < 0 || int(t) >= len(kinds) {
		return false
	}
	if c.length < 0 || c.length > 0 && c.values == nil {
		return false
	}
	switch {
	case c._type&C.ASSAY_CUDA != 0:
		isNumber := t >= C.ASSAY_BOOL && t <= C.ASSAY_FLOAT64 || t == C.ASSAY_FLOAT16 || t == C.ASSAY_BFLOAT16
		return isNumber && c.length > 0 && c.missing == nil && aligned(c, kinds[t].Width())
	case t == C.ASSAY_TEXT:
		return c.length == 0 || c.starts != nil && c.ends != nil
	case t == C.ASSAY_TIME:
		return c.unit > 0
	}
	return t < C.ASSAY_TIME || t == C.ASSAY_CODES
}

// aligned guards against a misaligned read on the GPU, which would end the context, also for the array's owner.
func aligned(c *C.assay_column, width int) bool {
	return uintptr(c.values)%uintptr(width) == 0 && uintptr(c.stride)%uintptr(width) == 0
}

func isMatrix(c *C.assay_column) bool {
	ofFloats := c._type == C.ASSAY_MATRIX|C.ASSAY_FLOAT32 || c._type == C.ASSAY_MATRIX|C.ASSAY_FLOAT64
	hasCells := c.length > 0 && c.unit > 0 && c.unit <= math.MaxInt32 && c.values != nil
	return ofFloats && hasCells && c.name != nil && c.missing == nil
}

func (in *input) addMatrix(c *C.assay_column) {
	kind := kinds[c._type&^C.ASSAY_MATRIX]
	cells := column.Over(kind, unsafe.Slice((*byte)(c.values), int(c.length*c.unit)*kind.Width()))
	in.frame.Fields = append(in.frame.Fields, job.Field{Name: C.GoString(c.name), Matrix: &job.Matrix{Cells: cells, Width: int(c.unit)}})
}

func (in *input) addColumn(c *C.assay_column, values column.Column) {
	if c.missing != nil {
		values.Missing = unsafe.Slice((*bool)(unsafe.Pointer(c.missing)), c.length)
	}
	if c.name != nil {
		in.frame.Fields = append(in.frame.Fields, job.Field{Name: C.GoString(c.name)})
	}
	field := &in.frame.Fields[len(in.frame.Fields)-1]
	field.Columns = append(field.Columns, values)
	if c._type == C.ASSAY_TIME {
		field.Unit = time.Duration(c.unit)
	}
}

// valuesOf returns a column over the caller's memory.
func valuesOf(c *C.assay_column) column.Column {
	kind := kinds[c._type&^C.ASSAY_CUDA]
	n := int(c.length)
	switch {
	case c._type&C.ASSAY_CUDA != 0:
		onGPU := &column.Array{Kind: kind, Address: uint64(uintptr(c.values)), Stride: int64(c.stride), Stream: uint64(c.stream)}
		return column.OfArray(onGPU, n)
	case kind == column.None:
		return column.Column{}
	case kind == column.String:
		texts := make([]string, n)
		ends := unsafe.Slice(c.ends, n)
		for i, start := range unsafe.Slice(c.starts, n) {
			texts[i] = unsafe.String((*byte)(unsafe.Add(c.values, start)), max(ends[i]-start, 0))
		}
		return column.Of(texts)
	}
	return column.Over(kind, unsafe.Slice((*byte)(c.values), n*kind.Width()))
}

func (in *input) addArrow(c *C.assay_column) error {
	imported, err := cdata.ImportCRecordReader((*cdata.CArrowArrayStream)(c.values), nil)
	if err != nil {
		return unreadable(err)
	}
	reader := imported.(array.RecordReader)
	in.readers = append(in.readers, reader)
	if c._type == C.ASSAY_ARROW_STREAM && in.frame == &in.main {
		in.stream = true
		return nil
	}
	var batches []goarrow.RecordBatch
	for reader.Next() {
		reader.RecordBatch().Retain()
		batches = append(batches, reader.RecordBatch())
	}
	in.frame.Records = append(in.frame.Records, arrow.NewRecord(reader.Schema(), batches...))
	return unreadable(reader.Err())
}

// unreadable drops the error number, which in Arrow does not tell of a file.
func unreadable(err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return nil
	}
	return fmt.Errorf("the Arrow data cannot be read: %s; give record batches of numbers and text", err.Error())
}

func (in *input) next() (*arrow.Record, error) {
	reader := in.readers[0]
	if !in.begun { // An empty record comes first, so that names are checked even if there are no rows.
		in.begun = true
		return arrow.NewRecord(reader.Schema()), nil
	}
	if !reader.Next() {
		return nil, unreadable(reader.Err())
	}
	reader.RecordBatch().Retain()
	return arrow.NewRecord(reader.Schema(), reader.RecordBatch()), nil
}

func (in *input) rows(ctx context.Context, r *job.Request) job.Rows {
	if in.tables != nil { // A request that is kept for the next call must not hold them.
		own := *r
		own.Tables = in.tables
		r = &own
	}
	switch {
	case r.Files != nil:
		return r.FileRows(ctx)
	case in.stream:
		return r.InMemory(job.StreamRows(in.next))
	}
	return r.InMemory(in.main.Rows())
}

func (in *input) release() {
	for _, frame := range append(slices.Collect(maps.Values(in.tables)), &in.main) {
		for _, r := range frame.Records {
			r.Release()
		}
	}
	for _, r := range in.readers {
		r.Release()
	}
}
