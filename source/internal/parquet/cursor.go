package parquet

import (
	"bytes"
	"errors"
	"io"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/table"
)

// A cursor reads the rows of one column chunk in order. In a column of lists,
// each element, and each null or empty list, is such a row.
type cursor struct {
	*leaf
	pages
	unread     int64 // rows in the pages to come
	dictionary column.Column
	dictMemory []uint64
	texts      *column.Dictionary // dictionary, if it is of strings
	small      []uint8            // dictionary, if it is of small labels

	// The current page.
	left            int // rows
	levels, repeats hybrid
	indexed         bool
	indexes         hybrid        // into the dictionary, or else
	values          column.Column // the rest of those present
	memory          []uint64

	labels, nulls byteTable
	stretch       [stretchLen]uint32
	list          listState
	fields        []*cursor // of the leaf's vectorFields
}

// stretchLen levels or indexes are decoded at a time, to stay in the first-level cache.
const stretchLen = 2048

func (c *cursor) open(file io.ReaderAt, size int64, l *leaf, chunk *columnChunk, rows int64) error {
	m := &chunk.MetaData
	span, inFile := chunk.span(size)
	switch {
	case chunk.FilePath != "" || chunk.EncryptedColumnMetadata != nil:
		return unsupported{errors.New("the column is encrypted or lies in another file; write it plainly into this one")}
	case !inFile:
		return errors.New("the column lies outside the file")
	case m.Type != l.Type.V || m.NumValues < rows || m.NumValues > rows && l.maxRep == 0:
		return errors.New("the column does not match its row group")
	}
	c.leaf = l
	c.file = file
	c.codec = m.Codec
	c.at = span.From
	c.end = span.To
	c.unread = m.NumValues
	c.dictionary = column.Column{}
	c.texts = nil
	c.small = nil
	c.ready = nil
	c.left = 0
	c.list = listState{}
	c.nulls.set(append(bytes.Repeat([]byte{1}, int(l.maxDef)), 0))
	return nil
}

// skip passes n rows at the start of the chunk.
func (c *cursor) skip(n int64, s *column.Scratch) error {
	if n == 0 {
		return nil
	}
	inPage, err := c.nextPage(n)
	if err != nil {
		return err
	}
	for ; inPage > 0; inPage -= table.BlockLen {
		s.Reset()
		if _, err := c.readStored(int(min(inPage, table.BlockLen)), s); err != nil {
			return err
		}
	}
	return nil
}

// nextPage loads the data page that holds the row skip rows ahead, and returns
// how many rows of that page come before it.
func (c *cursor) nextPage(skip int64) (int64, error) {
	for {
		if err := c.next(); err != nil {
			return 0, err
		}
		count := c.count()
		if c.header.Type == format.DictionaryPage {
			if err := c.loadDictionary(count); err != nil {
				return 0, err
			}
			continue
		}
		c.unread -= int64(count)
		if c.unread < 0 {
			return 0, errors.New("the column has more rows than its row group")
		}
		if int64(count) > skip {
			return skip, c.loadPage(count)
		}
		skip -= int64(count)
		c.skipBody()
	}
}

func (c *cursor) loadDictionary(count int) error {
	if c.dictionary.Kind != column.None {
		return errors.New("the column has two dictionaries")
	}
	p, err := c.body(false, false)
	if err != nil {
		return err
	}
	values, err := c.decodePage(p, count)
	if err != nil {
		return err
	}
	if values.Len() < count {
		return errShortRuns
	}
	c.dictionary = values.Slice(0, count)
	if c.stored == column.String {
		c.texts = column.NewDictionary(column.As[string](c.dictionary))
		return nil
	}
	c.dictionary = column.Append(&c.dictMemory, column.Column{}, c.dictionary)
	if c.isLabel && c.convert == nil && c.stored != column.Bool {
		c.small = smallEntries(c.dictionary)
		c.labels.set(c.small)
	}
	return nil
}

