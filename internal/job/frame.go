package job

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/arrow"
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
	Unit    time.Duration // if the values count these since 1970
}

// Rows returns the frame as one batch.
func (f *Frame) Rows() Rows {
	asGiven := func(c source.Options) (assay.Batch, error) {
		b, labels, preds, err := f.batch(&c)
		if err == nil && c.Shape != nil {
			c.Shape(labels, preds)
		}
		return b, err
	}
	return Rows{
		Whole:   true,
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
		for i := 0; i < len(field.Columns) && err == nil; i++ {
			if c := field.Columns[i]; c.Kind == column.Remote {
				c.Name = field.Name
				field.Columns[i], err = gpu.Fetch(ctx, c)
			}
		}
	}
	return err
}

// StreamRows returns the rows of some records. next gives nil after the last.
func StreamRows(next func() (*arrow.Record, error)) Rows {
	return Rows{Again: func() bool { return false }, Read: func(ctx context.Context, c source.Options, add func(assay.Batch) error) error {
		var shape []int
		for f := (Frame{First: 1}); ctx.Err() == nil; {
			record, err := next()
			if record == nil {
				return err
			}
			f.Records = []*arrow.Record{record}
			b, labels, preds, err := f.batch(&c)
			switch {
			case err != nil || record.Len == 0:
			case f.First > 1 && !slices.Equal(shape, slices.Concat(labels, preds)):
				err = &assay.InputError{Row: f.First, Problem: "the lists have another length from this row on; give each row one element for every class"}
			default:
				shape = slices.Concat(labels, preds)
				if f.First == 1 && c.Shape != nil {
					c.Shape(labels, preds)
				}
				err = add(b)
			}
			record.Release()
			if err != nil {
				return err
			}
			f.First += int64(record.Len)
		}
		return ctx.Err()
	}}
}

// find returns a wanted column, or its elements.
func (f *Frame) find(names []string, want table.Want) ([]column.Column, error) {
	i, err := table.Find(names, want)
	if err != nil {
		return nil, err
	}
	if i < len(f.Fields) {
		columns := f.Fields[i].Columns
		if unit := f.Fields[i].Unit; unit != 0 {
			times := table.Times(columns[0], unit, want.Use)
			times.Missing = columns[0].Missing
			columns = columns[1:]
			return append([]column.Column{times}, columns...), nil
		}
		return columns, nil
	}
	i -= len(f.Fields)
	records := f.Records
	for ; i >= len(records[0].Names); records = records[1:] {
		i -= len(records[0].Names)
	}
	return records[0].Columns(i, want.Use, max(f.First, 1))
}

func (f *Frame) batch(c *source.Options) (b assay.Batch, labels, preds []int, err error) {
	var names []string
	rows := 0
	for _, field := range f.Fields {
		names = append(names, field.Name)
		rows = max(rows, field.Columns[0].Len())
	}
	for _, r := range f.Records {
		names = append(names, r.Names...)
		rows = max(rows, r.Len)
	}
	take := func(flag string, use table.Use, widths *[]int, wanted ...string) (list []assay.Column) {
		for _, name := range wanted {
			if name == "" || err != nil {
				continue
			}
			var columns []column.Column
			columns, err = f.find(names, table.Want{Name: name, Use: use, Flag: flag})
			if widths != nil {
				*widths = append(*widths, len(columns))
			} else if len(columns) > 1 {
				err = fmt.Errorf("column %q has %d values in each row, which only labels and scores may; give one", name, len(columns))
			}
			for i, own := range columns {
				own.Name = name
				if len(columns) > 1 {
					own.Name = fmt.Sprintf("%s[%d]", name, i)
				}
				list = append(list, assay.Column(column.Wrap(own)))
			}
		}
		return list
	}
	one := func(flag string, use table.Use, name string) (own assay.Column) {
		if list := take(flag, use, nil, name); len(list) > 0 {
			own = list[0]
		}
		return own
	}
	b.Labels, b.Pred = take("--label", table.Number, &labels, c.Label...), take("--pred", table.Number, &preds, c.Pred...)
	b.Weight, b.Group, b.Shows = one("--weight", table.Number, c.Weight), one("--group", table.ID, c.Group), one("--shows", table.Number, c.Shows)
	b.Columns = append(take("", table.ID, nil, c.Columns...), take("", table.Number, nil, c.Numbers...)...)
	if len(b.Labels) == 1 {
		b.Label, b.Labels = b.Labels[0], nil
	}
	b.Position.Row = f.First
	if b.Len() == 0 { // The rows must be counted even if no column is read.
		b.Keep = slices.Repeat([]bool{true}, rows)
	}
	if err == nil && c.InOrder { // Steps are cut from the batch before it is checked.
		err = sameLengths(&b)
	}
	return b, labels, preds, err
}

func sameLengths(b *assay.Batch) error {
	for _, c := range slices.Concat([]assay.Column{b.Label, b.Weight, b.Group, b.Shows}, b.Labels, b.Pred, b.Columns) {
		own := column.Unwrap(c)
		if own.Kind != column.None && own.Len() != b.Len() {
			return fmt.Errorf("column %q has %d rows and the longest %d; give columns of one length", own.Name, own.Len(), b.Len())
		}
	}
	return nil
}
