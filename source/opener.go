package source

import (
	"context"
	"errors"
	"io"

	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/join"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/storage"
	"github.com/assay-eval/assay/internal/table"
	"github.com/assay-eval/assay/source/internal/scan"
	"github.com/assay-eval/assay/source/internal/versioned"
)

// An opener finds and reads files as the options say. It implements join.Opener.
type opener struct{ *Options }

func (o opener) Quiet() join.Opener {
	quiet := *o.Options
	quiet.Notice = nil
	quiet.Progress = nil
	return opener{&quiet}
}

func (o opener) Expand(ctx context.Context, name string) ([]paths.File, error) {
	return o.expand(ctx, []string{name})
}

func (o opener) Scan(ctx context.Context, read join.Read, deliver func(order int, b *table.Block) error) error {
	if rows := o.sourceOf(read.Files); rows != nil {
		return rows.Scan(ctx, read.Wants, parallel.Threads(o.request(read).Threads), func(b *table.Block) error { return deliver(0, b) })
	}
	return scan.Blocks(ctx, read.Files, o.request(read), deliver)
}

func (o opener) Probe(read join.Read) error {
	rows := o.sourceOf(read.Files)
	if rows == nil {
		return scan.Probe(read.Files[0], o.request(read))
	}
	err := rows.Scan(context.Background(), read.Wants, 1, func(*table.Block) error { return io.EOF })
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// sourceOf returns nil for real files.
func (o opener) sourceOf(files []paths.File) table.Source {
	if len(files) != 1 {
		return nil
	}
	return inner.Of(o.Options)[files[0].Given]
}

func (o opener) request(read join.Read) scan.Request {
	req := scan.Request{
		Request:  table.Request{Wants: read.Wants, Header: read.Header, Threads: o.Threads, Progress: o.Progress, RulesOut: read.RulesOut},
		Format:   read.Format,
		Fallback: read.Fallback,
		TempDir:  o.TempDir,
		Notice:   o.notice,
		Store:    o.store(),
	}
	if req.Progress == nil {
		req.Progress = func(int64) {}
	}
	if o.InOrder {
		req.Threads = 1
		req.Follow = !o.joins()
	}
	if o.Memory != nil {
		req.Allowance = table.NewAllowance(o.Memory.Bytes, parallel.Threads(req.Threads))
	}
	return req
}

// expand returns the files to read for some names, folders and globs.
func (o opener) expand(ctx context.Context, names []string) ([]paths.File, error) {
	if len(names) == 1 && inner.Of(o.Options)[names[0]] != nil {
		return []paths.File{{Path: names[0], Given: names[0]}}, nil
	}
	files, notices, err := paths.Expand(ctx, names)
	if err != nil {
		return nil, err
	}
	for _, text := range notices {
		o.notice(text)
	}
	readColumn := func(path, name string) ([]string, error) { return o.parquetTexts(ctx, path, name) }
	return versioned.Current(storage.In(ctx), files, readColumn, o.notice)
}

// parquetTexts returns the values that a Parquet file has in one column, if it has the column.
func (o opener) parquetTexts(ctx context.Context, path, name string) ([]string, error) {
	files, _, err := paths.Expand(ctx, []string{path})
	if err != nil {
		return nil, err
	}
	texts, missing, err := join.Texts(ctx, o.Quiet(), join.Read{Files: files, Format: "parquet"}, name)
	if table.IsAbsent(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var present []string
	for i, text := range texts {
		if !missing[i] {
			present = append(present, text)
		}
	}
	return present, nil
}
