package join

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/batch"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/suggest"
	"github.com/assay-eval/assay/internal/table"
)

// A held is a block in memory of its own, which the join by position needs.
type held struct {
	table.Block
	order int
	file  string
	first int // how many rows come before it
}

// hold reads files whole, and returns their blocks in order and the count of rows.
func hold(ctx context.Context, o Opener, read Read) (blocks []*held, rows int, err error) {
	var mu sync.Mutex
	err = o.Scan(ctx, read, func(order int, b *table.Block) error {
		b.Plain(new(column.Scratch)) // Only those kinds are cloned.
		h := &held{Block: *b, order: order, file: read.Files[order].Name()}
		h.Weight = clone(b.Weight)
		h.Group = clone(b.Group)
		h.Columns = nil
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
		h.first = rows
		rows += h.Len
	}
	return blocks, rows, err
}

// holdPath is hold for the files of a name, folder or glob.
func holdPath(ctx context.Context, o Opener, path string, read Read) ([]*held, error) {
	var err error
	read.Files, err = o.Expand(ctx, path)
	if err != nil {
		return nil, err
	}
	blocks, _, err := hold(ctx, o, read)
	return blocks, err
}

// Texts reads one column whole, in the order of its rows. A missing value is "".
func Texts(ctx context.Context, o Opener, read Read, name string) (texts []string, missing []bool, err error) {
	read.Wants = table.Wants(table.Text, "", name)
	blocks, _, err := hold(ctx, o, read)
	if err != nil {
		return nil, nil, err
	}
	for _, h := range blocks {
		for i := range h.Len {
			texts = append(texts, textAt(h.Columns[0], i))
			missing = append(missing, h.Columns[0].IsMissing(i))
		}
	}
	return texts, missing, nil
}

// textAt returns "" for a missing value, and for an absent column.
func textAt(c column.Column, i int) string {
	if c.Kind == column.None || c.IsMissing(i) {
		return ""
	}
	return c.Text(i)
}

// batch returns the block's wanted columns in their roles.
func (h *held) batch(wants []table.Want) (assay.Batch, batch.Shape, error) {
	return batch.FromBlock(wants, &h.Block, h.file, h.order)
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
			texts[i] = all[:len(text)]
			all = all[len(text):]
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
		return nil, h.refuse(bad, name, notANumber(h.Columns[k].Text(bad)))
	}
	return values, nil
}

func notANumber(text string) string {
	return suggest.Quote(text) + " is not a number that a float64 holds; correct it"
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
