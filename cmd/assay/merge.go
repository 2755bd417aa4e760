package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/saved"
)

func newMerge() *cobra.Command {
	f := new(evalFlags)
	f.OfStates = true
	cmd := &cobra.Command{
		Use:   "merge STATE...",
		Short: "Combine saved states, and report on all their rows",
		Example: "  assay merge day*.assay --save week.assay\n  assay merge s3://logs/states --window 7 --require 'last:auc>=0.75'\n" +
			"  assay merge week.assay -m ks,aucpr\n  assay merge day*.assay --ci --out week.html",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("no state is given; name files that assay eval --save wrote")
			}
			return saved.CheckDistinct(args)
		},
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVarP(&f.Metrics, "metric", "m", nil,
		"report this `SPEC` instead of the saved ones, if the states can answer it; repeatable")
	flags.Int64Var(&f.MinRows, "min-rows", 0, minRowsUsage)
	flags.IntVar(&f.window, "window", 0, "of states with --step, let each result cover the last `S` steps, and --save keep only those (default as saved)")
	flags.BoolVar(&f.CI, "ci", false, "give each value an interval, from states that were saved with --ci")
	f.addVerdictFlags(cmd)
	f.addOutputFlags(cmd)
	f.addSaveFlag(cmd)
	addResources(cmd, &f.Resources)
	addDevice(cmd, &f.Resources)
	watchRepeats(cmd)
	return cmd
}
