package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/filter"
	"github.com/assay-eval/assay/metric"
	"github.com/assay-eval/assay/source"
)

type evalFlags struct {
	config                assay.Config
	columns               source.Options
	preds                 []string
	label, classes, where string
	monitors              string
	stepRows              int64
	window                int

	missing, format, phase, like choice
}

const (
	labelUsage    = "the `COLUMN` of labels, or several as y0,y1,y2 for a multi-label target"
	weightUsage   = "the `COLUMN` of row weights"
	positiveUsage = "the `VALUE` of the positive class, if labels are not 0/1 or -1/+1"
	classesUsage  = "the `NAMES` of the score columns' classes, as a,b,c (default those columns' names)"
)

func newEval() *cobra.Command {
	var f evalFlags
	cmd := &cobra.Command{
		Use:   "eval FILE...",
		Short: "Compute metrics over CSV or Parquet files",
		Long: "Compute metrics over the rows of CSV or Parquet files, taken together. The file - is stdin.\n\n" +
			"A spec is name[@k][-][:key=value]...; \"assay metrics\" lists the names.\n" +
			"Without -m or --config, the metrics are chosen to suit the labels.",
		Example: "  assay eval preds.csv\n" +
			"  assay eval day*.parquet -m auc,gauc --label click --pred old --pred new --group user\n" +
			"  assay eval run.csv -m ndcg@10 --group query --like lightgbm --format json\n" +
			"  assay eval preds.csv -m ctr --where \"hour >= 9 and site != 'web'\" --by country\n" +
			"  tail -n +1 -f log.csv | assay eval - -m auc --step-rows 1000 --window 50 --format jsonl",
		Args: needFiles,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVarP(&f.config.Metrics, "metric", "m", nil, "a `SPEC`, or several separated by commas; repeatable")
	addChoice(cmd, &f.like, "like", "take this tool's metric names and option defaults", metric.Tools()...)
	flags.StringVar(&f.label, "label", "label", labelUsage)
	flags.StringArrayVar(&f.preds, "pred", []string{"pred"}, "the `COLUMN` of a model's scores, or one per class as p0,p1,p2; repeat for more models")
	flags.StringVar(&f.columns.Group, "group", "", "the `COLUMN` of user or query ids")
	flags.StringVar(&f.columns.Weight, "weight", "", weightUsage)
	flags.StringVar(&f.columns.Shows, "shows", "", "the `COLUMN` that says how often a row was shown, for rankauc")
	flags.StringVar(&f.config.Positive, "positive", "", positiveUsage)
	flags.StringVar(&f.classes, "classes", "", classesUsage)
	addChoice(cmd, &f.missing, "missing", "what a missing or NaN value does to its row (default error)", "error", "skip")
	flags.Var(once{&f.where, "join the tests with and"}, "where", "keep the rows for which `EXPR` holds")
	flags.Var(once{&f.config.By, "slice by one column at a time"}, "by", "also give results for each value of `COLUMN`")
	flags.Int64Var(&f.stepRows, "step-rows", 0, "give results after each step of `N` rows")
	flags.IntVar(&f.window, "window", 0, "let each result cover the last `S` steps (default all so far)")
	flags.StringVar(&f.monitors, "config", "", "evaluate the monitors in Paddle's YAML `FILE`")
	addChoice(cmd, &f.phase, "phase", "take only this phase's monitors", "join", "update")
	addChoice(cmd, &f.format, "format", "how to print the report (default table)", "table", "json", "jsonl", "paddle")
	flags.IntVar(&f.config.Threads, "threads", 0, "use at most `N` cores (default all)")
	return cmd
}

func (f *evalFlags) run(cmd *cobra.Command, paths []string) error {
	if err := cmp.Or(checkFlags(cmd), f.checkCombination(cmd)); err != nil {
		return err
	}
	if err := f.settle(); err != nil {
		return err
	}
	j, err := f.newJob(cmd)
	if err != nil {
		return err
	}
	return failed(f.evaluate(cmd, paths, j))
}

func (f *evalFlags) checkCombination(cmd *cobra.Command) error {
	changed := cmd.Flags().Changed
	for _, name := range []string{"metric", "label", "pred", "group", "shows", "classes", "like"} {
		if changed("config") && changed(name) {
			return fmt.Errorf("--%s does not go with --config, whose monitors name their own metrics and columns; leave one out", name)
		}
	}
	switch {
	case changed("step-rows") && f.stepRows < 1:
		return fmt.Errorf("--step-rows cannot be %d; give 1 or more", f.stepRows)
	case changed("window") && !changed("step-rows"):
		return errors.New("--window counts steps; say how long one is with --step-rows")
	case !changed("config") && changed("phase"):
		return errors.New("--phase chooses among monitors; name their file with --config")
	case !changed("config") && f.format.value == "paddle" && (len(f.preds) > 1 || !slices.Equal(f.config.Metrics, []string{"ctr"})):
		return errors.New("--format paddle prints monitors; name their file with --config, or ask for -m ctr of one model")
	}
	return nil
}

// settle completes the config and the columns from the flags.
func (f *evalFlags) settle() (err error) {
	cfg := &f.config
	for _, pred := range f.preds {
		columns, err := splitNames("pred", pred)
		if err != nil {
			return err
		}
		f.columns.Pred = append(f.columns.Pred, columns...)
		cfg.Models = append(cfg.Models, assay.Model{Name: pred, Columns: len(columns)})
	}
	if err := settleLabels(cfg, &f.columns, f.label, f.classes); err != nil {
		return err
	}
	if f.where != "" {
		if cfg.Where, err = filter.Parse(f.where); err != nil {
			return err
		}
		f.columns.Columns = slices.Clone(cfg.Where.Columns())
	}
	if cfg.By != "" && !slices.Contains(f.columns.Columns, cfg.By) {
		f.columns.Columns = append(f.columns.Columns, cfg.By)
	}
	if f.stepRows > 0 {
		cfg.Window, f.columns.InOrder = &assay.Window{Steps: f.window}, true
	}
	cfg.SkipMissing, cfg.Like, f.columns.Threads = f.missing.value == "skip", f.like.value, cfg.Threads
	// The rest of the config must be sound even if the metrics are chosen later.
	probe := *cfg
	probe.Metrics = []string{"count"}
	_, err = assay.New(probe)
	return err
}

// settleLabels sets how labels are read, once the models are known.
func settleLabels(cfg *assay.Config, columns *source.Options, label, classes string) (err error) {
	if columns.Label, err = splitNames("label", label); err != nil {
		return err
	}
	cfg.LabelColumns, columns.TextLabels = len(columns.Label), cfg.Positive != "" || classes != ""
	first := cfg.Models[0]
	names := strings.Split(first.Name, ",")
	switch {
	case classes != "":
		cfg.Classes, err = splitNames("classes", classes)
	case cfg.Positive != "" || cfg.LabelColumns > 1 || first.Columns == 1:
	case len(slices.Compact(slices.Sorted(slices.Values(names)))) == len(names) &&
		!slices.ContainsFunc(cfg.Models, func(m assay.Model) bool { return m.Columns != first.Columns }):
		cfg.Classes = names
	}
	return err
}
