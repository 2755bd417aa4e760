package main

import (
	"github.com/spf13/cobra"
)

func newCompare() *cobra.Command {
	f := new(evalFlags)
	f.Compare = true
	cmd := &cobra.Command{
		Use:   "compare FILE...",
		Short: "Test whether models are better than a baseline, and where",
		Long: "Compute metrics with intervals, and test each model against the first, which is the baseline.\n\n" +
			"With --baseline, each model is tested against itself on other rows. The FILEs, and the baseline's, may be states that eval --ci --save wrote.\n" +
			"Give --group whenever one user has several rows, since those are not independent.",
		Example: "  assay compare preds.csv --pred old --pred new -m auc,logloss --group user --by country\n" +
			"  assay compare old.parquet new.parquet --key id -m auc --require 'delta(auc)>=-0.001'\n" +
			"  assay compare preds.csv --pred old --pred new --by site --require 'verdict(auc)!=worse' --out report.html\n" +
			"  assay compare preds.csv --pred old --pred new -m auc --find country,device,price\n" +
			"  assay compare this-week.assay --baseline last-week.assay",
		Args: needFiles,
		RunE: f.run,
	}
	f.addMetricFlags(cmd)
	f.addRowFlags(cmd)
	cmd.Flags().StringArrayVar(&f.Baseline, "baseline", nil, "test each model against itself on the rows of this `FILE`, or saved state; repeatable")
	cmd.Flags().Var(once{&f.BaselineWhere, "join the tests with and"}, "baseline-where",
		"the baseline is the rows for which `EXPR` holds, in place of --where; without --baseline, of the same files")
	f.addStreamFlags(cmd)
	f.addJudgingFlags(cmd)
	f.addOutputFlags(cmd)
	f.addSaveFlag(cmd)
	addResources(cmd, &f.Resources)
	addDevice(cmd, &f.Resources)
	watchRepeats(cmd)
	groupFlags(cmd)
	return cmd
}

func newCurve() *cobra.Command {
	parent := &cobra.Command{Use: "curve", Short: "Write the points of a curve, such as ROC, from rows or from saved states"}
	requireSubcommand(parent)
	parent.AddCommand(
		newCurveOf("roc", "True against false positive rate"),
		newCurveOf("pr", "Precision against recall"),
		newCurveOf("calibration", "Actual against predicted rate, in bins of equal weight"),
		newCurveOf("lift", "Lift against the share of rows taken"),
		newCurveOf("threshold", "The four counts, precision, recall, F1 and the share flagged at each threshold"),
		newCurveOf("isotonic", "The best monotone map from score to rate"),
	)
	return parent
}

func newCurveOf(kind, short string) *cobra.Command {
	f := new(evalFlags)
	f.Curve = kind
	cmd := &cobra.Command{Use: kind + " FILE...", Short: short, Args: needFiles, RunE: f.run}
	cmd.Flags().SortFlags = false
	switch kind {
	case "isotonic":
	case "calibration":
		cmd.Flags().IntVar(&f.bins, "bins", 10, "make `N` bins")
	default:
		cmd.Flags().Float64Var(&f.tolerance, "error", 0.001, "leave out points that are within `E` of a written one; 0 keeps all")
	}
	f.addRowFlags(cmd)
	addChoice(cmd, &f.format, "format", "how to print the points (default csv, or by the name of --out)", "csv", "json")
	cmd.Flags().StringVar(&f.out, "out", "", "write them to this `FILE`, whole or not at all")
	addResources(cmd, &f.Resources)
	watchRepeats(cmd)
	return cmd
}
