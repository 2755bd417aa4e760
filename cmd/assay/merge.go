package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/job"
	"github.com/assay-eval/assay/internal/saved"
	"github.com/assay-eval/assay/internal/suggest"
	"github.com/assay-eval/assay/source"
)

func load(ctx context.Context, path string, local assay.Config, progress func(int64)) (s saved.State, err error) {
	file := os.Stdin
	if path != source.Stdin {
		file, err = os.Open(path)
		if err != nil {
			return s, err
		}
		defer file.Close() //nolint:errcheck // It is only read.
	}
	s, err = saved.Load(ctx, file, local, progress)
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
	resources job.Resources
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
	cmd.Flags().StringArrayVarP(&f.metrics, "metric", "m", nil,
		"report this `SPEC` instead of the saved ones, if the states can answer it; repeatable")
	cmd.Flags().Int64Var(&f.minRows, "min-rows", 0, minRowsUsage)
	cmd.Flags().StringArrayVar(&f.judging.Require, "require", nil, requireUsage)
	f.addOutputFlags(cmd)
	f.addSaveFlag(cmd)
	addResources(cmd, &f.resources)
	addDevice(cmd, &f.resources)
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
	if err := checkNoneEmpty(cmd); err != nil {
		return err
	}
	if err := checkOutputs(paths, f.out, f.perGroup); err != nil {
		return err
	}
	// --save may replace an input, which is how a running total is kept.
	if err := checkOutputs(nil, f.out, f.perGroup, f.save); err != nil {
		return err
	}
	local, err := useResources(&f.resources)
	if err != nil {
		return err
	}
	local.MinRows = f.minRows
	judge, err := f.judging.Judge()
	if err != nil {
		return err
	}
	if err := f.resources.CheckDevice(); err != nil {
		return failed(err)
	}
	report, err := f.merge(cmd.Context(), paths, local)
	if err != nil {
		return failed(err)
	}
	report.Notices = slices.Insert(report.Notices, 0, repeatedFlags(cmd)...)
	judge.Check(report)
	return failed(f.write(cmd, report))
}

// merge does all that takes long, under a progress bar.
func (f *mergeFlags) merge(ctx context.Context, paths []string, local assay.Config) (*assay.Report, error) {
	progress, stop := startProgress(paths)
	defer stop()
	all, err := f.loadAll(ctx, paths, local, progress)
	if err != nil {
		return nil, err
	}
	files := sideFiles{outputFlags: &f.outputFlags, idTitle: "group"}
	if err := files.start(ctx, all); err != nil {
		return nil, err
	}
	report, err := f.report(ctx, all)
	return report, files.finish(err)
}

func (f *mergeFlags) loadAll(ctx context.Context, paths []string, local assay.Config, progress func(int64)) (saved.State, error) {
	all, err := load(ctx, paths[0], local, progress)
	if err != nil {
		return all, err
	}
	if err := f.checkMetrics(all); err != nil {
		return all, err
	}
	for i := 1; i < len(paths); i++ {
		part, err := load(ctx, paths[i], local, progress)
		if err != nil {
			return all, err
		}
		if err := all.Merge(part); err != nil {
			return all, mergeError(err, paths[:i], paths[i])
		}
	}
	return all, nil
}

func (f *mergeFlags) report(ctx context.Context, s saved.State) (*assay.Report, error) {
	switch {
	case s.Monitors != nil:
		return s.Monitors.Report(ctx)
	case len(f.metrics) > 0:
		return s.Evaluator.ReportOn(ctx, f.metrics...)
	}
	return s.Evaluator.Report(ctx)
}

func mergeError(err error, before []string, path string) error {
	if errors.Is(err, assay.ErrAlreadyMerged) {
		return fmt.Errorf("%s has rows that are already in %s, and would count twice; nothing was changed. "+
			"Leave out the state that is inside the other; assay info lists the parts of each", path, suggest.List(before))
	}
	return fmt.Errorf("%s does not go with %s: %w; save all parts with the same flags", path, before[0], err)
}

func (f *mergeFlags) checkMetrics(s saved.State) error {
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
