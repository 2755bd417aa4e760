// Package scan opens files of any format and hands out their blocks of rows, on many cores.
package scan

import (
	"context"
	"sync"

	"github.com/assay-eval/assay/internal/exchange"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/table"
)

// A scanner hands out the tasks of some files in input order.
type scanner struct {
	queue queue

	input sync.Mutex // guards the fields down to the next gap; held while a stream is read
	order int        // of the next file to open
	file  *openFile
	tasks int

	mu       sync.Mutex
	changed  sync.Cond
	finished map[int]bool // tasks past oldest that have ended
	oldest   int          // the first task that has not ended
	started  bool         // the first batch has been taken
	err      error
	failedAt int
}

type openFile struct {
	*opened
	order int
	users int // tasks, and the scanner until it moves on; guarded by mu
}

// Blocks gives deliver each block, with the index of its file. The first block goes alone, and the
// others from many goroutines. Of several errors it returns the one that comes first in the input.
func Blocks(ctx context.Context, files []paths.File, req Request, deliver func(order int, b *table.Block) error) error {
	req.Threads = parallel.Threads(req.Threads)
	req.several = len(files) > 1
	req.remote.pool = exchange.NewPool(req.Store)
	defer req.remote.pool.Close()
	s := &scanner{queue: queue{files: files, req: req}, finished: map[int]bool{}}
	s.changed.L = &s.mu
	var wg sync.WaitGroup
	for range req.Threads {
		wg.Go(func() {
			memory := new(table.Memory)
			for more := true; more; {
				more = s.runNext(ctx, memory, deliver)
			}
		})
	}
	wg.Wait()
	s.release(s.file) // still open if the last tasks failed
	s.queue.close()
	return s.err
}

// runNext reports whether there may be more to do.
func (s *scanner) runNext(ctx context.Context, m *table.Memory, deliver func(int, *table.Block) error) bool {
	s.queue.openAhead()
	task, current, number, err := s.next(ctx, m)
	if task != nil {
		err = parallel.Guard(func() error {
			return task(func(b *table.Block) error {
				if err := s.await(ctx, number); err != nil {
					return err
				}
				err := deliver(current.order, b)
				s.update(func() { s.started = s.started || err == nil })
				return err
			})
		})
		err = current.explain(err)
		s.release(current)
	}
	s.finish(number, err)
	return task != nil && err == nil
}

// finish records the end of a task, and keeps the error of the earliest that failed.
func (s *scanner) finish(number int, err error) {
	s.update(func() {
		if err != nil && (s.err == nil || number < s.failedAt) {
			s.err = err
			s.failedAt = number
		}
		s.finished[number] = true
		for s.finished[s.oldest] {
			delete(s.finished, s.oldest)
			s.oldest++
		}
	})
}

func (s *scanner) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.changed.Broadcast()
}

// await holds a task back until the input's first batch is in, and stops it if an earlier one failed.
func (s *scanner) await(ctx context.Context, number int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for !s.started && s.oldest != number {
		s.changed.Wait()
	}
	if s.err != nil && s.failedAt < number {
		return s.err
	}
	return ctx.Err()
}

func (s *scanner) next(ctx context.Context, m *table.Memory) (task table.Task, current *openFile, number int, err error) {
	s.input.Lock()
	defer s.input.Unlock()
	number = s.tasks
	s.tasks++
	s.update(func() { err = s.err })
	if err == nil {
		err = parallel.Guard(func() (err error) {
			task, err = s.findTask(ctx, m)
			return err
		})
	}
	if task != nil {
		s.queue.begin(s.file.opened)
		s.update(func() { s.file.users++ })
	} else {
		s.release(s.file)
		s.file = nil
		s.order = len(s.queue.files)
	}
	return task, s.file, number, err
}

// findTask goes on through the files until one has a task. After the last it returns nil.
func (s *scanner) findTask(ctx context.Context, m *table.Memory) (table.Task, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for s.file != nil || s.order < len(s.queue.files) {
		task, err := s.advance(m)
		if task != nil || err != nil {
			return task, err
		}
	}
	return nil, nil
}

// advance opens a file, takes a task from it, or leaves it.
func (s *scanner) advance(m *table.Memory) (task table.Task, err error) {
	if s.file != nil {
		task, err = s.file.reader.Next(m)
		err = s.file.explain(err)
		if task == nil {
			s.release(s.file)
			s.file = nil
		}
		return task, err
	}
	o, err := s.queue.take()
	if err != nil {
		return nil, err
	}
	s.file = &openFile{opened: o, order: s.order, users: 1}
	s.order++
	return nil, nil
}

func (s *scanner) release(f *openFile) {
	if f == nil {
		return
	}
	var last bool
	s.update(func() {
		f.users--
		last = f.users == 0
	})
	if last {
		f.close()
	}
}
