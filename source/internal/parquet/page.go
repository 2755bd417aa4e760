package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/parquet-go/parquet-go/format"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
)

// MaxPage is the largest page, in bytes, before or after decompression.
const MaxPage = 512 << 20

// pages walks the pages of one column chunk.
type pages struct {
	file     io.ReaderAt
	codec    format.CompressionCodec
	at, end  int64 // what is left of the chunk
	header   format.PageHeader
	raw, big []byte
}

// A page is the decompressed parts of a data page.
type page struct {
	repeats, levels, values []byte
	encoding                format.Encoding
}

var errPageSize = errors.New("a page does not fit its column chunk")

// next reads a page's header. The body must then be read or skipped.
func (p *pages) next() error {
	if p.at >= p.end {
		return errors.New("the column has fewer rows than its row group")
	}
	// Statistics can make a header of any length.
	for size := int64(256); ; size *= 16 {
		p.raw = column.Resize(p.raw, int(min(size, p.end-p.at)))
		if err := readAt(p.file, p.raw, p.at); err != nil {
			return err
		}
		p.header = format.PageHeader{}
		n, err := unmarshal(p.raw, &p.header)
		if err == nil {
			p.at += int64(n)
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

func (p *pages) skipBody() { p.at += int64(p.header.CompressedPageSize) }

// padded returns n bytes with room after them for bitpack.
func padded(buf *[]byte, n int) []byte {
	*buf = column.Resize(*buf, n+padding)
	return (*buf)[:n]
}

// body reads the page. It is valid until the next header is read.
func (p *pages) body(hasRepeats, hasLevels bool) (page, error) {
	h := &p.header
	data := padded(&p.raw, int(h.CompressedPageSize))
	if err := readAt(p.file, data, p.at); err != nil {
		return page{}, err
	}
	p.skipBody()
	if h.CRC != 0 && uint32(h.CRC) != crc32.ChecksumIEEE(data) {
		return page{}, errors.New("a page fails its checksum")
	}
	out := page{encoding: format.Plain}
	size := int(h.UncompressedPageSize)
	compressed := p.codec != format.Uncompressed
	if v2 := &h.DataPageHeaderV2.V; h.Type == format.DataPageV2 {
		from := int(v2.RepetitionLevelsByteLength)
		to := from + int(v2.DefinitionLevelsByteLength)
		if from < 0 || to < from || to > min(len(data), size) {
			return page{}, errPageSize
		}
		out.repeats = data[:from]
		out.levels = data[from:to]
		out.encoding = v2.Encoding
		data = data[to:]
		size = size - to
		compressed = compressed && (v2.IsCompressed.V || !v2.IsCompressed.Valid)
	}
	out.values = data
	if compressed && (size > 0 || len(data) > 0) {
		out.values = padded(&p.big, size)
		if err := decompress(p.codec, out.values, data); err != nil {
			return page{}, err
		}
	}
	if v1 := &h.DataPageHeader.V; h.Type == format.DataPage {
		out.encoding = v1.Encoding
		if !hasLevels {
			return out, nil
		}
		if v1.DefinitionLevelEncoding != format.RLE {
			return page{}, unsupported{fmt.Errorf("nulls are in the retired encoding %v; write the file again with a current tool", v1.DefinitionLevelEncoding)}
		}
		for _, levels := range []*[]byte{&out.repeats, &out.levels}[kernel.Bit(!hasRepeats):] {
			if len(out.values) < 4 || int64(binary.LittleEndian.Uint32(out.values)) > int64(len(out.values)-4) {
				return page{}, errPageSize
			}
			end := 4 + int(binary.LittleEndian.Uint32(out.values))
			*levels = out.values[4:end]
			out.values = out.values[end:]
		}
	}
	return out, nil
}
