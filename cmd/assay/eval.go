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
	modelColumns          [][]string
	outputFlags
	means    meansFlags
	monitors string
	stepRows int64
	window   int

	missing, missingQueries, inputFormat, phase, like choice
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
		Short: "Compute metrics over files of labels and scores",
		Long: "Compute metrics over the rows of some files, taken together. A FILE may also be a folder, a glob, or - for stdin.\n\n" +
			"A spec is name[@k][-][:key=value]...; \"assay metrics\" lists the names.\n" +
			"Without -m or --config, the metrics are chosen to suit the labels.",
		Example: "  assay eval preds.csv\n" +
			"  assay eval day*.parquet -m auc,gauc --label click --pred old --pred new --group user\n" +
			"  assay eval run.csv -m ndcg@10 --group query --like lightgbm --format json\n" +
			"  assay eval preds.csv -m ctr --where \"hour >= 9 and site != 'web'\" --by country\n" +
			"  assay eval test.svm --pred-file preds.txt --group-file test.query -m ndcg@10\n" +
			"  assay eval run.txt --qrels qrels.txt --like trec_eval -m map,P_10 --per-group queries.csv\n" +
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
	addChoice(cmd, &f.inputFormat, "input-format", "the files' format (default by their names and first bytes)", source.Formats()...)
	flags.BoolVar(&f.columns.NoHeader, "no-header", false, "the first line is a row; columns count from 0, and --label and --pred default to 0 and 1")
	flags.StringArrayVar(&f.columns.PredFiles, "pred-file", nil, "a `FILE` of scores, a line for each row; repeat for more models")
	flags.StringVar(&f.columns.GroupFile, "group-file", "", "a `FILE` of group sizes")
	flags.StringVar(&f.columns.WeightFile, "weight-file", "", "a `FILE` of weights, a line for each row or each group")
	flags.StringVar(&f.columns.Qrels, "qrels", "", "a `FILE` of relevance judgements, joined to the run on --group and --doc")
	flags.StringVar(&f.columns.Doc, "doc", "", "the `COLUMN` of document ids (with --qrels, default doc, and --group default query)")
	addChoice(cmd, &f.missingQueries, "missing-queries", "what becomes of a judged query that the run lacks (default error)", "error", "zero", "skip")
	flags.Float64Var(&f.config.RelevantFrom, "relevant-from", 0, "the least `GRADE` that is relevant, except to ndcg (default any above 0)")
	flags.Var(once{&f.where, "join the tests with and"}, "where", "keep the rows for which `EXPR` holds")
	flags.Var(once{&f.config.By, "slice by one column at a time"}, "by", "also give results for each value of `COLUMN`")
	flags.Int64Var(&f.stepRows, "step-rows", 0, "give results after each step of `N` rows")
	flags.IntVar(&f.window, "window", 0, "let each result cover the last `S` steps (default all so far)")
	flags.StringVar(&f.monitors, "config", "", "evaluate the monitors in Paddle's YAML `FILE`")
	addChoice(cmd, &f.phase, "phase", "take only this phase's monitors", "join", "update")
	flags.BoolVar(&f.config.AdjacentGroups, "adjacent-groups", false, "each group's rows are adjacent, so they need not be kept")
	f.add(cmd)
	f.means.add(cmd)
	return cmd
}

func (f *evalFlags) run(cmd *cobra.Command, paths []string) error {
	if err := cmp.Or(checkFlags(cmd), f.checkCombination(cmd), checkOutputs(append(f.inputs(paths), f.monitors), f.out, f.perGroup, f.save), f.means.settle(&f.config)); err != nil {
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
	for _, pair := range [][2]string{
		{"config", "metric label pred group shows classes like pred-file group-file qrels doc per-group relevant-from"},
		{"qrels", "pred-file group-file weight-file shows step-rows positive classes"},
		{"doc", "pred-file group-file weight-file"},
		{"group", "group-file"}, {"weight", "weight-file"}, {"step-rows", "per-group"}, {"adjacent-groups", "save per-group qrels"},
	} {
		for name := range strings.FieldsSeq(pair[1]) {
			if changed(pair[0]) && changed(name) {
				return fmt.Errorf("--%s does not go with --%s; leave one out", name, pair[0])
			}
		}
	}
	switch {
	case changed("step-rows") && f.stepRows < 1:
		return fmt.Errorf("--step-rows cannot be %d; give 1 or more", f.stepRows)
	case changed("relevant-from") && !(f.config.RelevantFrom > 0):
		return errors.New("--relevant-from must be above 0; give the least grade that is relevant")
	case changed("missing-queries") && !changed("qrels"):
		return errors.New("--missing-queries is about judged queries; name the judgements with --qrels")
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
		cfg.Models, f.modelColumns = append(cfg.Models, assay.Model{Name: pred, Columns: len(columns)}), append(f.modelColumns, columns)
	}
	if files := f.columns.PredFiles; len(files) > 1 {
		cfg.Models, f.modelColumns = slices.Repeat(cfg.Models, len(files)), slices.Repeat(f.modelColumns, len(files))
		for i := range cfg.Models {
			if cfg.Models[i].Name = files[i/len(f.preds)]; len(f.preds) > 1 {
				cfg.Models[i].Name += ":" + f.preds[i%len(f.preds)]
			}
		}
	}
	cfg.KeepOrder, f.columns.TempDir = f.save != "", f.means.tempDir
	f.columns.Format, f.columns.MissingQueries = f.inputFormat.value, f.missingQueries.value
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
	// The rest of the config must be sound even before a file is open.
	probe := *cfg
	probe.Metrics, probe.Classes = []string{"count"}, nil
	_, err = assay.New(probe)
	return err
}

// settleLabels sets how labels are read.
func settleLabels(cfg *assay.Config, columns *source.Options, label, classes string) (err error) {
	if columns.Label, err = splitNames("label", label); err != nil {
		return err
	}
	cfg.LabelColumns, columns.TextLabels = len(columns.Label), cfg.Positive != "" || classes != ""
	if classes != "" {
		cfg.Classes, err = splitNames("classes", classes)
	}
	return err
}
