package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/metric"
	"github.com/assay-eval/assay/monitor"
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
	case len(f.config.Metrics) > 0:
		if err := f.fitColumns(cmd); err != nil {
			return nil, err
		}
	}
	p := &pending{config: f.config, names: f.modelColumns, classes: f.classes == "", choose: len(f.config.Metrics) == 0}
	f.columns.Shape = p.shape
	return p, nil
}

// fitColumns checks the specs, and drops the default columns that none needs. A
// column that was named is read and checked, so that the metrics asked for never
// change which rows count.
func (f *evalFlags) fitColumns(cmd *cobra.Command) error {
	specs, err := metric.Dialect{Like: f.config.Like}.Parse(strings.Join(f.config.Metrics, ","))
	if err != nil {
		return err
	}
	label, pred, byGroup := cmd.Flag("label").Changed, cmd.Flag("pred").Changed, false
	c := &f.columns
	for _, s := range specs {
		label, pred = label || s.Label != metric.NoLabel || s.Option("labels") == "sign", pred || s.Score != metric.NoScore
		formula, ok := s.Read.(metric.OverGroups)
		byGroup = byGroup || ok && !formula.Whole
		if s.Group && c.Group == "" && c.GroupFile == "" && c.Qrels == "" && len(c.PredFiles) == 0 { // LibSVM may bring its own.
			return fmt.Errorf("%s is computed per group; name the column of user or query ids with --group", s.Text)
		}
		if formula.DocumentOrder && c.Doc == "" && c.Qrels == "" {
			return fmt.Errorf("%s orders ties by document; name the column of document ids with --doc, or add :ties=input", s.Text)
		}
	}
	if f.perGroup != "" && !byGroup {
		return errors.New("--per-group needs a metric that is computed by group; add one, such as gauc or ndcg")
	}
	if !label {
		c.Label = nil
	}
	if !pred {
		c.Pred = nil
	}
	return nil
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

func (f *evalFlags) evaluate(cmd *cobra.Command, paths []string, j job) error {
	ctx, format := cmd.Context(), f.formatName()
	var writeStep func(*assay.Report) error
	stop := func() {}
	if f.stepRows > 0 && f.out == "" && (format == "jsonl" || format == "paddle") {
		writeStep = func(r *assay.Report) error { return formats[format](cmd.OutOrStdout(), r) }
	} else {
		f.columns.Progress, stop = startProgress(f.inputs(paths))
	}
	report, err := f.compute(ctx, paths, j, writeStep)
	if err == nil {
		var ev *assay.Evaluator
		state, _ := j.(io.WriterTo)
		if p, ok := j.(*pending); ok {
			ev, state = p.ev, p.ev
		}
		err = f.writeFiles(ctx, state, ev, cmp.Or(f.columns.Group, map[bool]string{true: "query", false: "group"}[f.columns.Qrels != ""]))
	}
	if stop(); err != nil {
		return err
	}
	return f.write(cmd, report)
}

// inputs returns every path that rows are read from.
func (f *evalFlags) inputs(paths []string) []string {
	c := &f.columns
	return slices.DeleteFunc(slices.Concat(paths, c.PredFiles, []string{c.GroupFile, c.WeightFile, c.Qrels}), func(path string) bool { return path == "" })
}

func (f *evalFlags) compute(ctx context.Context, paths []string, j job, writeStep func(*assay.Report) error) (report *assay.Report, err error) {
	var notices []string
	f.columns.Notice = func(text string) {
		if !slices.Contains(notices, text) {
			notices = append(notices, text)
		}
	}
	if f.stepRows > 0 {
		report, err = f.readSteps(ctx, paths, j, writeStep)
	} else {
		err = source.Read(ctx, paths, f.columns, j.Extend)
		if p, ok := j.(*pending); ok && err != nil && source.Size(f.inputs(paths)) > 0 {
			err = p.retry(ctx, paths, f.columns, err)
		}
		if err == nil {
			report, err = j.Report(ctx)
		}
	}
	if err == nil {
		report.Notices = slices.Insert(report.Notices, 0, notices...)
	}
	return report, err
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
