package arrow

import (
	"cmp"
	"encoding/binary"
	"io"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/assay-eval/assay/internal/table"
)

// entryBytes is what an entry of a dictionary takes beyond its bytes: a string, and what is derived from it.
const entryBytes = 32

// A message is what its metadata says of the memory that a batch of rows or of a dictionary takes.
type message struct {
	kind       byte
	body, rows int64
	compressed []int64 // where each compressed buffer starts in the body
	dictionary int64   // its id
	isDelta    bool
}

// bytes returns what arrow-go holds of a message, which it reads and decompresses whole. Sizes
// that are out of range count for nothing, so that they are refused as damage.
func (m message) bytes(body io.ReaderAt) int64 {
	size := inRange(m.body)
	var prefix [8]byte
	for _, at := range m.compressed {
		if n, _ := body.ReadAt(prefix[:], at); n == len(prefix) {
			size += inRange(int64(binary.LittleEndian.Uint64(prefix[:])))
		}
	}
	if m.kind == dictionaryMessage {
		size += entryBytes * min(inRange(m.rows), size)
	}
	return size
}

func inRange(size int64) int64 {
	if size < 0 || size > maxBatch {
		return 0
	}
	return size
}

// A budget keeps the batches that are held at once within an allowance.
type budget struct {
	allowance    *table.Allowance
	dictionaries map[int64]int64 // the bytes of each
	lease        *lease          // of the current batch
	refusal      error
}

// A lease is the room of one batch, which the reader and its tasks use.
type lease struct {
	users   atomic.Int32
	batch   arrow.RecordBatch
	release func()
}

func (l *lease) join() *lease {
	l.users.Add(1)
	return l
}

func (l *lease) leave() {
	if l != nil && l.users.Add(-1) == 0 {
		l.batch = nil
		l.release()
	}
}

// check refuses some bytes if they do not fit beside the dictionaries.
func (b *budget) check(bytes int64) error {
	for _, size := range b.dictionaries {
		bytes += size
	}
	if !b.allowance.Holds(bytes) {
		b.refusal = &table.TooLarge{Bytes: bytes, What: "a record batch, with all its columns and dictionaries, takes", Cure: "write smaller batches"}
	}
	return b.refusal
}

func (b *budget) addDictionary(m message, bytes int64) {
	if m.isDelta {
		bytes += b.dictionaries[m.dictionary]
	}
	b.dictionaries[m.dictionary] = bytes
}

// take waits for room for the next batch.
func (b *budget) take(bytes int64) error {
	err := b.check(bytes)
	if err != nil {
		return err
	}
	b.drop()
	b.lease = (&lease{release: b.allowance.Take(bytes)}).join()
	return nil
}

// drop ends the reader's use of the current batch.
func (b *budget) drop() {
	b.lease.leave()
	b.lease = nil
}

// A skimmer reads a stream at rising offsets, and drops what lies between.
type skimmer struct {
	stream io.Reader
	at     int64
}

func (s *skimmer) ReadAt(p []byte, offset int64) (int, error) {
	skipped, err := io.CopyN(io.Discard, s.stream, max(offset-s.at, 0))
	s.at += skipped
	if s.at != offset {
		return 0, cmp.Or(err, io.EOF)
	}
	n, err := io.ReadFull(s.stream, p)
	s.at += int64(n)
	return n, err
}
