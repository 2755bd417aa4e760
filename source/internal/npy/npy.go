// Package npy reads NumPy's .npy and .npz files.
//
// In a .npy, the columns are the fields of a structured array, or else are
// numbered. In a .npz each array is a column, and one of two dimensions a list.
package npy

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/table"
)

// An array is read from start to end, a block of rows at a time.
type array struct {
	header
	name   string
	stream io.Reader
	file   io.ReaderAt // for Fortran order, where each column lies apart
}

// A part is one column of an array.
type part struct {
	array int
	field field
	index int // in the field's width
	use   table.Use
}

type reader struct {
	table.Request
	arrays       []*array
	parts        []part
	widths       []int
	next, rows   int64
	size, record int64
}

// Open reads a .npy.
func Open(req table.Request, file io.ReaderAt, size int64) (table.Reader, error) {
	a := &array{stream: io.NewSectionReader(file, 0, size), file: file}
	r := &reader{Request: req, arrays: []*array{a}, size: size}
	var err error
	a.header, err = readHeader(a.stream, size)
	if err != nil {
		return nil, r.inFile(err)
	}
	if err := r.choose(a); err != nil {
		return nil, r.inFile(err)
	}
	return r.start()
}

func (r *reader) inFile(err error) error { return fmt.Errorf("%s: %w", r.Path, err) }

func (r *reader) choose(a *array) error {
	if !a.named {
		indexes, widths, _, err := table.FindBare(a.fields[0].width, r.Wants)
		for i, width := range widths {
			for _, index := range indexes[len(r.parts):][:width] {
				r.parts = append(r.parts, part{0, a.fields[0], index, r.Wants[i].Use})
			}
		}
		r.widths = widths
		return err
	}
	var names []string
	for _, f := range a.fields {
		names = append(names, f.name)
	}
	indexes, err := table.FindAll(names, r.Wants)
	for i, index := range indexes {
		r.take(0, a.fields[index], r.Wants[i].Use)
	}
	return err
}

func (r *reader) take(array int, f field, use table.Use) {
	for k := range f.width {
		r.parts = append(r.parts, part{array, f, k, use})
	}
	r.widths = append(r.widths, f.width)
}

// OpenZip reads a .npz.
func OpenZip(req table.Request, file io.ReaderAt, size int64) (table.Reader, error) {
	r := &reader{Request: req, size: size}
	archive, err := zip.NewReader(file, size)
	if err != nil || len(archive.File) == 0 {
		return nil, r.inFile(errors.New("this is not a .npz with arrays: " + table.DamagedCure))
	}
	var names []string
	for _, member := range archive.File {
		names = append(names, strings.TrimSuffix(member.Name, ".npy"))
	}
	indexes, err := table.FindAll(names, req.Wants)
	if err != nil {
		return nil, r.inFile(err)
	}
	if len(req.Wants) == 0 { // The rows must still be counted.
		indexes = []int{0}
	}
	for i, index := range indexes {
		a, err := openMember(archive.File[index])
		if err != nil {
			return nil, r.inFile(fmt.Errorf("array %q: %w", names[index], err))
		}
		a.name = names[index]
		r.arrays = append(r.arrays, a)
		if i < len(req.Wants) {
			r.take(i, a.fields[0], req.Wants[i].Use)
		}
	}
	return r.start()
}

// maxFortran bounds an array in Fortran order inside a .npz, which is held whole.
const maxFortran = 1 << 30

func openMember(member *zip.File) (a *array, err error) {
	a = new(array)
	a.stream, err = member.Open()
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, table.DamagedCure)
	}
	a.header, err = readHeader(a.stream, int64(member.UncompressedSize64))
	switch {
	case err != nil:
		return nil, err
	case a.named:
		return nil, errors.New("it has fields; save each as an array of its own, or this one as a .npy")
	case !a.fortran || a.fields[0].width == 1:
		a.fortran = false
		return a, nil
	case member.UncompressedSize64 > maxFortran:
		return nil, fmt.Errorf("in Fortran order it is larger than the limit of %d MiB; save it with ascontiguousarray", maxFortran>>20)
	}
	data, err := io.ReadAll(a.stream)
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, table.DamagedCure)
	}
	a.file = bytes.NewReader(data)
	a.length = 0 // The data is held without its header.
	return a, nil
}

// start checks the types and lengths of what was chosen.
func (r *reader) start() (table.Reader, error) {
	for _, p := range r.parts {
		if _, ok := p.field.decode(nil, 0, p.use, new(column.Scratch)); !ok {
			err := fmt.Errorf("type %c%d cannot be read; save booleans, integers, floats, times or text", p.field.kind, p.field.size)
			return nil, r.inFile(err)
		}
	}
	r.rows = r.arrays[0].rows
	for _, a := range r.arrays {
		if a.rows != r.rows {
			err := fmt.Errorf("array %q has %d rows and %q has %d; save arrays of one length", r.arrays[0].name, r.rows, a.name, a.rows)
			return nil, r.inFile(err)
		}
		r.record += int64(a.record)
	}
	return r, nil
}

