package find

import (
	"context"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/exchange"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/park"
)

// A lot is parked batches.
type lot struct {
	pool    *exchange.Pool
	batches []*park.Batch
	unread  []bool // marks the searched columns that each leaves empty
}

// each loads one batch after another, on several goroutines.
func (l lot) each(ctx context.Context, threads int, visit func(i int, b assay.Batch, s *column.Scratch) error) error {
	return parallel.For(ctx, threads, len(l.batches), func(_, i int) error {
		return column.WithScratch(func(s *column.Scratch) error {
			b, err := l.batches[i].LoadWithout(l.unread, s)
			if err != nil {
				return err
			}
			return visit(i, b, s)
		})
	})
}
