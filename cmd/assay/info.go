package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/describe"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/job"
)

func newInfo() *cobra.Command {
	var means job.Means
	var format string
	cmd := &cobra.Command{
		Use:   "info STATE",
		Short: "Check a saved state, and describe it",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			printRepeats(cmd)
			var local assay.Config
			if err := cmp.Or(checkFlags(cmd), settleMeans(&means, &local)); err != nil {
				return err
			}
			s, err := load(cmd.Context(), args[0], local, nil)
			if err != nil {
				return failure{err}
			}
			var infos []describe.Info
			if s.Evaluator != nil {
				infos = append(infos, describe.InfoOf("", s.Evaluator))
			} else {
				for name, ev := range inner.Of(s.Monitors.Registry).Evaluators {
					infos = append(infos, describe.InfoOf(name, ev))
				}
			}
			return failed(describe.Infos(cmd.OutOrStdout(), infos, format == "json"))
		},
	}
	addChoice(cmd, &format, "format", "how to print it (default table)", "table", "json")
	addMeans(cmd, &means)
	watchRepeats(cmd)
	return cmd
}
