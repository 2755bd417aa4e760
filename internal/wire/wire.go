// Package wire frames the bytes of a saved state; docs/state-format.md describes it.
//
// A Writer and a Reader keep their first error, so that the code which walks a
// state can check once. After an error a Reader returns zeros.
package wire

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
)

// Version is the newest format that this build reads, and the one that it writes.
const Version = 1

// A Kind is what a stream holds. It is the last byte of the magic number.
type Kind byte

// The kinds.
const (
	Evaluator Kind = 'E'
	Monitors  Kind = 'M'
	Piece     Kind = 'P' // of a shuffle; never stored
)

const (
	magic = "\x89assay\n"
	// maxFrame bounds what is read before a checksum vouches for it.
	maxFrame = 1 << 20
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// KindOf returns the kind of a stream that starts with head, or 0.
func KindOf(head []byte) Kind {
	if len(head) <= len(magic) || !bytes.HasPrefix(head, []byte(magic)) {
		return 0
	}
	return Kind(head[len(magic)])
}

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
	if w.buf = binary.AppendUvarint(w.buf, v); len(w.buf) >= maxFrame {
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
	if w.buf = append(w.buf, b...); len(w.buf) >= maxFrame {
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

// A Reader reads one stream, and not a byte past its end.
type Reader struct {
	r          io.Reader
	frame, buf []byte // buf is the unread part of frame
	sum        uint32
	ended      bool
	err        error
}

const cure = "; copy or save it again"

// NewReader reads the header.
func NewReader(r io.Reader, kind Kind) *Reader {
	in := &Reader{r: r}
	header := make([]byte, len(magic)+5)
	if n, _ := io.ReadFull(r, header[:len(magic)]); string(header[:n]) != magic[:n] {
		in.err = errors.New("this is not a saved state, or its first bytes are damaged; name a file that --save wrote")
		return in
	}
	in.sum = crc32.Checksum([]byte(magic), castagnoli)
	in.read(header[len(magic):])
	in.verify()
	switch version := binary.LittleEndian.Uint32(header[len(magic)+1:]); {
	case in.err != nil:
	case version > Version:
		in.err = fmt.Errorf("the state has format version %d, and this assay reads up to %d; use a newer assay", version, Version)
	case KindOf(header) != kind || version == 0:
		in.err = errors.New("the state is of another kind, monitors for metrics or the reverse; merge or load it with its own kind")
	}
	return in
}

func (r *Reader) read(b []byte) {
	if r.err != nil {
		return
	}
	if _, r.err = io.ReadFull(r.r, b); errors.Is(r.err, io.EOF) || errors.Is(r.err, io.ErrUnexpectedEOF) {
		r.err = errors.New("the state is cut short, or a length in it is damaged" + cure)
	}
	r.sum = crc32.Update(r.sum, castagnoli, b)
}

func (r *Reader) verify() {
	var stored [4]byte
	sum := r.sum
	if r.read(stored[:]); binary.LittleEndian.Uint32(stored[:]) != sum {
		r.Damaged("a checksum does not match")
	}
	r.sum = sum
}

func (r *Reader) nextFrame() {
	var length [4]byte
	r.read(length[:])
	n := binary.LittleEndian.Uint32(length[:])
	if r.Require(n <= maxFrame, "a frame is too long"); r.err != nil {
		return
	}
	r.frame = append(r.frame[:0], make([]byte, n)...)
	r.read(r.frame)
	if r.verify(); r.err == nil {
		r.buf, r.ended = r.frame, n == 0
	}
}

// Raw fills b.
func (r *Reader) Raw(b []byte) {
	for len(b) > 0 && r.err == nil {
		if len(r.buf) == 0 {
			r.Require(!r.ended, "it ends early")
			r.nextFrame()
		}
		n := copy(b, r.buf)
		b, r.buf = b[n:], r.buf[n:]
	}
	clear(b)
}

// Uint reads a varint.
func (r *Reader) Uint() (v uint64) {
	if v, n := binary.Uvarint(r.buf); n > 0 {
		r.buf = r.buf[n:]
		return v
	}
	var b [1]byte
	for shift := 0; shift < 64; shift += 7 {
		r.Raw(b[:])
		if v |= uint64(b[0]&0x7f) << shift; b[0] < 0x80 {
			return v
		}
	}
	r.Damaged("a number is too long")
	return 0
}

// Count reads a number from 0 to most.
func (r *Reader) Count(most int) int {
	n := r.Uint()
	if r.Require(n <= uint64(most) && most >= 0, "a count is too large"); r.err != nil {
		return 0
	}
	return int(n)
}

// Int reads a zigzag varint.
func (r *Reader) Int() int64 {
	v := r.Uint()
	return int64(v>>1) ^ -int64(v&1)
}

// Float reads eight bytes.
func (r *Reader) Float() float64 {
	var b [8]byte
	r.Raw(b[:])
	return math.Float64frombits(binary.LittleEndian.Uint64(b[:]))
}

// Float32 reads four bytes.
func (r *Reader) Float32() float32 {
	var b [4]byte
	r.Raw(b[:])
	return math.Float32frombits(binary.LittleEndian.Uint32(b[:]))
}

// Bytes reads up to most bytes. Memory is taken only as they arrive.
func (r *Reader) Bytes(most int) (b []byte) {
	for left := r.Count(most); left > 0 && r.err == nil; left -= maxFrame {
		b = append(b, make([]byte, min(left, maxFrame))...)
		r.Raw(b[len(b)-min(left, maxFrame):])
	}
	return b
}

// JSON reads Bytes into v.
func (r *Reader) JSON(v any) {
	r.Require(json.Unmarshal(r.Bytes(1<<30), v) == nil, "its description does not decode")
}

// Damaged records that the stream is not what a Writer writes.
func (r *Reader) Damaged(how string) { r.Fail(errors.New("the state is damaged: " + how + cure)) }

// Require calls Damaged unless ok.
func (r *Reader) Require(ok bool, how string) {
	if !ok {
		r.Damaged(how)
	}
}

// Fail records err, unless it is nil or there was an earlier one.
func (r *Reader) Fail(err error) {
	if r.err == nil && err != nil {
		r.err, r.buf = err, nil
	}
}

// Err returns the first error.
func (r *Reader) Err() error { return r.err }

// Close checks that the stream ends here.
func (r *Reader) Close() error {
	if len(r.buf) == 0 && !r.ended {
		r.nextFrame()
	}
	r.Require(r.ended && len(r.buf) == 0, "there is more after its end")
	return r.err
}
