package parquet

import (
	"errors"
	"fmt"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/format"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/table"
)

const (
	// blockText is about the most bytes of a column's text that a block holds, besides the page that it starts in.
	blockText = 4 << 20
	// entryBytes is what an entry of text takes beyond its bytes: a string, and what is derived from it.
	entryBytes = 32
	// smallerPages is the cure of a page that is too large.
	smallerPages = "write the file with smaller pages"
)

// headers yields the headers of the pages to come, without moving on. It ends at any damage, which reading will report.
func (p *pages) headers(yield func(*pages) bool) {
	ahead := pages{file: p.file, at: p.at, end: p.end}
	for ahead.at < ahead.end && ahead.next() == nil && yield(&ahead) {
		ahead.skipBody()
	}
}

// encoding returns that of a data page's values.
func (p *pages) encoding() format.Encoding {
	if p.header.Type == format.DataPageV2 {
		return p.header.DataPageHeaderV2.V.Encoding
	}
	return p.header.DataPageHeader.V.Encoding
}

// rowsOfBlock returns how many of the next n rows a block may have, so that it does not keep much text alive.
func (c *cursor) rowsOfBlock(n int) int {
	rows := c.left
	if c.stored != column.String || c.maxRep > 0 || rows >= n {
		return n
	}
	text := 0
	for p := range c.headers {
		if p.header.Type == format.DictionaryPage {
			continue
		}
		text += int(p.header.UncompressedPageSize)
		mayExpand := p.encoding() == format.DeltaByteArray
		if rows > 0 && (text > blockText || mayExpand) {
			return rows
		}
		rows += p.count()
		if rows >= n {
			break
		}
	}
	return n
}

// memoryNeeded returns about the most bytes that a task of a row group holds, and the column that takes most.
// It looks at the pages only if the whole chunks would not fit in a thread's share.
func (r *Reader) memoryNeeded(group *rowGroup) (bytes int64, largest string) {
	leaves := r.storedLeaves()
	var most float64 // A damaged footer could make an integer overflow.
	for _, l := range leaves {
		m := &group.Columns[l.index].MetaData
		perValue := 8.0
		if l.stored == column.String {
			perValue = entryBytes
		}
		most += float64(m.TotalCompressedSize) + float64(m.TotalUncompressedSize) + perValue*float64(m.NumValues)
	}
	if most <= float64(r.Allowance.Share()) {
		return 0, ""
	}
	needs := make([]int64, len(leaves))
	for i, l := range leaves {
		var c cursor
		_ = table.Contain(func() error { // Reading will report any damage.
			if err := c.open(r.file, r.size, l, &group.Columns[l.index], group.NumRows); err != nil {
				return err
			}
			needs[i] = c.memoryNeeded()
			return nil
		})
		bytes += needs[i]
	}
	return bytes, leaves[slices.Index(needs, slices.Max(needs))].name
}

// memoryNeeded returns the bytes of the chunk's dictionary, and of its largest page before and after decoding.
func (c *cursor) memoryNeeded() int64 {
	var dictionary, raw, plain, decoded, dataPages int64
	for p := range c.headers {
		size := int64(p.header.UncompressedPageSize)
		count := int64(min(p.count(), maxPageValues))
		raw = max(raw, int64(p.header.CompressedPageSize))
		isText := c.stored == column.String
		isDictionary := p.header.Type == format.DictionaryPage
		switch {
		case isDictionary && isText:
			dictionary = size + entryBytes*count
		case isDictionary:
			dictionary = size
			plain = max(plain, size)
		case isText && !isIndexed(p.encoding()):
			dataPages++
			decoded = max(decoded, size+int64(column.String.Width())*count)
		case isIndexed(p.encoding()) || p.encoding() == format.Plain && c.stored != column.Bool:
			plain = max(plain, size)
		default:
			plain = max(plain, size)
			decoded = max(decoded, 8*count)
		}
	}
	if dataPages > 1 { // A page of text is still held while the next is decoded.
		decoded *= 2
	}
	return dictionary + raw + plain + decoded
}

// expandedSize returns the most bytes that a page of DELTA_BYTE_ARRAY decodes to, which starts with
// the length of what each value shares with the one before. It refuses more than share.
func expandedSize(data []byte, share int64) (int, error) {
	shared, err := new(delta.BinaryPackedEncoding).DecodeInt32(nil, data)
	if err != nil {
		return 0, err
	}
	size := int64(len(data))
	for _, n := range shared {
		if n < 0 || int(n) > len(data) {
			return 0, errors.New("a value shares more than the one before has")
		}
		size += int64(n)
	}
	switch {
	case size > MaxPage:
		return 0, unsupported{fmt.Errorf("a page's text is larger than the limit of %d MiB; write smaller pages", MaxPage>>20)}
	case size > share:
		return 0, unsupported{&table.TooLarge{Bytes: size, What: "a page's text takes", Cure: smallerPages, OnEachThread: true}}
	}
	return int(size), nil
}
