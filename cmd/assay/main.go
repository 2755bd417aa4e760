// Command assay evaluates files of labels and scores.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/escape"
	"github.com/assay-eval/assay/internal/job"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/replace"
	"github.com/assay-eval/assay/internal/storage"
	"github.com/assay-eval/assay/internal/suggest"
	_ "github.com/assay-eval/assay/source/s3" // for paths in buckets
)

const (
	exitFailure     = 1
	exitUsage       = 2
	exitUnmet       = 3
	exitInterrupted = 130 // as a shell reports it
)

// A failure is an error in the input or the machine. Any other error is one of usage.
type failure struct{ error }

// An unmet is the failures of --require.
type unmet []string

func (u unmet) Error() string { return "a requirement is not met" }

func (u unmet) tell() {
	for _, failure := range u {
		fmt.Fprintln(os.Stderr, "assay: failed:", escape.Terminal(failure))
	}
}

func failed(err error) error {
	if err == nil || errors.As(err, new(unmet)) || errors.As(err, &job.Misuse{}) {
		return err
	}
	return failure{err}
}

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), interrupts()...)
	defer stop()
	ctx, end := storage.Begin(ctx)
	defer end()
	err := execute(ctx)
	if err == nil && ctx.Err() == nil {
		return 0
	}
	replace.Abandon()
	defer tellOfSave()
	if ctx.Err() != nil {
		fmt.Fprintln(os.Stderr, "\nassay: interrupted")
		return exitInterrupted
	}
	return tellOfError(err)
}

// execute runs the command until it ends or ctx does. A crash becomes a failure.
func execute(ctx context.Context) error {
	done := make(chan error, 1)
	go func() {
		var err error
		crash := parallel.Guard(func() error {
			err = newRoot().ExecuteContext(ctx)
			return nil
		})
		if crash != nil {
			err = failure{crash}
		}
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done(): // Do not wait: a read from a pipe may never return.
		return nil
	}
}

// interrupts returns the signals that end the command. Listening for SIGHUP would undo nohup.
func interrupts() []os.Signal {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	return signals
}

// tellOfError returns the exit status.
func tellOfError(err error) int {
	var failures unmet
	if errors.As(err, &failures) {
		failures.tell()
		return exitUnmet
	}
	fmt.Fprintln(os.Stderr, "assay:", escape.Terminal(err.Error()))
	if errors.As(err, &failure{}) {
		return exitFailure
	}
	return exitUsage
}

// tellOfSave follows a failure, so that nobody has to guess whether a running total has changed.
func tellOfSave() {
	pending := pendingSave.Load()
	if pending == nil {
		return
	}
	if pending.Done() {
		fmt.Fprintln(os.Stderr, "assay: the state was saved to", escape.Terminal(pending.Path), "all the same")
	} else {
		fmt.Fprintln(os.Stderr, "assay:", escape.Terminal(pending.Path), "did not get the new state")
	}
}

// extraCommands holds those of a build tag.
var extraCommands []func() *cobra.Command

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "assay",
		Short: "Exact, fast metrics for click, ranking and classification models",
		Long: "Exact, fast metrics for click, ranking and classification models.\n\n" +
			"Exit status: 0 done, 1 bad input or failure, 2 bad usage, 3 a --require not met, 130 interrupted.",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("{{.Version}}\n")
	root.AddCommand(newEval(), newCompare(), newCurve(), newMerge(), newInfo(), newMetrics(), newShow(), newVersion())
	for _, extra := range extraCommands {
		root.AddCommand(extra())
	}
	requireSubcommand(root)
	root.SetFlagErrorFunc(flagError)
	return root
}

// requireSubcommand makes a missing or mistyped subcommand an error of usage.
func requireSubcommand(parent *cobra.Command) {
	parent.Args = cobra.ArbitraryArgs
	parent.FParseErrWhitelist.UnknownFlags = true // They are for the subcommand that was meant.
	parent.RunE = func(cmd *cobra.Command, args []string) error {
		var names []string
		for _, sub := range cmd.Commands() {
			names = append(names, sub.Name())
		}
		if len(args) == 0 {
			cmd.SetOut(cmd.ErrOrStderr())
			return errors.Join(cmd.Help(), errors.New("name one of the commands above"))
		}
		return fmt.Errorf("there is no command %s; %s", suggest.Quote(args[0]), suggest.Cure(args[0], names))
	}
}
