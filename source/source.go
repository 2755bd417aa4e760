// Package source reads prediction files into batches, on many cores.
//
// It reads CSV and Parquet, and only the columns that are asked for. Columns are
// matched by name in each file.
package source

import (
	"context"
	"errors"
	"os"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/source/internal/table"
)

// Options names the columns of each batch. An empty name leaves a column out.
type Options struct {
	Label  string
	Pred   []string
	Weight string
	Group  string
	// TextLabels keeps labels in text files as text, which is quicker with Config.Positive.
	TextLabels bool

	// Threads is how many goroutines read; 0 means one for each core.
	Threads int
	// Progress, if set, is told of each further stretch of bytes that is done.
	// Many goroutines call it.
	Progress func(bytes int64)
}

// Read gives the rows of the files to add, such as an Evaluator's Add. The first
// batch goes alone; after it, add is called from many goroutines, in no set order.
// A batch is valid until add returns.
//
// Of several errors, Read returns the one that comes first in the input. In text
// files, the Row of an [assay.InputError] is the line.
func Read(ctx context.Context, paths []string, opt Options, add func(assay.Batch) error) error {
	// A mistyped last name should not wait for the other files to be read.
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			return openError(path, err)
		}
	}
	return scan(ctx, paths, opt.request(), func(order int, block *table.Block) error {
		err := add(opt.batch(block, assay.Position{File: paths[order], Order: order, Row: block.Row}))
		if bad := (*assay.InputError)(nil); block.Rows != nil && errors.As(err, &bad) {
			if i := bad.Row - block.Row; i >= 0 && i < int64(block.Len) {
				bad.Row = block.Rows[i]
			}
		}
		return err
	})
}

func (o *Options) request() table.Request {
	req := table.Request{Threads: o.Threads, Progress: o.Progress}
	if req.Progress == nil {
		req.Progress = func(int64) {}
	}
	want := func(name string, use table.Use, flag string) {
		if name != "" {
			req.Wants = append(req.Wants, table.Want{Name: name, Use: use, Flag: flag})
		}
	}
	if o.TextLabels {
		want(o.Label, table.Text, "--label")
	} else {
		want(o.Label, table.Number, "--label")
	}
	for _, name := range o.Pred {
		want(name, table.Number, "--pred")
	}
	want(o.Weight, table.Number, "--weight")
	want(o.Group, table.ID, "--group")
	return req
}

// batch takes the block's columns in the order of request.
func (o *Options) batch(block *table.Block, at assay.Position) assay.Batch {
	columns := block.Columns
	take := func(name string) (c assay.Column) {
		if name != "" {
			c, columns = export(columns[0]).Named(name).WithMissing(columns[0].Missing), columns[1:]
		}
		return c
	}
	b := assay.Batch{Position: at, Label: take(o.Label)}
	for _, name := range o.Pred {
		b.Pred = append(b.Pred, take(name))
	}
	b.Weight, b.Group = take(o.Weight), take(o.Group)
	if len(block.Columns) == 0 { // The rows must still be counted.
		b.Label = assay.Col(make([]uint8, block.Len))
	}
	return b
}

func export(c column.Column) assay.Column {
	switch c.Kind {
	case column.Bool:
		return assay.Col(column.As[bool](c))
	case column.Uint8:
		return assay.Col(column.As[uint8](c))
	case column.Int32:
		return assay.Col(column.As[int32](c))
	case column.Uint32:
		return assay.Col(column.As[uint32](c))
	case column.Int64:
		return assay.Col(column.As[int64](c))
	case column.Uint64:
		return assay.Col(column.As[uint64](c))
	case column.Float32:
		return assay.Col(column.As[float32](c))
	case column.Float64:
		return assay.Col(column.As[float64](c))
	}
	return assay.Col(column.As[string](c))
}
