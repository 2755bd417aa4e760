package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/inspect"
	"github.com/assay-eval/assay/source"
)

// A Show is the flags of assay show. Pred is the columns to print.
type Show struct {
	Request
	Printer     string   `json:"printer"`
	Subgroup    string   `json:"subgroup"`
	K           int      `json:"k"`
	Threshold   *float64 `json:"threshold"`
	WrongOnly   bool     `json:"wrong_only"`
	ID          string   `json:"id"`
	Probability string   `json:"probability"`
	Dictionary  []string `json:"dictionary"`
	NoSpace     bool     `json:"no_space"`
}

var printers = map[string]func(io.Writer, inspect.Rows, inspect.Options) error{
	"values": inspect.Values, "gradients": inspect.Gradients, "top": inspect.Top, "frames": inspect.Frames, "errors": inspect.Errors, "text": inspect.Text,
}

// Check refuses flags that do not go together.
func (s *Show) Check() error {
	switch {
	case printers[s.Printer] == nil:
		return fmt.Errorf("there is no printer %q; choose from values, gradients, top, frames, errors and text", s.Printer)
	case len(s.models()) != 1 || len(s.models()[0].Columns) == 0:
		return errors.New("a printer takes the columns of one model; name just those")
	case (s.Printer == "top" || s.Printer == "frames") && s.K < 1:
		return fmt.Errorf("-k cannot be %d; give 1 or more", s.K)
	case cmp.Or(s.Subgroup, s.Probability) != "" && s.Group == "":
		return errors.New("sub-sequences and beams lie within sequences; add --group")
	}
	return nil
}

// Print runs the printer, once Check has passed.
func (s *Show) Print(ctx context.Context, w io.Writer, rows Rows) error {
	opt := inspect.Options{
		Subgroup:    s.Subgroup,
		K:           s.K,
		Threshold:   s.Threshold,
		WrongOnly:   s.WrongOnly,
		ID:          s.ID,
		Probability: s.Probability,
		Dictionary:  s.Dictionary,
		NoSpace:     s.NoSpace,
		Config:      assay.Config{Positive: s.Positive, Classes: s.Classes, LabelColumns: len(s.Label)},
	}
	columns := s.Columns(&opt.Config)
	model := s.models()[0]
	columns.InOrder = true
	if s.Printer != "errors" {
		columns.Label = nil
	} else {
		s.Shape(&opt.Config, []int{len(s.Label)}, nil)
	}
	asWritten := slices.Contains([]string{"values", "gradients", "text"}, s.Printer) // so that ids keep every digit
	if asWritten {
		columns.Columns, columns.Pred = columns.Pred, nil
	}
	columns.Columns = append(columns.Columns, s.Subgroup, s.ID, s.Probability)
	return printers[s.Printer](w, func(add func(assay.Batch) error) error { return readShown(ctx, rows, columns, asWritten, model, add) }, opt)
}

func readShown(ctx context.Context, rows Rows, columns source.Options, asWritten bool, model Model, add func(assay.Batch) error) error {
	return rows.Read(ctx, columns, func(b assay.Batch) error {
		if asWritten {
			b.Pred = b.Columns[:len(model.Columns)]
		}
		return add(b)
	})
}
