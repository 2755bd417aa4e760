// Package fetch reads the ranges of a remote object that will be needed, many at a time and before they are.
package fetch

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sync"

	"github.com/assay-eval/assay/internal/exchange"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/table"
)

const (
	// pieceBytes is the most that one request asks for.
	pieceBytes = 2 << 20
	// mostRequests are under way for one file.
	mostRequests = 16
	// gapBytes between two ranges cost less than another request.
	gapBytes = 16 << 10
)

// A File is an object whose planned ranges are each fetched once, and wait under the memory cap. It implements table.Planned.
type File struct {
	object *Object
	pool   *exchange.Pool
	ctx    context.Context
	cancel func()
	busy   sync.WaitGroup

	mu       sync.Mutex
	parts    [][]*piece
	planned  []*piece // in the order of their use
	byOffset []*piece
	begun    int   // of planned
	requests int   // under way
	needed   int64 // the planned bytes up to the end of the furthest piece that was read
	ahead    int64 // how many more are fetched
	failure  error
}

type piece struct {
	table.Span
	before  int64 // the planned bytes
	fetched chan struct{}
	tape    *exchange.Tape // nil until then
	err     error
	dropped bool
}

// Open returns a file with no plan, which is to be closed.
func Open(object *Object, pool *exchange.Pool) *File {
	f := &File{object: object, pool: pool}
	f.ctx, f.cancel = context.WithCancel(object.Context())
	return f
}

// Plan implements table.Planned.
func (f *File) Plan(parts [][]table.Span) {
	f.mu.Lock()
	defer f.mu.Unlock()
	var bytes int64
	f.parts = make([][]*piece, len(parts))
	for i, spans := range parts {
		for _, span := range piecesOf(spans, f.object.tailStart()) {
			f.parts[i] = append(f.parts[i], &piece{Span: span, before: bytes, fetched: make(chan struct{})})
			bytes += span.To - span.From
		}
	}
	f.planned = slices.Concat(f.parts...)
	f.byOffset = slices.SortedFunc(slices.Values(f.planned), func(a, b *piece) int { return cmp.Compare(a.From, b.From) })
	f.request()
}

// piecesOf joins the spans that lie close together, and cuts them into requests that stop at some end.
func piecesOf(spans []table.Span, end int64) (pieces []table.Span) {
	var joined []table.Span
	for _, span := range slices.SortedFunc(slices.Values(spans), func(a, b table.Span) int { return cmp.Compare(a.From, b.From) }) {
		if last := len(joined) - 1; last >= 0 && span.From <= joined[last].To+gapBytes {
			joined[last].To = max(joined[last].To, span.To)
			continue
		}
		joined = append(joined, span)
	}
	for _, span := range joined {
		for from := span.From; from < min(span.To, end); from += pieceBytes {
			pieces = append(pieces, table.Span{From: from, To: min(from+pieceBytes, span.To, end)})
		}
	}
	return pieces
}

// ReadAhead fetches some bytes of the plan past those that were read.
func (f *File) ReadAhead(bytes int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.ahead = bytes
	f.request()
}

// request begins the pieces whose turn has come. The caller holds mu.
func (f *File) request() {
	for f.requests < mostRequests && f.begun < len(f.planned) && f.planned[f.begun].before < f.needed+f.ahead {
		p := f.planned[f.begun]
		f.begun++
		if p.dropped {
			continue
		}
		f.requests++
		f.busy.Go(func() { f.fetch(p) })
	}
}

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

func (f *File) fetch(p *piece) {
	tape := f.pool.NewTape()
	err := parallel.Guard(func() error {
		body := f.object.Range(f.ctx, p.From, p.To)
		defer body.Close() //nolint:errcheck // It is only read.
		buffer := buffers.Get().(*[64 << 10]byte)
		defer buffers.Put(buffer)
		_, err := io.CopyBuffer(recorder{tape}, body, buffer[:])
		return err
	})
	p.err = cmp.Or(err, tape.Close())
	f.mu.Lock()
	defer f.mu.Unlock()
	p.tape = tape
	close(p.fetched)
	if p.dropped {
		tape.Free()
	}
	f.requests--
	f.request()
}

type recorder struct{ *exchange.Tape }

func (r recorder) Write(p []byte) (int, error) {
	r.Append(p)
	return len(p), nil
}

// ReadAt implements io.ReaderAt. What is not planned costs a request.
func (f *File) ReadAt(dst []byte, offset int64) (n int, err error) {
	for n < len(dst) {
		at := offset + int64(n)
		p := f.need(at)
		if p == nil {
			rest, err := f.object.ReadAt(dst[n:], at)
			return n + rest, f.note(err)
		}
		<-p.fetched
		part := dst[n:][:min(int64(len(dst)-n), p.To-at)]
		if p.err != nil {
			return n, f.note(p.err)
		}
		if err := p.tape.Read(part, int(at-p.From)); err != nil {
			return n, f.note(err)
		}
		n += len(part)
	}
	return n, nil
}

// need returns the piece that holds an offset, if one does, and sees that it is fetched.
func (f *File) need(offset int64) *piece {
	f.mu.Lock()
	defer f.mu.Unlock()
	after, _ := slices.BinarySearchFunc(f.byOffset, offset+1, func(p *piece, at int64) int { return cmp.Compare(p.From, at) })
	if after == 0 {
		return nil
	}
	p := f.byOffset[after-1]
	if offset >= p.To || p.dropped {
		return nil
	}
	f.needed = max(f.needed, p.before+p.To-p.From)
	f.request()
	return p
}

func (f *File) note(err error) error {
	if err == nil || err == io.EOF { //nolint:errorlint // Only a bare one means the end.
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.failure = cmp.Or(f.failure, err)
	return err
}

// Failure returns the first that a read met. A decoder would take it for damage to the file.
func (f *File) Failure() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.failure
}

// Done implements table.Planned.
func (f *File) Done(part int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, p := range f.parts[part] {
		p.dropped = true
		if p.tape != nil {
			p.tape.Free()
		}
	}
}

// Close ends the requests that are under way.
func (f *File) Close() error {
	for part := range f.parts {
		f.Done(part)
	}
	f.cancel()
	f.busy.Wait()
	return nil
}
