// Package show runs the printer that a request names over the request's rows.
package show

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/inspect"
	"github.com/assay-eval/assay/internal/job"
	"github.com/assay-eval/assay/source"
)

// A Request is the flags of assay show. Pred is the columns to print.
type Request struct {
	job.Request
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
	"values":    inspect.Values,
	"gradients": inspect.Gradients,
	"top":       inspect.Top,
	"frames":    inspect.Frames,
	"errors":    inspect.Errors,
	"text":      inspect.Text,
}

// Check refuses flags that do not go together.
func (s *Request) Check() error {
	switch {
	case printers[s.Printer] == nil:
		return fmt.Errorf("there is no printer %q; choose from values, gradients, top, frames, errors and text", s.Printer)
	case len(s.Models()) != 1 || len(s.Models()[0].Columns) == 0:
		return errors.New("a printer takes the columns of one model; name just those")
	case (s.Printer == "top" || s.Printer == "frames") && s.K < 1:
		return fmt.Errorf("-k cannot be %d; give 1 or more", s.K)
	case (s.Subgroup != "" || s.Probability != "") && s.Group == "":
		return errors.New("sub-sequences and beams lie within sequences; add --group")
	}
	return nil
}

// Print runs the printer, once Check has passed.
func (s *Request) Print(ctx context.Context, w io.Writer, rows job.Rows) error {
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
	columns.InOrder = true
	if s.Printer == "errors" {
		s.Shape(&opt.Config, []int{len(s.Label)}, nil)
	} else {
		columns.Label = nil
	}
	return printers[s.Printer](w, s.batches(ctx, rows, columns), opt)
}

// batches returns the rows with the columns to print in Batch.Pred.
func (s *Request) batches(ctx context.Context, rows job.Rows, columns source.Options) inspect.Rows {
	// These printers do not read their columns as scores, so that ids keep every digit.
	asWritten := slices.Contains([]string{"values", "gradients", "text"}, s.Printer)
	if asWritten {
		columns.Columns = columns.Pred
		columns.Pred = nil
	}
	columns.Columns = append(columns.Columns, s.Subgroup, s.ID, s.Probability)
	printed := len(s.Models()[0].Columns)
	return func(add func(assay.Batch) error) error {
		return rows.Read(ctx, columns, func(b assay.Batch) error {
			if asWritten {
				b.Pred = b.Columns[:printed]
			}
			return add(b)
		})
	}
}
