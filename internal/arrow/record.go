package arrow

import (
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/table"
)

// maxGrowth is how many times its own size a large column may take as float64.
const maxGrowth = 64

// A Record is rows that another library holds in memory.
type Record struct {
	Names []string
	Len   int
	// Dictionaries, if set, are those of the records before it in a stream.
	Dictionaries *Dictionaries

	batches []arrow.RecordBatch
	paths   [][]int
	joined  []arrow.RecordBatch
}

// NewRecord takes over some batches of one schema.
func NewRecord(schema *arrow.Schema, batches ...arrow.RecordBatch) *Record {
	r := &Record{batches: batches}
	r.Names, r.paths = flatten(schema.Fields(), "", nil)
	for _, b := range batches {
		r.Len += int(b.NumRows())
	}
	return r
}

// Release gives the memory back, and ends the life of the columns.
func (r *Record) Release() {
	for _, b := range append(r.batches, r.joined...) {
		b.Release()
	}
}

// Columns returns the i-th of Names: one column, or for a list one for each element. first is the number of the first row.
func (r *Record) Columns(i int, use table.Use, first int64) (columns []column.Column, err error) {
	if r.Len == 0 {
		return []column.Column{column.Of([]uint8{})}, nil
	}
	dictionaries := r.Dictionaries
	if dictionaries == nil {
		dictionaries = new(Dictionaries)
		defer dictionaries.Release()
	}
	var b table.Block
	var lists *table.Lists
	var tooLarge error
	err = table.Contain(func() error {
		joined, err := r.joinCoded(r.paths[i])
		if joined.Kind != column.None || err != nil {
			b.Columns = append(b.Columns, joined)
			return err
		}
		batch, path, err := r.contiguous(r.paths[i])
		if err != nil {
			return err
		}
		width := max(listWidth(batch, path), 1)
		// A sparse vector only claims its size, and running out of memory cannot be recovered from.
		bytes := 8 * int64(width) * int64(r.Len)
		if bytes > maxBatch && bytes/maxGrowth > int64(batch.Column(path[0]).Data().SizeInBytes()) {
			tooLarge = fmt.Errorf("column %q: %d rows of %d scores would take %d GiB; give fewer rows at a time",
				r.Names[i], r.Len, width, bytes>>30)
			return nil
		}
		f := field{path: path, use: use, width: width, texts: dictionaries.texts(r.Names[i], leafOf(batch, path))}
		lists, err = appendColumns(&b, stretch{batch, 0, int64(r.Len)}, f, new(column.Scratch))
		return err
	})
	switch {
	case tooLarge != nil:
		return nil, tooLarge
	case err != nil:
		return nil, fmt.Errorf("column %q: %w; cast it to numbers or text", r.Names[i], err)
	case lists != nil && lists.Uneven >= 0:
		return nil, &assay.InputError{Row: first + int64(lists.Uneven), Column: r.Names[i], Problem: lists.Problem}
	}
	return b.Columns, nil
}

// joinCoded returns no column unless the record has chunks, and the column a dictionary of text.
func (r *Record) joinCoded(path []int) (column.Column, error) {
	if len(r.batches) == 1 || len(path) > 1 {
		return column.Column{}, nil
	}
	return joinCoded(r.chunks(path[0]), r.Len)
}

func (r *Record) chunks(index int) []arrow.Array {
	var chunks []arrow.Array
	for _, b := range r.batches {
		chunks = append(chunks, b.Column(index))
	}
	return chunks
}

// contiguous returns a batch that has all rows of one column, and the path to it there.
func (r *Record) contiguous(path []int) (arrow.RecordBatch, []int, error) {
	if len(r.batches) == 1 {
		return r.batches[0], path, nil
	}
	all, err := array.Concatenate(r.chunks(path[0]), memory.DefaultAllocator)
	if err != nil {
		return nil, nil, errors.New("its chunks cannot be joined")
	}
	defer all.Release()
	schema := arrow.NewSchema([]arrow.Field{{Type: all.DataType()}}, nil)
	r.joined = append(r.joined, array.NewRecordBatch(schema, []arrow.Array{all}, int64(r.Len)))
	return r.joined[len(r.joined)-1], append([]int{0}, path[1:]...), nil
}
