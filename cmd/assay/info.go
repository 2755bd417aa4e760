package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/job"
	"github.com/assay-eval/assay/render"
)

func newInfo() *cobra.Command {
	var means job.Means
	var format string
	cmd := &cobra.Command{
		Use:   "info STATE",
		Short: "Check a saved state, and describe it",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var local assay.Config
			if err := cmp.Or(checkFlags(cmd), settleMeans(&means, &local)); err != nil {
				return err
			}
			s, err := load(cmd.Context(), args[0], local, nil)
			if err != nil {
				return failure{err}
			}
			var infos []render.Info
			if s.Evaluator != nil {
				infos = append(infos, render.InfoOf("", s.Evaluator))
			} else {
				for name, ev := range s.Monitors.Evaluators {
					infos = append(infos, render.InfoOf(name, ev))
				}
			}
			return failed(render.Infos(cmd.OutOrStdout(), infos, format == "json"))
		},
	}
	addChoice(cmd, &format, "format", "how to print it (default table)", "table", "json")
	addMeans(cmd, &means)
	return cmd
}
