// Package gpu orders rows on an NVIDIA GPU. It calls the driver directly and carries its
// kernels as PTX, so a user needs no toolkit. Without the build tag cuda it only says so.
package gpu

import (
	"fmt"
	"sync"
	"unsafe"
)

// The types of cuda.h.
type (
	result  int32
	handle  uintptr // of a context, module, function or stream
	address uint64
)

// The constants of cuda.h.
const (
	success     result = 0
	outOfMemory result = 2

	pointerContext       = 1
	pointerDevicePointer = 3
	pointerDeviceOrdinal = 9

	streamNonBlocking = 1
	streamPerThread   = 2
)

// driver is every call that is made. A tag is the symbol that cuda.h maps the call to.
type driver struct {
	Init                   func(flags uint32) result                                        `cu:"cuInit"`
	GetErrorString         func(err result, text **byte) result                             `cu:"cuGetErrorString"`
	DeviceGet              func(device *int32, ordinal int32) result                        `cu:"cuDeviceGet"`
	DeviceGetCount         func(count *int32) result                                        `cu:"cuDeviceGetCount"`
	DevicePrimaryCtxRetain func(ctx *handle, device int32) result                           `cu:"cuDevicePrimaryCtxRetain"`
	CtxGetID               func(ctx handle, id *uint64) result                              `cu:"cuCtxGetId"`
	CtxPushCurrent         func(ctx handle) result                                          `cu:"cuCtxPushCurrent_v2"`
	CtxPopCurrent          func(ctx *handle) result                                         `cu:"cuCtxPopCurrent_v2"`
	CtxSynchronize         func() result                                                    `cu:"cuCtxSynchronize"`
	PointerGetAttribute    func(data unsafe.Pointer, attribute int32, at address) result    `cu:"cuPointerGetAttribute"`
	ModuleLoadData         func(module *handle, image string) result                        `cu:"cuModuleLoadData"`
	ModuleGetFunction      func(function *handle, module handle, name string) result        `cu:"cuModuleGetFunction"`
	StreamCreate           func(stream *handle, flags uint32) result                        `cu:"cuStreamCreate"`
	StreamSynchronize      func(stream handle) result                                       `cu:"cuStreamSynchronize"`
	StreamDestroy          func(stream handle) result                                       `cu:"cuStreamDestroy_v2"`
	MemAlloc               func(at *address, size uintptr) result                           `cu:"cuMemAlloc_v2"`
	MemFree                func(at address) result                                          `cu:"cuMemFree_v2"`
	MemcpyHtoDAsync        func(to address, from *byte, size uintptr, stream handle) result `cu:"cuMemcpyHtoDAsync_v2"`
	MemcpyDtoHAsync        func(to *byte, from address, size uintptr, stream handle) result `cu:"cuMemcpyDtoHAsync_v2"`

	LaunchKernel func(function handle, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes uint32,
		stream handle, arguments, extra *unsafe.Pointer) result `cu:"cuLaunchKernel"`
}

var cu driver

var loadDriver = sync.OnceValue(func() error {
	if err := bind(&cu); err != nil {
		return err
	}
	return cu.Init(0).err("starting the CUDA driver")
})

func (r result) err(doing string) error {
	if r == success {
		return nil
	}
	var text *byte
	if cu.GetErrorString(r, &text) != success {
		return fmt.Errorf("%s gave CUDA error %d", doing, r)
	}
	return fmt.Errorf("%s gave CUDA error %d, %s", doing, r, goString(text))
}
