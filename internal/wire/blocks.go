package wire

import (
	"cmp"
	"context"
	"math"
	"sync"

	"github.com/assay-eval/assay/internal/parallel"
)

// maxBlock is more bytes than any block has.
const maxBlock = math.MaxInt

// SaveBlocks writes n blocks and their end. Up to w.Threads workers, numbered from 0, fill
// blocks at once, and the blocks are written in order.
func (w *Writer) SaveBlocks(n int, fill func(worker, i int, block *Writer)) {
	for len(w.blocks) < min(w.Threads, n) {
		w.blocks = append(w.blocks, new(Writer))
	}
	var mu sync.Mutex
	turn, moved := 0, sync.NewCond(&mu)
	err := parallel.For(context.Background(), w.Threads, n, func(worker, i int) error {
		block := w.blocks[worker]
		crash := parallel.Guard(func() error { // It must not keep later blocks from their turn.
			fill(worker, i, block)
			return nil
		})

		mu.Lock()
		defer mu.Unlock()
		for turn != i {
			moved.Wait()
		}
		turn++
		moved.Broadcast()
		w.Fail(crash)
		w.TakeBlock(block)
		return w.err
	})
	w.Fail(err)
	w.EndBlocks()
}

// TakeBlock writes a block, which a zero Writer can gather, and empties it. One that is empty is left out.
func (w *Writer) TakeBlock(block *Writer) {
	w.Fail(block.err)
	if len(block.buf) > 0 {
		w.Bytes(block.buf)
	}
	block.buf = block.buf[:0]
}

// Take writes as it is what a Writer with no stream has gathered, and empties that.
func (w *Writer) Take(part *Writer) {
	w.Fail(part.err)
	w.Raw(part.buf)
	part.buf = part.buf[:0]
}

// EndBlocks follows the last block.
func (w *Writer) EndBlocks() { w.Count(0) }

// A blockSource hands out the blocks of a stream in order, and notes the first that fails.
type blockSource struct {
	mu       sync.Mutex
	stream   *Reader
	next     int
	ended    bool
	failure  error
	failedAt int
}

// take reads the next block, and returns its number. It reports false at the end, and after any failure.
func (s *blockSource) take(block *Reader) (int, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended {
		return 0, false
	}
	block.frame = s.stream.appendBytes(block.frame[:0], maxBlock)
	block.buf = block.frame
	s.ended = len(block.buf) == 0 || s.stream.err != nil
	s.next++
	return s.next - 1, !s.ended
}

func (s *blockSource) fail(i int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ended = true
	if s.failure == nil || i < s.failedAt {
		s.failure, s.failedAt = err, i
	}
}

// sharedBlock is the size of a block that repays starting more workers.
const sharedBlock = 16 << 10

// LoadBlocks gives load each block that SaveBlocks wrote, with its number. Up to r.Threads
// workers, numbered from 0, call it at once. It must read its block to the end.
func (r *Reader) LoadBlocks(load func(worker, i int, block *Reader)) {
	for len(r.blocks) < r.Threads {
		r.blocks = append(r.blocks, &Reader{ended: true, version: r.version})
	}
	source := blockSource{stream: r}
	loadNext := func(worker int) (size int) {
		block := r.blocks[worker]
		i, ok := source.take(block)
		if !ok {
			return 0
		}
		load(worker, i, block)
		if err := block.Close(); err != nil {
			source.fail(i, err)
		}
		return len(block.frame)
	}
	size := loadNext(0)
	for size > 0 && size < sharedBlock {
		size = loadNext(0)
	}
	var crash error
	if size > 0 {
		crash = parallel.For(context.Background(), r.Threads, r.Threads, func(worker, _ int) error {
			for more := true; more; {
				more = loadNext(worker) > 0
			}
			return nil
		})
	}
	if err := cmp.Or(source.failure, crash); err != nil { // It came before any failure to read further.
		r.err, r.buf = err, nil
	}
}
