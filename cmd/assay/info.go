package main

import (
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/describe"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/job"
	"github.com/assay-eval/assay/internal/saved"
)

func newInfo() *cobra.Command {
	var resources job.Resources
	var format string
	cmd := &cobra.Command{
		Use:   "info STATE",
		Short: "Check a saved state, and describe it",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			printRepeats(cmd)
			if err := checkNoneEmpty(cmd); err != nil {
				return err
			}
			local, err := useResources(&resources)
			if err != nil {
				return err
			}
			s, err := saved.LoadFile(cmd.Context(), args[0], local, nil)
			if err != nil {
				return failure{err}
			}
			return failed(describe.Infos(cmd.OutOrStdout(), infosOf(s), format == "json"))
		},
	}
	addChoice(cmd, &format, "format", "how to print it (default table)", "table", "json")
	addResources(cmd, &resources)
	watchRepeats(cmd)
	return cmd
}

func infosOf(s saved.State) (infos []describe.Info) {
	if s.Evaluator != nil {
		return []describe.Info{describe.InfoOf("", s.Evaluator)}
	}
	for name, ev := range inner.Of(s.Monitors.Registry).Evaluators {
		infos = append(infos, describe.InfoOf(name, ev))
	}
	return infos
}
