package find

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/blocks"
	"github.com/assay-eval/assay/internal/check"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/exchange"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/park"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/spill"
	"github.com/assay-eval/assay/internal/suggest"
)

// MaxColumns is the most that can be searched. The time grows with the square of their number.
const MaxColumns = 32

// Rows keeps a copy of an evaluator's rows for a search, under its memory cap. Add is safe to call from many goroutines.
type Rows struct {
	config  assay.Config
	columns []string
	store   *spill.Store
	threads int

	mu       sync.Mutex // guards the rest
	lot      lot
	started  bool
	firstRow int64 // the number of the input's first
	nextRow  int64 // for a batch without a position
}

// Keep returns an empty copy for an evaluator of cfg. The columns are those of Batch.Columns to search.
func Keep(cfg assay.Config, columns ...string) (*Rows, error) {
	if err := CheckColumns(columns); err != nil {
		return nil, err
	}
	if cfg.Window != nil {
		return nil, errors.New("a search is of all rows at once; leave out Config.Window, and search a column of times to learn when")
	}
	ev, err := assay.New(cfg)
	if err != nil {
		return nil, err
	}
	store := inner.Of(ev).Plan().Store
	r := &Rows{config: ev.Config(), columns: slices.Clone(columns), store: store, threads: store.Threads(parallel.Threads(cfg.Threads)), nextRow: 1}
	r.lot.pool = exchange.NewPool(store)
	runtime.AddCleanup(r, (*exchange.Pool).Close, r.lot.pool)
	return r, nil
}

// CheckColumns refuses what Keep would of the columns alone.
func CheckColumns(columns []string) error {
	switch {
	case len(columns) == 0 || slices.Contains(columns, ""):
		return errors.New("--find lacks a column's name; give those to search, as in --find country,device,price")
	case len(columns) > MaxColumns:
		return fmt.Errorf("--find names %d columns, and the limit is %d; search some at a time", len(columns), MaxColumns)
	}
	for i, name := range columns {
		if slices.Contains(columns[:i], name) {
			return fmt.Errorf("--find names %s twice; remove one", suggest.Quote(name))
		}
	}
	return nil
}

// Add copies a batch that the evaluator has taken.
func (r *Rows) Add(b assay.Batch) error {
	n := b.Len()
	searched, err := namedColumns(b, r.keptNames())
	if err != nil {
		return err
	}
	b.Position = r.place(b.Position, n)
	pieces := make([]*park.Batch, (n+check.ChunkLen-1)/check.ChunkLen)
	err = parallel.For(context.Background(), r.threads, len(pieces), func(_, i int) error {
		from := i * check.ChunkLen
		to := min(from+check.ChunkLen, n)
		return column.WithScratch(func(s *column.Scratch) (err error) {
			pieces[i], err = r.parkPiece(b.Slice(from, to), searched, from, s)
			return err
		})
	})
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lot.batches = append(r.lot.batches, pieces...)
	return nil
}

// keptNames returns those of Batch.Columns that are needed again, with the searched ones first.
func (r *Rows) keptNames() []string {
	names := slices.Clone(r.columns)
	for _, name := range []string{r.config.Event, r.config.Key} {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func namedColumns(b assay.Batch, names []string) (columns []column.Column, err error) {
	for _, name := range names {
		c, err := b.Column(name)
		if err != nil {
			return nil, err
		}
		if err := column.Unwrap(c).CheckLen(b.Len()); err != nil {
			return nil, err
		}
		columns = append(columns, column.Unwrap(c))
	}
	return columns, nil
}

// place gives a position to a batch without one.
func (r *Rows) place(at assay.Position, rows int) assay.Position {
	r.mu.Lock()
	defer r.mu.Unlock()
	if at == (assay.Position{}) {
		at.Row = r.nextRow
	}
	r.nextRow += int64(rows)
	if !r.started {
		r.started = true
		r.firstRow = at.Row
	}
	at.File = strings.Clone(at.File)
	return at
}

// parkPiece settles the filter, and keeps each row's block as a last column.
func (r *Rows) parkPiece(b assay.Batch, named []column.Column, from int, s *column.Scratch) (*park.Batch, error) {
	n := b.Len()
	if r.config.Where != nil {
		passed, err := passing(r.config.Where, b, s)
		if err != nil {
			return nil, err
		}
		b.Keep = both(passed, b.Keep)
	}
	block := r.blocksOf(b, s)
	b.Columns = nil
	for _, c := range named {
		b.Columns = append(b.Columns, assay.Column(column.Wrap(c.Slice(from, from+n))))
	}
	b.Columns = append(b.Columns, assay.Col(block))
	return park.New(r.lot.pool, b, n, s)
}

func (r *Rows) blocksOf(b assay.Batch, s *column.Scratch) []uint8 {
	block := column.Take[uint8](s, b.Len())
	ids := column.Unwrap(b.Group)
	if ids.Kind == column.None && r.config.Key != "" {
		key, _ := b.Column(r.config.Key) // Add has found it.
		ids = column.Unwrap(key)
	}
	switch ids.Kind {
	case column.None:
		blocks.OfPositions(block, b.Position.Order, b.Position.Row-r.firstRow, nil)
	case column.Time, column.Decimal:
		blocks.OfIDs(block, s.Plain(ids), s)
	default:
		blocks.OfIDs(block, ids, s)
	}
	return block
}

// blocksIn returns those of a batch that was parked.
func blocksIn(b assay.Batch) []uint8 { return column.Unwrap(b.Columns[len(b.Columns)-1]).Bytes() }

// inOrder returns the batches so far, as the input has them.
func (r *Rows) inOrder() lot {
	r.mu.Lock()
	defer r.mu.Unlock()
	byPosition := func(a, b *park.Batch) int { return park.ComparePositions(a.Position(), b.Position()) }
	return lot{r.lot.pool, slices.SortedStableFunc(slices.Values(r.lot.batches), byPosition)}
}

// A lot is parked batches.
type lot struct {
	pool    *exchange.Pool
	batches []*park.Batch
}

// each loads one batch after another, on several goroutines.
func (l lot) each(ctx context.Context, threads int, visit func(i int, b assay.Batch, s *column.Scratch) error) error {
	return parallel.For(ctx, threads, len(l.batches), func(_, i int) error {
		return column.WithScratch(func(s *column.Scratch) error {
			b, err := l.batches[i].Load(s)
			if err != nil {
				return err
			}
			return visit(i, b, s)
		})
	})
}

// passing marks the rows of a batch that a filter keeps, in s.
func passing(f assay.Filter, b assay.Batch, s *column.Scratch) ([]bool, error) {
	columns, err := namedColumns(b, f.Columns())
	if err != nil {
		return nil, err
	}
	said := column.Take[uint8](s, b.Len())
	clear(said)
	if fault := f.Test(columns, said, s); fault != nil {
		return nil, &assay.InputError{File: b.Position.File, Row: b.Position.Row + int64(fault.Row), Column: fault.Column, Problem: fault.Problem}
	}
	passed := column.Take[bool](s, len(said))
	for i, answer := range said {
		passed[i] = answer == plan.Yes
	}
	return passed, nil
}

// both unmarks the rows that keep does not mark. A nil keep marks all.
func both(marks, keep []bool) []bool {
	for i, kept := range keep {
		marks[i] = kernel.Bit(marks[i])&kernel.Bit(kept) != 0
	}
	return marks
}
