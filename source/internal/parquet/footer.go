package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// These are the parts of parquet.thrift's FileMetaData that are read. The decoder
// skips the rest, so nothing there, such as a key with no value, can stop a file.

type footer struct {
	Schema       thrift.Slice[format.SchemaElement] `thrift:"2,required"`
	NumRows      int64                              `thrift:"3,required"`
	RowGroups    thrift.Slice[rowGroup]             `thrift:"4,required"`
	ColumnOrders thrift.Slice[columnOrder]          `thrift:"7,optional"`
}

// A columnOrder is a union, whose first member says that statistics follow the order of the column's type.
type columnOrder struct {
	OfType *struct{} `thrift:"1,optional"`
}

type rowGroup struct {
	Columns thrift.Slice[columnChunk] `thrift:"1,required"`
	NumRows int64                     `thrift:"3,required"`
}

type columnChunk struct {
	FilePath                string    `thrift:"1,optional"`
	MetaData                chunkInfo `thrift:"3,optional"`
	EncryptedColumnMetadata []byte    `thrift:"9,optional"`
}

type chunkInfo struct {
	Type                  format.Type             `thrift:"1,required"`
	Codec                 format.CompressionCodec `thrift:"4,required"`
	NumValues             int64                   `thrift:"5,required"`
	TotalUncompressedSize int64                   `thrift:"6,optional"`
	TotalCompressedSize   int64                   `thrift:"7,required"`
	DataPageOffset        int64                   `thrift:"9,required"`
	DictionaryPageOffset  int64                   `thrift:"11,optional"`
	Statistics            statistics              `thrift:"12,optional"`
}

// statistics leaves out the retired bounds, which some writers ordered wrongly.
type statistics struct {
	NullCount *int64 `thrift:"3,optional"`
	Max       []byte `thrift:"5,optional"`
	Min       []byte `thrift:"6,optional"`
}

func (r *Reader) readFooter() error {
	if r.size < 12 {
		return errors.New("there is no Parquet footer")
	}
	end := make([]byte, min(r.size, smallFooter))
	if err := readAt(r.file, end, r.size-int64(len(end))); err != nil {
		return err
	}
	footer, tail := end[:len(end)-8], end[len(end)-8:]
	n := int64(binary.LittleEndian.Uint32(tail))
	switch {
	case string(tail[4:]) == "PARE":
		return unsupported{errors.New("the file is encrypted; decrypt it first")}
	case string(tail[4:]) != Magic || n > r.size-12:
		return errors.New("there is no Parquet footer")
	case n > maxFooter:
		return unsupported{fmt.Errorf("the footer is larger than the limit of %d MiB; write fewer row groups or columns to a file", maxFooter>>20)}
	}
	if n > int64(len(footer)) {
		footer = make([]byte, n)
		if err := readAt(r.file, footer, r.size-8-n); err != nil {
			return err
		}
	}
	if _, err := unmarshal(footer[int64(len(footer))-n:], &r.meta); err != nil {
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
