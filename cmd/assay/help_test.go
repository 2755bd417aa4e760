package main

import (
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestHelpGroupsEveryFlag(t *testing.T) {
	for _, name := range []string{"eval", "compare"} {
		cmd, _, err := newRoot().Find([]string{name})
		if err != nil {
			t.Fatal(err)
		}
		_, grouped, _ := strings.Cut(cmd.UsageString(), "Metrics:\n")
		grouped, _, _ = strings.Cut(grouped, "Other flags:")
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			listed := strings.Contains(grouped, "    --"+flag.Name+" ") || strings.Contains(grouped, "-"+flag.Shorthand+", --"+flag.Name+" ")
			if !listed && !flag.Hidden {
				t.Errorf("%s --%s is in no group; add it to flagGroups", name, flag.Name)
			}
		})
	}
}
