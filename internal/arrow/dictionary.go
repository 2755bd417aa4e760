package arrow

import (
	"errors"
	"math"
	"slices"
	"sync"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/table"
)

// entriesPerRow is the most entries of a dictionary that each row repays converting. Rows of a larger one are looked up one by one.
const entriesPerRow = 4

var errIndex = errors.New("an index is outside the dictionary")

// Dictionaries remembers the last dictionary of each column, so that batches which share one convert it once.
// The zero value is ready. It is not for concurrent use.
type Dictionaries struct{ last map[string]*dictionary }

// A dictionary is the texts of a dictionary-encoded column.
type dictionary struct {
	data  arrow.ArrayData // retained, so that no other dictionary gets its addresses
	rows  int             // that have used it
	texts func() *column.Dictionary
}

// Release lets go of the dictionaries' memory.
func (ds *Dictionaries) Release() {
	for _, d := range ds.last {
		d.data.Release()
	}
	ds.last = nil
}

// texts returns a function that gives the dictionary of an array, or nil if the array is not to be read as Coded.
func (ds *Dictionaries) texts(name string, a arrow.Array) func() *column.Dictionary {
	values := textDictionary(a)
	if values == nil {
		return nil
	}
	d := ds.last[name]
	if d == nil || !sameMemory(d.data, values.Data()) {
		d = ds.replace(name, values)
	}
	d.rows += a.Len()
	if values.Len() > entriesPerRow*d.rows {
		return nil
	}
	return d.texts
}

func (ds *Dictionaries) replace(name string, values arrow.Array) *dictionary {
	if ds.last == nil {
		ds.last = map[string]*dictionary{}
	}
	if old := ds.last[name]; old != nil {
		old.data.Release()
	}
	values.Data().Retain()
	texts := sync.OnceValue(func() *column.Dictionary {
		return column.NewDictionary(column.As[string](each(values, textAt(values))))
	})
	ds.last[name] = &dictionary{data: values.Data(), texts: texts}
	return ds.last[name]
}

// textDictionary returns the dictionary of an array, if it has one of text.
func textDictionary(a arrow.Array) arrow.Array {
	d, ok := a.(*array.Dictionary)
	if !ok || textAt(d.Dictionary()) == nil {
		return nil
	}
	return d.Dictionary()
}

// textAt returns what reads a row of text or bytes in place, or nil for an array of another type.
func textAt(a arrow.Array) func(int) string {
	switch typed := a.(type) {
	case interface{ Value(int) string }:
		return typed.Value
	case interface{ Value(int) []byte }:
		return func(i int) string {
			b := typed.Value(i)
			return unsafe.String(unsafe.SliceData(b), len(b))
		}
	}
	return nil
}

// sameMemory reports whether two arrays are views of the same rows. The C interface gives each batch a view of its own.
func sameMemory(a, b arrow.ArrayData) bool {
	same := func(x, y *memory.Buffer) bool {
		if x == nil || y == nil {
			return x == y
		}
		return x.Len() == y.Len() && (x.Len() == 0 || &x.Bytes()[0] == &y.Bytes()[0])
	}
	return a.Len() == b.Len() && a.Offset() == b.Offset() && slices.EqualFunc(a.Buffers(), b.Buffers(), same)
}

// indexes returns each row's place in the dictionary, which is 0 for a null. A row whose entry is null is missing too.
func indexes(d *array.Dictionary, s *column.Scratch) (column.Column, error) {
	given := convertFixed(d.Indices(), table.Number)
	markNulls(&given, d)
	size := min(d.Dictionary().Len(), math.MaxInt32)
	var out column.Column
	var fits bool
	switch given.Kind {
	case column.Int8:
		out, fits = narrowed[int8](given, size, s)
	case column.Uint8:
		out, fits = narrowed[uint8](given, size, s)
	case column.Int16:
		out, fits = narrowed[int16](given, size, s)
	case column.Uint16:
		out, fits = narrowed[uint16](given, size, s)
	case column.Int32, column.Uint32:
		out, fits = narrowed[uint32](given, size, s)
	default:
		out, fits = narrowed[uint64](given, size, s)
	}
	if !fits {
		return out, errIndex
	}
	markNullEntries(&out, d.Dictionary())
	return out, nil
}

// narrowed returns indexes as uint32, in place if it can, and whether all are below size.
func narrowed[T int8 | uint8 | int16 | uint16 | uint32 | uint64](given column.Column, size int, s *column.Scratch) (column.Column, bool) {
	if given.Kind.Width() == 4 && given.Missing == nil {
		codes := column.As[uint32](given)
		return column.Of(codes), len(codes) == 0 || int64(slices.Max(codes)) < int64(size)
	}
	codes := column.Take[uint32](s, given.Len())
	for i, index := range column.As[T](given) {
		switch {
		case given.IsMissing(i):
			codes[i] = 0
		case uint64(index) >= uint64(size):
			return column.Column{}, false
		default:
			codes[i] = uint32(index)
		}
	}
	out := column.Of(codes)
	out.Missing = given.Missing
	return out, true
}

