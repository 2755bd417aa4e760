package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/escape"
	"github.com/assay-eval/assay/internal/job"
	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/phrase"
	"github.com/assay-eval/assay/internal/replace"
	"github.com/assay-eval/assay/internal/storage"
)

var formatOfExtension = map[string]string{".json": "json", ".jsonl": "jsonl", ".csv": "csv", ".md": "markdown", ".html": "html", ".prom": "prometheus"}

// outputFlags say where results go.
type outputFlags struct {
	format, out, perGroup, save string
	moreOuts                    []string // after the first, which is out

	stepFailed bool // a gate, in a step whose failures are already told
}

func (f *outputFlags) addOutputFlags(cmd *cobra.Command) {
	addChoice(cmd, &f.format, "format", "the report's `FORMAT`: %s (default table, or by the name of --out)",
		"table", "json", "jsonl", "csv", "markdown", "html", "paddle", "trec_eval", "paper", "latex", "flat", "prometheus")
	cmd.Flags().Var(outFiles{f}, "out", "write the report to this `FILE`, whole or not at all (repeat it for more, each in the format of its name)")
	cmd.Flags().StringVar(&f.perGroup, "per-group", "", "write each group's values to this CSV or .parquet `FILE`")
}

// outFiles is the value of --out.
type outFiles struct{ *outputFlags }

func (o outFiles) String() string { return o.out }

func (outFiles) Type() string { return "string" }

func (o outFiles) Set(path string) error {
	switch {
	case o.out == "":
		o.out = path
	case path != o.out && path != "" && !slices.Contains(o.moreOuts, path):
		o.moreOuts = append(o.moreOuts, path)
	}
	return nil
}

func formatOfName(path string) string { return formatOfExtension[strings.ToLower(filepath.Ext(path))] }

// reportFiles returns all that results are written to, and some others.
func (f *outputFlags) reportFiles(others ...string) []string {
	return slices.Concat([]string{f.out, f.perGroup}, f.moreOuts, others)
}

// writes reports whether any output has a format.
func (f *outputFlags) writes(format string) bool {
	return f.formatName() == format || slices.ContainsFunc(f.moreOuts, func(path string) bool { return formatOfName(path) == format })
}

func (f *outputFlags) addSaveFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.save, "save", "", "write the states to this `FILE`, for assay merge")
}

func (f *outputFlags) formatName() string {
	return cmp.Or(f.format, formatOfName(f.out), "table")
}

// isStdout reports whether writing to a path writes to standard output.
func isStdout(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	stdout, err := os.Stdout.Stat()
	if err != nil {
		return false
	}
	return os.SameFile(info, stdout) && replace.InPlace(path) && path != os.DevNull
}

// write prints the report, saves any state, and then returns the report's failures, if it has any.
func (f *outputFlags) write(cmd *cobra.Command, report *assay.Report) error {
	printErr := f.print(cmd, report)
	// A reader such as head leaves once it has enough, which is no reason to lose the state.
	if printErr != nil && !errors.Is(printErr, syscall.EPIPE) {
		return printErr
	}
	if pending := pendingSave.Load(); pending != nil {
		if err := pending.Commit(); err != nil {
			return err
		}
	}
	if printErr != nil {
		return printErr
	}
	if f.stepFailed {
		return unmet(nil)
	}
	if report.Failures != nil {
		return unmet(report.Failures)
	}
	return nil
}

// alarm tells of a step's troubles at once, since the input may never end.
func (f *outputFlags) alarm(failures, notices []string) {
	unmet(failures).tell()
	f.stepFailed = f.stepFailed || failures != nil
	for _, notice := range notices {
		fmt.Fprintln(os.Stderr, "notice: so far,", escape.Terminal(notice))
	}
}

// noticesBeside returns those that a format has no place for.
func noticesBeside(format string, report *assay.Report) []string {
	switch format {
	case "jsonl", "paddle", "csv", "trec_eval", "paper", "latex", "flat", "prometheus":
		return slices.Concat(report.Notices, phrase.Findings(report))
	case "points":
		return slices.Concat(report.Notices, missingCurves(report))
	}
	return nil
}

func missingCurves(report *assay.Report) (notices []string) {
	for _, res := range report.Results {
		if res.Reason == "" {
			continue
		}
		subject := res.Model
		if len(res.Slice) > 0 {
			subject += " " + strings.TrimPrefix(fmt.Sprint(res.Slice), "map")
		}
		notices = append(notices, fmt.Sprintf("there is no curve for %s: %s", subject, res.Reason))
	}
	return notices
}

func (f *outputFlags) print(cmd *cobra.Command, report *assay.Report) error {
	format := f.formatName()
	for _, notice := range noticesBeside(format, report) {
		cmd.PrintErrln("notice:", escape.Terminal(notice))
	}
	for _, path := range f.moreOuts {
		if err := writeReport(cmd.Context(), path, cmp.Or(formatOfName(path), f.format, "table"), report); err != nil {
			return err
		}
	}
	switch {
	case f.out != "":
		return writeReport(cmd.Context(), f.out, format, report)
	case isStdout(f.save): // The report would spoil the state.
		return job.Render(cmd.ErrOrStderr(), format, report)
	}
	return job.Render(cmd.OutOrStdout(), format, report)
}

func writeReport(ctx context.Context, path, format string, report *assay.Report) error {
	return replace.File(ctx, path, func(w io.Writer) error { return job.Render(w, format, report) })
}

// checkOutputs refuses, before any work is done, to write over an input or one file twice.
func checkOutputs(ctx context.Context, inputs []string, outputs ...string) error {
	var written []string
	for _, out := range outputs {
		if out == "" {
			continue
		}
		if err := checkWritable(storage.In(ctx), out); err != nil {
			return failure{err}
		}
		isInput := slices.ContainsFunc(inputs, func(in string) bool { return paths.Includes(ctx, in, out) })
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

func checkWritable(files *storage.Session, path string) error {
	if err := storage.Check(path); err != nil {
		return err
	}
	switch {
	case storage.IsRemote(path):
		return files.CheckPut(path)
	case !files.IsFolder(filepath.Dir(path)):
		return fmt.Errorf("%s: there is no such folder; make it, or name another file to write", path)
	case files.IsFolder(path):
		return fmt.Errorf("%s is a folder; name a file to write", path)
	}
	return nil
}
