package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/inspect"
	"github.com/assay-eval/assay/source"
)

type showFlags struct {
	opt                    inspect.Options
	columns                source.Options
	values, label, classes string
	dictionary, out        string
	format                 choice
	threshold              float64
}

func newShow() *cobra.Command {
	show := &cobra.Command{Use: "show", Short: "Print rows, as Paddle's debugging printers do"}
	requireSubcommand(show)
	add := func(name, short, flag, usage string, printer func(io.Writer, inspect.Rows, inspect.Options) error) (*cobra.Command, *showFlags) {
		f := new(showFlags)
		cmd := &cobra.Command{Use: name + " FILE...", Short: short, Args: needFiles,
			RunE: func(cmd *cobra.Command, paths []string) error { return f.run(cmd, paths, printer) }}
		cmd.Flags().SortFlags = false
		cmd.Flags().StringVar(&f.values, flag, "pred", usage)
		if name != "top" {
			cmd.Flags().StringVar(&f.columns.Group, "group", "", "the `COLUMN` whose adjacent equal values mark a sequence")
		}
		if flag == "columns" {
			cmd.Flags().StringVar(&f.values, "pred", "pred", "the same as --columns")
			cmd.Flags().StringVar(&f.opt.Subgroup, "subgroup", "", "the `COLUMN` that marks sub-sequences")
			cmd.MarkFlagsMutuallyExclusive("columns", "pred")
		}
		addChoice(cmd, &f.format, "input-format", "the files' format (default by their names and first bytes)", source.Formats()...)
		cmd.Flags().BoolVar(&f.columns.NoHeader, "no-header", false, "the first line is a row, and columns count from 0")
		show.AddCommand(cmd)
		return cmd, f
	}
	const columns, scores = "the `COLUMNS` to print, separated by commas", "the `COLUMNS` of the scores, one per class"
	add("values", "Print columns as a matrix, and where sequences start", "columns", columns, inspect.Values)
	add("gradients", "Print a gradient matrix, and where sequences start", "columns", columns, inspect.Gradients)

	cmd, f := add("top", "Print each row's best classes", "pred", scores, inspect.Top)
	cmd.Flags().IntVarP(&f.opt.K, "k", "k", 1, "how many classes")
	cmd, f = add("frames", "Print each sequence's best positions", "pred", "the `COLUMN` of the scores", inspect.Frames)
	cmd.Flags().IntVarP(&f.opt.K, "k", "k", 1, "how many positions")

	cmd, f = add("errors", "Print each row's classification error times its weight", "pred", scores, inspect.Errors)
	cmd.Flags().StringVar(&f.label, "label", "label", labelUsage)
	cmd.Flags().StringVar(&f.columns.Weight, "weight", "", weightUsage)
	cmd.Flags().StringVar(&f.opt.Config.Positive, "positive", "", positiveUsage)
	cmd.Flags().StringVar(&f.classes, "classes", "", classesUsage)
	cmd.Flags().Float64Var(&f.threshold, "threshold", 0.5, "the least score that predicts a class, for one score column or several labels")
	cmd.Flags().BoolVar(&f.opt.WrongOnly, "wrong-only", false, "leave out the rows that are right")

	cmd, f = add("text", "Print token ids as words", "columns", "the `COLUMNS` of token ids, separated by commas", inspect.Text)
	cmd.Flags().StringVar(&f.opt.ID, "id", "", "the `COLUMN` of each sequence's id (default its index)")
	cmd.Flags().StringVar(&f.opt.Probability, "probability", "", "read beam search output, with each candidate's probability in this `COLUMN`")
	cmd.Flags().StringVar(&f.dictionary, "dict", "", "a `FILE` with the word of token 0, 1 and so on, one to a line")
	cmd.Flags().BoolVar(&f.opt.NoSpace, "no-space", false, "put no space before each token")
	cmd.Flags().StringVar(&f.out, "out", "", "write to this `FILE`, whole or not at all")
	return show
}

func (f *showFlags) run(cmd *cobra.Command, paths []string, printer func(io.Writer, inspect.Rows, inspect.Options) error) error {
	if err := cmp.Or(checkFlags(cmd), f.settle(cmd), checkOutputs(append(paths, f.dictionary), f.out)); err != nil {
		return err
	}
	if err := f.readDictionary(); err != nil {
		return failure{err}
	}
	rows := func(add func(assay.Batch) error) error { return source.Read(cmd.Context(), paths, f.columns, add) }
	if f.columns.Pred == nil { // They were read as written, so that ids keep every digit.
		rows = func(add func(assay.Batch) error) error {
			return source.Read(cmd.Context(), paths, f.columns, func(b assay.Batch) error {
				b.Pred = b.Columns[:strings.Count(f.values, ",")+1]
				return add(b)
			})
		}
	}
	if f.out == "" {
		return failed(printer(cmd.OutOrStdout(), rows, f.opt))
	}
	return failed(writeFile(f.out, func(w io.Writer) error { return printer(w, rows, f.opt) }))
}

func (f *showFlags) settle(cmd *cobra.Command) error {
	values, err := splitNames("pred", f.values)
	if f.columns.InOrder, f.columns.Format = true, f.format.value; cmd.Flag("columns") != nil {
		f.columns.Columns = append(f.columns.Columns, values...)
	} else {
		f.columns.Pred = values
	}
	f.columns.Columns = append(f.columns.Columns, f.opt.Subgroup, f.opt.ID, f.opt.Probability)
	switch {
	case err != nil:
	case cmd.Flag("k") != nil && f.opt.K < 1:
		err = fmt.Errorf("-k cannot be %d; give 1 or more", f.opt.K)
	case cmp.Or(f.opt.Subgroup, f.opt.Probability) != "" && f.columns.Group == "":
		err = errors.New("sub-sequences and beams lie within sequences; add --group")
	case cmd.Flag("label") != nil:
		f.opt.Threshold = &f.threshold
		f.opt.Config.Models = []assay.Model{{Name: f.values, Columns: len(values)}}
		if err = settleLabels(&f.opt.Config, &f.columns, f.label, f.classes); f.classes == "" {
			f.opt.Config.Classes = defaultClasses(f.opt.Config, values)
		}
	}
	return err
}

func (f *showFlags) readDictionary() error {
	if f.dictionary == "" {
		return nil
	}
	text, err := os.ReadFile(f.dictionary)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	f.opt.Dictionary = []string{}
	for line := range strings.Lines(string(text)) {
		f.opt.Dictionary = append(f.opt.Dictionary, strings.TrimRight(line, "\r\n"))
	}
	return err
}
