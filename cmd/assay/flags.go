package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/assay-eval/assay/internal/suggest"
)

func flagError(cmd *cobra.Command, err error) error {
	if unknown := (*pflag.NotExistError)(nil); errors.As(err, &unknown) {
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
		if best, ok := suggest.Nearest(unknown.GetSpecifiedName(), names); ok {
			return fmt.Errorf("%w; did you mean --%s?", err, best)
		}
	}
	return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
}

// A choice is a flag with a few values. It is "" until set.
type choice struct {
	value  string
	values []string
}

func addChoice(cmd *cobra.Command, c *choice, name, usage string, values ...string) {
	c.values = values
	cmd.Flags().Var(c, name, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)) // The flag was just added.
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.values, "|") }

func (c *choice) Set(value string) error {
	for _, v := range c.values {
		if v == value {
			c.value = v
			return nil
		}
	}
	return errors.New(strings.TrimSuffix(suggest.Cure(value, c.values), "?"))
}

// once is a text flag that refuses to be given twice, since the first would be lost.
type once struct {
	value *string
	cure  string
}

func (o once) String() string { return *o.value }
func (o once) Type() string   { return "string" }

func (o once) Set(value string) error {
	if *o.value != "" {
		return errors.New("it is given twice; " + o.cure)
	}
	*o.value = value
	return nil
}

func needFiles(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("no file is given; name one, as in: %s preds.csv", cmd.CommandPath())
	}
	return nil
}

// checkFlags refuses an empty value, which is what an unset shell variable gives.
func checkFlags(cmd *cobra.Command) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Value.String() == "" {
			err = fmt.Errorf("--%s is empty; give it a value, or leave it out", flag.Name)
		}
	})
	return err
}

func splitNames(flag, list string) ([]string, error) {
	names := strings.Split(list, ",")
	if slices.Contains(names, "") {
		return nil, fmt.Errorf("--%s %q has an empty name; remove the stray comma, or give a name", flag, list)
	}
	return names, nil
}
