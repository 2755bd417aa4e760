package job

import (
	"context"
	"fmt"

	"github.com/assay-eval/assay/internal/arrow"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/table"
)

// A frameSource reads a frame as a file is read, for a join.
type frameSource struct {
	*Frame
	name string
}

// Scan implements table.Source.
func (s frameSource) Scan(ctx context.Context, wants []table.Want, threads int, deliver func(*table.Block) error) error {
	if err := s.fetch(ctx); err != nil {
		return err
	}
	s.turnMatrices(new(column.Scratch))
	names, rows := s.outline()
	if !s.isEven(rows) {
		return fmt.Errorf("%s: its columns differ in length; give columns of one length", s.name)
	}
	if s.Records != nil { // They share their dictionaries.
		threads = 1
	}
	var dictionaries arrow.Dictionaries
	defer dictionaries.Release()
	give := func(from int) error {
		piece := s.slice(from, min(from+table.BlockLen, rows))
		piece.First = int64(from + 1)
		for _, r := range piece.Records {
			r.Dictionaries = &dictionaries
			defer r.Release()
		}
		block := &table.Block{Len: min(table.BlockLen, rows-from), Row: piece.First}
		for _, want := range wants {
			columns, err := piece.find(names, want)
			if err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
			block.Columns = append(block.Columns, columns...)
			block.Widths = append(block.Widths, len(columns))
		}
		if block.Len == 0 {
			return nil
		}
		return deliver(block)
	}
	if err := give(0); err != nil {
		return err
	}
	return parallel.For(ctx, threads, (rows-1)/table.BlockLen, func(_, i int) error { return give((i + 1) * table.BlockLen) })
}

// A streamSource reads a stream of records so, once. It returns nil after the last.
type streamSource func() (*arrow.Record, error)

// Scan implements table.Source.
func (next streamSource) Scan(ctx context.Context, wants []table.Want, threads int, deliver func(*table.Block) error) error {
	var before int64
	renumbered := func(b *table.Block) error {
		b.Row += before
		return deliver(b)
	}
	for ctx.Err() == nil {
		record, err := next()
		if record == nil {
			return err
		}
		err = frameSource{&Frame{Records: []*arrow.Record{record}}, dataName}.Scan(ctx, wants, threads, renumbered)
		before += int64(record.Len)
		record.Release()
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (r *Request) sources() table.Sources {
	sources := table.Sources{}
	for name, frame := range r.Tables {
		sources[name] = frameSource{frame, name}
	}
	return sources
}
