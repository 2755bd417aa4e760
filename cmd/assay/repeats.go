package main

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/assay-eval/assay/internal/escape"
	"github.com/assay-eval/assay/internal/suggest"
)

// A lastWins is a flag of one value, which remembers any that a later one replaced.
type lastWins struct {
	pflag.Value
	given bool
	lost  []string
}

func (v *lastWins) Set(text string) error {
	before := v.String()
	if err := v.Value.Set(text); err != nil {
		return err
	}
	if v.given && before != v.String() {
		v.lost = append(v.lost, before)
	}
	v.given = true
	return nil
}

// watchRepeats makes every flag of a command that takes one value a lastWins.
func watchRepeats(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		_, many := flag.Value.(pflag.SliceValue)
		if !many && flag.NoOptDefVal == "" {
			flag.Value = &lastWins{Value: flag.Value}
		}
	})
}

// repeatedFlags returns a notice for each flag that has lost a value.
func repeatedFlags(cmd *cobra.Command) (notices []string) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		v, ok := flag.Value.(*lastWins)
		if !ok || v.lost == nil {
			return
		}
		cure := "give it once"
		if flag.Name == "label" || flag.Name == "classes" || flag.Name == "columns" {
			cure = "for several, separate them with commas"
		}
		notices = append(notices, fmt.Sprintf("--%s takes one value, so %s was used and not %s; %s",
			flag.Name, suggest.Quote(v.String()), suggest.List(v.lost), cure))
	})
	return notices
}

// printRepeats is for a command that has no report to hold the notices.
func printRepeats(cmd *cobra.Command) {
	for _, notice := range repeatedFlags(cmd) {
		cmd.PrintErrln("notice:", escape.Terminal(notice))
	}
}
