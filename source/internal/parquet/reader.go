// Package parquet reads the wanted columns of a Parquet file on many cores.
//
// parquet-go supplies the schema's types and the value encodings. The walk over
// pages is here, so that values go straight into a batch, a large row group can
// be split between tasks, and every size is checked before memory is taken.
package parquet

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"

	"github.com/assay-eval/assay/internal/table"
)

// Magic starts and ends a Parquet file.
const Magic = "PAR1"

const (
	maxFooter = 256 << 20
	// minTaskRows is the fewest rows that repay decoding a dictionary once more.
	minTaskRows = 1 << 18
)

// A Reader splits a Parquet file into tasks.
type Reader struct {
	table.Request
	file    io.ReaderAt
	size    int64
	meta    footer
	leaves  []*leaf // one for each Want
	widths  []int
	columns int

	group     int   // the row group of the next task
	at, first int64 // its first row, in the group and in the file
}

// Open reads the footer of a file of the given size.
func Open(req table.Request, file io.ReaderAt, size int64) (*Reader, error) {
	r := &Reader{Request: req, file: file, size: size}
	var leaves []leaf
	if err := table.Contain(func() (err error) {
		err = r.readFooter()
		if err != nil {
			return err
		}
		leaves, err = readSchema(r.meta.Schema)
		if err != nil {
			return err
		}
		return r.checkGroups(len(leaves))
	}); err != nil {
		return nil, fmt.Errorf("%s: %w", req.Path, explain(err))
	}
	leaves = withVectors(leaves)
	names := make([]string, len(leaves))
	for i, l := range leaves {
		names[i] = l.name
	}
	indexes, err := table.FindAll(names, req.Wants)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", req.Path, err)
	}
	for i, index := range indexes {
		l := leaves[index]
		if err := l.choose(req.Wants[i].Use); err != nil {
			return nil, fmt.Errorf("%s: column %q: %w", req.Path, l.name, err)
		}
		if err := table.Contain(func() error { return r.findWidth(&l) }); err != nil {
			return nil, fmt.Errorf("%s: column %q: %w", req.Path, l.name, explain(err))
		}
		r.leaves = append(r.leaves, &l)
		r.widths = append(r.widths, l.width)
		r.columns += l.width
	}
	return r, nil
}

// unsupported is an error about a file that is sound, and holds its own cure.
type unsupported struct{ error }

func explain(err error) error {
	if errors.As(err, &unsupported{}) {
		return err
	}
	return fmt.Errorf("%w: %s", err, table.DamagedCure)
}

func (r *Reader) readFooter() error {
	var tail [8]byte
	if r.size < 12 {
		return errors.New("there is no Parquet footer")
	}
	if err := readAt(r.file, tail[:], r.size-8); err != nil {
		return err
	}
	n := int64(binary.LittleEndian.Uint32(tail[:]))
	switch {
	case string(tail[4:]) == "PARE":
		return unsupported{errors.New("the file is encrypted; decrypt it first")}
	case string(tail[4:]) != Magic || n > r.size-12:
		return errors.New("there is no Parquet footer")
	case n > maxFooter:
		return unsupported{fmt.Errorf("the footer is larger than the limit of %d MiB; write fewer row groups or columns to a file", maxFooter>>20)}
	}
	footer := make([]byte, n)
	if err := readAt(r.file, footer, r.size-8-n); err != nil {
		return err
	}
	if _, err := unmarshal(footer, &r.meta); err != nil {
		return errors.New("the Parquet footer does not decode")
	}
	return nil
}

func readAt(file io.ReaderAt, buf []byte, offset int64) error {
	if n, err := file.ReadAt(buf, offset); n < len(buf) {
		return err
	}
	return nil
}

// boundedReader refuses a list of more elements than there are bytes, before it is allocated.
type boundedReader struct {
	thrift.BytesReader
	size int
}

func (b boundedReader) ReadList() (thrift.List, error) {
	l, err := b.BytesReader.ReadList()
	if err == nil && int(l.Size) > b.size-b.BytesRead() {
		err = io.ErrUnexpectedEOF
	}
	return l, err
}

// Discard lets the decoder skip a field that it does not know.
func (b boundedReader) Discard(n int) (int, error) {
	return b.BytesReader.(interface{ Discard(int) (int, error) }).Discard(n)
}

// unmarshal decodes v from the start of data, and returns how many bytes that took.
func unmarshal(data []byte, v any) (int, error) {
	r := boundedReader{new(thrift.CompactProtocol).NewReaderFromBytes(data), len(data)}
	err := thrift.NewDecoder(r).Decode(v)
	return r.BytesRead(), err
}

