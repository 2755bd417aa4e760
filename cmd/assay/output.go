package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/escape"
	"github.com/assay-eval/assay/internal/job"
	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/replace"
	"github.com/assay-eval/assay/render"
)

var formatOfExtension = map[string]string{".json": "json", ".jsonl": "jsonl", ".csv": "csv", ".md": "markdown", ".html": "html"}

// outputFlags say where results go.
type outputFlags struct {
	format, out, perGroup, save string
}

func (f *outputFlags) add(cmd *cobra.Command, saves bool) {
	addChoice(cmd, &f.format, "format", "the report's `FORMAT`: %s (default table, or by the name of --out)", "table", "json", "jsonl", "csv", "markdown", "html", "paddle")
	cmd.Flags().StringVar(&f.out, "out", "", "write the report to this `FILE`, whole or not at all")
	cmd.Flags().StringVar(&f.perGroup, "per-group", "", "write each group's values to this CSV or .parquet `FILE`")
	if saves {
		cmd.Flags().StringVar(&f.save, "save", "", "write the states to this `FILE`, for assay merge")
	}
}

func (f *outputFlags) formatName() string {
	return cmp.Or(f.format, formatOfExtension[strings.ToLower(filepath.Ext(f.out))], "table")
}

// pendingSave is the state that the command is saving, so that a failure can say how far it got.
var pendingSave atomic.Pointer[replace.Pending]

// writeFiles only prepares the state. It may replace one that a second try would
// need, so write puts it in place once nothing else can fail.
func (f *outputFlags) writeFiles(ctx context.Context, state job.State, id string) error {
	if f.perGroup != "" {
		if err := writePerGroup(ctx, state.Evaluator, f.perGroup, id); err != nil {
			return err
		}
	}
	if f.save == "" {
		return nil
	}
	signal.Ignore(syscall.SIGPIPE) // It would end the command without a word.
	pending, err := replace.Prepare(f.save, func(w io.Writer) error {
		_, err := state.WriteTo(w)
		return err
	})
	pendingSave.Store(pending)
	return err
}

// isStdout reports whether writing to a path writes to standard output.
func isStdout(path string) bool {
	info, err := os.Stat(path)
	stdout, stdoutErr := os.Stdout.Stat()
	return err == nil && stdoutErr == nil && os.SameFile(info, stdout) && replace.InPlace(path) && path != os.DevNull
}

// write prints the report, saves any state, and then returns the report's failures, if it has any.
func (f *outputFlags) write(cmd *cobra.Command, report *assay.Report) error {
	err := f.print(cmd, report)
	// A reader such as head leaves once it has enough, which is no reason to lose the state.
	pending := pendingSave.Load()
	if pending != nil && (err == nil || errors.Is(err, syscall.EPIPE)) {
		err = cmp.Or(pending.Commit(), err)
	}
	if err == nil && report.Failures != nil {
		return unmet(report.Failures)
	}
	return err
}

func (f *outputFlags) print(cmd *cobra.Command, report *assay.Report) error {
	format := f.formatName()
	notices := slices.Clone(report.Notices)
	for _, res := range report.Results {
		if format == "points" && res.Reason != "" {
			notices = append(notices, fmt.Sprintf("there is no curve for %s: %s", strings.TrimSuffix(res.Model+" "+strings.TrimPrefix(fmt.Sprint(res.Slice), "map"), " []"), res.Reason))
		}
	}
	for _, notice := range notices {
		if slices.Contains([]string{"jsonl", "paddle", "csv", "points"}, format) { // These have no place for them.
			cmd.PrintErrln("notice:", escape.Terminal(notice))
		}
	}
	switch {
	case f.out != "":
		return replace.File(f.out, func(w io.Writer) error { return job.Render(w, format, report) })
	case isStdout(f.save): // The report would spoil the state.
		return job.Render(cmd.ErrOrStderr(), format, report)
	}
	return job.Render(cmd.OutOrStdout(), format, report)
}

// checkOutputs refuses, before any work is done, to write over an input or one file twice.
func checkOutputs(inputs []string, outputs ...string) error {
	var written []string
	for _, out := range outputs {
		if out == "" {
			continue
		}
		if folder, err := os.Stat(filepath.Dir(out)); err != nil || !folder.IsDir() {
			return failure{fmt.Errorf("%s: there is no such folder; make it, or name another file to write", out)}
		}
		info, err := os.Stat(out)
		isInput := err == nil && info.Mode().IsRegular() && slices.ContainsFunc(inputs, func(in string) bool { return paths.Includes(in, info) })
		if err == nil && info.IsDir() {
			return failure{fmt.Errorf("%s is a folder; name a file to write", out)}
		}
		path := replace.Target(out)
		if isInput || slices.Contains(written, path) {
			return fmt.Errorf("%s is an input too, or is written twice; name another file to write", out)
		}
		if out != os.DevNull {
			written = append(written, path)
		}
	}
	return nil
}

func writePerGroup(ctx context.Context, ev *assay.Evaluator, path, id string) error {
	groups, err := ev.PerGroup(ctx)
	if err != nil {
		return err
	}
	return replace.File(path, func(w io.Writer) error {
		ext := strings.ToLower(filepath.Ext(path))
		if ext == ".parquet" || ext == ".pq" {
			return render.PerGroupParquet(w, id, groups)
		}
		return render.PerGroupCSV(w, id, groups)
	})
}
