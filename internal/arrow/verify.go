package arrow

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"
)

// arrow-go allocates for whatever count the metadata claims, and running out of
// memory cannot be recovered from. So counts are checked here first. The numbers
// of the fields are those of Arrow's Message.fbs, Schema.fbs and File.fbs.

const (
	maxMetadata = 64 << 20
	maxNesting  = 64
)

var errCounts = errors.New("its metadata claims more than it holds")

// A verifier panics, as the flatbuffers package does, on what does not fit.
type verifier struct {
	left int // elements, which is bounded even if tables are shared
	wide []wideField
}

func root(data []byte) flatbuffers.Table {
	return flatbuffers.Table{Bytes: data[:len(data):len(data)], Pos: flatbuffers.GetUOffsetT(data)}
}

func slot(field int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*field) }

func child(t flatbuffers.Table, field int) (inner flatbuffers.Table, ok bool) {
	at := flatbuffers.UOffsetT(t.Offset(slot(field)))
	if at != 0 {
		t.Union(&inner, at)
	}
	return inner, at != 0
}

// vector returns where each element of a field starts.
func (v *verifier) vector(t flatbuffers.Table, field, size int) (starts []flatbuffers.UOffsetT) {
	at := flatbuffers.UOffsetT(t.Offset(slot(field)))
	if at == 0 {
		return nil
	}
	n := t.VectorLen(at)
	v.left -= n
	if v.left < 0 || n*size > len(t.Bytes) {
		panic(errCounts)
	}
	for i := range n {
		starts = append(starts, t.Vector(at)+flatbuffers.UOffsetT(i*size))
	}
	return starts
}

// fields checks a schema's or a field's own fields, which are followed by its metadata.
func (v *verifier) fields(t flatbuffers.Table, field int, prefix string, depth int) {
	v.vector(t, field+1, 4)
	if depth > maxNesting {
		panic(errCounts)
	}
	for _, at := range v.vector(t, field, 4) {
		f := flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(at)}
		name := prefix
		if at := flatbuffers.UOffsetT(f.Offset(slot(0))); at != 0 {
			name += f.String(f.Pos + at)
		}
		typ, ok := child(f, 3)
		kind := f.GetByteSlot(slot(2), 0)
		switch {
		case ok && kind == unionType:
			v.vector(typ, 1, 4)
		case ok && kind == intType && typ.GetInt32Slot(slot(0), 0) == 128:
			v.wide = append(v.wide, wideField{name, f, typ})
		}
		v.fields(f, 5, name+".", depth+1)
	}
}

// The members of Message.fbs's union MessageHeader.
const (
	schemaMessage     = 1
	dictionaryMessage = 2
	batchMessage      = 3
)

func verifyMessage(metadata []byte, wide wideFields) message {
	v := verifier{left: len(metadata)}
	t := root(metadata)
	v.vector(t, 4, 4)
	m := message{kind: t.GetByteSlot(slot(1), 0), body: t.GetInt64Slot(slot(3), 0)}
	header, ok := child(t, 2)
	if ok && m.kind == dictionaryMessage {
		m.dictionary = header.GetInt64Slot(slot(0), 0)
		m.isDelta = header.GetBoolSlot(slot(2), false)
		header, ok = child(header, 1)
	}
	switch {
	case ok && m.kind == schemaMessage:
		v.fields(header, 1, "", 0)
		wide.disguise(v.wide)
	case ok:
		v.batch(header, &m)
	}
	return m
}

func (v *verifier) batch(t flatbuffers.Table, m *message) {
	for _, at := range v.vector(t, 4, 8) { // the counts of a view's buffers
		if t.GetUint64(at) > uint64(len(t.Bytes)) {
			panic(errCounts)
		}
	}
	m.rows = t.GetInt64Slot(slot(0), 0)
	if _, compressed := child(t, 3); !compressed {
		return
	}
	for _, at := range v.vector(t, 2, 16) {
		if t.GetInt64(at+8) > 0 {
			m.compressed = append(m.compressed, t.GetInt64(at))
		}
	}
}

