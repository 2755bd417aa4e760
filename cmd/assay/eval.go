package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/compare"
	"github.com/assay-eval/assay/internal/job"
	"github.com/assay-eval/assay/metric"
	"github.com/assay-eval/assay/source"
)

type evalFlags struct {
	job.Request
	columnFlags
	outputFlags
	find []string

	// The request points at each of these only if its flag is given.
	stepRows          int64
	window            int
	negativeRate      float64
	trainNegativeRate float64
	level             float64
	replicates        int
	seed              uint64
	tolerance         float64
	bins              int
}

const (
	labelUsage    = "the `COLUMN` of labels, or several as y0,y1,y2 for a multi-label target"
	minRowsUsage  = "hide the slices that have fewer than `N` rows"
	requireUsage  = "exit with 3 unless `TEST`, such as 'auc>=0.75', holds on the whole and on each slice; repeatable"
	weightUsage   = "the `COLUMN` of row weights"
	positiveUsage = "the `VALUE` of the positive class, if labels are not 0/1 or -1/+1; it also picks the score column whose name ends in it"
	classesUsage  = "the `NAMES` of the score columns' classes, as a,b,c (default those columns' names)"
)

func newEval() *cobra.Command {
	var f evalFlags
	cmd := &cobra.Command{
		Use:   "eval FILE...",
		Short: "Compute metrics over files of labels and scores",
		Long: "Compute metrics over the rows of some files, taken together. A FILE may also be a folder, a glob, or - for stdin.\n" +
			"Any path may be s3://bucket/key, with the usual AWS_ variables.\n\n" +
			"A spec is name[@k][-][:key=value]...; \"assay metrics\" lists the names.\n" +
			"Without -m or --config, the metrics are chosen to suit the labels.",
		Example: "  assay eval preds.csv\n" +
			"  assay eval day*.parquet -m auc,gauc --label click --pred old --pred new --group user\n" +
			"  assay eval run.csv -m ndcg@10 --group query --like lightgbm --format json\n" +
			"  assay eval preds.csv -m ctr --where \"hour >= 9 and site != 'web'\" --by country\n" +
			"  assay eval test.svm --pred-file preds.txt --group-file test.query -m ndcg@10\n" +
			"  assay eval run.txt --qrels qrels.txt --like trec_eval -m map,P_10 --per-group queries.csv\n" +
			"  assay eval s3://logs/shown --positives s3://logs/clicks --key id --time ts --within 24h --step 1d --window 7\n" +
			"  tail -n +1 -f log.csv | assay eval - -m auc --step-rows 1000 --window 50 --format jsonl",
		Args: needFiles,
		RunE: f.run,
	}
	f.addMetricFlags(cmd)
	f.addRowFlags(cmd)
	f.addStreamFlags(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&f.AdjacentGroups, "adjacent-groups", false, "each group's rows are adjacent, so they need not be kept")
	flags.BoolVar(&f.CI, "ci", false, "give each value an interval; with --save, the state can give intervals too")
	f.addJudgingFlags(cmd)
	f.addOutputFlags(cmd)
	f.addSaveFlag(cmd)
	addResources(cmd, &f.Resources)
	addDevice(cmd, &f.Resources)
	watchRepeats(cmd)
	groupFlags(cmd)
	return cmd
}

