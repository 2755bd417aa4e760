package source

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/suggest"
	"github.com/assay-eval/assay/internal/table"
)

// A held is a block in memory of its own, which a join needs.
type held struct {
	table.Block
	order int
	file  string
	first int // how many rows come before it
}

// hold reads files whole, and returns their blocks in order and the count of rows.
func hold(ctx context.Context, files []paths.File, req request) (blocks []*held, rows int, err error) {
	var mu sync.Mutex
	err = scan(ctx, files, req, func(order int, b *table.Block) error {
		h := &held{Block: *b, order: order, file: files[order].Name()}
		h.Columns, h.Weight, h.Group = nil, clone(b.Weight), clone(b.Group)
		for _, c := range b.Columns {
			h.Columns = append(h.Columns, clone(c))
		}
		if b.Rows != nil {
			h.Rows = slices.Clone(b.Rows[:b.Len])
		}
		mu.Lock()
		defer mu.Unlock()
		blocks = append(blocks, h)
		return nil
	})
	slices.SortFunc(blocks, func(a, b *held) int { return cmp.Or(cmp.Compare(a.order, b.order), cmp.Compare(a.Row, b.Row)) })
	for _, h := range blocks {
		h.first, rows = rows, rows+h.Len
	}
	return blocks, rows, err
}

func (r *reading) holdPath(ctx context.Context, path string, req request) ([]*held, error) {
	files, err := r.expand(ctx, []string{path})
	if err != nil {
		return nil, err
	}
	blocks, _, err := hold(ctx, files, req)
	return blocks, err
}

func clone(c column.Column) column.Column {
	if c.Kind == column.None {
		return c
	}
	out := c.With(new(column.Scratch).Column(c.Kind, c.Len()))
	column.Copy(out, c)
	out.Missing = slices.Clone(c.Missing)
	if c.Kind == column.String {
		texts := column.As[string](out)
		all := strings.Clone(strings.Join(texts, ""))
		for i, text := range texts {
			texts[i], all = all[:len(text)], all[len(text):]
		}
	}
	return out
}

func (h *held) refuse(i int, name, problem string) *assay.InputError {
	return &assay.InputError{File: h.file, Row: h.RowNumber(i), Column: name, Problem: problem}
}

// floats returns one column as numbers, with NaN where a value is missing.
func (h *held) floats(k int, name string) ([]float64, error) {
	values, bad := table.Floats(h.Columns[k])
	if bad >= 0 {
		return nil, h.refuse(bad, name, suggest.Quote(h.Columns[k].Text(bad))+" is not a number that a float64 holds; correct it")
	}
	return values, nil
}

// locate returns the block that holds a row, counted over all, and the row's index in it.
func locate(blocks []*held, row int) (*held, int) {
	h := blocks[blockOf(blocks, row)]
	return h, row - h.first
}

func blockOf(blocks []*held, row int) int {
	i, _ := slices.BinarySearchFunc(blocks, row, func(h *held, row int) int { return cmp.Compare(h.first+h.Len-1, row) })
	return i
}