func (r *Reader) checkGroups(leaves int) error {
	var rows int64
	for _, g := range r.meta.RowGroups {
		rows += g.NumRows
		if g.NumRows < 0 || rows < 0 || len(g.Columns) != leaves {
			return errors.New("a row group does not match the schema")
		}
	}
	if rows != r.meta.NumRows {
		return fmt.Errorf("the footer counts %d rows and its row groups %d", r.meta.NumRows, rows)
	}
	return nil
}

// Next implements table.Reader.
func (r *Reader) Next(m *table.Memory) (table.Task, error) {
	groups := r.meta.RowGroups
	for r.group < len(groups) && r.at == groups[r.group].NumRows {
		r.group, r.at = r.group+1, 0
	}
	if r.group == len(groups) {
		return nil, nil
	}
	group := &groups[r.group]
	from := r.at
	first := r.first
	left := group.NumRows - from
	most := max(minTaskRows, r.meta.NumRows/int64(4*r.Threads))
	if slices.ContainsFunc(r.leaves, func(l *leaf) bool { return l.maxRep > 0 }) {
		most = left // A page of lists does not say how many rows it has.
	}
	rows := (left-1)/((left-1)/most+1) + 1
	r.at, r.first = from+rows, first+rows
	return func(emit func(*table.Block) error) error { return r.read(m, group, from, rows, first, emit) }, nil
}

// memory is one worker's buffers.
type memory struct {
	cursors []*cursor
	block   table.Block
}

// openCursor starts c at the first row of a column in a group.
func (r *Reader) openCursor(c *cursor, l *leaf, group *rowGroup) error {
	for i := range l.vectorFields {
		if i == len(c.fields) {
			c.fields = append(c.fields, new(cursor))
		}
		if err := r.openCursor(c.fields[i], &l.vectorFields[i], group); err != nil {
			return err
		}
	}
	return c.open(r.file, r.size, l, &group.Columns[l.index], group.NumRows)
}

// read emits some rows of a group, from the one that is first in the file.
func (r *Reader) read(m *table.Memory, group *rowGroup, from, rows, first int64, emit func(*table.Block) error) error {
	mem := table.Own[memory](m)
	for len(mem.cursors) < len(r.leaves) {
		mem.cursors = append(mem.cursors, new(cursor))
	}
	each := func(row int64, do func(c *cursor, l *leaf) error) error {
		for i, l := range r.leaves {
			if err := table.Contain(func() error { return do(mem.cursors[i], l) }); err != nil {
				return r.Refuse(row+1, l.name, "in the pages from this row on, %v", explain(err))
			}
		}
		return nil
	}
	err := each(first, func(c *cursor, l *leaf) error {
		if err := r.openCursor(c, l, group); err != nil {
			return err
		}
		return c.skip(from, &m.Scratch)
	})
	if err != nil {
		return err
	}
	for end := first + rows; first < end; {
		m.Scratch.Reset()
		b := &mem.block
		// Blocks of even length leave no short one at the end.
		blocks := (end-first-1)/int64(table.BlockRows(r.columns)) + 1
		n := int((end-first-1)/blocks + 1)
		*b = table.Block{Len: n, Row: first + 1, Columns: b.Columns[:0], Widths: r.widths}
		var uneven error
		err := each(first, func(c *cursor, l *leaf) error {
			if l.maxRep == 0 {
				col, err := c.read(n, &m.Scratch)
				b.Columns = append(b.Columns, col)
				return err
			}
			lists := table.NewLists(l.width, n, &m.Scratch)
			var err error
			if l.vectorFields != nil {
				err = c.readVectors(n, &m.Scratch, lists.AddVector)
			} else {
				err = c.readLists(n, &m.Scratch, lists.Add)
			}
			if b.Columns = lists.Append(b.Columns, l.kind, &m.Scratch); lists.Uneven >= 0 && lists.Uneven < b.Len {
				b.Len, uneven = lists.Uneven, r.Refuse(b.RowNumber(lists.Uneven), l.name, "%s", lists.Problem)
			}
			return err
		})
		if err != nil {
			return err
		}
		b.Truncate(b.Len)
		if err := cmp.Or(emit(b), uneven); err != nil {
			return err
		}
		first += int64(b.Len)
		r.Progress(int64(float64(r.size) * float64(b.Len) / float64(r.meta.NumRows)))
	}
	return nil
}

// Is reports whether a file that starts with head is Parquet.
func Is(head []byte) bool {
	return bytes.HasPrefix(head, []byte(Magic)) || bytes.HasPrefix(head, []byte("PARE\x15"))
}
