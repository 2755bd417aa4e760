package wire

import (
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"io"
	"math"
	"slices"
)

// A Writer writes one stream, or one block of it.
type Writer struct {
	// Threads is how many workers may fill blocks. It starts as 1.
	Threads int

	w       io.Writer // nil for a block, which stays in buf
	buf     []byte    // not yet in a frame
	sum     uint32
	written int64
	err     error

	blocks       []*Writer // by worker
	slots, codes []uint16  // of dictionaryOf
}

// NewWriter writes the header.
func NewWriter(w io.Writer, kind Kind) *Writer {
	out := &Writer{Threads: 1, w: w}
	out.checked(binary.LittleEndian.AppendUint32(append([]byte(magic), byte(kind)), Version))
	return out
}

// checked writes some parts and then the checksum of all so far.
func (w *Writer) checked(parts ...[]byte) {
	for _, part := range parts {
		w.sum = crc32.Update(w.sum, castagnoli, part)
		w.write(part)
	}
	w.write(binary.LittleEndian.AppendUint32(nil, w.sum))
}

func (w *Writer) write(b []byte) {
	if w.err != nil || len(b) == 0 {
		return
	}
	n, err := w.w.Write(b)
	w.written += int64(n)
	w.err = err
}

func (w *Writer) frame(payload []byte) {
	w.checked(binary.LittleEndian.AppendUint32(nil, uint32(len(payload))), payload)
}

// frames writes b in as few as it takes.
func (w *Writer) frames(b []byte) {
	for payload := range slices.Chunk(b, maxFrame) {
		w.frame(payload)
	}
}

func (w *Writer) flush() {
	w.frames(w.buf)
	w.buf = w.buf[:0]
}

// drain writes out the bytes that wait, if they are many.
func (w *Writer) drain() {
	if len(w.buf) >= maxFrame && w.w != nil {
		w.flush()
	}
}

// Uint writes a varint.
func (w *Writer) Uint(v uint64) {
	w.buf = binary.AppendUvarint(w.buf, v)
	w.drain()
}

// Count writes a number that is not negative.
func (w *Writer) Count(n int) { w.Uint(uint64(n)) }

// Int writes a zigzag varint.
func (w *Writer) Int(v int64) { w.Uint(uint64(v<<1) ^ uint64(v>>63)) }

// Float writes eight bytes.
func (w *Writer) Float(v float64) {
	w.buf = binary.LittleEndian.AppendUint64(w.buf, math.Float64bits(v))
	w.drain()
}

// Raw writes b as it is.
func (w *Writer) Raw(b []byte) {
	const notWorthCopying = 64 << 10
	if len(b) >= notWorthCopying && w.w != nil {
		w.flush()
		w.frames(b)
		return
	}
	w.buf = append(w.buf, b...)
	w.drain()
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
	w.flush()
	w.frame(nil)
	return w.written, w.err
}
