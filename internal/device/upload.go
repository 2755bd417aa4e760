package device

import (
	"cmp"
	"context"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/state"
)

// Uploaded names the columns of the tables that states make on a device.
var Uploaded = Query{Label: 0, Score: 1, Weight: 2, Group: 3}

// A Stage gathers rows into transfers that are worth their cost. It keeps its first error.
type Stage struct {
	table  Table
	kinds  [4]column.Kind
	values [4][]float64
	memory column.Scratch
	err    error
}

// stagedRows make one transfer.
const stagedRows = 1 << 16

// A Layout says which types the rows of a state need.
type Layout struct{ SmallLabels, NarrowScores, Weighted, Grouped bool }

// NewStage returns one for a table that Upload made.
func NewStage(t Table, l Layout) *Stage { return &Stage{table: t, kinds: l.kinds()} }

// Upload makes a table of some rows, unless there are none. It has fill add them, and then gives the table to use.
func Upload(ctx context.Context, d Device, rows int, l Layout, fill, use func(Table) error) (err error) {
	if rows == 0 {
		return nil
	}
	var columns []column.Column
	for _, kind := range l.kinds() {
		columns = append(columns, column.Column{Kind: kind})
	}
	table, err := d.Open(ctx, rows, columns)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, table.Close()) }()
	if err := fill(table); err != nil {
		return err
	}
	return use(table)
}

func (l Layout) kinds() [4]column.Kind {
	kinds := [4]column.Kind{column.Float64, column.Float64, column.None, column.None}
	if l.SmallLabels {
		kinds[Uploaded.Label] = column.Uint8
	}
	if l.NarrowScores {
		kinds[Uploaded.Score] = column.Float32
	}
	if l.Weighted {
		kinds[Uploaded.Weight] = column.Float64
	}
	if l.Grouped {
		kinds[Uploaded.Group] = column.Uint32
	}
	return kinds
}

// Add takes some rows of one group. If label is nil, all have the given class.
func (s *Stage) Add(label []float64, class uint32, score, weight []float64, group uint32) {
	for i, v := range score {
		y := float64(class)
		if label != nil {
			y = label[i]
		}
		for c, x := range [...]float64{y, v, state.WeightAt(weight, i), float64(group)} {
			s.values[c] = append(s.values[c], x)
		}
		if len(s.values[0]) == stagedRows {
			s.transfer()
		}
	}
}

// Close transfers the last rows, and returns the first error.
func (s *Stage) Close() error {
	s.transfer()
	return s.err
}

func (s *Stage) transfer() {
	s.memory.Reset()
	columns := make([]column.Column, len(s.kinds))
	for i, values := range s.values {
		switch s.kinds[i] {
		case column.Uint8:
			columns[i] = converted[uint8](values, &s.memory)
		case column.Uint32:
			columns[i] = converted[uint32](values, &s.memory)
		case column.Float32:
			columns[i] = s.memory.Column(column.Float32, len(values))
			kernel.Narrow(column.As[float32](columns[i]), values)
		case column.Float64:
			columns[i] = column.Of(values)
		}
		s.values[i] = values[:0]
	}
	if s.err == nil {
		s.err = s.table.Append(columns)
	}
}

func converted[T uint8 | uint32](values []float64, s *column.Scratch) column.Column {
	out := column.Take[T](s, len(values))
	for i, v := range values {
		out[i] = T(v)
	}
	return column.Of(out)
}
