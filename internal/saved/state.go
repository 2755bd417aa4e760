// Package saved reads, merges and writes what a state file holds: an evaluator, or a set of monitors.
package saved

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/wire"
)

// A State is what a state file holds: one of the two.
type State struct {
	Evaluator *assay.Evaluator
	Monitors  *Monitors
}

// Load reads all of r, with local's Threads and Memory. progress may be nil.
func Load(ctx context.Context, r io.Reader, local assay.Config, progress func(int64)) (s State, err error) {
	in := bufio.NewReaderSize(watched{ctx, r, progress}, 1<<16)
	var from io.Reader = in
	if _, ok := r.(wire.FromPeer); ok {
		from = wire.FromPeer{Reader: in}
	}
	head, _ := in.Peek(headLen) // Loading meets any error again.
	if wire.KindOf(head) == wire.Monitors {
		s.Monitors, err = loadMonitors(from, local)
	} else {
		s.Evaluator, err = assay.LoadWith(from, local)
	}
	if err != nil {
		return s, err
	}
	if _, err := in.ReadByte(); err == nil {
		return s, errors.New("there are bytes after the state's end; join states with assay merge, or copy the file again")
	}
	return s, nil
}

// A watched is a reader that tells of its progress, and stops when its context does.
type watched struct {
	ctx      context.Context
	r        io.Reader
	progress func(int64)
}

func (w watched) Read(p []byte) (int, error) {
	n, err := w.r.Read(p)
	if w.progress != nil {
		w.progress(int64(n))
	}
	return n, cmp.Or(w.ctx.Err(), err)
}

// ErrUnlike refuses a merge of the two kinds.
var ErrUnlike = errors.New("cannot merge monitors with plain metrics")

// Merge adds the rows of other.
func (s State) Merge(other State) error {
	switch {
	case s.Evaluator != nil && other.Evaluator != nil:
		return s.Evaluator.Merge(other.Evaluator)
	case s.Monitors != nil && other.Monitors != nil:
		return s.Monitors.Merge(other.Monitors)
	}
	return ErrUnlike
}

// WriteTo saves the state.
func (s State) WriteTo(w io.Writer) (int64, error) {
	if s.Monitors != nil {
		return inner.Of(s.Monitors.Registry).Write(w, s.Monitors.rows)
	}
	return s.Evaluator.WriteTo(w)
}
