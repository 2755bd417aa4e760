package job

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/arrow"
	"github.com/assay-eval/assay/internal/batch"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/gpu"
	"github.com/assay-eval/assay/internal/table"
	"github.com/assay-eval/assay/source"
)

// A Frame is named columns in the caller's memory.
type Frame struct {
	Fields  []Field
	Records []*arrow.Record
	// First is the number of the first row in a stream of frames, from 1, or else 0.
	First int64
}

// A Field is one column, or the elements of a list. One that is not read may be absent.
type Field struct {
	Name    string
	Columns []column.Column
	Matrix  *Matrix       // in place of Columns, until they are needed
	Unit    time.Duration // if the values count these since 1970
}

// Rows returns the frame as one batch.
func (f *Frame) Rows() Rows {
	asGiven := func(c source.Options) (assay.Batch, error) {
		b, shape, err := f.batch(&c)
		if err != nil {
			return b, err
		}
		if c.Shape != nil {
			c.Shape(shape.Labels, shape.Preds)
		}
		return b, nil
	}
	return Rows{
		Whole:   true,
		frame:   f,
		source:  frameSource{f, dataName},
		Again:   func() bool { return true },
		AsGiven: asGiven,
		Read: func(ctx context.Context, c source.Options, add func(assay.Batch) error) error {
			if err := f.fetch(ctx); err != nil {
				return err
			}
			b, err := asGiven(c)
			if err != nil {
				return err
			}
			return add(b)
		},
	}
}

// fetch brings the columns that are on a GPU to the host.
func (f *Frame) fetch(ctx context.Context) (err error) {
	for _, field := range f.Fields {
		for i, c := range field.Columns {
			if c.Kind != column.Remote {
				continue
			}
			c.Name = field.Name
			field.Columns[i], err = gpu.Fetch(ctx, c)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// find returns a wanted column, or its elements.
func (f *Frame) find(names []string, want table.Want) ([]column.Column, error) {
	i, err := table.Find(names, want)
	if err != nil {
		return nil, err
	}
	if i < len(f.Fields) {
		return f.Fields[i].as(want.Use), nil
	}
	i -= len(f.Fields)
	records := f.Records
	for i >= len(records[0].Names) {
		i -= len(records[0].Names)
		records = records[1:]
	}
	return records[0].Columns(i, want.Use, max(f.First, 1))
}

// as returns the field's columns, with times in the form that a use needs.
func (f Field) as(use table.Use) []column.Column {
	if f.Unit == 0 {
		return f.Columns
	}
	times := table.Times(f.Columns[0], f.Unit, use, new(column.Scratch))
	return append([]column.Column{times}, f.Columns[1:]...)
}

// outline returns the names of the columns, and the rows of the longest. Any matrices must have been turned.
func (f *Frame) outline() (names []string, rows int) {
	for _, field := range f.Fields {
		names = append(names, field.Name)
		rows = max(rows, field.Columns[0].Len())
	}
	for _, r := range f.Records {
		names = append(names, r.Names...)
		rows = max(rows, r.Len)
	}
	return names, rows
}

func (f *Frame) batch(c *source.Options) (assay.Batch, batch.Shape, error) {
	f.turnMatrices(new(column.Scratch))
	names, rows := f.outline()
	roles := batch.Names{
		Label: c.Label, Pred: c.Pred,
		Weight: c.Weight, Group: c.Group, Shows: c.Shows,
		Columns: c.Columns, Numbers: c.Numbers, Lists: c.Lists, OfRows: c.OfRows,
	}
	b, shape, err := batch.Build(roles.Wants(), func(want table.Want) ([]column.Column, error) {
		columns, err := f.find(names, want)
		if len(columns) > 1 && !batch.TakesLists(want) {
			return nil, fmt.Errorf("column %q has %d values in each row, which only labels and scores may; give one", want.Name, len(columns))
		}
		return columns, err
	})
	if err != nil {
		return b, shape, err
	}
	b.Position.Row = f.First
	if b.Len() == 0 { // The rows must be counted even if no column is read.
		b.Keep = slices.Repeat([]bool{true}, rows)
	}
	if c.InOrder { // Steps are cut from the batch before it is checked.
		err = sameLengths(&b)
	}
	return b, shape, err
}

func sameLengths(b *assay.Batch) error {
	for _, c := range slices.Concat([]assay.Column{b.Label, b.Weight, b.Group, b.Shows}, b.Labels, b.Pred, b.Columns) {
		if err := column.Unwrap(c).CheckLen(b.Len()); err != nil {
			return err
		}
	}
	return nil
}
