package main

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/job"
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
	value  *string
	values []string
}

// addChoice lists the values in place of "%s" in usage, for those too many to stand beside the flag.
func addChoice(cmd *cobra.Command, value *string, name, usage string, values ...string) {
	cmd.Flags().Var(choice{value, values}, name, strings.Replace(usage, "%s", strings.Join(values, ", "), 1))
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)) // The flag was just added.
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.values, "|") }

func (c choice) Set(value string) error {
	if !slices.Contains(c.values, value) {
		return errors.New(strings.TrimSuffix(suggest.Cure(value, c.values), "?"))
	}
	*c.value = value
	return nil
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

// addMeans adds the flags that say how much of the machine a command may use.
func addMeans(cmd *cobra.Command, m *job.Means) {
	cmd.Flags().IntVar(&m.Threads, "threads", 0, "use at most `N` cores (default all)")
	cmd.Flags().StringVar(&m.Memory, "memory", "", "keep within this `SIZE`, such as 512MiB, by spilling to disk (default half of what the machine or its cgroup allows)")
	cmd.Flags().StringVar(&m.TempDir, "temp-dir", "", "the `FOLDER` for temporary files (default the system's)")
}

func addDevice(cmd *cobra.Command, m *job.Means) {
	addChoice(cmd, &m.Device, "device", "where to compute; auto uses a GPU for what it can (default cpu)", string(assay.CPU), string(assay.CUDA), string(assay.Auto))
}

// settleMeans tells the collector of the cap.
func settleMeans(m *job.Means, local *assay.Config) (err error) {
	*local, err = m.Config()
	if err == nil {
		debug.SetMemoryLimit(job.CollectorLimit(local.Memory.Bytes))
	}
	return err
}

// columnFlags are those that list columns, and so differ from a request's fields.
type columnFlags struct {
	label, classes string
	preds          []string
}

func (f *columnFlags) settle(cmd *cobra.Command, r *job.Request) (err error) {
	if cmd.Flags().Changed("label") {
		r.Label, err = splitNames("label", f.label)
	}
	if f.classes != "" && err == nil {
		r.Classes, err = splitNames("classes", f.classes)
	}
	for i := 0; i < len(f.preds) && err == nil; i++ {
		r.Pred = append(r.Pred, job.Model{Name: f.preds[i]})
		r.Pred[i].Columns, err = splitNames("pred", f.preds[i])
	}
	return err
}

// ifChanged returns value if its flag was given, and else nil.
func ifChanged[T any](cmd *cobra.Command, flag string, value *T) *T {
	if !cmd.Flags().Changed(flag) {
		return nil
	}
	return value
}
