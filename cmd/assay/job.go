package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/escape"
	"github.com/assay-eval/assay/metric"
	"github.com/assay-eval/assay/monitor"
	"github.com/assay-eval/assay/render"
	"github.com/assay-eval/assay/source"
)

// A job takes the rows: an evaluator, or some monitors.
type job interface {
	source.Window
	Report(context.Context) (*assay.Report, error)
}

func (f *evalFlags) newJob(cmd *cobra.Command) (job, error) {
	switch {
	case f.monitors != "":
		j, err := f.newMonitors()
		return j, failed(err)
	case len(f.config.Metrics) == 0:
		return &suited{survey: assay.Survey{Config: f.config}}, nil
	}
	return f.newEvaluator(cmd)
}

// newEvaluator also drops the default columns that no metric needs. A column
// that was named is read and checked, so that the metrics asked for never change
// which rows count.
func (f *evalFlags) newEvaluator(cmd *cobra.Command) (job, error) {
	ev, err := assay.New(f.config)
	if err != nil {
		return nil, err
	}
	label, pred, group := ev.Needs()
	if !label && !cmd.Flag("label").Changed {
		f.columns.Label = nil
	}
	if !pred && !cmd.Flag("pred").Changed {
		f.columns.Pred = nil
	}
	if group && f.columns.Group == "" {
		specs, _ := metric.Dialect{Like: f.config.Like}.Parse(strings.Join(f.config.Metrics, ",")) // New has checked them.
		first := specs[slices.IndexFunc(specs, func(s *metric.Spec) bool { return s.Group })]
		return nil, fmt.Errorf("%s is computed per group; name the column of user or query ids with --group", first.Text)
	}
	return ev, nil
}

func (f *evalFlags) newMonitors() (job, error) {
	file, err := os.Open(f.monitors)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	specs, err := monitor.Load(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.monitors, err)
	}
	specs = slices.DeleteFunc(specs, func(s monitor.Spec) bool {
		return f.phase.value != "" && (s.Phase == monitor.Join) != (f.phase.value == "join")
	})
	if len(specs) == 0 {
		return nil, fmt.Errorf("%s: no monitor is in phase %s; choose the other, or leave out --phase", f.monitors, f.phase.value)
	}
	all, err := monitor.NewAll(f.config, specs...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.monitors, err)
	}
	numbers, ids := all.Columns()
	f.columns.Label, f.columns.Pred, f.columns.Numbers, f.columns.Columns = nil, nil, numbers, append(f.columns.Columns, ids...)
	return all, nil
}

var formats = map[string]func(io.Writer, *assay.Report) error{
	"table": render.Table, "json": render.JSON, "jsonl": render.JSONLines, "paddle": render.Paddle,
}

func (f *evalFlags) evaluate(cmd *cobra.Command, paths []string, j job) error {
	ctx, format := cmd.Context(), cmp.Or(f.format.value, "table")
	write := func(r *assay.Report) error { return formats[format](cmd.OutOrStdout(), r) }
	byLine := format == "jsonl" || format == "paddle" // These can print each step as it ends, and have no place for notices.
	stop := func() {}
	if !byLine || f.stepRows == 0 {
		f.columns.Progress, stop = startProgress(paths)
	}
	var report *assay.Report
	var err error
	switch s, choosing := j.(*suited); {
	case f.stepRows > 0 && byLine:
		report, err = f.readSteps(ctx, paths, j, write)
	case f.stepRows > 0:
		report, err = f.readSteps(ctx, paths, j, nil)
	case choosing:
		report, err = s.read(ctx, paths, f.columns)
	default:
		if err = source.Read(ctx, paths, f.columns, j.Extend); err == nil {
			report, err = j.Report(ctx)
		}
	}
	if stop(); err != nil {
		return err
	}
	for _, notice := range report.Notices {
		if byLine {
			cmd.PrintErrln("notice:", escape.Terminal(notice))
		}
	}
	return write(report)
}

// readSteps gives each step's report to write. If that is nil, it keeps them all for the report that it returns.
func (f *evalFlags) readSteps(ctx context.Context, paths []string, j job, write func(*assay.Report) error) (*assay.Report, error) {
	results, noticed := []assay.Result{}, 0
	steps := source.Steps{Window: j, Rows: f.stepRows, Ended: func() error {
		r, err := j.Report(ctx)
		switch {
		case err != nil:
			return err
		case write != nil:
			return write(r)
		}
		for _, res := range r.Results {
			results, noticed = append(results, res), noticed+min(len(res.Notices), 1)
		}
		return nil
	}}
	if err := source.Read(ctx, paths, f.columns, steps.Add); err != nil {
		return nil, err
	}
	if err := steps.Flush(); err != nil {
		return nil, err
	}
	last, err := j.Report(ctx) // for its notices, which also count rows skipped after the last step
	if err != nil {
		return nil, err
	}
	if last.Rows, last.Results = j.Rows(), results; noticed > 0 {
		last.Notices = append(last.Notices, fmt.Sprintf("%d results have notices, which the JSON shows; any listed here are the last step's", noticed))
	}
	return last, nil
}