// Next implements table.Reader.
func (r *reader) Next(m *table.Memory) (table.Task, error) {
	if r.next == r.rows {
		return nil, nil
	}
	first := r.next
	n := int(min(r.rows-r.next, int64(table.BlockRows(int(r.record/4)))))
	r.next += int64(n)
	m.Scratch.Reset()
	data := make([][]byte, len(r.arrays))
	for i, a := range r.arrays {
		data[i] = column.Take[byte](&m.Scratch, n*a.record)
		if err := a.read(data[i], first, n); err != nil {
			return nil, r.Refuse(first+1, a.name, "from this row on, %v: %s", err, table.DamagedCure)
		}
	}
	return func(emit func(*table.Block) error) error {
		b := table.Block{Len: n, Row: first + 1, Widths: r.widths}
		for _, p := range r.parts {
			packed := r.arrays[p.array].pack(data[p.array], p, n, &m.Scratch)
			c, _ := p.field.decode(packed, n, p.use, &m.Scratch) // start has tried the type.
			b.Columns = append(b.Columns, c)
		}
		r.Progress(int64(float64(r.size) * float64(n) / float64(r.rows)))
		return emit(&b)
	}, nil
}

// pack copies one column's values out of n rows that read gave.
func (a *array) pack(data []byte, p part, n int, s *column.Scratch) []byte {
	size := p.field.size
	values := data[p.field.offset+p.index*size:]
	stride := a.record
	if a.fortran && !a.named {
		values = data[p.index*size*n:]
		stride = size
	}
	packed := s.Column(column.Uint8, n*size).Bytes()
	if stride == size {
		copy(packed, values)
		return packed
	}
	for i := range n {
		copy(packed[i*size:][:size], values[i*stride:])
	}
	return packed
}

func (a *array) read(dst []byte, first int64, n int) error {
	if !a.fortran || a.named {
		_, err := io.ReadFull(a.stream, dst)
		if err == nil && first+int64(n) == a.rows {
			_, err = io.Copy(io.Discard, a.stream) // An archive checks its sum at the end.
		}
		return err
	}
	size := a.fields[0].size
	for k := range a.fields[0].width {
		got, err := a.file.ReadAt(dst[k*size*n:][:size*n], a.length+(int64(k)*a.rows+first)*int64(size))
		if got < size*n {
			return err
		}
	}
	return nil
}

var (
	kinds = map[[2]int]column.Kind{
		{'b', 1}: column.Uint8, {'i', 1}: column.Int8, {'i', 2}: column.Int16, {'i', 4}: column.Int32, {'i', 8}: column.Int64,
		{'u', 1}: column.Uint8, {'u', 2}: column.Uint16, {'u', 4}: column.Uint32, {'u', 8}: column.Uint64,
		{'f', 2}: column.Uint16, {'f', 4}: column.Float32, {'f', 8}: column.Float64, {'M', 8}: column.Int64,
	}
	units = map[string]time.Duration{
		"D": column.Day, "h": time.Hour, "m": time.Minute, "s": time.Second,
		"ms": time.Millisecond, "us": time.Microsecond, "ns": time.Nanosecond,
	}
)

// decode returns the n values that are packed in data, or false for a type that it lacks.
func (f field) decode(data []byte, n int, use table.Use, s *column.Scratch) (column.Column, bool) {
	if f.big && f.kind != 'S' {
		f.swapBytes(data)
	}
	if f.kind == 'S' || f.kind == 'U' {
		return f.texts(data, n, s), true
	}
	kind, ok := kinds[[2]int{int(f.kind), f.size}]
	if !ok || f.kind == 'M' && units[f.unit] == 0 {
		return column.Column{}, false
	}
	c := column.Over(kind, data)
	switch {
	case f.kind == 'f' && f.size == 2:
		return table.Halves(column.As[uint16](c)), true
	case f.kind == 'b':
		flags := column.Take[bool](s, n)
		for i, b := range data {
			flags[i] = b != 0
		}
		return column.Of(flags), true
	case f.kind == 'M':
		times := table.Times(c, units[f.unit], use, new(column.Scratch))
		for _, count := range column.As[int64](c) {
			times.Missing = append(times.Missing, count == -1<<63) // NaT
		}
		return times, true
	}
	return c, true
}

// swapBytes makes big-endian values little-endian.
func (f field) swapBytes(data []byte) {
	word := f.size
	if f.kind == 'U' {
		word = 4
	}
	for at := 0; at < len(data); at += word {
		slices.Reverse(data[at : at+word])
	}
}

// texts reads bytes or UTF-32, padded with zeros.
func (f field) texts(data []byte, n int, s *column.Scratch) column.Column {
	texts := column.Take[string](s, n)
	for i := range texts {
		value := data[i*f.size:][:f.size]
		if f.kind == 'U' {
			texts[i] = string(column.As[int32](column.Over(column.Int32, value)))
		} else {
			texts[i] = string(value)
		}
		texts[i] = strings.TrimRight(texts[i], "\x00")
	}
	return column.Of(texts)
}
