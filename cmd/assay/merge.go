package main

import (
	"bufio"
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
	"github.com/assay-eval/assay/internal/wire"
	"github.com/assay-eval/assay/metric"
	"github.com/assay-eval/assay/monitor"
	"github.com/assay-eval/assay/source"
)

// A saved is what a state file holds: one of the two.
type saved struct {
	ev       *assay.Evaluator
	monitors *monitor.All
}

func load(ctx context.Context, path string, local assay.Config, progress func(int64)) (s saved, err error) {
	file := os.Stdin
	if path != source.Stdin {
		if file, err = os.Open(path); err != nil {
			return s, err
		}
		defer file.Close() //nolint:errcheck // It is only read.
	}
	in := bufio.NewReaderSize(watched{ctx, file, progress}, 1<<16)
	if head, _ := in.Peek(16); wire.KindOf(head) == wire.Monitors { // Loading meets any error again.
		s.monitors, err = monitor.LoadAll(in, local)
	} else {
		s.ev, err = assay.LoadWith(in, local)
	}
	if _, end := in.ReadByte(); err == nil && end == nil {
		err = errors.New("there are bytes after the state's end; join states with assay merge, or copy the file again")
	}
	if err != nil {
		return s, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

type watched struct {
	ctx      context.Context
	r        io.Reader
	progress func(int64)
}

func (w watched) Read(p []byte) (int, error) {
	n, err := w.r.Read(p)
	if w.progress != nil {
		w.progress(int64(n))
	}
	return n, cmp.Or(w.ctx.Err(), err)
}

func (s saved) merge(other saved) error {
	switch {
	case s.ev != nil && other.ev != nil:
		return s.ev.Merge(other.ev)
	case s.monitors != nil && other.monitors != nil:
		return s.monitors.Merge(other.monitors)
	}
	return errors.New("cannot merge monitors with plain metrics")
}

type mergeFlags struct {
	metrics []string
	outputFlags
	means meansFlags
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
	f.add(cmd)
	f.means.add(cmd)
	return cmd
}

func checkDistinct(paths []string) error {
	var seen []os.FileInfo
	for i, path := range paths {
		info, _ := os.Stat(path) // Opening it will say what is wrong.
		if at := slices.IndexFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }); at >= 0 || slices.Contains(paths[:i], path) {
			return fmt.Errorf("%s is named twice, so its rows would count twice; name each state once", path)
		}
		seen = append(seen, info)
	}
	return nil
}

func (f *mergeFlags) run(cmd *cobra.Command, paths []string) error {
	var local assay.Config
	// --save may replace an input, which is how a running total is kept.
	if err := cmp.Or(checkFlags(cmd), checkOutputs(paths, f.out, f.perGroup), checkOutputs(nil, f.out, f.perGroup, f.save), f.means.settle(&local)); err != nil {
		return err
	}
	progress, stop := startProgress(paths)
	all, report, err := f.combine(cmd.Context(), paths, local, progress)
	if err == nil {
		var state io.WriterTo = all.monitors
		if all.ev != nil {
			state = all.ev
		}
		err = f.writeFiles(cmd.Context(), state, all.ev, "group")
	}
	if stop(); err != nil {
		return failed(err)
	}
	return failed(f.write(cmd, report))
}

func (f *mergeFlags) combine(ctx context.Context, paths []string, local assay.Config, progress func(int64)) (all saved, report *assay.Report, err error) {
	for i, path := range paths {
		part, err := load(ctx, path, local, progress)
		if err != nil {
			return all, nil, err
		}
		if i == 0 {
			all, err = part, f.checkMetrics(part)
		} else if err = all.merge(part); err != nil {
			err = fmt.Errorf("%s does not go with %s: %w; save all parts with the same flags", path, paths[0], err)
		}
		if err != nil {
			return all, nil, err
		}
	}
	switch {
	case all.monitors != nil:
		report, err = all.monitors.Report(ctx)
	case len(f.metrics) > 0:
		report, err = all.ev.ReportOn(ctx, f.metrics...)
	default:
		report, err = all.ev.Report(ctx)
	}
	return all, report, err
}

func (f *mergeFlags) checkMetrics(s saved) error {
	if s.monitors != nil && (len(f.metrics) > 0 || f.perGroup != "") {
		return misuse{errors.New("the states are of monitors, which name their own metrics; leave out -m and --per-group")}
	}
	if len(f.metrics) == 0 {
		return nil
	}
	if f.perGroup != "" {
		return misuse{errors.New("--per-group gives the metrics that were saved; leave out -m")}
	}
	if _, err := (metric.Dialect{Like: s.ev.Config().Like}).Parse(strings.Join(f.metrics, ",")); err != nil {
		return misuse{err}
	}
	return nil
}
