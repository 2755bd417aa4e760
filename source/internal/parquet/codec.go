package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

var errCodec = errors.New("a page does not decompress to its stated size")

// decompress fills dst exactly. It calls the codecs themselves, because
// parquet-go's wrappers grow their output without limit on damaged input.
func decompress(codec format.CompressionCodec, dst, src []byte) error {
	var n int
	var err error
	switch codec {
	case format.Snappy:
		n, err = unsnappy(dst, src)
	case format.Zstd:
		n, err = unzstd(dst, src)
	case format.Lz4Raw:
		n, err = lz4.UncompressBlock(src, dst)
	case format.Lz4:
		n, err = hadoopLZ4(dst, src)
	case format.Gzip:
		n, err = gunzip(dst, src)
	case format.Brotli:
		n, err = readAll(brotli.NewReader(bytes.NewReader(src)), dst)
	default:
		return unsupported{fmt.Errorf("codec %v cannot be read; write the file with snappy, zstd, gzip, brotli or lz4_raw", codec)}
	}
	if err != nil || n != len(dst) {
		return errCodec
	}
	return nil
}

func unsnappy(dst, src []byte) (int, error) {
	n, err := snappy.DecodedLen(src)
	if err != nil || n != len(dst) {
		return n, err
	}
	_, err = snappy.Decode(dst, src)
	return n, err
}

func unzstd(dst, src []byte) (int, error) {
	d, err := zstdDecoder()
	if err != nil {
		return 0, err
	}
	out, err := d.DecodeAll(src, dst[:0])
	return len(out), err
}

func gunzip(dst, src []byte) (int, error) {
	r, err := gzip.NewReader(bytes.NewReader(src))
	if err != nil {
		return 0, err
	}
	return readAll(r, dst)
}

// readAll fills dst and reads on to the end, where a checksum is verified.
func readAll(r io.Reader, dst []byte) (int, error) {
	n, err := io.ReadFull(r, dst)
	if err != nil {
		return n, err
	}
	extra, err := io.Copy(io.Discard, io.LimitReader(r, 1))
	return n + int(extra), err
}

// hadoopLZ4 reads blocks that each follow their two sizes. Some writers gave this codec's number to one bare block.
func hadoopLZ4(dst, src []byte) (int, error) {
	n := 0
	rest := src
	for len(rest) >= 8 {
		size := int64(binary.BigEndian.Uint32(rest))
		packed := int64(binary.BigEndian.Uint32(rest[4:]))
		if size > int64(len(dst)-n) || packed > int64(len(rest)-8) {
			break
		}
		got, err := lz4.UncompressBlock(rest[8:8+packed], dst[n:])
		if err != nil || int64(got) != size {
			break
		}
		n += got
		rest = rest[8+packed:]
		if len(rest) == 0 {
			return n, nil
		}
	}
	return lz4.UncompressBlock(src, dst)
}
