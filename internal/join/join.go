// Package join gives rows their columns from other files: by position, by query and document, or by key.
//
// It opens no file itself. Each join holds rows, matches them, passes on batches, and turns the refusal of
// a joined value into one about the file that it came from. The joins by key and by document park their
// batches under the memory cap, and match them in cells by a hash, on all threads.
package join

import (
	"context"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/batch"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/exchange"
	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/table"
)

// A Read is what to take from some files.
type Read struct {
	Files    []paths.File
	Wants    []table.Want
	Header   table.Header
	Format   string // "" to go by each file
	Fallback string // the format of text whose name does not tell
	// RulesOut is that of table.Request.
	RulesOut func(extentOf func(want int) column.Extent) bool
}

// An Opener finds and reads files.
type Opener interface {
	// Expand returns the files of a name, folder or glob.
	Expand(ctx context.Context, name string) ([]paths.File, error)
	// Scan gives deliver each block with the index of its file, from many goroutines.
	Scan(ctx context.Context, read Read, deliver func(order int, b *table.Block) error) error
	// Probe opens the first file and reads no rows.
	Probe(read Read) error
	// Quiet returns an Opener for a look that is no part of the reading, and so has no progress or notices.
	Quiet() Opener
}

// Data is the files whose rows are evaluated, and where their batches go.
type Data struct {
	Opener
	Files  []paths.File
	Format string
	Header table.Header
	Names  batch.Names
	// RulesOut is that of table.Request. It must be nil if anything is joined.
	RulesOut func(extentOf func(want int) column.Extent) bool
	Notice   func(text string)
	Sink     Sink

	Pool    *exchange.Pool
	Threads int // that match rows and pass them on; at least 1
}

// A Sink takes batches as batch.Sink does.
type Sink interface {
	Deliver(b assay.Batch, shape batch.Shape, block *table.Block, blame batch.Blame) error
}

type sinkFunc func(b assay.Batch, shape batch.Shape, block *table.Block, blame batch.Blame) error

func (f sinkFunc) Deliver(b assay.Batch, shape batch.Shape, block *table.Block, blame batch.Blame) error {
	return f(b, shape, block, blame)
}

// Stream passes on each block of the data as it is read, with nothing joined to it.
func Stream(ctx context.Context, data *Data) error {
	read := data.Read()
	return data.Scan(ctx, read, func(order int, block *table.Block) error {
		b, shape, err := batch.FromBlock(read.Wants, block, data.Files[order].Name(), order)
		if err != nil {
			return err
		}
		return data.Sink.Deliver(b, shape, block, nil)
	})
}

// Read asks the data for its named columns.
func (d *Data) Read() Read {
	return Read{Files: d.Files, Wants: d.Names.Wants(), Header: d.Header, Format: d.Format, RulesOut: d.RulesOut}
}

// name is what messages call the data.
func (d *Data) name() string {
	if len(d.Files) == 1 {
		return d.Files[0].Name()
	}
	return "the data"
}