func (f *evalFlags) addMetricFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVarP(&f.Metrics, "metric", "m", nil, "a `SPEC`, or several separated by commas; repeatable")
	addChoice(cmd, &f.Like, "like", "take the metric names and option defaults of a `TOOL`: %s", metric.Tools()...)
	addChoice(cmd, &f.Ties, "ties",
		"the `ORDER` of equal scores in rankings, unless a spec says: %s (default input)",
		"input", "average", "worst", "best", "doc")
	flags.StringVar(&f.Group, "group", "", "the `COLUMN` of user or query ids")
	flags.StringVar(&f.Shows, "shows", "", "the `COLUMN` that says how often a row was shown, for rankauc")
	flags.StringVar(&f.Event, "event", "",
		"the `COLUMN` that is 1 where a survival time ended in the event, and 0 where it was censored")
	flags.StringVar(&f.LabelUpper, "label-upper", "", "the `COLUMN` of the high ends of survival times, of which --label has the low ends")
	flags.StringVar(&f.GroupFile, "group-file", "", "a `FILE` of group sizes")
	flags.StringVar(&f.Qrels, "qrels", "", "a `FILE` of relevance judgements, joined to the run on --group and --doc")
	flags.StringVar(&f.Queries, "queries", "", "a `FILE` with a row for each query, whose columns --by, --where, --weight and --find may name")
	flags.BoolVar(&f.JudgedOnly, "judged-only", false, "take the documents that have no judgement out of the run, as trec_eval -J does")
	flags.BoolVarP(&f.PerGroup, "per-query", "q", false, "add each query's values to the report, in the formats trec_eval and json")
	flags.StringArrayVar(&f.Recommended, "recommended", nil, "the `COLUMN` of each row's ranked list of ids (repeat it for more models)")
	flags.StringVar(&f.Relevant, "relevant", "", "the `COLUMN` of each row's relevant ids")
	flags.StringVar(&f.Grades, "grades", "", "the `COLUMN` of the lists of their grades (default 1 for each)")
	flags.StringVar(&f.Popularity, "popularity", "", "the `COLUMN` of each item's count in training, for popularity@k")
	flags.StringVar(&f.Doc, "doc", "", "the `COLUMN` of document ids (with --qrels, default doc, and --group default query)")
	addChoice(cmd, &f.MissingQueries, "missing-queries",
		"the `RULE` for a judged query that the run lacks: %s (default error)",
		"error", "zero", "skip")
	flags.BoolVar(&f.DropSelf, "drop-self", false, "take from the run each document that has its query's id")
	flags.Float64Var(&f.RelevantFrom, "relevant-from", 0, "the least `GRADE` that is relevant, except to ndcg (default any above 0)")
}

func (f *evalFlags) addRowFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.label, "label", "label", labelUsage)
	flags.StringArrayVar(&f.preds, "pred", nil,
		"the `COLUMN` of a model's scores, or one per class as p0,p1,p2; repeat for more models (default pred)")
	flags.StringVar(&f.Weight, "weight", "", weightUsage)
	flags.StringVar(&f.Positive, "positive", "", positiveUsage)
	flags.StringVar(&f.classes, "classes", "", classesUsage)
	addChoice(cmd, &f.PredIs, "pred-is",
		"what --pred holds: scores, ranks for which lower is better, or predicted classes (default score)",
		string(assay.Score), string(assay.Rank), string(assay.Class))
	flags.StringVar(&f.IgnoreLabel, "ignore-label", "", "leave out the rows whose label is this `VALUE`, such as -100")
	flags.BoolVar(&f.Logits, "logits", false, "the scores are logits; metrics get their sigmoid or softmax")
	flags.Float64Var(&f.negativeRate, "negative-rate", 0, "undo negative sampling that kept this `SHARE` of the negatives")
	flags.Float64Var(&f.trainNegativeRate, "train-negative-rate", 0,
		"map the scores alone, of a model trained on this `SHARE` of the negatives")
	addChoice(cmd, &f.Missing, "missing", "what a missing or NaN value does to its row (default error)", "error", "skip")
	addChoice(cmd, &f.InputFormat, "input-format",
		"the files' `FORMAT`: %s (default by their names and first bytes)",
		source.Formats()...)
	flags.BoolVar(&f.NoHeader, "no-header", false,
		"the first line is a row; columns count from 0, and --label and --pred default to 0 and 1")
	flags.StringArrayVar(&f.PredFiles, "pred-file", nil, "a `FILE` of scores, a line for each row; repeat for more models")
	flags.StringVar(&f.WeightFile, "weight-file", "", "a `FILE` of weights, a line for each row or each group")
	flags.StringVar(&f.Key, "key", "", "each FILE, or each --pred-file, is a model; join their rows on this `COLUMN`. "+
		"With intervals on one file, or --baseline, it only names each row's id. With --positives it is their key, and may be a,b")
	flags.StringArrayVar(&f.Positives, "positives", nil, "a `FILE` of clicks: a row's label is 1 if its --key is there, else 0; repeatable")
	flags.StringVar(&f.Within, "within", "", "count a positive only up to this `LENGTH` after its row, such as 24h, by the --time of both")
	flags.StringVar(&f.AsOf, "as-of", "", "the `TIME` up to which the positives are complete; rows whose --within ends later are left out (default the last positive's)")
	flags.StringVar(&f.Time, "time", "", "the `COLUMN` of times, for --step and --within")
	flags.Var(once{&f.Where, "join the tests with and"}, "where", "keep the rows for which `EXPR` holds")
	flags.StringArrayVar(&f.By, "by", nil,
		"also give results for each value of `COLUMN`, of a,b crossed, of ts:hour or ts:day, or of x:buckets=0/10; repeatable")
	flags.Int64Var(&f.MinRows, "min-rows", 0, minRowsUsage)
}

