package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A flagGroup is the flags of one task, as the help lists them.
type flagGroup struct{ title, names string }

var flagGroups = []flagGroup{
	{"Metrics", "metric like ties config phase"},
	{"Columns", "label pred group weight shows event label-upper popularity"},
	{"What the columns mean", "positive classes pred-is logits ignore-label missing negative-rate train-negative-rate"},
	{"Reading and joining files", "input-format no-header key pred-file group-file weight-file"},
	{"Clicks in another table", "positives within as-of"},
	{"Runs and ranked lists", "qrels doc queries missing-queries relevant-from judged-only drop-self recommended relevant grades"},
	{"Rows and slices", "where by min-rows find"},
	{"Time, steps and windows", "time step step-rows window lateness"},
	{"Intervals, baselines and gates", "ci baseline baseline-where require method level replicates seed"},
	{"Output", "format out per-group per-query save"},
	{"Cores and memory", "threads memory temp-dir adjacent-groups device"},
}

// groupFlags makes a command's help list its flags by task.
func groupFlags(cmd *cobra.Command) {
	cobra.AddTemplateFunc("byTask", flagsByTask)
	const plain = "Flags:\n{{.LocalFlags.FlagUsages | trimTrailingWhitespaces}}"
	cmd.SetUsageTemplate(strings.Replace(cmd.UsageTemplate(), plain, "{{byTask .LocalFlags}}", 1))
}

func flagsByTask(all *pflag.FlagSet) string {
	var sections, listed []string
	add := func(title string, names []string) {
		own := pflag.NewFlagSet(title, pflag.ContinueOnError)
		own.SortFlags = false
		for _, name := range names {
			if flag := all.Lookup(name); flag != nil && !slices.Contains(listed, name) {
				own.AddFlag(flag)
				listed = append(listed, name)
			}
		}
		if own.HasAvailableFlags() {
			sections = append(sections, title+":\n"+strings.TrimRight(own.FlagUsages(), "\n"))
		}
	}
	for _, group := range flagGroups {
		add(group.title, strings.Fields(group.names))
	}
	var rest []string
	all.VisitAll(func(flag *pflag.Flag) { rest = append(rest, flag.Name) })
	add("Other flags", rest)
	return strings.Join(sections, "\n\n")
}
