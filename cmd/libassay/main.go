// Libassay is the C interface that assay.h describes. Build it with -buildmode=c-shared.
package main

/*
#define ASSAY_TYPES_ONLY // cgo declares the functions itself, without const.
#include <stdlib.h>
#include "assay.h"
*/
import "C"

import (
	"bytes"
	"context"
	"io"
	"runtime"
	"unsafe"

	"github.com/assay-eval/assay/internal/capi"
	"github.com/assay-eval/assay/internal/job"
	"github.com/assay-eval/assay/internal/show"
	_ "github.com/assay-eval/assay/source/s3" // for paths in buckets
)

func main() {}

//export assay_evaluate
func assay_evaluate(request *C.char, columns *C.assay_column, count C.size_t, reply *C.assay_reply) C.int {
	return answerRequest(request, reply, func(ctx context.Context, r *job.Request) (any, error) {
		in, err := newInput(columns, count)
		defer in.release()
		if err != nil {
			return nil, err
		}
		local, err := r.Resources.Config()
		if err != nil {
			return nil, job.Misused(err)
		}
		release := holdCap(local.Memory)
		defer release()
		r.Tables = in.tables
		if r.AsBaseline {
			rows, err := r.EvaluateBaseline(ctx, in.rows(ctx, r).InPieces(), nil)
			return capi.NewBaseline(rows, local), err
		}
		if err := findBaseline(ctx, &r.Judging); err != nil {
			return nil, err
		}
		j, err := job.Open(ctx, r, nil)
		if err != nil {
			return nil, err
		}
		report, err := j.Run(ctx, in.rows(ctx, r).InPieces())
		if err == nil && report.Rows >= 1<<20 {
			go runtime.GC() // Nothing else would start one, and the next call can then reuse these pages.
		}
		return report, err
	})
}

//export assay_show
func assay_show(request *C.char, columns *C.assay_column, count C.size_t, reply *C.assay_reply) C.int {
	return answerRequest(request, reply, func(ctx context.Context, s *show.Request) (any, error) {
		in, err := newInput(columns, count)
		defer in.release()
		if err != nil {
			return nil, err
		}
		if err := s.Check(); err != nil {
			return nil, job.Misused(err)
		}
		var out bytes.Buffer
		err = s.Print(ctx, stoppable{ctx, &out}, in.rows(ctx, &s.Request))
		return out.Bytes(), err
	})
}

//export assay_open
func assay_open(request *C.char, reply *C.assay_reply) C.int {
	return answerRequest(request, reply, func(_ context.Context, q *capi.Question) (any, error) { return capi.Open(q) })
}

//export assay_load
func assay_load(request *C.char, data unsafe.Pointer, size C.size_t, reply *C.assay_reply) C.int {
	return answerRequest(request, reply, func(ctx context.Context, q *capi.Question) (any, error) {
		local, err := q.Resources.Config()
		if err != nil {
			return nil, job.Misused(err)
		}
		release := holdCap(local.Memory)
		defer release()
		return capi.Load(ctx, q, unsafe.Slice((*byte)(data), size), local)
	})
}

//export assay_add
func assay_add(handle C.assay_handle, request *C.char, columns *C.assay_column, count C.size_t, reply *C.assay_reply) C.int {
	return answer(reply, func(ctx context.Context) (any, error) {
		in, err := newInput(columns, count)
		defer in.release()
		if err != nil {
			return nil, err
		}
		rows := func(r *job.Request) job.Rows { return in.rows(ctx, r) }
		return with(handle, func(a capi.Accumulator) (any, error) { return capi.Add(ctx, a, C.GoString(request), rows) })
	})
}

//export assay_merge
func assay_merge(handle, other C.assay_handle, reply *C.assay_reply) C.int {
	return answer(reply, func(context.Context) (any, error) {
		return with(handle, func(a capi.Accumulator) (any, error) {
			return with(other, func(o capi.Object) (any, error) {
				if err := a.Merge(o); err != nil {
					return nil, err
				}
				sourcesOf(uint64(handle)).Add(sourcesOf(uint64(other)))
				return nil, nil
			})
		})
	})
}

//export assay_report
func assay_report(handle C.assay_handle, request *C.char, reply *C.assay_reply) C.int {
	return answerRequest(request, reply, func(ctx context.Context, q *capi.Question) (any, error) {
		if err := findBaseline(ctx, &q.Judging); err != nil {
			return nil, err
		}
		return with(handle, func(o capi.Object) (any, error) { return o.Report(ctx, q) })
	})
}

//export assay_save
func assay_save(handle C.assay_handle, request *C.char, reply *C.assay_reply) C.int {
	return answerRequest(request, reply, func(ctx context.Context, q *capi.Question) (any, error) {
		return with(handle, func(a capi.Accumulator) (any, error) {
			write := func(w io.Writer) error {
				_, err := a.WriteTo(stoppable{ctx, w})
				return err
			}
			if q.File != "" {
				return nil, saveOver(ctx, sourcesOf(uint64(handle)), q.File, write)
			}
			var out bytes.Buffer
			err := write(&out)
			return out.Bytes(), err
		})
	})
}

//export assay_ask
func assay_ask(handle C.assay_handle, request *C.char, data unsafe.Pointer, size C.size_t, reply *C.assay_reply) C.int {
	return answerRequest(request, reply, func(ctx context.Context, q *capi.Question) (any, error) {
		ask := func(o capi.Object) (any, error) { return capi.Ask(ctx, o, q, unsafe.Slice((*byte)(data), size)) }
		if handle == 0 {
			return ask(nil)
		}
		return with(handle, ask)
	})
}

//export assay_close
func assay_close(handle C.assay_handle) { closeHandle(uint64(handle)) }

//export assay_free
func assay_free(reply *C.assay_reply) {
	C.free(unsafe.Pointer(reply.data))
	reply.data = nil
	reply.size = 0
}

func with[T capi.Object](handle C.assay_handle, do func(T) (any, error)) (any, error) {
	o, err := findHandle[T](uint64(handle))
	if err != nil {
		return nil, err
	}
	return do(o)
}
