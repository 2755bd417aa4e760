package source

import (
	"context"
	"sync"

	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/table"
)

// A scanner hands out the tasks of some files in input order.
type scanner struct {
	files []paths.File
	req   request

	source sync.Mutex // guards the fields down to the next gap; held while a stream is read
	order  int        // of the next file to open
	file   *openFile
	tasks  int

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

func scan(ctx context.Context, files []paths.File, req request, deliver func(order int, b *table.Block) error) error {
	req.Threads = parallel.Threads(req.Threads)
	req.several = len(files) > 1
	s := &scanner{files: files, req: req, finished: map[int]bool{}}
	s.changed.L = &s.mu
	var wg sync.WaitGroup
	for range req.Threads {
		wg.Go(func() {
			for memory := new(table.Memory); s.runNext(ctx, memory, deliver); {
			}
		})
	}
	wg.Wait()
	s.release(s.file) // still open if the last tasks failed
	return s.err
}

// runNext reports whether there may be more to do.
func (s *scanner) runNext(ctx context.Context, m *table.Memory, deliver func(int, *table.Block) error) bool {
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
		s.release(current)
	}
	s.update(func() {
		if err != nil && (s.err == nil || number < s.failedAt) {
			s.err, s.failedAt = err, number
		}
		for s.finished[number] = true; s.finished[s.oldest]; s.oldest++ {
			delete(s.finished, s.oldest)
		}
	})
	return task != nil && err == nil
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
	s.source.Lock()
	defer s.source.Unlock()
	number = s.tasks
	s.tasks++
	s.update(func() { err = s.err })
	if err == nil {
		err = parallel.Guard(func() (err error) {
			for err = ctx.Err(); err == nil && task == nil && (s.file != nil || s.order < len(s.files)); {
				task, err = s.advance(m)
			}
			return err
		})
	}
	if task != nil {
		s.update(func() { s.file.users++ })
	} else {
		s.release(s.file)
		s.file, s.order = nil, len(s.files)
	}
	return task, s.file, number, err
}

// advance opens a file, takes a task from it, or leaves it.
func (s *scanner) advance(m *table.Memory) (task table.Task, err error) {
	if s.file != nil {
		task, err = s.file.reader.Next(m)
		if task == nil {
			s.release(s.file)
			s.file = nil
		}
		return task, err
	}
	o, err := open(s.files[s.order], s.req)
	if err != nil {
		return nil, err
	}
	s.file = &openFile{opened: o, order: s.order, users: 1}
	s.order++
	return nil, nil
}

func (s *scanner) release(f *openFile) {
	s.update(func() {
		if f == nil {
			return
		}
		f.users--
		if f.users == 0 {
			f.close()
		}
	})
}
