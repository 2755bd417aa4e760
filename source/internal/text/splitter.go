// Package text cuts files of records, one to a line, into tasks for many cores.
//
// The file is cut into blocks at arbitrary bytes. Each task reads one, passes the
// unfinished record at its end to the next task, and parses the rest. Only that
// hand-over happens in order.
package text

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/table"
)

// MaxRecord is the longest row, in bytes.
const MaxRecord = 16 << 20

// BlockSize lets a block and its index stay in the second-level cache. Tests shrink it.
var BlockSize = 256 << 10

// headroom is the space before a block for the record that the last one left unfinished.
const headroom = 4 << 10

// An Input is UTF-8 text.
type Input struct {
	Stream io.Reader
	// File is not nil if the same Size bytes can also be read at any offset, which tasks then do for themselves.
	File io.ReaderAt
	Size int64
}

// ReadError words the failure of a stream.
func ReadError(path string, err error) error {
	if errors.As(err, new(*assay.InputError)) {
		return err
	}
	return fmt.Errorf("%s: %w; if the file is damaged or cut short, write or copy it again", path, err)
}

// A ParseFunc emits the rows of text, which is whole records on the given number of lines.
type ParseFunc func(m *table.Memory, text []byte, line int64, lines int, emit func(*table.Block) error) error

// A Splitter is the table.Reader of a text format.
type Splitter struct {
	table.Request
	Input
	EOL byte
	// WholeRecords returns the length of the complete records in text, which starts at one.
	WholeRecords func(text []byte) int
	Parse        ParseFunc

	offset int64
	head   []byte // read from the stream, and not yet given out
	done   bool
	link   chan handover // from the last task
}

type handover struct {
	rest []byte // the unfinished record
	line int64  // where it starts
}

// Start reads ever more whole lines, until look says that more would not change
// its answer, which is how many bytes come before the first record.
func (r *Splitter) Start(look func(lines []byte) (skip int, final bool, err error)) error {
	if r.WholeRecords == nil {
		r.WholeRecords = func(text []byte) int { return bytes.LastIndexByte(text, r.EOL) + 1 }
	}
	var head []byte
	for {
		head = slices.Grow(head, max(len(head), 16<<10))
		n, readErr := r.Stream.Read(head[len(head):cap(head)])
		head = head[:len(head)+n]
		atEnd := errors.Is(readErr, io.EOF)
		if readErr != nil && !atEnd && n == 0 {
			return ReadError(r.Path, readErr)
		}
		r.EOL = lineEnd(head)
		lines := head
		if !atEnd {
			if !bytes.ContainsAny(head[len(head)-n:], "\r\n") && len(head) <= MaxRecord {
				continue
			}
			lines = head[:bytes.LastIndexByte(head, r.EOL)+1]
		}
		skip, final, err := look(lines)
		switch {
		case !final && !atEnd && len(head) <= MaxRecord:
			continue
		case !final && !atEnd && (len(lines) == 0 || err == nil):
			return r.Refuse(1, "", "the row is longer than the limit of %d MiB; check the file's format", MaxRecord>>20)
		case errors.As(err, new(*assay.InputError)):
			return err
		case err != nil:
			return fmt.Errorf("%s: %w", r.Path, err)
		}
		r.offset = int64(skip)
		r.head = head[skip:]
		r.link = make(chan handover, 1)
		r.link <- handover{line: 1 + int64(bytes.Count(head[:skip], []byte{r.EOL}))}
		return nil
	}
}

// lineEnd tells the carriage returns of old Macs from the line feeds of all else.
func lineEnd(head []byte) byte {
	i := bytes.IndexByte(head, '\r')
	if i >= 0 && i+1 < len(head) && bytes.IndexByte(head, '\n') < 0 {
		return '\r'
	}
	return '\n'
}

