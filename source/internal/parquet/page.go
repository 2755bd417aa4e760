package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"unsafe"

	"github.com/parquet-go/parquet-go/format"

	"github.com/assay-eval/assay/internal/column"
)

// MaxPage is the largest page, in bytes, before or after decompression.
const MaxPage = 512 << 20

const (
	// headerBytes are read past a page, since they mostly hold the next one's header.
	headerBytes = 256
	// smallChunk bytes are read at once, which is quicker than page by page.
	smallChunk = 64 << 10
)

// pages walks the pages of one column chunk.
type pages struct {
	file     io.ReaderAt
	codec    format.CompressionCodec
	at, end  int64 // what is left of the chunk
	header   format.PageHeader
	raw, big []byte
	ready    []byte // the part of raw that has been read from at on
}

// A page is the decompressed parts of a data page.
type page struct {
	repeats, levels, values []byte
	encoding                format.Encoding
	decompressed            bool
}

var errPageSize = errors.New("a page does not fit its column chunk")

// next reads a page's header. The body must then be read or skipped.
func (p *pages) next() error {
	if p.at >= p.end {
		return errors.New("the column has fewer rows than its row group")
	}
	// Statistics can make a header of any length.
	for size := int64(headerBytes); ; size *= 16 {
		if err := p.fetch(size); err != nil {
			return err
		}
		p.header = format.PageHeader{}
		n, err := unmarshal(p.ready, &p.header)
		if err == nil {
			p.advance(n)
			break
		}
		if size >= min(p.end-p.at, 16<<20) {
			return errors.New("a page header does not decode")
		}
	}
	h := &p.header
	switch {
	case h.CompressedPageSize < 0 || h.UncompressedPageSize < 0 || int64(h.CompressedPageSize) > p.end-p.at || p.count() < 0:
		return errPageSize
	case max(h.CompressedPageSize, h.UncompressedPageSize) > MaxPage:
		return unsupported{fmt.Errorf("a page is larger than the limit of %d MiB; write smaller pages", MaxPage>>20)}
	}
	return nil
}

// count returns the values, nulls included, in the page.
func (p *pages) count() int {
	h := &p.header
	switch h.Type {
	case format.DataPage:
		return int(h.DataPageHeader.V.NumValues)
	case format.DataPageV2:
		return int(h.DataPageHeaderV2.V.NumValues)
	case format.DictionaryPage:
		return int(h.DictionaryPageHeader.V.NumValues)
	}
	return 0
}

// fetch makes n bytes ready, or all that are left.
func (p *pages) fetch(n int64) error {
	left := p.end - p.at
	if int64(len(p.ready)) >= min(n, left) {
		return nil
	}
	if n > left || left <= smallChunk {
		n = left
	}
	p.ready = padded(&p.raw, int(n))
	return readAt(p.file, p.ready, p.at)
}

func (p *pages) advance(n int) {
	p.at += int64(n)
	p.ready = p.ready[min(n, len(p.ready)):]
}

func (p *pages) skipBody() { p.advance(int(p.header.CompressedPageSize)) }

// padded returns n bytes with room after them for bitpack.
func padded(buf *[]byte, n int) []byte {
	*buf = column.Resize(*buf, n+padding)
	return (*buf)[:n]
}

// body reads the page. It is valid until the next header is read.
func (p *pages) body(hasRepeats, hasLevels bool) (page, error) {
	h := &p.header
	if err := p.fetch(int64(h.CompressedPageSize) + headerBytes); err != nil {
		return page{}, err
	}
	data := p.ready[:h.CompressedPageSize]
	p.skipBody()
	if h.CRC != 0 && uint32(h.CRC) != crc32.ChecksumIEEE(data) {
		return page{}, errors.New("a page fails its checksum")
	}
	out := page{encoding: format.Plain}
	size := int(h.UncompressedPageSize)
	compressed := p.codec != format.Uncompressed
	if h.Type == format.DataPageV2 {
		v2 := &h.DataPageHeaderV2.V
		from := int(v2.RepetitionLevelsByteLength)
		to := from + int(v2.DefinitionLevelsByteLength)
		if from < 0 || to < from || to > min(len(data), size) {
			return page{}, errPageSize
		}
		out.repeats = data[:from]
		out.levels = data[from:to]
		out.encoding = v2.Encoding
		data = data[to:]
		size -= to
		compressed = compressed && (v2.IsCompressed.V || !v2.IsCompressed.Valid)
	}
	out.values = data
	if compressed && (size > 0 || len(data) > 0) {
		out.values = padded(&p.big, size)
		out.decompressed = true
		if err := decompress(p.codec, out.values, data); err != nil {
			return page{}, err
		}
	}
	if h.Type != format.DataPage {
		return out, nil
	}
	err := out.splitV1(&h.DataPageHeader.V, hasRepeats, hasLevels)
	return out, err
}

// keep returns the values of the page that was just read, in memory that no later page will use.
func (p *pages) keep(current page) string {
	if !current.decompressed {
		return string(current.values)
	}
	p.big = nil
	return unsafe.String(unsafe.SliceData(current.values), len(current.values))
}

// splitV1 takes the levels from the start of the values, where a page of version 1 has them.
func (p *page) splitV1(h *format.DataPageHeader, hasRepeats, hasLevels bool) (err error) {
	p.encoding = h.Encoding
	if !hasLevels {
		return nil
	}
	if h.DefinitionLevelEncoding != format.RLE {
		return unsupported{fmt.Errorf("nulls are in the retired encoding %v; write the file again with a current tool",
			h.DefinitionLevelEncoding)}
	}
	if hasRepeats {
		p.repeats, p.values, err = cutSized(p.values)
		if err != nil {
			return err
		}
	}
	p.levels, p.values, err = cutSized(p.values)
	return err
}

// cutSized splits off the bytes that follow their count.
func cutSized(data []byte) (sized, rest []byte, err error) {
	if len(data) < 4 {
		return nil, nil, errPageSize
	}
	end := 4 + int64(binary.LittleEndian.Uint32(data))
	if end > int64(len(data)) {
		return nil, nil, errPageSize
	}
	return data[4:end], data[end:], nil
}
