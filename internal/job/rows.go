package job

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/table"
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

	source table.Source // that reads them as a file is read, if they are in memory
	frame  *Frame       // that they come from whole, if any
	// columnar says that some of their columns can be read again at little cost, for as long as needed.
	columnar func() bool
}

// Telling returns the same rows, whose Read gives its notices to a function.
func (r Rows) Telling(notice func(string)) Rows {
	read := r.Read
	r.Read = func(ctx context.Context, columns source.Options, add func(assay.Batch) error) error {
		columns.Notice = notice
		return read(ctx, columns, add)
	}
	return r
}

// FileRows returns the rows of the request's files.
func (r *Request) FileRows(ctx context.Context) Rows {
	return Rows{
		Read: func(ctx context.Context, columns source.Options, add func(assay.Batch) error) error {
			if r.joinsByKey() {
				return r.readKeyed(ctx, columns, add)
			}
			if r.hasRuns() {
				return r.readRuns(ctx, columns, add)
			}
			return r.readFiles(ctx, r.Files, columns, add)
		},
		Again:    func() bool { return paths.Size(ctx, r.Inputs()) > 0 },
		columnar: func() bool { return r.isPlainParquet(ctx) },
	}
}

// isPlainParquet reports whether the rows lie in Parquet files, with nothing joined to them.
func (r *Request) isPlainParquet(ctx context.Context) bool {
	if len(r.Inputs()) > len(r.Files) || r.joinsByKey() || r.Doc != "" || r.Recommended != nil || paths.Size(ctx, r.Files) <= 0 {
		return false
	}
	files, _, err := paths.Expand(ctx, r.Files)
	isOther := func(f paths.File) bool { return filepath.Ext(f.Path) != ".parquet" }
	return err == nil && !slices.ContainsFunc(files, isOther)
}

// dataName stands for the path of rows in memory.
const dataName = "<data>"

// InMemory returns rows that are not in files, with any that the request joins to them by query, or with its positives.
func (r *Request) InMemory(rows Rows) Rows {
	byQuery := r.Qrels != "" || r.Doc != "" || r.Queries != ""
	byPosition := r.PredFiles != nil || r.GroupFile != "" || r.WeightFile != ""
	switch {
	case r.Matrix && rows.frame != nil:
		return Rows{Again: rows.Again, Read: userMatrix{r, rows.frame}.read}
	case r.Recommended != nil || byPosition || byQuery && rows.frame == nil:
		refusal := Misused(errors.New("lists, and files of scores, groups or weights, go only with rows from files, and judgements with no stream; give a path, or join them first"))
		return Rows{Again: rows.Again, Read: func(context.Context, source.Options, func(assay.Batch) error) error { return refusal }}
	case !byQuery && r.Positives == nil:
		return rows
	}
	return Rows{Again: rows.Again, Read: func(ctx context.Context, c source.Options, add func(assay.Batch) error) error {
		sources := r.sources()
		sources[dataName] = rows.source
		inner.Put(&c, sources)
		return source.Read(ctx, []string{dataName}, c, add)
	}}
}