// Next implements table.Reader.
func (r *Splitter) Next(m *table.Memory) (table.Task, error) {
	if r.done {
		return nil, nil
	}
	mem := &m.Buffers
	n := max(BlockSize, len(r.head))
	offset := r.offset
	if r.File != nil {
		n = int(min(int64(BlockSize), r.Size-offset))
		r.offset += int64(n)
		r.done = r.offset >= r.Size
	}
	mem.Block = column.Resize(mem.Block, headroom+n+1)
	block := mem.Block[headroom:][:n]
	var readErr error
	if r.File == nil {
		block, readErr = r.readStream(block)
	}
	from := r.link
	to := make(chan handover, 1)
	last := r.done && readErr == nil
	r.link = to
	return func(emit func(*table.Block) error) error {
		defer close(to)
		if r.File != nil {
			if n, err := r.File.ReadAt(block, offset); n < len(block) {
				return fmt.Errorf("%s: %w; was the file changed while it was read?", r.Path, err)
			}
			defer r.Progress(int64(len(block)))
		}
		text, line, lines, err := r.records(mem, block, last, from, to)
		if len(text) > 0 {
			if parseErr := r.Parse(m, text, line, lines, emit); parseErr != nil {
				return parseErr
			}
		}
		return cmp.Or(err, readErr)
	}, nil
}

// readStream returns the part of block that it filled, also on a failure, since those rows may hold an earlier error.
func (r *Splitter) readStream(block []byte) ([]byte, error) {
	n := copy(block, r.head)
	r.head = nil
	for n < len(block) {
		if r.Follow && n > 0 { // Wait only if there is nothing to pass on.
			break
		}
		more, err := r.Stream.Read(block[n:])
		n += more
		if err == nil {
			continue
		}
		r.done = true
		if errors.Is(err, io.EOF) {
			break
		}
		return block[:n], ReadError(r.Path, err)
	}
	return block[:n], nil
}

// prepend returns a block with the unfinished record that comes before it.
func prepend(mem *table.Buffers, unfinished, block []byte) []byte {
	if len(unfinished) <= headroom {
		text := mem.Block[headroom-len(unfinished) : headroom+len(block)]
		copy(text, unfinished)
		return text
	}
	mem.Joined = append(mem.Joined[:0], unfinished...)
	mem.Joined = append(mem.Joined, block...)
	return mem.Joined
}

// records returns the whole records that end in block, the line of the first and
// the count of lines. It takes the start of the first from the task before, and
// hands what is left to the task after.
func (r *Splitter) records(mem *table.Buffers, block []byte, last bool,
	from, to chan handover) (text []byte, line int64, lines int, err error) {
	if last {
		block = append(block, r.EOL)
	}
	// Guess, before waiting, that the first line break ends a record.
	first := bytes.IndexByte(block, r.EOL) + 1
	end := first + r.WholeRecords(block[first:])
	lines = bytes.Count(block, []byte{r.EOL})

	before, ok := <-from
	if !ok {
		return nil, 0, 0, nil // That task failed, and says why.
	}
	text = prepend(mem, before.rest, block)
	first += len(before.rest)
	if first > len(before.rest) && r.WholeRecords(text[:first]) == first {
		end += len(before.rest)
	} else {
		end = r.WholeRecords(text)
	}
	rest := text[end:]
	lines += bytes.Count(before.rest, []byte{r.EOL}) - bytes.Count(rest, []byte{r.EOL})
	after := handover{slices.Clone(rest), before.line + int64(lines)}
	switch {
	case last && len(rest) > 0:
		err = r.Refuse(after.line, "", "a quoted cell is never closed; add the closing quote, or check that the file is not cut short")
	case len(rest) > MaxRecord:
		err = r.Refuse(after.line, "", "the row is longer than the limit of %d MiB; check the format, and look for a quote that is never closed", MaxRecord>>20)
	default:
		to <- after
	}
	endsBlank := end >= 2 && text[end-1] == r.EOL && text[end-2] == r.EOL
	if last && endsBlank && err == nil { // The line break added above was not needed.
		end--
		lines--
	}
	return text[:end], before.line, lines, err
}
