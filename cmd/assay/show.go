package main

import (
	"cmp"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/assay-eval/assay/internal/job"
	"github.com/assay-eval/assay/internal/replace"
	"github.com/assay-eval/assay/source"
)

type showFlags struct {
	job.Show
	columnFlags
	values, dictionary, out string
	threshold               float64
}

func newShow() *cobra.Command {
	show := &cobra.Command{Use: "show", Short: "Print rows, as Paddle's debugging printers do"}
	requireSubcommand(show)
	add := func(name, short, flag, usage string) (*cobra.Command, *showFlags) {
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
		addChoice(cmd, &f.InputFormat, "input-format", "the files' `FORMAT`: %s (default by their names and first bytes)", source.Formats()...)
		cmd.Flags().BoolVar(&f.NoHeader, "no-header", false, "the first line is a row, and columns count from 0")
		show.AddCommand(cmd)
		return cmd, f
	}
	const columns, scores = "the `COLUMNS` to print, separated by commas", "the `COLUMNS` of the scores, one per class"
	add("values", "Print columns as a matrix, and where sequences start", "columns", columns)
	add("gradients", "Print a gradient matrix, and where sequences start", "columns", columns)

	cmd, f := add("top", "Print each row's best classes", "pred", scores)
	cmd.Flags().IntVarP(&f.K, "k", "k", 1, "how many classes")
	cmd, f = add("frames", "Print each sequence's best positions", "pred", "the `COLUMN` of the scores")
	cmd.Flags().IntVarP(&f.K, "k", "k", 1, "how many positions")

	cmd, f = add("errors", "Print each row's classification error times its weight", "pred", scores)
	cmd.Flags().StringVar(&f.label, "label", "label", labelUsage)
	cmd.Flags().StringVar(&f.Weight, "weight", "", weightUsage)
	cmd.Flags().StringVar(&f.Positive, "positive", "", positiveUsage)
	cmd.Flags().StringVar(&f.classes, "classes", "", classesUsage)
	cmd.Flags().Float64Var(&f.threshold, "threshold", 0.5, "the least score that predicts a class, for one score column or several labels")
	cmd.Flags().BoolVar(&f.WrongOnly, "wrong-only", false, "leave out the rows that are right")

	cmd, f = add("text", "Print token ids as words", "columns", "the `COLUMNS` of token ids, separated by commas")
	cmd.Flags().StringVar(&f.ID, "id", "", "the `COLUMN` of each sequence's id (default its index)")
	cmd.Flags().StringVar(&f.Probability, "probability", "", "read beam search output, with each candidate's probability in this `COLUMN`")
	cmd.Flags().StringVar(&f.dictionary, "dict", "", "a `FILE` with the word of token 0, 1 and so on, one to a line")
	cmd.Flags().BoolVar(&f.NoSpace, "no-space", false, "put no space before each token")
	cmd.Flags().StringVar(&f.out, "out", "", "write to this `FILE`, whole or not at all")
	for _, printer := range show.Commands() {
		watchRepeats(printer)
	}
	return show
}

func (f *showFlags) run(cmd *cobra.Command, paths []string) error {
	printRepeats(cmd)
	f.Printer, f.Files, f.preds, f.Threshold = cmd.Name(), paths, []string{f.values}, &f.threshold
	err := cmp.Or(checkFlags(cmd), f.settle(cmd, &f.Request), f.Check(), checkOutputs(append(paths, f.dictionary), f.out))
	if err != nil {
		return err
	}
	if err := f.readDictionary(); err != nil {
		return failure{err}
	}
	write := func(w io.Writer) error { return f.Print(cmd.Context(), w, f.FileRows()) }
	if f.out == "" {
		return failed(write(cmd.OutOrStdout()))
	}
	return failed(replace.File(f.out, write))
}

func (f *showFlags) readDictionary() error {
	if f.dictionary == "" {
		return nil
	}
	text, err := os.ReadFile(f.dictionary)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	f.Dictionary = []string{}
	for line := range strings.Lines(string(text)) {
		f.Dictionary = append(f.Dictionary, strings.TrimRight(line, "\r\n"))
	}
	return err
}
