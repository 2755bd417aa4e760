package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/metric"
	"github.com/assay-eval/assay/render"
	"github.com/assay-eval/assay/source"
)

type evalFlags struct {
	config          assay.Config
	columns         source.Options
	preds           []string
	missing, format choice
}

func newEval() *cobra.Command {
	var f evalFlags
	cmd := &cobra.Command{
		Use:   "eval FILE...",
		Short: "Compute metrics over CSV or Parquet files",
		Long: "Compute metrics over the rows of CSV or Parquet files, taken together.\n\n" +
			"A spec is name[@k][-][:key=value]...; \"assay metrics\" lists the names.\n" +
			"Without -m, the metrics are chosen to suit the labels.",
		Example: "  assay eval preds.csv\n" +
			"  assay eval day*.parquet -m auc,gauc --label click --pred old --pred new --group user\n" +
			"  assay eval run.csv -m ndcg@10:ties=average --group query --format json",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("no file is given; name a CSV or Parquet file, as in: assay eval preds.csv")
			}
			return nil
		},
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVarP(&f.config.Metrics, "metric", "m", nil, "a `SPEC`, or several separated by commas; repeatable")
	flags.StringVar(&f.columns.Label, "label", "label", "the `COLUMN` of labels")
	flags.StringArrayVar(&f.preds, "pred", []string{"pred"}, "the `COLUMN` of a model's scores, or one per class as p0,p1,p2; repeat for more models")
	flags.StringVar(&f.columns.Group, "group", "", "the `COLUMN` of user or query ids")
	flags.StringVar(&f.columns.Weight, "weight", "", "the `COLUMN` of row weights")
	flags.StringVar(&f.config.Positive, "positive", "", "the `VALUE` of the positive class, if labels are not 0/1 or -1/+1")
	addChoice(cmd, &f.missing, "missing", "what a missing or NaN value does to its row", "error", "skip")
	addChoice(cmd, &f.format, "format", "how to print the report", "table", "json")
	flags.IntVar(&f.config.Threads, "threads", 0, "use at most `N` cores (default all)")
	return cmd
}

func (f *evalFlags) run(cmd *cobra.Command, paths []string) error {
	if err := f.settle(cmd); err != nil {
		return err
	}
	evaluate := f.withSuitedMetrics
	if len(f.config.Metrics) > 0 {
		ev, err := f.newEvaluator(cmd)
		if err != nil {
			return err
		}
		evaluate = func(ctx context.Context, paths []string) (*assay.Report, error) { return f.evaluate(ctx, paths, ev) }
	}
	var stop func()
	f.columns.Progress, stop = startProgress(paths)
	report, err := evaluate(cmd.Context(), paths)
	stop()
	if err != nil {
		return failure{err}
	}
	if f.format.value == "json" {
		return failed(render.JSON(cmd.OutOrStdout(), report))
	}
	return failed(render.Table(cmd.OutOrStdout(), report))
}

// settle completes the config and the columns from the flags.
func (f *evalFlags) settle(cmd *cobra.Command) error {
	for _, name := range []string{"label", "group", "weight", "positive"} {
		if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty; give it a value, or leave it out", name)
		}
	}
	for _, pred := range f.preds {
		columns := strings.Split(pred, ",")
		if slices.Contains(columns, "") {
			return fmt.Errorf("--pred %q has an empty column name; remove the stray comma, or name a column", pred)
		}
		f.columns.Pred = append(f.columns.Pred, columns...)
		f.config.Models = append(f.config.Models, assay.Model{Name: pred, Columns: len(columns)})
	}
	f.config.SkipMissing = f.missing.value == "skip"
	f.columns.TextLabels, f.columns.Threads = f.config.Positive != "", f.config.Threads
	// The rest of the config must be sound even if the metrics are chosen later.
	probe := f.config
	probe.Metrics = []string{"count"}
	_, err := assay.New(probe)
	return err
}

// newEvaluator also drops the default columns that no metric needs. A column
// that was named is read and checked, so that the metrics asked for never change
// which rows count.
func (f *evalFlags) newEvaluator(cmd *cobra.Command) (*assay.Evaluator, error) {
	ev, err := assay.New(f.config)
	if err != nil {
		return nil, err
	}
	label, pred, group := ev.Needs()
	if !label && !cmd.Flag("label").Changed {
		f.columns.Label = ""
	}
	if !pred && !cmd.Flag("pred").Changed {
		f.columns.Pred = nil
	}
	if group && f.columns.Group == "" {
		specs, _ := metric.Parse(strings.Join(f.config.Metrics, ",")) // New has checked them.
		first := specs[slices.IndexFunc(specs, func(s *metric.Spec) bool { return s.Group })]
		return nil, fmt.Errorf("%s is computed per group; name the column of user or query ids with --group", first.Text)
	}
	return ev, nil
}

func (f *evalFlags) evaluate(ctx context.Context, paths []string, ev *assay.Evaluator) (*assay.Report, error) {
	if err := source.Read(ctx, paths, f.columns, ev.Add); err != nil {
		return nil, err
	}
	return ev.Report(ctx)
}
