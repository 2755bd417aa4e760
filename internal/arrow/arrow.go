// Package arrow turns Arrow data into columns: IPC files and streams, which Feather files are too, and records in memory.
package arrow

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/assay-eval/assay/internal/column"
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

// fileBatches reads those of a file in turn, each once there is room for it.
type fileBatches struct {
	*ipc.FileReader
	budget *budget
	bytes  []int64
	next   int
}

func (f *fileBatches) Read() (arrow.RecordBatch, error) {
	if f.next == len(f.bytes) {
		return nil, io.EOF
	}
	if err := f.budget.take(f.bytes[f.next]); err != nil {
		return nil, err
	}
	f.next++
	return f.RecordBatchAt(f.next - 1)
}

type reader struct {
	table.Request
	batches
	fields       []field // one for each Want
	names        []string
	wide         wideFields
	dictionaries Dictionaries
	budget       budget // with the current batch
	rows         int64  // of that batch
	at, first    int64  // the next row, in the batch and in the file
}

// OpenFile reads the file format.
func OpenFile(req table.Request, file io.ReaderAt, size int64) (table.Reader, error) {
	return open(req, func(wide wideFields, b *budget) (batches, error) {
		verified, sizes, err := verifyFile(file, size, wide, b)
		if err != nil {
			return nil, err
		}
		if err := b.check(slices.Max(append(sizes, 0))); err != nil {
			return nil, err
		}
		r, err := ipc.NewFileReader(io.NewSectionReader(verified, 0, size), options...)
		return &fileBatches{FileReader: r, budget: b, bytes: sizes}, err
	})
}

// OpenStream reads the stream format.
func OpenStream(req table.Request, stream io.Reader) (table.Reader, error) {
	return open(req, func(wide wideFields, b *budget) (batches, error) {
		return ipc.NewReader(&verifiedStream{stream: stream, message: io.MultiReader(), wide: wide, budget: b}, options...)
	})
}

// explain words a failure to read.
func (r *reader) explain(err error) error {
	if r.budget.refusal != nil {
		return r.budget.refusal
	}
	return fmt.Errorf("the Arrow data cannot be read (%.200s): a record batch is over the limit of %d GiB, or %s",
		err.Error(), maxBatch>>30, table.DamagedCure)
}

func open(req table.Request, start func(wideFields, *budget) (batches, error)) (table.Reader, error) {
	r := &reader{Request: req, wide: wideFields{}}
	r.budget = budget{allowance: req.Allowance, dictionaries: map[int64]int64{}}
	err := table.Contain(func() (err error) {
		r.batches, err = start(r.wide, &r.budget)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", req.Path, r.explain(err))
	}
	names, paths := flatten(r.Schema().Fields(), "", nil)
	indexes, err := table.FindAll(names, req.Wants)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", req.Path, err)
	}
	for want, i := range indexes {
		r.names = append(r.names, names[i])
		r.fields = append(r.fields, field{path: paths[i], use: req.Wants[want].Use})
	}
	r.wide = maps.Clone(r.wide) // Tasks read it while a stream goes on.
	return r, nil
}

// flatten lists the columns, with the fields of structs in their place, and the path to each.
func flatten(fields []arrow.Field, prefix string, path []int) (names []string, paths [][]int) {
	for i, f := range fields {
		own := slices.Concat(path, []int{i})
		name := prefix + f.Name
		s, isStruct := f.Type.(*arrow.StructType)
		if !isStruct || isVector(s) {
			names = append(names, name)
			paths = append(paths, own)
		}
		if !isStruct {
			continue
		}
		innerNames, innerPaths := flatten(s.Fields(), name+".", own)
		if isVector(s) {
			innerPaths[slices.Index(innerNames, name+".values")] = own
		}
		names = append(names, innerNames...)
		paths = append(paths, innerPaths...)
	}
	return names, paths
}

// Next implements table.Reader.
func (r *reader) Next(m *table.Memory) (table.Task, error) {
	for r.at >= r.rows {
		err := table.Contain(r.advance)
		if errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, nil
		}
		if err != nil {
			return nil, r.Refuse(r.first+1, "", "from this row on, %v", r.explain(err))
		}
	}
	fields := slices.Clone(r.fields)
	widths := make([]int, len(fields))
	columns := 0
	for i, f := range fields {
		widths[i] = max(f.width, 1)
		columns += widths[i]
	}
	n := min(r.rows-r.at, int64(table.BlockRows(columns)))
	held := r.budget.lease.join()
	from := r.at
	b := &table.Block{Len: int(n), Row: r.first + 1, Widths: widths}
	r.at += n
	r.first += n
	return func(emit func(*table.Block) error) error {
		defer held.leave()
		m.Scratch.Reset()
		err := r.emitBlock(b, stretch{held.batch, from, from + n}, fields, &m.Scratch, emit)
		b.Columns = nil // They refer to the batch.
		return err
	}, nil
}

// emitBlock fills in the columns of b and emits it, or the rows before an uneven list.
func (r *reader) emitBlock(b *table.Block, rows stretch, fields []field, s *column.Scratch, emit func(*table.Block) error) error {
	var uneven error
	for i, name := range r.names {
		var lists *table.Lists
		err := table.Contain(func() (err error) {
			lists, err = appendColumns(b, rows, fields[i], s)
			if err != nil {
				return err
			}
			if signed, wide := r.wide[name]; wide {
				last := &b.Columns[len(b.Columns)-1]
				*last = wideIntegers(s.Plain(*last), signed)
			}
			return nil
		})
		if err != nil {
			return r.Refuse(b.Row, name, "from this row on, %v; correct the column, or write the file again", err)
		}
		if err := r.CutAtUneven(b, lists, name); err != nil {
			uneven = err
		}
	}
	b.Truncate(b.Len)
	if err := emit(b); err != nil {
		return err
	}
	return uneven
}

func (r *reader) advance() error {
	r.budget.drop()
	batch, err := r.Read()
	if err != nil {
		return err
	}
	batch.Retain() // Tasks still read it after the next Read. The collector frees it.
	r.budget.lease.batch = batch
	r.rows = batch.NumRows()
	r.at = 0
	for i := range r.fields {
		f := &r.fields[i]
		if f.width == 0 {
			f.width = listWidth(batch, f.path)
		}
		f.texts = r.dictionaries.texts(r.names[i], leafOf(batch, f.path))
	}
	return nil
}

// listWidth returns the length of a column's first list or vector that has one, or 0.
func listWidth(batch arrow.RecordBatch, path []int) int {
	own := leafOf(batch, path)
	if vectors, ok := own.(*array.Struct); ok {
		return vectorWidth(vectors)
	}
	lists, ok := own.(array.ListLike)
	if !ok {
		return 0
	}
	for row := range lists.Len() {
		from, to := lists.ValueOffsets(row)
		if lists.IsValid(row) && to-from > 0 {
			return int(min(to-from, table.MaxList))
		}
	}
	return 0
}

func leafOf(batch arrow.RecordBatch, path []int) arrow.Array { return follow(batch, path)[len(path)-1] }

// follow returns the arrays on a path: any structs, and then the column.
func follow(batch arrow.RecordBatch, path []int) []arrow.Array {
	arrays := []arrow.Array{batch.Column(path[0])}
	for i, field := range path[1:] {
		arrays = append(arrays, arrays[i].(*array.Struct).Field(field))
	}
	return arrays
}