func (f *evalFlags) addStreamFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Int64Var(&f.stepRows, "step-rows", 0, "give results after each step of `N` rows")
	flags.StringVar(&f.Step, "step", "", "give results for each `LENGTH` of --time, such as 1h or 1d, aligned to UTC")
	flags.IntVar(&f.window, "window", 0, "let each result cover the last `S` steps (default all so far)")
	flags.StringVar(&f.Lateness, "lateness", "", "on a pipe, keep a --step open until a row is this `LENGTH` past its end")
	flags.StringVar(&f.Monitors, "config", "", "evaluate the tasks, or Paddle's monitors, in a YAML `FILE`")
	addChoice(cmd, &f.Phase, "phase", "take only this phase's monitors", "join", "update")
}

func (f *evalFlags) addJudgingFlags(cmd *cobra.Command) {
	f.addVerdictFlags(cmd)
	cmd.Flags().StringArrayVar(&f.find, "find", nil, "search these `COLUMNS`, as a,b,c, for the segments where a model does worst; repeatable")
	cmd.Flags().IntVar(&f.replicates, "replicates", 200, "draw `N` bootstrap samples")
	cmd.Flags().Uint64Var(&f.seed, "seed", 0, "seed the bootstrap with this `NUMBER`")
}

// addVerdictFlags adds those that saved states take too.
func (f *evalFlags) addVerdictFlags(cmd *cobra.Command) {
	addChoice(cmd, &f.Method, "method",
		"the `WAY` to get intervals: %s (default auto, which is blocks past a million rows and wherever rows are not kept)",
		string(compare.Auto), string(compare.Blocks), string(compare.Bootstrap), string(compare.DeLong), string(compare.Randomization))
	cmd.Flags().Float64Var(&f.level, "level", 0.95, "the `SHARE` of samples on which an interval holds the true value")
	cmd.Flags().StringArrayVar(&f.Require, "require", nil, requireUsage)
}

func (f *evalFlags) run(cmd *cobra.Command, paths []string) error {
	f.fillRequest(cmd, paths)
	if err := checkNoneEmpty(cmd); err != nil {
		return err
	}
	if err := f.checkCombination(cmd); err != nil {
		return err
	}
	if err := f.checkFiles(cmd.Context()); err != nil {
		return err
	}
	if _, err := useResources(&f.Resources); err != nil {
		return err
	}
	if err := f.splitInto(cmd, &f.Request); err != nil {
		return err
	}
	report, err := f.evaluate(cmd)
	if err != nil {
		return failed(err)
	}
	return failed(f.write(cmd, report))
}

func (f *evalFlags) checkFiles(ctx context.Context) error {
	inputs := slices.Concat(f.Inputs(), f.Baseline, []string{f.Monitors})
	if !f.OfStates {
		return checkOutputs(ctx, inputs, f.reportFiles(f.save)...)
	}
	// --save may replace a state that is merged, which is how a running total is kept.
	return cmp.Or(checkOutputs(ctx, inputs, f.reportFiles()...), checkOutputs(ctx, nil, f.reportFiles(f.save)...))
}

