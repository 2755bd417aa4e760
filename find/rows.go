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
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/park"
	"github.com/assay-eval/assay/internal/spill"
	"github.com/assay-eval/assay/internal/suggest"
)

// MaxColumns is the most that can be searched. The time grows with the square of their number.
const MaxColumns = 32

// Rows are an evaluator's rows, which a search goes through three times.
type Rows struct {
	config  assay.Config
	columns []string
	store   *spill.Store
	threads int
	reader  Reader // nil if the rows are kept

	mu       sync.Mutex // guards the rest
	lot      lot
	started  bool
	firstRow int64 // the number of the input's first
	nextRow  int64 // for a batch without a position
	lastRead int64 // how many rows the reader last gave
}

// Keep returns an empty copy for an evaluator of cfg, under its memory cap. The columns are those of Batch.Columns to search.
func Keep(cfg assay.Config, columns ...string) (*Rows, error) {
	if err := CheckColumns(columns); err != nil {
		return nil, err
	}
	if cfg.Window != nil || cfg.Clock != nil {
		return nil, errors.New("a search is of all rows at once; leave out Config.Window, and search a column of times to learn when")
	}
	ev, err := assay.New(cfg)
	if err != nil {
		return nil, err
	}
	store := inner.Of(ev).Plan().Store
	r := &Rows{config: ev.Config(), columns: slices.Clone(columns), store: store, threads: store.Threads(parallel.Threads(cfg.Threads)), nextRow: 1}
	r.lot.pool = exchange.NewSparePool(store)
	runtime.AddCleanup(r, (*exchange.Pool).Close, r.lot.pool)
	return r, nil
}

// A Reader gives the evaluator's batches once more, as source.Read does. They need have only some of the searched columns.
type Reader func(ctx context.Context, searched []string, add func(assay.Batch) error) error

// Reread is Keep for rows that cost less to read again than to copy, as those of Parquet files do. They need no Add.
// With a nil Reader it is Keep.
func Reread(cfg assay.Config, read Reader, columns ...string) (*Rows, error) {
	r, err := Keep(cfg, columns...)
	if err != nil {
		return nil, err
	}
	r.reader = read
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

// Add copies a batch that the evaluator has taken. It is safe to call from many goroutines.
func (r *Rows) Add(b assay.Batch) error {
	if r.reader != nil {
		return nil
	}
	return r.eachPiece(context.Background(), b, nil, func(piece assay.Batch, s *column.Scratch) error {
		parked, err := park.New(r.lot.pool, piece, piece.Len(), s)
		if err != nil {
			return err
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.lot.batches = append(r.lot.batches, parked)
		return nil
	})
}

// A visitor is given pieces of the rows, on several goroutines and in no set order.
// A piece's filter is settled in its Keep. Its Columns are those of keptNames, and then each row's block.
type visitor func(piece assay.Batch, s *column.Scratch) error

// each visits all rows. unread marks the searched columns that may be left empty.
func (r *Rows) each(ctx context.Context, unread []bool, visit visitor) error {
	if r.reader != nil {
		return r.readAgain(ctx, unread, visit)
	}
	r.mu.Lock()
	all := r.lot
	r.mu.Unlock()
	all.unread = unread
	return all.each(ctx, r.threads, func(_ int, b assay.Batch, s *column.Scratch) error { return visit(b, s) })
}

var errChanged = errors.New("the rows changed while --find was reading them; run it again on files that nothing is writing to")

func (r *Rows) readAgain(ctx context.Context, unread []bool, visit visitor) error {
	var needed []string
	for i, name := range r.columns {
		if !isMarked(unread, i) {
			needed = append(needed, name)
		}
	}
	r.nextRow = 1
	err := r.reader(ctx, needed, func(b assay.Batch) error { return r.eachPiece(ctx, b, unread, visit) })
	if err != nil {
		return err
	}
	if r.lastRead != 0 && r.lastRead != r.nextRow-1 {
		return errChanged
	}
	r.lastRead = r.nextRow - 1
	return nil
}

func isMarked(marks []bool, i int) bool { return i < len(marks) && marks[i] }

func (r *Rows) eachPiece(ctx context.Context, b assay.Batch, unread []bool, visit visitor) error {
	names := r.keptNames()
	named := make([]column.Column, len(names))
	for i, name := range names {
		if isMarked(unread, i) {
			continue
		}
		var err error
		named[i], err = namedColumn(b, name)
		if err != nil {
			return err
		}
	}
	n := b.Len()
	b.Position = r.place(b.Position, n)
	return parallel.For(ctx, r.threads, (n+check.ChunkLen-1)/check.ChunkLen, func(_, i int) error {
		from := i * check.ChunkLen
		return column.WithScratch(func(s *column.Scratch) error {
			piece, err := r.prepare(b.Slice(from, min(from+check.ChunkLen, n)), named, from, s)
			if err != nil {
				return err
			}
			return visit(piece, s)
		})
	})
}

// evaluatorsNames returns those of Batch.Columns that an evaluator reads. Some may be "".
func (r *Rows) evaluatorsNames() []string {
	return []string{r.config.Event, r.config.LabelUpper, r.config.Popularity, r.config.Item, r.config.Run, r.config.Key}
}

// keptNames returns those of Batch.Columns that are needed again, with the searched ones first.
func (r *Rows) keptNames() []string {
	names := slices.Clone(r.columns)
	for _, name := range r.evaluatorsNames() {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func namedColumn(b assay.Batch, name string) (column.Column, error) {
	c, err := b.Column(name)
	if err != nil {
		return column.Column{}, err
	}
	return column.Unwrap(c), column.Unwrap(c).CheckLen(b.Len())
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

// prepare makes a piece of some rows of a batch. The named columns are those of the whole batch.
func (r *Rows) prepare(b assay.Batch, named []column.Column, from int, s *column.Scratch) (assay.Batch, error) {
	n := b.Len()
	if r.config.Where != nil {
		passed, err := passing(r.config.Where, b, s)
		if err != nil {
			return b, err
		}
		b.Keep = both(passed, b.Keep)
	}
	block := r.blocksOf(b, s)
	b.Columns = nil
	for _, c := range named {
		b.Columns = append(b.Columns, assay.Column(column.Wrap(c.Slice(from, from+n))))
	}
	b.Columns = append(b.Columns, assay.Col(block))
	return b, nil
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

// blocksIn returns those of a piece.
func blocksIn(b assay.Batch) []uint8 { return column.Unwrap(b.Columns[len(b.Columns)-1]).Bytes() }

// unneeded marks the searched columns that neither an evaluator nor any of some filters reads.
func (r *Rows) unneeded(filters []assay.Filter) []bool {
	needed := r.evaluatorsNames()
	for _, f := range filters {
		needed = append(needed, f.Columns()...)
	}
	marks := make([]bool, len(r.columns))
	for i, name := range r.columns {
		marks[i] = !slices.Contains(needed, name)
	}
	return marks
}
