// Package csv reads delimited text on many cores.
//
// The file is cut into blocks at arbitrary bytes. Each task reads one, passes the
// unfinished record at its end to the next task, and parses the rest. Only that
// hand-over happens in order.
package csv

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/source/internal/table"
)

// MaxRecord is the longest row, in bytes.
const MaxRecord = 16 << 20

// blockSize lets a block and its index stay in the second-level cache. Tests shrink it.
var blockSize = 256 << 10

// headroom is the space before a block for the record that the last one left unfinished.
const headroom = 4 << 10

// A Reader splits delimited text into tasks.
type Reader struct {
	table.Request
	layout

	stream       io.Reader   // the text, unless there is
	file         io.ReaderAt // which tasks read for themselves
	offset, size int64
	head         []byte // read from the stream with the header, and not yet given out
	done         bool
	link         chan handover // from the last task
}

type handover struct {
	rest []byte // the unfinished record
	line int64  // where it starts
}

// Open reads the header from stream, which is UTF-8 text. If the same text can be
// read at any offset, file is not nil and holds size bytes.
func Open(req table.Request, stream io.Reader, file io.ReaderAt, size int64) (*Reader, error) {
	r := &Reader{Request: req, stream: stream, file: file, size: size, link: make(chan handover, 1)}
	head, err := r.readHeader()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", req.Path, err)
	}
	r.offset, r.head = int64(r.layout.size), head[r.layout.size:]
	r.link <- handover{line: 1 + int64(bytes.Count(head[:r.layout.size], []byte{r.eol}))}
	return r, nil
}

func (r *Reader) readHeader() ([]byte, error) {
	var head []byte
	for {
		head = slices.Grow(head, max(len(head), 16<<10))
		n, err := r.stream.Read(head[len(head):cap(head)])
		head = head[:len(head)+n]
		atEnd := errors.Is(err, io.EOF)
		if err != nil && !atEnd {
			return nil, err
		}
		eol := lineEnd(head)
		lines := head
		if !atEnd {
			if !bytes.ContainsAny(head[len(head)-n:], "\r\n") && len(head) <= MaxRecord {
				continue
			}
			lines = head[:bytes.LastIndexByte(head, eol)+1]
		}
		var final bool
		if r.layout, final, err = findHeader(lines, eol, r.Wants); final || atEnd {
			return head, err
		}
		if len(head) > MaxRecord {
			return nil, fmt.Errorf("no header ends within the limit of %d MiB; check that the file is CSV", MaxRecord>>20)
		}
	}
}

// lineEnd tells the carriage returns of old Macs from the line feeds of all else.
func lineEnd(head []byte) byte {
	if i := bytes.IndexByte(head, '\r'); i >= 0 && i+1 < len(head) && bytes.IndexByte(head, '\n') < 0 {
		return '\r'
	}
	return '\n'
}

// memory is one worker's buffers.
type memory struct {
	buf, joined []byte
	index       []uint32
	bounds      []uint32
	lines       []int64
	block       table.Block
}

// Next implements table.Reader.
func (r *Reader) Next(m *table.Memory) (table.Task, error) {
	if r.done {
		return nil, nil
	}
	mem := table.Own[memory](m)
	n, offset := max(blockSize, len(r.head)), r.offset
	if r.file != nil {
		n = int(min(int64(blockSize), r.size-offset))
		r.offset += int64(n)
		r.done = r.offset >= r.size
	}
	mem.buf = column.Resize(mem.buf, headroom+n+1)
	block := mem.buf[headroom:][:n]
	if r.file == nil {
		kept := copy(block, r.head)
		more, err := r.fill(block[kept:], kept > 0)
		if r.done = errors.Is(err, io.EOF); err != nil && !r.done {
			return nil, fmt.Errorf("%s: %w", r.Path, err)
		}
		block, r.head = block[:kept+more], nil
	}
	from, to, last := r.link, make(chan handover, 1), r.done
	r.link = to
	return func(emit func(*table.Block) error) error {
		defer close(to)
		if r.file != nil {
			if n, err := r.file.ReadAt(block, offset); n < len(block) {
				return fmt.Errorf("%s: %w; was the file changed while it was read?", r.Path, err)
			}
			defer r.Progress(int64(len(block)))
		}
		text, line, lines, err := r.records(mem, block, last, from, to)
		if len(text) > 0 {
			if parseErr := r.parse(m, text, line, lines, emit); parseErr != nil {
				return parseErr
			}
		}
		return err
	}, nil
}

