package main

import (
	"context"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/assay-eval/assay/internal/paths"
)

// progressDelay keeps short runs quiet.
const progressDelay = 500 * time.Millisecond

// startProgress shows on a terminal how much of the files has been read. Readers
// call add; stop erases the bar.
func startProgress(ctx context.Context, names []string) (add func(bytes int64), stop func()) {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil, func() {}
	}
	var read atomic.Int64
	var wg sync.WaitGroup
	done := make(chan struct{})
	wg.Go(func() { drawProgress(ctx, names, &read, done) })
	add = func(bytes int64) { read.Add(bytes) }
	stop = func() {
		close(done)
		wg.Wait()
	}
	return add, stop
}

// drawProgress keeps a bar up to date until done is closed.
func drawProgress(ctx context.Context, names []string, read *atomic.Int64, done <-chan struct{}) {
	select {
	case <-done:
		return
	case <-time.After(progressDelay):
	}
	total := paths.Size(ctx, names)
	if total == 0 {
		total = -1 // which draws a spinner
	}
	bar := progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionShowBytes(true),
		progressbar.OptionShowCount(),
		progressbar.OptionSetDescription("evaluating"),
		progressbar.OptionSetWidth(20),
		progressbar.OptionClearOnFinish(),
		progressbar.OptionSetSpinnerChangeInterval(0),
	)
	defer bar.Finish() //nolint:errcheck // A bar that cannot be drawn does no harm.
	tick := time.Tick(100 * time.Millisecond)
	for {
		n := read.Load()
		if total > 0 {
			n = min(n, total-total/100-1) // The formulas have yet to run.
		}
		_ = bar.Set64(n)
		select {
		case <-done:
			return
		case <-tick:
		}
	}
}
