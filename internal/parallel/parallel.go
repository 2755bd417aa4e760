// Package parallel spreads numbered tasks over goroutines.
package parallel

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// MaxThreads is the most that may be asked for.
const MaxThreads = 1024

// Threads returns asked, or the number of usable cores if it is not positive.
func Threads(asked int) int {
	if asked > 0 {
		return asked
	}
	return runtime.GOMAXPROCS(0)
}

// For calls do for each task in [0, tasks), starting them in order, on at most
// threads workers numbered from 0. After a failure it starts no more, lets the
// running ones end, and returns the error of the lowest task, which is the one
// that a plain loop would have met.
func For(ctx context.Context, threads, tasks int, do func(worker, task int) error) error {
	var (
		next     atomic.Int64
		mu       sync.Mutex
		first    error
		failedAt int
	)
	work := func(worker int) {
		for task := int(next.Add(1) - 1); task < tasks; task = int(next.Add(1) - 1) {
			err := ctx.Err()
			if err == nil {
				err = Guard(func() error { return do(worker, task) })
			}
			if err != nil {
				next.Store(int64(tasks))
				mu.Lock()
				if first == nil || task < failedAt {
					first, failedAt = err, task
				}
				mu.Unlock()
			}
		}
	}
	var wg sync.WaitGroup
	for worker := 1; worker < min(threads, tasks); worker++ {
		wg.Go(func() { work(worker) })
	}
	work(0)
	wg.Wait()
	return first
}

// Guard turns a panic in do into an error. A panic in one of our goroutines
// would otherwise end the program that embeds us, with no way to catch it.
func Guard(do func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("internal error: %v\n%s", p, debug.Stack())
		}
	}()
	return do()
}

// Spans calls do for each span of at most size in [0, n), on at most threads workers. It is for work that cannot fail.
func Spans(threads, n, size int, do func(from, to int)) {
	if n <= size {
		do(0, n)
		return
	}
	err := For(context.Background(), threads, (n+size-1)/size, func(_, span int) error {
		do(span*size, min(span*size+size, n))
		return nil
	})
	if err != nil {
		panic(err) // It was one, and the caller's goroutine can recover from it.
	}
}
