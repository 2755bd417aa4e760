package exchange

import (
	"encoding/binary"
	"errors"
	"iter"
	"slices"
	"sync"
)

// Cells is how many cells an Exchange has.
const Cells = 256

// A Record is a key, a number of RowBits that says which row it is about, and any bytes.
type Record struct {
	Key, Row uint64
	Body     []byte
}

// A record is stored as its key, a word of its row and its body's size, and its body.
const (
	RowBits  = 40
	sizeBits = 64 - RowBits
	header   = 16
)

var errLongRecord = errors.New("a row to be joined has more than 16 MiB; give it shorter ids")

// An Exchange is records sorted into cells, in no set order inside each. It is written, closed, and then read.
type Exchange struct {
	pool *Pool

	mu      sync.Mutex
	cells   [Cells][]page
	writers []*Writer
	idle    []*Writer
}

// New returns an empty exchange.
func (p *Pool) New() *Exchange { return &Exchange{pool: p} }

// A Writer has a page open for each cell. One goroutine uses it at a time.
type Writer struct {
	open [Cells][]byte
	to   *Exchange
}

// Writer lends one, until its Done.
func (e *Exchange) Writer() *Writer {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.idle) == 0 {
		w := &Writer{to: e}
		e.writers = append(e.writers, w)
		return w
	}
	w := e.idle[len(e.idle)-1]
	e.idle = e.idle[:len(e.idle)-1]
	return w
}

// Done lets another goroutine have the writer.
func (w *Writer) Done() {
	w.to.mu.Lock()
	defer w.to.mu.Unlock()
	w.to.idle = append(w.to.idle, w)
}

// Put adds a record to a cell, and returns its body of some size, to be filled before the next call.
func (w *Writer) Put(cell uint8, key, row uint64, size int) []byte {
	buf := w.open[cell]
	if len(buf)+header+size > cap(buf) {
		if size >= 1<<sizeBits {
			w.to.pool.fail(errLongRecord)
			return make([]byte, size)
		}
		buf = w.turnPage(cell, header+size)
	}
	end := len(buf) + header + size
	record := buf[len(buf):end]
	w.open[cell] = w.open[cell][:end] // Only the length is stored.
	binary.LittleEndian.PutUint64(record, key)
	binary.LittleEndian.PutUint64(record[8:], row<<sizeBits|uint64(size))
	return record[header:]
}

// turnPage opens a page for a record, which gets one of its own if it is long.
func (w *Writer) turnPage(cell uint8, size int) []byte {
	w.flush(cell)
	if size > pageSize {
		w.open[cell] = make([]byte, 0, size)
	} else {
		w.open[cell] = w.to.pool.borrow()
	}
	w.flushLong(cell)
	return w.open[cell]
}

// flushLong writes out the last record that had a page of its own, so that few of those are open.
func (w *Writer) flushLong(opened uint8) {
	if cap(w.open[opened]) <= pageSize {
		return
	}
	for cell, buf := range w.open {
		if cell != int(opened) && cap(buf) > pageSize {
			w.flush(uint8(cell))
		}
	}
}

func (w *Writer) flush(cell uint8) {
	buf := w.open[cell]
	if buf == nil {
		return
	}
	w.open[cell] = nil
	var full page
	if cap(buf) > pageSize {
		full = w.to.pool.keepCopy(buf)
	} else {
		full = w.to.pool.keep(buf)
	}
	w.to.mu.Lock()
	defer w.to.mu.Unlock()
	w.to.cells[cell] = append(w.to.cells[cell], full)
}

// Close ends the writing.
func (e *Exchange) Close() error {
	for _, w := range e.writers {
		for cell := range Cells {
			w.flush(uint8(cell))
		}
	}
	e.writers = nil
	e.idle = nil
	return e.pool.Err()
}

// Size returns the bytes of a cell.
func (e *Exchange) Size(cell int) (bytes int) {
	for _, p := range e.cells[cell] {
		bytes += int(p.size)
	}
	return bytes
}

// Read gives visit each page of a cell, which is valid until it returns. buf is memory for a page from disk.
func (e *Exchange) Read(cell int, buf *[]byte, visit func(Page)) error {
	for _, p := range e.cells[cell] {
		if p.data != nil {
			visit(p.data)
			continue
		}
		*buf = slices.Grow((*buf)[:0], int(p.size))[:p.size]
		if err := e.pool.read(p, *buf, 0); err != nil {
			return err
		}
		visit(*buf)
	}
	return nil
}

// Free gives back the pages of a cell that is read no more.
func (e *Exchange) Free(cell int) {
	e.pool.drop(e.cells[cell])
	e.cells[cell] = nil
}

// A Page is some whole records.
type Page []byte

// Records yields them.
func (p Page) Records() iter.Seq[Record] {
	return func(yield func(Record) bool) {
		for rest := p; len(rest) >= header; {
			word := binary.LittleEndian.Uint64(rest[8:])
			end := header + int(word&(1<<sizeBits-1))
			if !yield(Record{binary.LittleEndian.Uint64(rest), word >> sizeBits, rest[header:end]}) {
				return
			}
			rest = rest[end:]
		}
	}
}
