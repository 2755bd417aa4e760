package assay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/assay-eval/assay/internal/wire"
)

// A Collective is what AllReduce needs of a library such as MPI or Gloo.
type Collective interface {
	// AllGather sends data to every worker, and returns what each sent, in order of rank. Lengths may differ.
	AllGather(ctx context.Context, data []byte) ([][]byte, error)
}

// A Reducible is an [*Evaluator] or a registry of monitors.
type Reducible[T any] interface {
	io.WriterTo
	Restore(r io.Reader) (T, error)
	Merge(other T) error
}

// AllReduce returns the rows of all workers together, merged in order of rank, so
// that each worker gets the same report. Every worker must call it. local stays as
// it is, so calling again counts no row twice. Each worker receives all states whole.
func AllReduce[T Reducible[T]](ctx context.Context, c Collective, local T) (all T, err error) {
	var none T
	parts, err := exchange(ctx, c, local)
	if err != nil {
		return none, err
	}
	for rank, data := range parts {
		part, err := local.Restore(wire.FromPeer{Reader: bytes.NewReader(data)})
		if rank == 0 {
			all = part
		} else if err == nil {
			err = all.Merge(part)
		}
		err = errors.Join(err, ctx.Err())
		if err != nil {
			return none, fmt.Errorf("worker %d: %w", rank, err)
		}
	}
	return all, nil
}

// exchange returns every worker's saved state.
func exchange(ctx context.Context, c Collective, local io.WriterTo) ([][]byte, error) {
	var own bytes.Buffer
	_, saveErr := local.WriteTo(&own)
	if saveErr != nil {
		own.Reset() // The others must not be left waiting; they will find this part empty.
	}
	parts, err := c.AllGather(ctx, own.Bytes())
	if err == nil && len(parts) == 0 {
		err = errors.New("AllGather returned no parts; it must return one for each worker, this one included")
	}
	return parts, errors.Join(saveErr, err)
}