func (c *cursor) loadPage(count int) error {
	p, err := c.body(c.maxRep > 0, c.maxDef > 0)
	if err != nil {
		return err
	}
	c.left = count
	c.levels = hybrid{data: p.levels, width: uint(bits.Len32(c.maxDef))}
	c.repeats = hybrid{data: p.repeats, width: 1}
	c.indexed = isIndexed(p.encoding)
	c.values = c.dictionary.Slice(0, 0)
	c.indexes = hybrid{}
	if len(p.values) == 0 { // It has only nulls.
		return nil
	}
	if c.indexed {
		c.indexes = hybrid{data: p.values[1:], width: uint(p.values[0])}
		return nil
	}
	if c.stored == column.Bool {
		count, err = c.present(count)
		if err != nil {
			return err
		}
	}
	c.values, err = c.decodePage(p, count)
	return err
}

func isIndexed(e format.Encoding) bool {
	return e == format.RLEDictionary || e == format.PlainDictionary //nolint:staticcheck // Old files use it.
}

// decodePage returns a page's values. Plain text stays where it is, since a block may refer to many pages.
func (c *cursor) decodePage(p page, count int) (column.Column, error) {
	if p.encoding == format.Plain && c.Type.V == format.ByteArray {
		return plainStrings(c.keep(p), count)
	}
	return c.decode(p.encoding, p.values, count, &c.memory)
}

// present counts the values that are not null among the page's count.
func (c *cursor) present(count int) (int, error) {
	if c.maxDef == 0 {
		return count, nil
	}
	levels := c.levels // A copy, since the rows are still to be read.
	n := count
	for ; count > 0; count -= stretchLen {
		stretch := c.stretch[:min(count, stretchLen)]
		if err := levels.read(stretch); err != nil {
			return 0, err
		}
		for _, level := range stretch {
			n -= kernel.Bit(level != c.maxDef)
		}
	}
	return n, nil
}

// read returns the next n rows, in s.
func (c *cursor) read(n int, s *column.Scratch) (column.Column, error) {
	stored, err := c.readStored(n, s)
	if err != nil || c.convert == nil {
		return stored, err
	}
	out := c.convert(stored, s)
	out.Missing = stored.Missing
	return out, nil
}

// readStored is read without the conversion. Strings stay Coded, and small labels Uint8, for as long as their pages index the dictionary.
func (c *cursor) readStored(n int, s *column.Scratch) (column.Column, error) {
	if err := c.ensurePage(); err != nil {
		return column.Column{}, err
	}
	var out column.Column
	switch {
	case c.indexed && c.texts != nil:
		out = column.OfCodes(column.Take[uint32](s, n), c.texts)
	case c.indexed && c.small != nil:
		out = s.Column(column.Uint8, n)
	default:
		out = s.Column(c.stored, n)
	}
	for at := 0; at < n; {
		if err := c.ensurePage(); err != nil {
			return out, err
		}
		if out.Kind != c.stored && !c.indexed {
			column.Clear(out.Slice(at, n))
			out = c.asStored(out, s)
		}
		take := min(n-at, c.left)
		nulls, err := c.readLevels(&out, at, take, s)
		if err != nil {
			return out, err
		}
		if err := c.readValues(out.Slice(at, at+take-nulls)); err != nil {
			return out, err
		}
		if nulls > 0 {
			spread(out.Slice(at, at+take), take-nulls, s)
		}
		at += take
		c.left -= take
	}
	return out, nil
}

// ensurePage loads the next page if the current one has no rows left.
func (c *cursor) ensurePage() error {
	if c.left > 0 {
		return nil
	}
	_, err := c.nextPage(0)
	return err
}

var errIndex = errors.New("an index is past the dictionary")

func (c *cursor) readCodes(codes []uint32) error {
	if err := c.indexes.read(codes); err != nil {
		return err
	}
	if int64(slices.Max(codes)) >= int64(c.dictionary.Len()) {
		return errIndex
	}
	return nil
}

func (c *cursor) readSmall(labels []uint8) error {
	if err := c.labels.read(&c.indexes, labels); err != nil {
		return err
	}
	if kernel.MaxByte(labels) == noByte {
		return errIndex
	}
	return nil
}

