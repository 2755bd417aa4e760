package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"unsafe"

	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/plain"
	"github.com/parquet-go/parquet-go/format"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
)

// maxPageValues bounds what a page expands to when its bytes do not.
const maxPageValues = 1 << 25

var encodings = map[format.Encoding]encoding.Encoding{
	format.Plain:                new(plain.Encoding),
	format.DeltaBinaryPacked:    new(delta.BinaryPackedEncoding),
	format.DeltaLengthByteArray: new(delta.LengthByteArrayEncoding),
	format.DeltaByteArray:       new(delta.ByteArrayEncoding),
	format.ByteStreamSplit:      new(bytestreamsplit.Encoding),
}

// decode returns the values in data, of which there are at most count. They may
// lie in data, or in buf, which is reused from page to page.
func (l *leaf) decode(enc format.Encoding, data []byte, count int, buf *[]uint64) (column.Column, error) {
	if enc == format.Plain && l.stored != column.Bool && l.stored != column.String {
		return column.Over(l.stored, data), nil
	}
	if count > maxPageValues {
		return column.Column{}, unsupported{fmt.Errorf("a page has %d values, over the limit of %d; write smaller pages", count, maxPageValues)}
	}
	if l.stored == column.Bool {
		return decodeBools(enc, data, count)
	}
	e, ok := encodings[enc]
	if !ok {
		return column.Column{}, unsupported{fmt.Errorf("encoding %v cannot be read; write the file with a standard one", enc)}
	}
	if enc != format.Plain && enc != format.ByteStreamSplit && deltaCount(data) > uint64(count) {
		return column.Column{}, errors.New("a page has more values than it counts")
	}
	if l.stored == column.String {
		return l.decodeStrings(e, data)
	}
	*buf = column.Resize(*buf, count)
	dst := column.Over(l.stored, column.Of(*buf).Bytes())
	var out column.Column
	var err error
	switch l.Type.V {
	case format.Int32:
		out, err = wrap(e.DecodeInt32(column.As[int32](dst), data))
	case format.Int64:
		out, err = wrap(e.DecodeInt64(column.As[int64](dst), data))
	case format.Float:
		out, err = wrap(e.DecodeFloat(column.As[float32](dst), data))
	default:
		out, err = wrap(e.DecodeDouble(column.As[float64](dst), data))
	}
	out.Kind = l.stored
	return out, err
}

func wrap[T column.Element](values []T, err error) (column.Column, error) {
	return column.Of(values), err
}

// deltaCount returns the count in a delta header, which the decoder allocates for.
func deltaCount(data []byte) (count uint64) {
	for range 3 {
		var n int
		count, n = binary.Uvarint(data)
		if n <= 0 {
			return 0
		}
		data = data[n:]
	}
	return count
}

func decodeBools(enc format.Encoding, data []byte, count int) (column.Column, error) {
	runs := hybrid{data: data, width: 1, groups: len(data)}
	switch {
	case enc == format.Plain:
		count = min(count, 8*len(data))
	case enc == format.RLE && len(data) >= 4:
		runs = hybrid{data: data[4:], width: 1}
	default:
		return column.Column{}, fmt.Errorf("booleans are in encoding %v", enc)
	}
	values := make([]bool, count)
	var bits byteTable
	bits.set([]uint8{0, 1})
	if err := bits.read(&runs, column.Of(values).Bytes()); err != nil {
		return column.Column{}, err
	}
	if kernel.MaxByte(column.Of(values).Bytes()) == noByte {
		return column.Column{}, errors.New("a boolean is neither 0 nor 1")
	}
	return column.Of(values), nil
}

// plainStrings returns the values in data, which each follow their length. There are at most count.
func plainStrings(data string, count int) (column.Column, error) {
	values := make([]string, 0, min(count, len(data)/4))
	for len(data) >= 4 && len(values) < cap(values) {
		end := 4 + int64(uint32(data[0])|uint32(data[1])<<8|uint32(data[2])<<16|uint32(data[3])<<24)
		if end > int64(len(data)) {
			return column.Column{}, errors.New("a value is longer than its page")
		}
		values = append(values, data[4:end])
		data = data[end:]
	}
	return column.Of(values), nil
}

// decodeStrings uses new memory, since one batch may refer to many pages.
func (l *leaf) decodeStrings(e encoding.Encoding, data []byte) (column.Column, error) {
	var text []byte
	var offsets []uint32
	var err error
	room := len(data)
	if e.Encoding() == format.DeltaByteArray {
		room, err = expandedSize(data, l.share)
		if err != nil {
			return column.Column{}, err
		}
	}
	if l.Type.V != format.ByteArray {
		size := int(l.TypeLength.V)
		if l.Type.V == format.Int96 {
			size = 12
		}
		if size <= 0 {
			return column.Column{}, errors.New("values have no length")
		}
		text, err = e.DecodeFixedLenByteArray(nil, data, size)
		for at := 0; at <= len(text); at += size {
			offsets = append(offsets, uint32(at))
		}
	} else {
		text, offsets, err = e.DecodeByteArray(make([]byte, 0, room), data[:len(data):len(data)], nil)
	}
	if err != nil {
		return column.Column{}, err
	}
	all := unsafe.String(unsafe.SliceData(text), len(text))
	values := make([]string, max(len(offsets)-1, 0))
	for i := range values {
		values[i] = all[offsets[i]:offsets[i+1]]
	}
	return column.Of(values), nil
}
