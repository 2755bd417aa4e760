package join

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/batch"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/exchange"
	"github.com/assay-eval/assay/internal/park"
	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/table"
)

// A parked is a batch that waits for its partners, under the memory cap.
type parked struct {
	*park.Batch
	shape batch.Shape
	blame batch.Blame
	first int            // how many rows come before it
	lines *exchange.Tape // the number of each row, unless they are consecutive
}

// load returns the batch, in s, and a block that numbers its rows.
func (p *parked) load(s *column.Scratch) (assay.Batch, *table.Block, error) {
	b, err := p.Load(s)
	block := &table.Block{Len: p.Len, Row: b.Position.Row}
	if err != nil || p.lines == nil {
		return b, block, err
	}
	block.Rows = column.Take[int64](s, p.Len)
	return b, block, p.lines.Read(column.Of(block.Rows).Bytes(), 0)
}

// line returns the number in the file of row i.
func (p *parked) line(i int) int64 {
	line := []int64{p.Position().Row + int64(i)}
	if p.lines != nil {
		_ = p.lines.Read(column.Of(line).Bytes(), 8*i) // If the disk fails, a refusal with a nearby line says more.
	}
	return line[0]
}

// A ref names a row by its batch among all that are parked, and its index there. Once those are in order, so are refs.
type ref = uint64

const (
	indexBits = 16
	noRow     = ref(1<<exchange.RowBits - 1)

	_ = uint(1<<indexBits - table.BlockLen) // A block's rows must fit.
)

func refOf(batch, i int) ref { return ref(batch)<<indexBits + ref(i) }

func unref(r ref) (batch, i int) { return int(r >> indexBits), int(r & (1<<indexBits - 1)) }

// A lot is the parked batches of one input.
type lot struct {
	pool *exchange.Pool

	mu      sync.Mutex
	batches []*parked
	rows    int
}

// park copies the first n rows of a batch that was made from block. Many goroutines may call it.
// It returns the batch's index, which holds until arrange.
func (l *lot) park(b assay.Batch, n int, shape batch.Shape, block *table.Block, blame batch.Blame, s *column.Scratch) (int, error) {
	copied, err := park.New(l.pool, b.Slice(0, n), n, s)
	p := &parked{Batch: copied, shape: shape, blame: blame}
	if n > 0 && block.RowNumber(n-1) != block.Row+int64(n-1) {
		p.lines = l.pool.NewTape()
		p.lines.Append(column.Of(block.Rows[:n]).Bytes())
		err = p.lines.Close()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.batches = append(l.batches, p)
	return len(l.batches) - 1, err
}

// arrange puts the batches in the order of the input, and returns the new index of each.
func (l *lot) arrange() (moved []int) {
	arrived := map[*parked]int{}
	for i, p := range l.batches {
		arrived[p] = i
	}
	slices.SortStableFunc(l.batches, func(a, b *parked) int { return park.ComparePositions(a.Position(), b.Position()) })
	moved = make([]int, len(l.batches))
	for i, p := range l.batches {
		moved[arrived[p]] = i
		p.first = l.rows
		l.rows += p.Len
	}
	return moved
}

// cutAt drops the batches that other workers parked past the place where reading failed, if it did.
// The rows before it may hold an earlier error. A failure that names no row leaves none.
func (l *lot) cutAt(failure error, files []paths.File) {
	if failure == nil {
		return
	}
	end := assay.Position{Order: -1}
	var bad *assay.InputError
	if errors.As(failure, &bad) {
		end.Order = slices.IndexFunc(files, func(f paths.File) bool { return f.Name() == bad.File })
		end.Row = bad.Row
	}
	l.batches = slices.DeleteFunc(l.batches, func(p *parked) bool { return park.ComparePositions(p.Position(), end) > 0 })
}

// refuse returns an error about a row.
func (l *lot) refuse(row ref, name, problem string) *assay.InputError {
	at, i := unref(row)
	p := l.batches[at]
	return &assay.InputError{File: p.Position().File, Row: p.line(i), Column: name, Problem: problem}
}

// pieces gives visit the parts of batches that hold n rows from some row on, with how many of those come before each.
func (l *lot) pieces(row, n int, visit func(batch, from, to, done int) error) error {
	at, _ := slices.BinarySearchFunc(l.batches, row, func(p *parked, row int) int { return cmp.Compare(p.first+p.Len-1, row) })
	for done := 0; done < n; at++ {
		p := l.batches[at]
		from := row + done - p.first
		to := min(p.Len, from+n-done)
		if err := visit(at, from, to, done); err != nil {
			return err
		}
		done += to - from
	}
	return nil
}
