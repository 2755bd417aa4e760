package table

import (
	"context"
	"fmt"
	"math"
	"runtime"

	"golang.org/x/sync/semaphore"
)

// ordinary is the bytes of pages and batches that any thread may hold, whatever the cap.
const ordinary = 16 << 20

// An Allowance is the part of a memory cap that readers may hold at once in large pages and batches, which they
// must read whole. Tasks that need more than a thread's share take turns. A nil Allowance has no limit.
type Allowance struct {
	bytes, share int64
	free         *semaphore.Weighted
}

// NewAllowance returns that of a cap and some threads. It is the part that no report is using while rows are read.
func NewAllowance(limit int64, threads int) *Allowance {
	bytes := limit/10*4 + ordinary
	return &Allowance{bytes: bytes, share: max(bytes/int64(threads), ordinary), free: semaphore.NewWeighted(bytes)}
}

// Share returns the bytes that each thread may hold without waiting for the others.
func (a *Allowance) Share() int64 {
	if a == nil {
		return math.MaxInt64
	}
	return a.share
}

// TooLarge is the refusal of something that must be read whole, and that the cap has no room for.
type TooLarge struct {
	Bytes        int64
	What         string // such as "a record batch takes"
	Cure         string // besides a higher cap
	OnEachThread bool
}

func (t *TooLarge) Error() string {
	limit := (t.Bytes - ordinary) / 4 * 10
	each := ""
	if t.OnEachThread {
		each = " for each thread"
	}
	return fmt.Sprintf("%s %d MiB to read; give --memory %dMiB or more%s, or %s", t.What, t.Bytes>>20, limit>>20+2, each, t.Cure)
}

// Holds reports whether there is room for some bytes when nothing else is held.
func (a *Allowance) Holds(bytes int64) bool { return a == nil || bytes <= a.bytes }

// Take waits until there is room for some bytes, which the allowance Holds. It must be called in the order of
// the tasks, so that none waits for a later one. release must follow, once nothing refers to the memory.
func (a *Allowance) Take(bytes int64) (release func()) {
	if a == nil || bytes <= ordinary {
		return func() {}
	}
	_ = a.free.Acquire(context.Background(), bytes) // Only a context's end makes it fail.
	return func() {
		if bytes > a.bytes/4 { // Else the next would be allocated beside this one's garbage.
			runtime.GC()
		}
		a.free.Release(bytes)
	}
}
