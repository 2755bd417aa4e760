package gpu

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/assay-eval/assay/internal/column"
)

// Contexts and modules take far longer to make than a job does to run, so they last as long as the process.
var kept = struct {
	sync.Mutex
	primary map[int32]handle  // by the device's ordinal
	modules map[uint64]handle // by the context's id, which unlike its handle is never reused
}{primary: map[int32]handle{}, modules: map[uint64]handle{}}

func primaryContext(ordinal int32) (handle, error) {
	kept.Lock()
	defer kept.Unlock()
	if ctx, ok := kept.primary[ordinal]; ok {
		return ctx, nil
	}
	var device int32
	var ctx handle
	err := cu.DeviceGet(&device, ordinal).err("finding the GPU")
	if err == nil {
		err = cu.DevicePrimaryCtxRetain(&ctx, device).err("opening the GPU")
	}
	if err == nil {
		kept.primary[ordinal] = ctx
	}
	return ctx, err
}

// contextOf returns where an array can be read. Memory from a pool belongs to a device, and to no context.
func contextOf(a *column.Array) (handle, error) {
	var ctx handle
	if cu.PointerGetAttribute(unsafe.Pointer(&ctx), pointerContext, address(a.Address)) == success && ctx != 0 {
		return ctx, nil
	}
	var ordinal int32
	err := cu.PointerGetAttribute(unsafe.Pointer(&ordinal), pointerDeviceOrdinal, address(a.Address)).err("finding the GPU of an array")
	if err != nil {
		return 0, err
	}
	return primaryContext(ordinal)
}

// A session is a stream of work in one context, and the memory that it has allocated.
// It keeps its first error, and then does nothing more but clean up.
type session struct {
	mu      sync.Mutex
	ctx     context.Context
	context handle
	stream  handle
	owned   []address
	err     error
}

func openSession(ctx context.Context, in handle) *session {
	s := &session{ctx: ctx, context: in}
	_ = s.do(func() { s.check(cu.StreamCreate(&s.stream, streamNonBlocking), "making a stream") }) // s keeps it.
	return s
}

// do runs work with the context current, which is a property of the thread. The methods below need that.
func (s *session) do(work func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if s.check(cu.CtxPushCurrent(s.context), "entering the GPU's context") {
		defer cu.CtxPopCurrent(new(handle))
		work()
	}
	return s.err
}

func (s *session) check(r result, doing string) bool {
	s.err = cmp.Or(s.err, r.err(doing))
	return r == success
}

func (s *session) ok() bool {
	s.err = cmp.Or(s.err, s.ctx.Err())
	return s.err == nil
}

func (s *session) wait() { s.check(cu.StreamSynchronize(s.stream), "waiting for the GPU") }

// adopt returns where another library's array lies, once it has been written.
func (s *session) adopt(a *column.Array) (at address) {
	// A thread's own stream cannot be named from another thread.
	if a.Stream == 0 || a.Stream == streamPerThread {
		s.check(cu.CtxSynchronize(), "waiting for an array")
	} else {
		s.check(cu.StreamSynchronize(handle(a.Stream)), "waiting for an array")
	}
	s.check(cu.PointerGetAttribute(unsafe.Pointer(&at), pointerDevicePointer, address(a.Address)), "finding an array")
	return at
}

func (s *session) alloc(size int) (at address) {
	if !s.ok() {
		return 0
	}
	r := cu.MemAlloc(&at, uintptr(max(size, 1)))
	switch {
	case r == outOfMemory:
		s.err = fmt.Errorf("it has too little free memory for a further %d MiB", size>>20+1)
	case s.check(r, "allocating"):
		s.owned = append(s.owned, at)
	}
	return at
}

// free waits for the work that may still use some allocations, and frees them.
func (s *session) free(all ...address) {
	if s.stream != 0 {
		s.wait()
	}
	s.owned = slices.DeleteFunc(s.owned, func(at address) bool {
		freed := slices.Contains(all, at)
		if freed {
			s.check(cu.MemFree(at), "freeing")
		}
		return freed
	})
}

func (s *session) put(to address, data []byte) {
	if s.ok() && len(data) > 0 && s.check(cu.MemcpyHtoDAsync(to, &data[0], uintptr(len(data)), s.stream), "copying to the GPU") {
		s.wait()
	}
	runtime.KeepAlive(data)
}

func get[T any](s *session, items []T, from address) {
	if s.ok() && len(items) > 0 &&
		s.check(cu.MemcpyDtoHAsync((*byte)(unsafe.Pointer(&items[0])), from, uintptr(len(items)*sizeOf[T]()), s.stream), "copying from the GPU") {
		s.wait()
	}
	runtime.KeepAlive(items)
}

func sizeOf[T any]() int {
	var item T
	return int(unsafe.Sizeof(item))
}

func (s *session) module() handle {
	var id uint64
	kept.Lock()
	defer kept.Unlock()
	if s.check(cu.CtxGetID(s.context, &id), "finding the GPU's context") && kept.modules[id] == 0 {
		var module handle
		if s.check(cu.ModuleLoadData(&module, ptx), "loading the kernels, which need compute capability 7.0,") {
			kept.modules[id] = module
		}
	}
	return kept.modules[id]
}

// launch starts a kernel. Each argument points to its value.
func (s *session) launch(name string, blocks int, arguments ...unsafe.Pointer) {
	if !s.ok() || blocks == 0 {
		return
	}
	var kernel handle
	module := s.module()
	if s.ok() && s.check(cu.ModuleGetFunction(&kernel, module, name), "finding "+name) {
		s.check(cu.LaunchKernel(kernel, uint32(blocks), 1, 1, threads, 1, 1, 0, s.stream, &arguments[0], nil), "starting "+name)
	}
}

// Close frees all that the session holds, and returns its first error.
func (s *session) Close() error {
	return s.do(func() {
		s.free(slices.Clone(s.owned)...)
		if s.stream != 0 {
			s.check(cu.StreamDestroy(s.stream), "ending a stream")
			s.stream = 0
		}
	})
}