// fill is io.ReadFull, except that it tells a stream's own errors from its end.
// When following, it waits only if it has nothing to pass on.
func (r *Reader) fill(buf []byte, started bool) (n int, err error) {
	for n < len(buf) && err == nil && (!r.Follow || n == 0 && !started) {
		var more int
		more, err = r.stream.Read(buf[n:])
		n += more
	}
	return n, err
}

// records returns the whole records that end in block, the line of the first and
// the count of lines. It takes the start of the first from the task before, and
// hands what is left to the task after.
func (r *Reader) records(mem *memory, block []byte, last bool, from, to chan handover) (text []byte, line int64, lines int, err error) {
	if last {
		block = append(block, r.eol)
	}
	// Guess, before waiting, that the first line break ends a record.
	first := bytes.IndexByte(block, r.eol) + 1
	end, lines := first+r.wholeRecords(block[first:]), bytes.Count(block, []byte{r.eol})

	before, ok := <-from
	if !ok {
		return nil, 0, 0, nil // That task failed, and says why.
	}
	if len(before.rest) <= headroom {
		text = mem.buf[headroom-len(before.rest) : headroom+len(block)]
		copy(text, before.rest)
	} else {
		mem.joined = append(append(mem.joined[:0], before.rest...), block...)
		text = mem.joined
	}
	if first += len(before.rest); first > len(before.rest) && r.wholeRecords(text[:first]) == first {
		end += len(before.rest)
	} else {
		end = r.wholeRecords(text)
	}
	rest := text[end:]
	lines += bytes.Count(before.rest, []byte{r.eol}) - bytes.Count(rest, []byte{r.eol})
	after := handover{slices.Clone(rest), before.line + int64(lines)}
	switch {
	case last && len(rest) > 0:
		err = r.refuse(after.line, "", "a quoted cell is never closed; add the closing quote, or check that the file is not cut short")
	case len(rest) > MaxRecord:
		err = r.refuse(after.line, "", "the row is longer than the limit of %d MiB; look for a quote that is never closed", MaxRecord>>20)
	default:
		to <- after
	}
	if last && end >= 2 && text[end-1] == r.eol && text[end-2] == r.eol && err == nil {
		end, lines = end-1, lines-1 // The line break added above was not needed.
	}
	return text[:end], before.line, lines, err
}

// wholeRecords returns the length of the complete records in text, which starts
// at one. A quote opens a quoted cell only as the cell's first byte.
func (l *layout) wholeRecords(text []byte) int {
	end := 0
	for at := 0; ; {
		quote := bytes.IndexByte(text[at:], '"')
		if quote < 0 {
			quote = len(text) - at
		}
		if i := bytes.LastIndexByte(text[at:at+quote], l.eol); i >= 0 {
			end = at + i + 1
		}
		if at += quote; at == len(text) {
			return end
		}
		opens := at == 0 || text[at-1] == l.sep || text[at-1] == l.eol
		for at++; opens; at++ {
			closing := bytes.IndexByte(text[at:], '"')
			if closing < 0 {
				return end
			}
			if at += closing + 1; at == len(text) || text[at] != '"' {
				break
			}
		}
	}
}

func (r *Reader) refuse(line int64, column, format string, args ...any) error {
	return &assay.InputError{File: r.Path, Row: line, Column: column, Problem: fmt.Sprintf(format, args...)}
}
