package wire

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/column"
)

// A Reader reads one stream, and not a byte past its end, or one block of it.
type Reader struct {
	// Threads is how many workers may load blocks. It starts as 1.
	Threads int

	r          io.Reader
	frame, buf []byte // buf is the unread part of frame
	sum        uint32
	ended      bool // no frame follows
	version    int
	err        error

	blocks []*Reader // by worker
	joined []byte    // what Next took from several frames
	codes  []uint16  // of LoadList
}

const cure = "; copy or save it again"

// NewReader reads the header.
func NewReader(r io.Reader, kind Kind) *Reader {
	in := &Reader{Threads: 1, r: r}
	header := make([]byte, len(magic)+5)
	n, _ := io.ReadFull(r, header[:len(magic)])
	if string(header[:n]) != magic[:n] {
		in.err = errors.New("this is not a saved state, or its first bytes are damaged; name a file that --save wrote")
		return in
	}
	in.sum = crc32.Checksum([]byte(magic), castagnoli)
	in.read(header[len(magic):])
	in.verify()
	version := binary.LittleEndian.Uint32(header[len(magic)+1:])
	in.version = int(version)
	switch {
	case in.err != nil:
	case version > Version:
		in.err = fmt.Errorf("the state has format version %d, and this assay reads up to %d; use a newer assay", version, Version)
	case KindOf(header) != kind || version == 0:
		in.err = errors.New("the state is of another kind, monitors for metrics or the reverse; merge or load it with its own kind")
	}
	return in
}

// Version returns the format version of the stream.
func (r *Reader) Version() int { return r.version }

func (r *Reader) read(b []byte) {
	if r.err != nil {
		return
	}
	_, r.err = io.ReadFull(r.r, b)
	if errors.Is(r.err, io.EOF) || errors.Is(r.err, io.ErrUnexpectedEOF) {
		r.err = errors.New("the state is cut short, or a length in it is damaged" + cure)
	}
	r.sum = crc32.Update(r.sum, castagnoli, b)
}

func (r *Reader) verify() {
	var stored [4]byte
	sum := r.sum
	r.read(stored[:])
	if binary.LittleEndian.Uint32(stored[:]) != sum {
		r.Damaged("a checksum does not match")
	}
	r.sum = sum
}

func (r *Reader) nextFrame() {
	var length [4]byte
	r.read(length[:])
	n := binary.LittleEndian.Uint32(length[:])
	r.Require(n <= maxFrame, "a frame is too long")
	if r.err != nil {
		return
	}
	r.frame = column.Resize(r.frame, int(n))
	r.read(r.frame)
	r.verify()
	if r.err == nil {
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
func (r *Reader) Uint() uint64 {
	v, n := binary.Uvarint(r.buf)
	if n > 0 {
		r.buf = r.buf[n:]
		return v
	}
	var b [1]byte
	for shift := 0; shift < 64; shift += 7 {
		r.Raw(b[:])
		v |= uint64(b[0]&0x7f) << shift
		if b[0] < 0x80 {
			return v
		}
	}
	r.Damaged("a number is too long")
	return 0
}

// Count reads a number from 0 to most.
func (r *Reader) Count(most int) int {
	n := r.Uint()
	r.Require(n <= uint64(most) && most >= 0, "a count is too large")
	if r.err != nil {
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

// Next returns n bytes, which last until the next call of any method.
func (r *Reader) Next(n int) []byte {
	if n > len(r.buf) {
		r.joined = column.Resize(r.joined, n)
		r.Raw(r.joined)
		return r.joined
	}
	b := r.buf[:n]
	r.buf = r.buf[n:]
	return b
}

// Bytes reads up to most bytes. Memory is taken only as they arrive.
func (r *Reader) Bytes(most int) []byte { return r.appendBytes(nil, most) }

func (r *Reader) appendBytes(b []byte, most int) []byte {
	for left := r.Count(most); left > 0 && r.err == nil; left -= maxFrame {
		n := min(left, maxFrame)
		b = slices.Grow(b, n)[:len(b)+n]
		r.Raw(b[len(b)-n:])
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
