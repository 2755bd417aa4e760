package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/render"
)

var formats = map[string]func(io.Writer, *assay.Report) error{
	"table": render.Table, "json": render.JSON, "jsonl": render.JSONLines, "csv": render.CSV, "markdown": render.Markdown, "paddle": render.Paddle,
}

var formatOfExtension = map[string]string{".json": "json", ".jsonl": "jsonl", ".csv": "csv", ".md": "markdown"}

// writeFile replaces a file with what write writes, whole or not at all.
func writeFile(path string, write func(io.Writer) error) error {
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return err
	}
	save, target := maybe.WriteFile, path
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		save = os.WriteFile // A device or a pipe must not be replaced.
	} else if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	err := save(target, content.Bytes(), 0o644)
	if e := (*fs.PathError)(nil); errors.As(err, &e) {
		err = e.Err // It names a temporary file.
	}
	if err != nil {
		return fmt.Errorf("%s: %w; check that its folder exists, may be written and has room", path, err)
	}
	return nil
}

// checkOutputs refuses, before any work is done, to write over an input or one file twice.
func checkOutputs(inputs []string, outputs ...string) error {
	for i, out := range outputs {
		if out == "" {
			continue
		}
		info, err := os.Stat(out)
		if slices.Contains(outputs[:i], out) || err == nil && info.Mode().IsRegular() && slices.ContainsFunc(inputs, func(in string) bool {
			other, err := os.Stat(in)
			return err == nil && os.SameFile(info, other)
		}) {
			return fmt.Errorf("%s is an input too, or is written twice; name another file to write", out)
		}
	}
	return nil
}

func writePerGroup(ctx context.Context, ev *assay.Evaluator, path, id string) error {
	groups, err := ev.PerGroup(ctx)
	if err != nil {
		return err
	}
	return writeFile(path, func(w io.Writer) error {
		if ext := strings.ToLower(filepath.Ext(path)); ext == ".parquet" || ext == ".pq" {
			return render.PerGroupParquet(w, id, groups)
		}
		return render.PerGroupCSV(w, id, groups)
	})
}
