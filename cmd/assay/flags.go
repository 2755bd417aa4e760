package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/job"
	"github.com/assay-eval/assay/internal/suggest"
)

func flagError(cmd *cobra.Command, err error) error {
	var unknown *pflag.NotExistError
	if errors.As(err, &unknown) {
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
		if best, ok := suggest.Nearest(unknown.GetSpecifiedName(), names); ok {
			return fmt.Errorf("%w; did you mean --%s?", err, best)
		}
	}
	if wrong, ok := errors.AsType[*pflag.InvalidValueError](err); ok && wrong.GetFlag().Name == "window" {
		return fmt.Errorf("--window cannot be %q; it counts steps, so the last 24 hours are --step 1h --window 24", wrong.GetValue())
	}
	return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
}

// A choice is a flag with a few values. It is "" until set.
type choice struct {
	value  *string
	values []string
	prefix string // if not "", any value that starts so is left for the job to check
}

// addChoice lists the values in place of "%s" in usage, for those too many to stand beside the flag.
func addChoice(cmd *cobra.Command, value *string, name, usage string, values ...string) {
	choice{value: value, values: values}.add(cmd, name, usage)
}

func (c choice) add(cmd *cobra.Command, name, usage string) {
	cmd.Flags().Var(c, name, strings.Replace(usage, "%s", strings.Join(c.values, ", "), 1))
	complete := cobra.FixedCompletions(c.values, cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc(name, complete) // The flag was just added.
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.values, "|") }

func (c choice) Set(value string) error {
	prefixed := c.prefix != "" && strings.HasPrefix(value, c.prefix)
	if !slices.Contains(c.values, value) && !prefixed {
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

// checkNoneEmpty refuses an empty value, which is what an unset shell variable gives.
func checkNoneEmpty(cmd *cobra.Command) (err error) {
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

// addResources adds the flags that say how much of the machine a command may use.
func addResources(cmd *cobra.Command, r *job.Resources) {
	cmd.Flags().IntVar(&r.Threads, "threads", 0, "use at most `N` cores (default all)")
	cmd.Flags().StringVar(&r.Memory, "memory", "", "keep within this `SIZE`, such as 512MiB, by spilling to disk (default half of what the machine, its cgroup or ulimit allows)")
	cmd.Flags().StringVar(&r.TempDir, "temp-dir", "", "the `FOLDER` for temporary files (default the system's)")
}

func addDevice(cmd *cobra.Command, r *job.Resources) {
	devices := []string{string(assay.CPU), string(assay.CUDA), string(assay.Auto)}
	choice{value: &r.Device, values: devices, prefix: "cuda:"}.add(cmd, "device",
		"where to compute; cuda:N names a GPU, and auto uses one where it pays (default cpu)")
}

// useResources checks them, tells the collector of the cap, and returns a config with just them.
func useResources(r *job.Resources) (assay.Config, error) {
	local, err := r.Config()
	if err != nil {
		return local, err
	}
	job.LimitCollector(local.Memory.Bytes)
	return local, nil
}

// columnFlags are those that list columns, and so differ from a request's fields.
type columnFlags struct {
	label, classes string
	preds          []string
}

// splitInto gives the request its lists of columns.
func (f *columnFlags) splitInto(cmd *cobra.Command, r *job.Request) (err error) {
	if cmd.Flags().Changed("label") {
		r.Label, err = splitNames("label", f.label)
		if err != nil {
			return err
		}
	}
	if f.classes != "" {
		r.Classes, err = splitNames("classes", f.classes)
		if err != nil {
			return err
		}
	}
	for _, list := range f.preds {
		columns, err := splitNames("pred", list)
		if err != nil {
			return err
		}
		r.Pred = append(r.Pred, job.Model{Name: list, Columns: columns})
	}
	return nil
}

// ifChanged returns value if its flag was given, and else nil.
func ifChanged[T any](cmd *cobra.Command, flag string, value *T) *T {
	if !cmd.Flags().Changed(flag) {
		return nil
	}
	return value
}
