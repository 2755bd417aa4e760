package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/job"
	"github.com/assay-eval/assay/internal/suggest"
	"github.com/assay-eval/assay/source"
)

func load(ctx context.Context, path string, local assay.Config, progress func(int64)) (s job.State, err error) {
	file := os.Stdin
	if path != source.Stdin {
		file, err = os.Open(path)
		if err != nil {
			return s, err
		}
		defer file.Close() //nolint:errcheck // It is only read.
	}
	s, err = job.Load(ctx, file, local, progress)
	if err != nil {
		return s, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

type mergeFlags struct {
	metrics []string
	minRows int64
	judging job.Judging
	outputFlags
	means job.Means
}

func newMerge() *cobra.Command {
	var f mergeFlags
	cmd := &cobra.Command{
		Use:     "merge STATE...",
		Short:   "Combine saved states, and report on all their rows",
		Example: "  assay merge day*.assay --save week.assay\n  assay merge week.assay -m ks,aucpr",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("no state is given; name files that assay eval --save wrote")
			}
			return checkDistinct(args)
		},
		RunE: f.run,
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringArrayVarP(&f.metrics, "metric", "m", nil, "report this `SPEC` instead of the saved ones, if the states can answer it; repeatable")
	cmd.Flags().Int64Var(&f.minRows, "min-rows", 0, minRowsUsage)
	cmd.Flags().StringArrayVar(&f.judging.Require, "require", nil, requireUsage)
	f.add(cmd, true)
	addMeans(cmd, &f.means)
	addDevice(cmd, &f.means)
	watchRepeats(cmd)
	return cmd
}

func checkDistinct(paths []string) error {
	var seen []os.FileInfo
	for i, path := range paths {
		info, _ := os.Stat(path) // Opening it will say what is wrong.
		at := slices.IndexFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) })
		if at >= 0 || slices.Contains(paths[:i], path) {
			return fmt.Errorf("%s is named twice, so its rows would count twice; name each state once", path)
		}
		seen = append(seen, info)
	}
	return nil
}

func (f *mergeFlags) run(cmd *cobra.Command, paths []string) error {
	var local assay.Config
	// --save may replace an input, which is how a running total is kept.
	if err := cmp.Or(checkFlags(cmd), checkOutputs(paths, f.out, f.perGroup), checkOutputs(nil, f.out, f.perGroup, f.save), settleMeans(&f.means, &local)); err != nil {
		return err
	}
	judge, err := f.judging.Judge()
	local.MinRows = f.minRows
	if err != nil {
		return err
	}
	if err := f.means.CheckDevice(); err != nil {
		return failed(err)
	}
	progress, stop := startProgress(paths)
	all, report, err := f.combine(cmd.Context(), paths, local, progress)
	if err == nil {
		report.Notices = slices.Insert(report.Notices, 0, repeatedFlags(cmd)...)
		judge.Check(report)
		err = f.writeFiles(cmd.Context(), all, "group")
	}
	stop()
	if err != nil {
		return failed(err)
	}
	return failed(f.write(cmd, report))
}

func (f *mergeFlags) combine(ctx context.Context, paths []string, local assay.Config, progress func(int64)) (all job.State, report *assay.Report, err error) {
	for i, path := range paths {
		part, err := load(ctx, path, local, progress)
		if err != nil {
			return all, nil, err
		}
		if i == 0 {
			all = part
			err = f.checkMetrics(part)
		} else if err = all.Merge(part); err != nil {
			err = mergeError(err, paths[:i], path)
		}
		if err != nil {
			return all, nil, err
		}
	}
	switch {
	case all.Monitors != nil:
		report, err = all.Monitors.Report(ctx)
	case len(f.metrics) > 0:
		report, err = all.Evaluator.ReportOn(ctx, f.metrics...)
	default:
		report, err = all.Evaluator.Report(ctx)
	}
	return all, report, err
}

func mergeError(err error, before []string, path string) error {
	if errors.Is(err, assay.ErrAlreadyMerged) {
		return fmt.Errorf("%s has rows that are already in %s, and would count twice; nothing was changed. Leave out the state that is inside the other; assay info lists the parts of each",
			path, suggest.List(before))
	}
	return fmt.Errorf("%s does not go with %s: %w; save all parts with the same flags", path, before[0], err)
}

func (f *mergeFlags) checkMetrics(s job.State) error {
	if s.Monitors != nil && (len(f.metrics) > 0 || f.perGroup != "") {
		return job.Misused(errors.New("the states are of monitors, which name their own metrics; leave out -m and --per-group"))
	}
	if len(f.metrics) == 0 {
		return nil
	}
	if f.perGroup != "" {
		return job.Misused(errors.New("--per-group gives the metrics that were saved; leave out -m"))
	}
	cfg := s.Evaluator.Config()
	cfg.Metrics = f.metrics
	_, err := cfg.Specs()
	return job.Misused(err)
}
