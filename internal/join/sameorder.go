package join

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/parallel"
)

// Files that were written from one table mostly have their rows in one order. They are then joined by position.

var errOtherOrder = errors.New("the keys are in another order")

// keysIn returns those of rows [from, to) of a batch.
func keysIn(p *parked, from, to int, s *column.Scratch) (keys, error) {
	c, err := p.LastColumn(from, to, s)
	if err != nil {
		return keys{}, err
	}
	return keysOf(c, s), nil
}

// inOrder reports whether the file has the data's keys row for row, and if so whether they rise, so that none comes twice.
func (k *keyed) inOrder(ctx context.Context) (same, rising bool, err error) {
	first := &k.join.first
	if first.rows != k.rows.rows {
		return false, false, nil
	}
	var falls atomic.Bool
	scratch := make([]column.Scratch, k.join.Threads)
	err = parallel.For(ctx, len(scratch), len(first.batches), func(w, at int) error {
		s := &scratch[w]
		s.Reset()
		p := first.batches[at]
		here, err := keysIn(p, 0, p.Len, s)
		if err != nil || p.Len == 0 {
			return err
		}
		if err := k.compareKeys(here, p.first, s); err != nil {
			return err
		}
		if falls.Load() || !here.rise() {
			falls.Store(true)
			return nil
		}
		return k.rows.pieces(p.first-1, min(p.first, 1), func(at, from, to, _ int) error {
			last, err := keysIn(k.rows.batches[at], from, to, s)
			if err == nil && from < to && !last.before(0, here, 0) {
				falls.Store(true)
			}
			return err
		})
	})
	if errors.Is(err, errOtherOrder) {
		return false, false, nil
	}
	return err == nil, !falls.Load(), err
}

// compareKeys returns errOtherOrder unless the file has these keys from some row on.
func (k *keyed) compareKeys(here keys, row int, s *column.Scratch) error {
	return k.rows.pieces(row, len(here.numbers), func(at, from, to, done int) error {
		there, err := keysIn(k.rows.batches[at], from, to, s)
		if err == nil && !here.sameFrom(done, there) {
			return errOtherOrder
		}
		return err
	})
}

// partnersInOrder fills in the rows that lie where a span's do.
func (k *keyed) partnersInOrder(found partners, in *span, s *column.Scratch) error {
	return k.rows.pieces(in.first, in.rows, func(at, from, to, done int) error {
		for i := range to - from {
			found.rows[done+i] = refOf(at, from+i)
		}
		return k.pack(found.payloads[done*found.size:], k.rows.batches[at], from, to, s)
	})
}
