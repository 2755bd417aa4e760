package wire

import (
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"io"
	"math"
)

// A Writer writes one stream.
type Writer struct {
	w       io.Writer
	buf     []byte // not yet in a frame
	sum     uint32
	written int64
	err     error
}

// NewWriter writes the header.
func NewWriter(w io.Writer, kind Kind) *Writer {
	out := &Writer{w: w}
	out.checked(binary.LittleEndian.AppendUint32(append([]byte(magic), byte(kind)), Version))
	return out
}

// checked writes b and then the checksum of all so far.
func (w *Writer) checked(b []byte) {
	w.sum = crc32.Update(w.sum, castagnoli, b)
	for _, part := range [][]byte{b, binary.LittleEndian.AppendUint32(nil, w.sum)} {
		if w.err == nil {
			var n int
			n, w.err = w.w.Write(part)
			w.written += int64(n)
		}
	}
}

func (w *Writer) frame(payload []byte) {
	w.checked(append(binary.LittleEndian.AppendUint32(make([]byte, 0, 4+len(payload)), uint32(len(payload))), payload...))
}

func (w *Writer) drain() {
	rest := w.buf
	for ; len(rest) >= maxFrame; rest = rest[maxFrame:] {
		w.frame(rest[:maxFrame])
	}
	w.buf = w.buf[:copy(w.buf, rest)]
}

// Uint writes a varint.
func (w *Writer) Uint(v uint64) {
	w.buf = binary.AppendUvarint(w.buf, v)
	if len(w.buf) >= maxFrame {
		w.drain()
	}
}

// Count writes a number that is not negative.
func (w *Writer) Count(n int) { w.Uint(uint64(n)) }

// Int writes a zigzag varint.
func (w *Writer) Int(v int64) { w.Uint(uint64(v<<1) ^ uint64(v>>63)) }

// Float writes eight bytes.
func (w *Writer) Float(v float64) {
	w.Raw(binary.LittleEndian.AppendUint64(make([]byte, 0, 8), math.Float64bits(v)))
}

// Float32 writes four bytes.
func (w *Writer) Float32(v float32) {
	w.Raw(binary.LittleEndian.AppendUint32(make([]byte, 0, 4), math.Float32bits(v)))
}

// Raw writes b as it is.
func (w *Writer) Raw(b []byte) {
	w.buf = append(w.buf, b...)
	if len(w.buf) >= maxFrame {
		w.drain()
	}
}

// Bytes writes a length and then b.
func (w *Writer) Bytes(b []byte) {
	w.Count(len(b))
	w.Raw(b)
}

// JSON writes v as Bytes.
func (w *Writer) JSON(v any) {
	text, err := json.Marshal(v)
	w.Fail(err)
	w.Bytes(text)
}

// Fail records err, unless it is nil or there was an earlier one.
func (w *Writer) Fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

// Err returns the first error.
func (w *Writer) Err() error { return w.err }

// Close ends the stream, and returns the bytes written in all.
func (w *Writer) Close() (int64, error) {
	if len(w.buf) > 0 {
		w.frame(w.buf)
	}
	w.frame(nil)
	return w.written, w.err
}
