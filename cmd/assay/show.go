package main

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/assay-eval/assay/internal/replace"
	"github.com/assay-eval/assay/internal/show"
	"github.com/assay-eval/assay/internal/storage"
	"github.com/assay-eval/assay/source"
)

type showFlags struct {
	show.Request
	columnFlags
	values, dictionary, out string
	threshold               float64
}

const (
	columnsUsage = "the `COLUMNS` to print, separated by commas"
	scoresUsage  = "the `COLUMNS` of the scores, one per class"
)

func newShow() *cobra.Command {
	parent := &cobra.Command{Use: "show", Short: "Print rows, as Paddle's debugging printers do"}
	requireSubcommand(parent)
	values, _ := newPrinter("values", "Print columns as a matrix, and where sequences start", "columns", columnsUsage)
	gradients, _ := newPrinter("gradients", "Print a gradient matrix, and where sequences start", "columns", columnsUsage)
	parent.AddCommand(values, gradients, newShowTop(), newShowFrames(), newShowErrors(), newShowText())
	for _, printer := range parent.Commands() {
		watchRepeats(printer)
	}
	return parent
}

// newPrinter returns a command with the flags that printers share. flag is the one that names the columns to print.
func newPrinter(name, short, flag, usage string) (*cobra.Command, *showFlags) {
	f := new(showFlags)
	cmd := &cobra.Command{Use: name + " FILE...", Short: short, Args: needFiles, RunE: f.run}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVar(&f.values, flag, "pred", usage)
	if name != "top" {
		cmd.Flags().StringVar(&f.Group, "group", "", "the `COLUMN` whose adjacent equal values mark a sequence")
	}
	if flag == "columns" {
		cmd.Flags().StringVar(&f.values, "pred", "pred", "the same as --columns")
		cmd.Flags().StringVar(&f.Subgroup, "subgroup", "", "the `COLUMN` that marks sub-sequences")
		cmd.MarkFlagsMutuallyExclusive("columns", "pred")
	}
	addChoice(cmd, &f.InputFormat, "input-format", "the files' `FORMAT`: %s (default by their names and first bytes)",
		source.Formats()...)
	cmd.Flags().BoolVar(&f.NoHeader, "no-header", false, "the first line is a row, and columns count from 0")
	return cmd, f
}

func newShowTop() *cobra.Command {
	cmd, f := newPrinter("top", "Print each row's best classes", "pred", scoresUsage)
	cmd.Flags().IntVarP(&f.K, "k", "k", 1, "how many classes")
	return cmd
}

func newShowFrames() *cobra.Command {
	cmd, f := newPrinter("frames", "Print each sequence's best positions", "pred", "the `COLUMN` of the scores")
	cmd.Flags().IntVarP(&f.K, "k", "k", 1, "how many positions")
	return cmd
}

func newShowErrors() *cobra.Command {
	cmd, f := newPrinter("errors", "Print each row's classification error times its weight", "pred", scoresUsage)
	cmd.Flags().StringVar(&f.label, "label", "label", labelUsage)
	cmd.Flags().StringVar(&f.Weight, "weight", "", weightUsage)
	cmd.Flags().StringVar(&f.Positive, "positive", "", positiveUsage)
	cmd.Flags().StringVar(&f.classes, "classes", "", classesUsage)
	cmd.Flags().Float64Var(&f.threshold, "threshold", 0.5, "the least score that predicts a class, for one score column or several labels")
	cmd.Flags().BoolVar(&f.WrongOnly, "wrong-only", false, "leave out the rows that are right")
	return cmd
}

func newShowText() *cobra.Command {
	cmd, f := newPrinter("text", "Print token ids as words", "columns", "the `COLUMNS` of token ids, separated by commas")
	cmd.Flags().StringVar(&f.ID, "id", "", "the `COLUMN` of each sequence's id (default its index)")
	cmd.Flags().StringVar(&f.Probability, "probability", "", "read beam search output, with each candidate's probability in this `COLUMN`")
	cmd.Flags().StringVar(&f.dictionary, "dict", "", "a `FILE` with the word of token 0, 1 and so on, one to a line")
	cmd.Flags().BoolVar(&f.NoSpace, "no-space", false, "put no space before each token")
	cmd.Flags().StringVar(&f.out, "out", "", "write to this `FILE`, whole or not at all")
	return cmd
}

func (f *showFlags) run(cmd *cobra.Command, paths []string) error {
	printRepeats(cmd)
	f.Printer = cmd.Name()
	f.Files = paths
	f.preds = []string{f.values}
	f.Threshold = &f.threshold
	if err := checkNoneEmpty(cmd); err != nil {
		return err
	}
	if err := f.splitInto(cmd, &f.Request.Request); err != nil {
		return err
	}
	if err := f.Check(); err != nil {
		return err
	}
	if err := checkOutputs(cmd.Context(), append(paths, f.dictionary), f.out); err != nil {
		return err
	}
	if err := f.readDictionary(cmd.Context()); err != nil {
		return failure{err}
	}
	write := func(w io.Writer) error { return f.Print(cmd.Context(), w, f.FileRows(cmd.Context())) }
	if f.out == "" {
		return failed(write(cmd.OutOrStdout()))
	}
	return failed(replace.File(cmd.Context(), f.out, write))
}

func (f *showFlags) readDictionary(ctx context.Context) error {
	if f.dictionary == "" {
		return nil
	}
	text, err := storage.ReadFile(ctx, f.dictionary)
	if err != nil {
		return err
	}
	text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return err
	}
	f.Dictionary = []string{}
	for line := range strings.Lines(string(text)) {
		f.Dictionary = append(f.Dictionary, strings.TrimRight(line, "\r\n"))
	}
	return nil
}