// fillRequest sets the fields that no flag writes to by itself.
func (f *evalFlags) fillRequest(cmd *cobra.Command, paths []string) {
	f.Files = paths
	for _, names := range f.find {
		for name := range strings.SplitSeq(names, ",") {
			f.Find = append(f.Find, strings.TrimSpace(name))
		}
	}
	f.KeepOrder = f.save != ""
	f.Saves = f.save != ""
	f.StepRows = ifChanged(cmd, "step-rows", &f.stepRows)
	f.Window = ifChanged(cmd, "window", &f.window)
	f.NegativeRate = ifChanged(cmd, "negative-rate", &f.negativeRate)
	f.TrainNegativeRate = ifChanged(cmd, "train-negative-rate", &f.trainNegativeRate)
	f.Level = ifChanged(cmd, "level", &f.level)
	f.Replicates = ifChanged(cmd, "replicates", &f.replicates)
	f.Seed = ifChanged(cmd, "seed", &f.seed)
	f.Error = ifChanged(cmd, "error", &f.tolerance)
	f.Bins = ifChanged(cmd, "bins", &f.bins)
	if f.Curve != "" && f.formatName() != "json" {
		f.format = "points"
	}
	f.Charts = f.writes("html")
	if f.format == "trec_eval" && f.Qrels != "" {
		f.Like = cmp.Or(f.Like, "trec_eval")
		f.Tagged = f.Metrics == nil && f.Like == "trec_eval"
	}
	if f.Tagged {
		f.Metrics = []string{"official"}
	}
}

// checkCombination covers what a request cannot tell.
func (f *evalFlags) checkCombination(cmd *cobra.Command) error {
	ctrOfOneModel := len(f.preds) <= 1 && slices.Equal(f.Metrics, []string{"ctr"})
	switch {
	case cmd.Flags().Changed("relevant-from") && !(f.RelevantFrom > 0):
		return errors.New("--relevant-from must be above 0; give the least grade that is relevant")
	case f.PerGroup && !f.writes("trec_eval") && !f.writes("json"):
		return errors.New("--per-query adds to the formats trec_eval and json; choose one, or write a table with --per-group FILE")
	case f.OfStates && f.Metrics != nil && f.perGroup != "":
		return errors.New("--per-group gives the metrics that were saved; leave out -m")
	case !f.OfStates && f.Monitors == "" && f.format == "paddle" && !ctrOfOneModel:
		return errors.New("--format paddle prints monitors; name their file with --config, or ask for -m ctr of one model")
	}
	return job.Exclusive(cmd.Flags().Changed, "config per-group", "step-rows per-group", "step per-group", "adjacent-groups save per-group")
}

// evaluate does all that takes long. It shows a progress bar, unless each step is printed as it ends.
func (f *evalFlags) evaluate(cmd *cobra.Command) (*assay.Report, error) {
	format := f.formatName()
	printsSteps := (f.StepRows != nil || f.Step != "") && (format == "jsonl" || format == "paddle") && f.out == ""
	var progress func(int64)
	if !printsSteps {
		var stop func()
		progress, stop = startProgress(cmd.Context(), slices.Concat(f.Inputs(), f.Baseline))
		defer stop()
	}
	j, err := job.Open(cmd.Context(), &f.Request, progress)
	if err != nil {
		return nil, err
	}
	if f.perGroup != "" && !j.ByGroup {
		return nil, job.Misused(errors.New("--per-group needs a metric that is computed by group, and no monitors; add one, such as gauc or ndcg"))
	}
	if printsSteps {
		j.EachStep = func(r *assay.Report) error { return job.Render(cmd.OutOrStdout(), format, r) }
	}
	j.Alarm = f.alarm
	j.Columns.Progress = progress
	j.Notices = append(repeatedFlags(cmd), j.Notices...)
	j.KeepsState = f.save != "" || f.perGroup != ""
	files := sideFiles{outputFlags: &f.outputFlags, idTitle: f.idTitle()}
	if j.KeepsState {
		j.Filled = files.start
	}
	report, err := j.Run(cmd.Context(), f.FileRows(cmd.Context()))
	return report, files.finish(err)
}

// idTitle returns the name of the column of ids in the file of --per-group.
func (f *evalFlags) idTitle() string {
	switch {
	case f.Group != "":
		return f.Group
	case f.Qrels != "":
		return "query"
	}
	return "group"
}
