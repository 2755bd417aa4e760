package state

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
)

// Uploaded names the columns of the tables that states make on a device.
var Uploaded = Query{Label: 0, Score: 1, Weight: 2, Group: 3}

// A stage gathers rows into transfers that are worth their cost. It keeps its first error.
type stage struct {
	table   DeviceTable
	columns []column.Column // their kinds
	values  [4][]float64
	memory  column.Scratch
	err     error
}

func uploadedKinds(smallLabels, narrow, weighted, grouped bool) []column.Column {
	either := func(is bool, then, otherwise column.Kind) column.Column {
		if is {
			return column.Column{Kind: then}
		}
		return column.Column{Kind: otherwise}
	}
	return []column.Column{either(smallLabels, column.Uint8, column.Float64), either(narrow, column.Float32, column.Float64),
		either(weighted, column.Float64, column.None), either(grouped, column.Uint32, column.None)}
}

// add takes some rows of one group. If label is nil, all have the given class.
func (s *stage) add(label []float64, class uint32, score, weight []float64, group uint32) {
	for i, v := range score {
		y := float64(class)
		if label != nil {
			y = label[i]
		}
		for c, x := range [...]float64{y, v, weightAt(weight, i), float64(group)} {
			s.values[c] = append(s.values[c], x)
		}
		if len(s.values[0]) == 1<<16 {
			s.flush()
		}
	}
}

func (s *stage) flush() {
	s.memory.Reset()
	columns := make([]column.Column, len(s.columns))
	for i, values := range s.values {
		s.values[i] = values[:0]
		switch s.columns[i].Kind {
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

// Upload gives use the rows as a table on a device, unless there are none.
func (s *Scores) Upload(ctx context.Context, means Means, d Device, use func(DeviceTable) error) (err error) {
	s.flush(&Work{Store: means.Store})
	rows := 0
	narrow := true
	weighted := false
	for _, run := range s.runs {
		rows += run.n
		narrow = narrow && !run.isWide
		weighted = weighted || run.weighted
	}
	out := stage{columns: uploadedKinds(true, narrow, weighted, false)}
	if rows == 0 {
		return nil
	} else if out.table, err = d.Open(ctx, rows, out.columns); err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, out.table.Close()) }()
	var c cutter
	for _, run := range s.runs {
		for i := 0; i < len(run.dir) && out.err == nil; i++ {
			one := c.load(run.slice(run.dir.bounds(i)))
			cell := run.dir[i].cell
			out.add(nil, cell&1, c.widen(one, cell>>1), one.weight, 0)
		}
	}
	out.flush()
	if out.err != nil || c.err != nil {
		return cmp.Or(c.err, out.err)
	}
	return use(out.table)
}

// Upload is that of Scores, for one score column. Groups are numbered here, since ids may be text.
func (g *Groups) Upload(ctx context.Context, means Means, d Device, score int, use func(DeviceTable) error) (err error) {
	rows := 0
	small := true
	narrow := true
	weighted := false
	for _, run := range g.runs {
		for i := range run.dir {
			n, _ := run.size(i)
			rows += n
		}
		small = small && run.columns[labelColumn].Kind == column.Uint8
		narrow = narrow && run.columns[firstScoreColumn+score].Kind == column.Float32
		weighted = weighted || run.columns[weightColumn].Kind != column.None
		if run.columns[marksColumn].Kind != column.None {
			return errors.New("it lacks judgements and document ids (--qrels, --doc)")
		}
	}
	if rows == 0 {
		return nil
	}
	kinds := uploadedKinds(small, narrow, weighted, true)
	table, err := d.Open(ctx, rows, kinds)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, table.Close()) }()
	stages := make([]stage, means.Threads)
	for i := range stages {
		stages[i].table, stages[i].columns = table, kinds
	}
	var numbered atomic.Uint32
	err = g.Walk(ctx, means, Visit{
		First: score,
		Depth: make([]int, score+1),
		Group: func(worker, _ int, group *Group) {
			id := numbered.Add(1)
			group.Parts(func(part *Group) { stages[worker].add(part.Label, 0, part.Score, part.Weight, id) })
		},
	})
	for i := range stages {
		stages[i].flush()
		err = cmp.Or(err, stages[i].err)
	}
	if err != nil {
		return err
	}
	return use(table)
}