// readLevels marks the nulls among n rows of out from at, and counts them.
func (c *cursor) readLevels(out *column.Column, at, n int, s *column.Scratch) (nulls int, err error) {
	if c.maxDef == 0 {
		return 0, nil
	}
	ahead := c.levels
	level, ok := ahead.skipRun(n)
	if ok && level == c.maxDef {
		c.levels = ahead
		return 0, nil
	}
	if out.Missing == nil {
		out.Missing = column.Take[bool](s, out.Len())
		clear(out.Missing)
	}
	marks := column.Of(out.Missing[at : at+n]).Bytes()
	if err := c.nulls.read(&c.levels, marks); err != nil {
		return 0, err
	}
	if kernel.MaxByte(marks) == noByte {
		return 0, errors.New("a row's level is deeper than its column")
	}
	return bytes.Count(marks, []byte{1}), nil
}

func (c *cursor) readValues(dst column.Column) error {
	n := dst.Len()
	if !c.indexed && n > 0 {
		if c.values.Len() < n {
			return errShortRuns
		}
		column.Copy(dst, c.values.Slice(0, n))
		c.values = c.values.Slice(n, c.values.Len())
		return nil
	}
	// An index past the dictionary panics here, which the task reports as damage.
	switch {
	case n == 0:
		return nil
	case dst.Kind == column.Coded:
		return c.readCodes(column.As[uint32](dst))
	case dst.Kind == column.Uint8:
		return c.readSmall(dst.Bytes())
	case dst.Kind == column.String:
		return lookUp[string](c, dst)
	case dst.Kind.Width() == 1:
		return lookUp[uint8](c, dst)
	case dst.Kind.Width() == 4:
		return lookUp[uint32](c, dst)
	}
	return lookUp[uint64](c, dst)
}

// lookUp fills a repeated run with its value, and decodes indexes only where they are packed.
func lookUp[T uint8 | uint32 | uint64 | string](c *cursor, out column.Column) error {
	h := &c.indexes
	dst := column.As[T](out)
	dictionary := column.As[T](c.dictionary)
	for len(dst) > 0 {
		n := min(h.spares+8*min(h.groups, stretchLen), len(dst), stretchLen)
		switch {
		case n > 0:
			if err := h.read(c.stretch[:n]); err != nil {
				return err
			}
			if out.Kind.Width() != 4 || len(dictionary) > 8 {
				kernel.Pick(dst, dictionary, c.stretch[:n])
			} else if !kernel.PickFew(column.As[uint32](out)[out.Len()-len(dst):], column.As[uint32](c.dictionary), c.stretch[:n]) {
				return errIndex
			}
		case h.repeats > 0:
			n = min(h.repeats, len(dst))
			h.repeats -= n
			fill(dst, n, dictionary[h.value])
		default:
			if err := h.nextRun(); err != nil {
				return err
			}
		}
		dst = dst[n:]
	}
	return nil
}

// fill sets the first n of dst, and may set a few more. It is unrolled for speed.
func fill[T any](dst []T, n int, v T) {
	i := 0
	for ; i < n && i+16 <= len(dst); i += 16 {
		d := dst[i : i+16]
		d[0], d[1], d[2], d[3], d[4], d[5], d[6], d[7] = v, v, v, v, v, v, v, v
		d[8], d[9], d[10], d[11], d[12], d[13], d[14], d[15] = v, v, v, v, v, v, v, v
	}
	for ; i < n; i++ {
		dst[i] = v
	}
}

// spread moves the values at the start of c to the rows that are not missing, and zeroes the others.
func spread(c column.Column, values int, s *column.Scratch) {
	packed := s.Column(c.Kind, values+1)
	column.Copy(packed, c.Slice(0, values))
	column.Clear(packed.Slice(values, values+1))
	rows := column.Take[uint32](s, c.Len())
	var next uint32
	for i, missing := range c.Missing {
		rows[i] = uint32(values)
		if !missing {
			rows[i] = next
			next++
		}
	}
	column.Gather(c, packed, rows)
}
