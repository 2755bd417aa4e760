// Package source reads prediction files into batches, on many cores.
//
// It reads CSV and Parquet, and only the columns that are asked for. Columns are
// matched by name in each file.
package source

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/source/internal/table"
)

// Options names the columns of each batch. An empty name leaves a column out.
type Options struct {
	Label  []string // several make a multi-label target
	Pred   []string
	Weight string
	Group  string
	Shows  string
	// TextLabels keeps labels in text files as text, which is quicker if they are names.
	TextLabels bool
	// Columns and Numbers go into Batch.Columns. In text files, the first are kept
	// as they are written, and the second are read as numbers, which is quicker.
	Columns, Numbers []string

	// Threads is how many goroutines read; 0 means one for each core.
	Threads int
	// InOrder reads on one goroutine, and passes on rows from a pipe as soon as they come.
	InOrder bool
	// Progress, if set, is told of each further stretch of bytes that is done.
	// Many goroutines call it.
	Progress func(bytes int64)
}

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Read gives the rows of the files to add, such as an Evaluator's Add. The first
// batch goes alone; after it, add is called from many goroutines, in no set order,
// unless InOrder is set. A batch is valid until add returns.
//
// Of several errors, Read returns the one that comes first in the input. In text
// files, the Row of an [assay.InputError] is the line.
func Read(ctx context.Context, paths []string, opt Options, add func(assay.Batch) error) error {
	// A mistyped last name should not wait for the other files to be read.
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil && path != Stdin {
			return openError(path, err)
		}
	}
	if i := slices.Index(paths, Stdin); i >= 0 && slices.Contains(paths[i+1:], Stdin) {
		return errors.New(`standard input can be read only once; name "-" once`)
	}
	opt.Numbers = slices.DeleteFunc(slices.Clone(opt.Numbers), func(name string) bool { return slices.Contains(opt.Columns, name) })
	return scan(ctx, paths, opt.request(), func(order int, block *table.Block) error {
		err := add(opt.batch(block, assay.Position{File: displayName(paths[order]), Order: order, Row: block.Row}))
		if bad := (*assay.InputError)(nil); block.Rows != nil && errors.As(err, &bad) {
			if i := bad.Row - block.Row; i >= 0 && i < int64(block.Len) {
				bad.Row = block.Rows[i]
			}
		}
		return err
	})
}

func (o *Options) request() table.Request {
	req := table.Request{Threads: o.Threads, Progress: o.Progress, Follow: o.InOrder}
	if req.Progress == nil {
		req.Progress = func(int64) {}
	}
	if o.InOrder {
		req.Threads = 1
	}
	want := func(use table.Use, flag string, names ...string) {
		for _, name := range names {
			if name != "" {
				req.Wants = append(req.Wants, table.Want{Name: name, Use: use, Flag: flag})
			}
		}
	}
	if o.TextLabels {
		want(table.Text, "--label", o.Label...)
	} else {
		want(table.Number, "--label", o.Label...)
	}
	want(table.Number, "--pred", o.Pred...)
	want(table.Number, "--weight", o.Weight)
	want(table.ID, "--group", o.Group)
	want(table.Number, "--shows", o.Shows)
	want(table.ID, "", o.Columns...)
	want(table.Number, "", o.Numbers...)
	return req
}

// batch takes the block's columns in the order of request.
func (o *Options) batch(block *table.Block, at assay.Position) assay.Batch {
	columns := block.Columns
	take := func(name string) (c assay.Column) {
		if name != "" {
			c, columns = assay.Column(column.Wrap(columns[0])).Named(name), columns[1:]
		}
		return c
	}
	takeAll := func(names []string) (list []assay.Column) {
		for _, name := range names {
			if name != "" {
				list = append(list, take(name))
			}
		}
		return list
	}
	b := assay.Batch{Position: at, Labels: takeAll(o.Label), Pred: takeAll(o.Pred), Weight: take(o.Weight), Group: take(o.Group),
		Shows: take(o.Shows), Columns: append(takeAll(o.Columns), takeAll(o.Numbers)...)}
	if len(b.Labels) == 1 {
		b.Label, b.Labels = b.Labels[0], nil
	}
	if len(block.Columns) == 0 { // The rows must still be counted.
		b.Keep = slices.Repeat([]bool{true}, block.Len)
	}
	return b
}