// verifyFile returns the file as arrow-go is to read it, and the bytes of each batch. It tells b of the dictionaries.
func verifyFile(file io.ReaderAt, size int64, wide wideFields, b *budget) (verified io.ReaderAt, batches []int64, err error) {
	read := func(offset, n int64) []byte {
		if offset < 0 || n < 0 || n > min(maxMetadata, size-offset) {
			panic(errCounts)
		}
		data := make([]byte, n)
		if got, err := file.ReadAt(data, offset); got < len(data) {
			panic(err)
		}
		return data
	}
	end := size - int64(4+len(Magic))
	n := int64(binary.LittleEndian.Uint32(read(end, 4)))
	v := verifier{left: int(n)}
	footer := root(read(end-n, n))
	if schema, ok := child(footer, 1); ok {
		v.fields(schema, 1, "", 0)
		wide.disguise(v.wide)
	}
	v.vector(footer, 4, 4)
	dictionaries := v.vector(footer, 2, 24)
	for i, at := range slices.Concat(dictionaries, v.vector(footer, 3, 24)) {
		offset := footer.GetInt64(at)
		length := int64(footer.GetInt32(at + 8))
		body := footer.GetInt64(at + 16)
		m := verifyMessage(bytes.TrimPrefix(read(offset, length), []byte(StreamMagic))[4:], wide)
		if body > size {
			return nil, nil, errCounts
		}
		m.body = body
		held := m.bytes(io.NewSectionReader(file, offset+length, body))
		if i < len(dictionaries) {
			b.addDictionary(m, held)
		} else {
			batches = append(batches, held)
		}
	}
	return withFooter{file, end - n, footer.Bytes}, batches, nil
}

// A verifiedStream passes on each message once its metadata is checked.
type verifiedStream struct {
	stream  io.Reader
	message io.Reader // what is left of the current one
	wide    wideFields
	budget  *budget
	last    int64 // the bytes of the message before, which arrow-go holds until it has read the next
}

func (s *verifiedStream) Read(p []byte) (int, error) {
	n, err := s.message.Read(p)
	if n > 0 || !errors.Is(err, io.EOF) {
		return n, ignoreEOF(err)
	}
	if err := s.nextMessage(); err != nil {
		return 0, err
	}
	return s.Read(p)
}

// nextMessage reads and checks the metadata of a message.
func (s *verifiedStream) nextMessage() error {
	var head bytes.Buffer
	word := func() ([]byte, error) {
		n, err := io.CopyN(&head, s.stream, 4)
		if errors.Is(err, io.EOF) && head.Len() > 0 {
			err = io.ErrUnexpectedEOF
		}
		return head.Bytes()[head.Len()-int(n):], err
	}
	length, err := word()
	if err == nil && string(length) == StreamMagic {
		length, err = word()
	}
	if err != nil {
		return err
	}
	start := head.Len()
	n := int64(binary.LittleEndian.Uint32(length))
	_, err = io.CopyN(&head, s.stream, min(n, maxMetadata))
	if err != nil || n > maxMetadata {
		return errCounts
	}
	var m message
	if n > 0 {
		m = verifyMessage(head.Bytes()[start:], s.wide)
	}
	body, err := s.admit(m)
	s.message = io.MultiReader(&head, body)
	return err
}

// admit returns a message's body, once there is room for it.
func (s *verifiedStream) admit(m message) (io.Reader, error) {
	var body io.Reader = &exactly{s.stream, m.body}
	var sizes io.ReaderAt = &skimmer{stream: body} // If it reads any, the message is refused.
	if len(m.compressed) > 0 && s.budget.allowance.Holds(2*inRange(m.body)) {
		var copied bytes.Buffer // Only the body says how large it becomes.
		copied.Grow(int(min(inRange(m.body), maxMetadata)) + bytes.MinRead)
		if _, err := copied.ReadFrom(io.LimitReader(body, inRange(m.body))); err != nil {
			return body, err
		}
		body = &copied
		sizes = bytes.NewReader(copied.Bytes())
	}
	held := m.bytes(sizes)
	needed := held + max(s.last, inRange(m.body)) // The last is still held. The first asks for what the second will need.
	if len(m.compressed) > 0 {
		needed += inRange(m.body)
	}
	s.last = inRange(m.body)
	switch m.kind {
	case batchMessage:
		return body, s.budget.take(needed)
	case dictionaryMessage:
		s.budget.addDictionary(m, held)
		return body, s.budget.check(needed - held)
	}
	return body, nil
}

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// exactly is io.LimitedReader, except that it takes an early end for an error.
type exactly struct {
	r    io.Reader
	left int64
}

func (e *exactly) Read(p []byte) (int, error) {
	if e.left <= 0 {
		return 0, io.EOF
	}
	n, err := e.r.Read(p[:min(int64(len(p)), e.left)])
	e.left -= int64(n)
	if errors.Is(err, io.EOF) && e.left > 0 {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}
