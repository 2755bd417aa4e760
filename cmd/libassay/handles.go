package main

import (
	"context"
	"errors"
	"io"
	"math"
	"sync"
	"sync/atomic"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/capi"
	"github.com/assay-eval/assay/internal/job"
	"github.com/assay-eval/assay/internal/replace"
	"github.com/assay-eval/assay/internal/storage"
)

// Not cgo.Handle, which panics on one that is closed.
var (
	handles    sync.Map // of *held
	lastHandle atomic.Uint64
)

type held struct {
	object  capi.Object
	release func()
	sources storage.Versions // of the remote states that it was loaded or merged from
}

func newHandle(ctx context.Context, o capi.Object) uint64 {
	handle := lastHandle.Add(1)
	h := &held{object: o, release: holdCap(o.Local().Memory)}
	h.sources.Add(&storage.In(ctx).Read)
	handles.Store(handle, h)
	return handle
}

func sourcesOf(handle uint64) *storage.Versions {
	h, ok := handles.Load(handle)
	if !ok {
		return new(storage.Versions)
	}
	return &h.(*held).sources
}

// saveOver writes a file. If that is one of a state's sources, it must still be the version that was loaded.
func saveOver(ctx context.Context, sources *storage.Versions, path string, write func(io.Writer) error) error {
	read := &storage.In(ctx).Read
	read.Add(sources)
	err := replace.File(ctx, path, write)
	sources.Add(read)
	return err
}

func findHandle[T capi.Object](handle uint64) (o T, err error) {
	h, ok := handles.Load(handle)
	if ok {
		o, ok = h.(*held).object.(T)
	}
	if !ok {
		err = job.Misused(errors.New("the handle is closed, or not one that this call takes; pass one from assay_open or assay_load"))
	}
	return o, err
}

// findBaseline gives a request the state that its "baseline_handle" names, if it has one.
func findBaseline(ctx context.Context, j *job.Judging) error {
	if j.BaselineHandle == 0 {
		return nil
	}
	o, err := findHandle[capi.Object](j.BaselineHandle)
	if err != nil {
		return err
	}
	j.Before, err = capi.BaselineOf(ctx, o)
	return err
}

func closeHandle(handle uint64) {
	if h, ok := handles.LoadAndDelete(handle); ok {
		h.(*held).release()
	}
}

// ballast is never touched, so it takes no memory. Without it the heap is empty between
// calls, and each call would stop for several collections while it grows.
var ballast = make([]byte, 32<<20)

// caps counts the users of each memory cap. The process has one collector, whose limit is their sum.
var caps = struct {
	sync.Mutex
	users map[*assay.Memory]int
}{users: map[*assay.Memory]int{}}

func holdCap(m *assay.Memory) (release func()) {
	countUser(m, 1)
	return func() { countUser(m, -1) }
}

func countUser(m *assay.Memory, change int) {
	caps.Lock()
	defer caps.Unlock()
	caps.users[m] += change
	users := caps.users[m]
	if users == 0 {
		delete(caps.users, m)
	}
	isNew := users == change
	if users > 0 && !isNew { // The caps in use are the same.
		return
	}
	var sum int64
	for m := range caps.users {
		sum += min(m.Bytes, math.MaxInt64-sum)
	}
	if sum > 0 {
		job.LimitCollector(min(sum, math.MaxInt64/2) + int64(len(ballast)))
	}
}
