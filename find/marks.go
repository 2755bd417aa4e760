package find

import (
	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/plan"
)

// passing marks the rows of a batch that a filter keeps, in s.
func passing(f assay.Filter, b assay.Batch, s *column.Scratch) ([]bool, error) {
	var columns []column.Column
	for _, name := range f.Columns() {
		c, err := namedColumn(b, name)
		if err != nil {
			return nil, err
		}
		columns = append(columns, c)
	}
	said := column.Take[uint8](s, b.Len())
	clear(said)
	if fault := f.Test(columns, said, s); fault != nil {
		return nil, &assay.InputError{File: b.Position.File, Row: b.Position.Row + int64(fault.Row), Column: fault.Column, Problem: fault.Problem}
	}
	passed := column.Take[bool](s, len(said))
	for i, answer := range said {
		passed[i] = answer == plan.Yes
	}
	return passed, nil
}

// both unmarks the rows that keep does not mark. A nil keep marks all.
func both(marks, keep []bool) []bool {
	for i, kept := range keep {
		marks[i] = kernel.Bit(marks[i])&kernel.Bit(kept) != 0
	}
	return marks
}
