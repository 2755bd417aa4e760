package main

import (
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/describe"
	"github.com/assay-eval/assay/metric"
)

func newMetrics() *cobra.Command {
	return &cobra.Command{
		Use:     "metrics [NAME]",
		Short:   "List the metrics, or explain one",
		Example: "  assay metrics\n  assay metrics ndcg",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return failed(describe.Metrics(cmd.OutOrStdout(), metric.All()))
			}
			def, err := metric.Lookup(args[0])
			if err != nil {
				return err
			}
			return failed(describe.Metric(cmd.OutOrStdout(), def))
		},
	}
}
