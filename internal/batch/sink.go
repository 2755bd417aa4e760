package batch

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/table"
)

// A Sink takes the batches of one input, which must all have the shape of the first. Many goroutines may use it.
type Sink struct {
	Add func(assay.Batch) error
	// Shape, if set, is told the shape before the first batch is added.
	Shape func(labels, preds []int)

	once  sync.Once
	first Shape
}

// A Blame rewrites the refusal of a batch's row i, if the value came from another file.
type Blame func(bad *assay.InputError, i int)

// Deliver adds a batch that was made from block, and gives a refusal the row's number in the file. blame may be nil.
func (s *Sink) Deliver(b assay.Batch, shape Shape, block *table.Block, blame Blame) error {
	if err := s.checkShape(shape, b.Position.File, block.Row); err != nil {
		return err
	}
	err := s.Add(b)
	var bad *assay.InputError
	if !errors.As(err, &bad) {
		return err
	}
	i := bad.Row - block.Row
	if i < 0 || i >= int64(block.Len) {
		return err
	}
	bad.Row = block.RowNumber(int(i))
	if blame != nil {
		blame(bad, int(i))
	}
	return err
}

func (s *Sink) checkShape(shape Shape, file string, row int64) error {
	s.once.Do(func() {
		s.first = shape
		if s.Shape != nil {
			s.Shape(shape.Labels, shape.Preds)
		}
	})
	if slices.Equal(shape.Labels, s.first.Labels) && slices.Equal(shape.Preds, s.first.Preds) {
		return nil
	}
	problem := fmt.Sprintf("the labels and scores have [%v %v] elements from this row on, and [%v %v] before; give each row one for every class",
		shape.Labels, shape.Preds, s.first.Labels, s.first.Preds)
	return &assay.InputError{File: file, Row: row, Problem: problem}
}
