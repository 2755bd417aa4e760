package main

/*
#define ASSAY_TYPES_ONLY
#include <stdlib.h>
#include "assay.h"
*/
import "C"

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync/atomic"
	"syscall"
	"unsafe"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/capi"
	"github.com/assay-eval/assay/internal/job"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/storage"
	"github.com/assay-eval/assay/render"
)

// A polled is a context that C cancels by a flag. The engine asks only for Err, so no goroutine need watch it.
type polled struct {
	context.Context
	flag *int32
}

func (p polled) Err() error {
	if atomic.LoadInt32(p.flag) != 0 {
		return context.Canceled
	}
	return nil
}

type stoppable struct {
	ctx context.Context
	w   io.Writer
}

func (s stoppable) Write(p []byte) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	return s.w.Write(p)
}

func answerRequest[T any](request *C.char, reply *C.assay_reply, do func(context.Context, *T) (any, error)) C.int {
	return answer(reply, func(ctx context.Context) (any, error) {
		parsed, err := capi.Parse[T](C.GoString(request))
		if err != nil {
			return nil, err
		}
		return do(ctx, parsed)
	})
}

// answer fills in the reply from what do returns. A panic would end the host program, so it becomes an error.
func answer(reply *C.assay_reply, do func(context.Context) (any, error)) C.int {
	var data []byte
	err := parallel.Guard(func() error {
		ctx, end := storage.Begin(polled{context.Background(), (*int32)(&reply.cancel)})
		defer end()
		result, err := do(ctx)
		if err != nil {
			return err
		}
		data, err = encode(ctx, result, reply)
		return err
	})
	status := C.int(C.ASSAY_OK)
	if err != nil {
		status, data = describe(err)
	}
	if len(data) > 0 {
		setData(reply, data)
	}
	return status
}

// encode returns the bytes of a result. An object has none, and gives the reply its handle.
func encode(ctx context.Context, result any, reply *C.assay_reply) ([]byte, error) {
	switch result := result.(type) {
	case nil:
		return nil, nil
	case []byte:
		return result, nil
	case capi.Object:
		reply.handle = C.assay_handle(newHandle(ctx, result))
		return nil, nil
	case *assay.Report:
		var out bytes.Buffer
		err := render.CompactJSON(&out, result)
		return out.Bytes(), err
	}
	return json.Marshal(result)
}

// setData copies data to C's memory, with a 0 after it.
func setData(reply *C.assay_reply, data []byte) {
	reply.data = (*C.char)(C.malloc(C.size_t(len(data) + 1)))
	reply.size = C.size_t(len(data))
	out := unsafe.Slice((*byte)(unsafe.Pointer(reply.data)), len(data)+1)
	copy(out, data)
	out[len(data)] = 0
}

func describe(err error) (status C.int, data []byte) {
	facts := map[string]any{"message": err.Error()}
	var bad *assay.InputError
	var errno syscall.Errno
	status = C.ASSAY_FAILED
	switch {
	case errors.Is(err, context.Canceled):
		status = C.ASSAY_CANCELED
	case errors.As(err, &bad):
		status = C.ASSAY_BAD_VALUE
		facts["file"] = bad.File
		facts["row"] = bad.Row
		facts["column"] = bad.Column
	case errors.As(err, &errno):
		facts["errno"] = int(errno)
	case errors.As(err, &job.Misuse{}):
		status = C.ASSAY_MISUSED
	}
	data, _ = json.Marshal(facts) // Text and integers cannot fail.
	return status, data
}