func markNullEntries(codes *column.Column, entries arrow.Array) {
	if entries.Len() == 0 || entries.NullN() <= 0 {
		return
	}
	if codes.Missing == nil {
		codes.Missing = make([]bool, codes.Len())
	}
	for i, code := range column.As[uint32](*codes) {
		codes.Missing[i] = codes.Missing[i] || entries.IsNull(int(code))
	}
}

// coded returns the rows of an array as codes into texts, which is its dictionary.
func coded(d *array.Dictionary, texts *column.Dictionary, s *column.Scratch) (column.Column, error) {
	codes, err := indexes(d, s)
	if err != nil {
		return column.Column{}, err
	}
	out := column.OfCodes(column.As[uint32](codes), texts)
	out.Missing = codes.Missing
	return out, nil
}

// lookUp converts only the entries that these rows use or, unless they are text, the stretch that has them.
func lookUp(d *array.Dictionary, use table.Use) (column.Column, error) {
	s := new(column.Scratch)
	codes, err := indexes(d, s)
	if err != nil {
		return column.Column{}, err
	}
	rows := column.As[uint32](codes)
	lo, hi := uint32(math.MaxUint32), uint32(0)
	for i, row := range rows {
		if !codes.IsMissing(i) {
			lo = min(lo, row)
			hi = max(hi, row+1)
		}
	}
	var out column.Column
	at := textAt(d.Dictionary())
	switch {
	case lo >= hi:
		out = column.Of(make([]uint8, d.Len()))
	case at != nil:
		out = column.Of(make([]string, d.Len()))
		for i, row := range rows {
			if !codes.IsMissing(i) {
				column.As[string](out)[i] = at(int(row))
			}
		}
	default:
		out, err = pickEntries(d.Dictionary(), rows, lo, hi, use)
	}
	if codes.Missing != nil {
		out.Missing = codes.Missing
	}
	return out, err
}

// pickEntries returns some entries of a dictionary. Those below lo are of missing rows, and none is as high as hi but those.
func pickEntries(entries arrow.Array, rows []uint32, lo, hi uint32, use table.Use) (column.Column, error) {
	values, err := convertSlice(entries, int64(lo), int64(hi), use)
	if err != nil {
		return values, err
	}
	within := make([]uint32, len(rows))
	for i, row := range rows {
		within[i] = min(max(row, lo), hi-1) - lo
	}
	return new(column.Scratch).Pick(values, within), nil
}

// joinCoded returns the chunks of a column as one Coded column, or no column if they are not to be read so.
// Their dictionaries are put end to end, since unifying them would hash every entry.
func joinCoded(chunks []arrow.Array, rows int) (column.Column, error) {
	var entries []arrow.Array
	starts := make([]int, len(chunks))
	size := 0
	for i, chunk := range chunks {
		values := textDictionary(chunk)
		switch {
		case values == nil:
			return column.Column{}, nil
		case i > 0 && sameMemory(values.Data(), entries[len(entries)-1].Data()):
			starts[i] = starts[i-1]
		default:
			entries = append(entries, values)
			starts[i] = size
			size += values.Len()
		}
	}
	if size > min(entriesPerRow*rows, math.MaxInt32) {
		return joinLookedUp(chunks, rows)
	}
	texts := make([]string, 0, size)
	for _, values := range entries {
		texts = append(texts, column.As[string](each(values, textAt(values)))...)
	}
	out := column.OfCodes(make([]uint32, rows), column.NewDictionary(texts))
	var s column.Scratch
	at := 0
	for i, chunk := range chunks {
		s.Reset()
		codes, err := indexes(chunk.(*array.Dictionary), &s)
		if err != nil {
			return out, err
		}
		start := uint32(min(starts[i], max(size-1, 0))) // The last dictionary may be empty.
		dst := column.As[uint32](out)[at:]
		for j, code := range column.As[uint32](codes) {
			dst[j] = start + code
		}
		putMissing(&out, at, codes.Missing)
		at += chunk.Len()
	}
	return out, nil
}

// joinLookedUp returns chunks that have dictionaries of text as one String column.
func joinLookedUp(chunks []arrow.Array, rows int) (column.Column, error) {
	out := column.Of(make([]string, rows))
	at := 0
	for _, chunk := range chunks {
		c, err := lookUp(chunk.(*array.Dictionary), table.Text)
		if err != nil {
			return out, err
		}
		if c.Kind == column.String { // Else all are missing.
			copy(column.As[string](out)[at:], column.As[string](c))
		}
		putMissing(&out, at, c.Missing)
		at += chunk.Len()
	}
	return out, nil
}

func putMissing(c *column.Column, at int, missing []bool) {
	if missing != nil {
		copy(column.Ensure(&c.Missing, c.Len())[at:], missing)
	}
}
