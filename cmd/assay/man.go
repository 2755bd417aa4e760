//go:build man

package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"github.com/assay-eval/assay"
)

// Behind a tag, so that users' builds do not link a Markdown library.
func init() {
	extraCommands = append(extraCommands, func() *cobra.Command {
		return &cobra.Command{
			Use:    "man FOLDER",
			Hidden: true,
			Args:   cobra.ExactArgs(1),
			RunE: func(cmd *cobra.Command, args []string) error {
				cmd.Root().DisableAutoGenTag = true
				return failed(doc.GenManTree(cmd.Root(), &doc.GenManHeader{
					Section: "1",
					Source:  "assay " + assay.Version,
					Manual:  "assay manual",
				}, args[0]))
			},
		}
	})
}
