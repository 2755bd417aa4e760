// Package arrow reads Arrow IPC files and streams, which Feather files are too.
package arrow

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/assay-eval/assay/internal/table"
)

// Magic starts a file, and StreamMagic a stream.
const (
	Magic       = "ARROW1"
	StreamMagic = "\xff\xff\xff\xff"
)

// maxBatch is the largest record batch or buffer, in bytes.
const maxBatch = 2 << 30

// boundedAllocator refuses a compressed buffer that claims too large a size.
type boundedAllocator struct{ memory.Allocator }

func (a boundedAllocator) Allocate(size int) []byte { return a.Reallocate(size, nil) }

func (a boundedAllocator) Reallocate(size int, b []byte) []byte {
	if size < 0 || size > maxBatch {
		panic("a buffer is larger than the limit")
	}
	if b == nil {
		return a.Allocator.Allocate(size)
	}
	return a.Allocator.Reallocate(size, b)
}

var options = []ipc.Option{ipc.WithAllocator(boundedAllocator{memory.NewGoAllocator()}), ipc.WithBodySizeLimit(maxBatch)}

type batches interface {
	Schema() *arrow.Schema
	Read() (arrow.RecordBatch, error)
}

type reader struct {
	table.Request
	batches
	paths     [][]int // to each Want, through structs
	names     []string
	wide      wideFields
	widths    []int // 0 until a list shows its length
	batch     arrow.RecordBatch
	at, first int64 // the next row, in the batch and in the file
}

// OpenFile reads the file format.
func OpenFile(req table.Request, file io.ReaderAt, size int64) (table.Reader, error) {
	return open(req, func(wide wideFields) (batches, error) {
		verified, err := verifyFile(file, size, wide)
		if err != nil {
			return nil, err
		}
		return ipc.NewFileReader(io.NewSectionReader(verified, 0, size), options...)
	})
}

// OpenStream reads the stream format.
func OpenStream(req table.Request, stream io.Reader) (table.Reader, error) {
	return open(req, func(wide wideFields) (batches, error) {
		return ipc.NewReader(&verifiedStream{stream, io.MultiReader(), wide}, options...)
	})
}

func damaged(err error) error {
	return fmt.Errorf("the Arrow data cannot be read (%.200s): a record batch is over the limit of %d GiB, or %s", err.Error(), maxBatch>>30, table.DamagedCure)
}

func open(req table.Request, start func(wideFields) (batches, error)) (table.Reader, error) {
	r := &reader{Request: req, widths: make([]int, len(req.Wants)), wide: wideFields{}}
	if err := table.Contain(func() (err error) { r.batches, err = start(r.wide); return err }); err != nil {
		return nil, fmt.Errorf("%s: %w", req.Path, damaged(err))
	}
	names, paths := flatten(r.Schema().Fields(), "", nil)
	indexes, err := table.FindAll(names, req.Wants)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", req.Path, err)
	}
	for _, i := range indexes {
		r.names = append(r.names, names[i])
		r.paths = append(r.paths, paths[i])
	}
	r.wide = maps.Clone(r.wide) // Tasks read it while a stream goes on.
	return r, nil
}

func flatten(fields []arrow.Field, prefix string, path []int) (names []string, paths [][]int) {
	for i, f := range fields {
		own := slices.Concat(path, []int{i})
		if s, ok := f.Type.(*arrow.StructType); ok {
			innerNames, innerPaths := flatten(s.Fields(), prefix+f.Name+".", own)
			if isVector(s) {
				innerPaths[slices.Index(innerNames, prefix+f.Name+".values")] = own
				names = append(names, prefix+f.Name)
				paths = append(paths, own)
			}
			names = append(names, innerNames...)
			paths = append(paths, innerPaths...)
		} else {
			names = append(names, prefix+f.Name)
			paths = append(paths, own)
		}
	}
	return names, paths
}

// Next implements table.Reader.
func (r *reader) Next(m *table.Memory) (table.Task, error) {
	for r.batch == nil || r.at >= r.batch.NumRows() {
		err := table.Contain(r.advance)
		if errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, nil
		} else if err != nil {
			return nil, r.Refuse(r.first+1, "", "from this row on, %v", damaged(err))
		}
	}
	widths := make([]int, len(r.widths))
	columns := 0
	for i, width := range r.widths {
		widths[i] = max(width, 1)
		columns += max(width, 1)
	}
	batch := r.batch
	from := r.at
	first := r.first
	n := min(batch.NumRows()-from, int64(table.BlockRows(columns)))
	r.at, r.first = from+n, first+n
	return func(emit func(*table.Block) error) error {
		m.Scratch.Reset()
		b := &table.Block{Len: int(n), Row: first + 1, Widths: widths}
		var uneven error
		for i, path := range r.paths {
			err := table.Contain(func() error {
				lists, err := appendColumns(b, batch, path, from, from+n, widths[i], r.Wants[i].Use, &m.Scratch)
				signed, wide := r.wide[r.names[i]]
				if wide && err == nil {
					last := &b.Columns[len(b.Columns)-1]
					*last = wideIntegers(*last, signed)
				}
				if lists != nil && lists.Uneven >= 0 && lists.Uneven < b.Len {
					b.Len, uneven = lists.Uneven, r.Refuse(b.RowNumber(lists.Uneven), r.names[i], "%s", lists.Problem)
				}
				return err
			})
			if err != nil {
				return r.Refuse(first+1, r.names[i], "from this row on, %v; correct the column, or write the file again", err)
			}
		}
		b.Truncate(b.Len)
		return cmp.Or(emit(b), uneven)
	}, nil
}

func (r *reader) advance() error {
	batch, err := r.Read()
	if err != nil {
		return err
	}
	batch.Retain() // Tasks still read it after the next Read. The collector frees it.
	r.batch, r.at = batch, 0
	for i, path := range r.paths {
		if r.widths[i] == 0 {
			r.widths[i] = listWidth(batch, path)
		}
	}
	return nil
}

// listWidth returns the length of a column's first list or vector that has one, or 0.
func listWidth(batch arrow.RecordBatch, path []int) (width int) {
	own := follow(batch, path)[len(path)-1]
	if vectors, ok := own.(*array.Struct); ok {
		return vectorWidth(vectors)
	}
	lists, ok := own.(array.ListLike)
	for row := 0; ok && width == 0 && row < lists.Len(); row++ {
		if from, to := lists.ValueOffsets(row); lists.IsValid(row) {
			width = int(min(max(to-from, 0), table.MaxList))
		}
	}
	return width
}

// follow returns the arrays on a path: any structs, and then the column.
func follow(batch arrow.RecordBatch, path []int) []arrow.Array {
	arrays := []arrow.Array{batch.Column(path[0])}
	for i, field := range path[1:] {
		arrays = append(arrays, arrays[i].(*array.Struct).Field(field))
	}
	return arrays
}
