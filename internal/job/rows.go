package job

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/source"
)

// Rows is an input.
type Rows struct {
	// Read is source.Read, wherever the rows lie.
	Read func(ctx context.Context, columns source.Options, add func(assay.Batch) error) error
	// Again reports whether Read may be called once more.
	Again func() bool
	// Whole says that they come in one batch.
	Whole bool
	// AsGiven, if set, is a Read of one batch that leaves columns on the GPU where they are.
	AsGiven func(columns source.Options) (assay.Batch, error)

	frame *Frame // that they come from whole, if any
	// columnar says that some of their columns can be read again at little cost, for as long as needed.
	columnar func() bool
}

// FileRows returns the rows of the request's files.
func (r *Request) FileRows() Rows {
	return Rows{
		Read: func(ctx context.Context, columns source.Options, add func(assay.Batch) error) error {
			if r.joinsByKey() {
				return r.readKeyed(ctx, columns, add)
			}
			return source.Read(ctx, r.Files, columns, add)
		},
		Again:    func() bool { return paths.Size(r.Inputs()) > 0 },
		columnar: r.isPlainParquet,
	}
}

// isPlainParquet reports whether the rows lie in Parquet files, with nothing joined to them.
func (r *Request) isPlainParquet() bool {
	if len(r.Inputs()) > len(r.Files) || r.joinsByKey() || r.Doc != "" || paths.Size(r.Files) <= 0 {
		return false
	}
	files, _, err := paths.Expand(r.Files)
	isOther := func(f paths.File) bool { return filepath.Ext(f.Path) != ".parquet" }
	return err == nil && !slices.ContainsFunc(files, isOther)
}

// InMemory returns rows that are not in files, unless the request joins files to them.
func (r *Request) InMemory(rows Rows) Rows {
	if len(r.Inputs()) > 0 || r.Doc != "" {
		rows.AsGiven = nil
		rows.frame = nil
		rows.Read = func(context.Context, source.Options, func(assay.Batch) error) error {
			return Misused(errors.New("--qrels, --doc and files of scores, groups or weights go only with rows from files; give a path, or join them first"))
		}
	}
	return rows
}
