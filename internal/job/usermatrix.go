package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/batch"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/table"
	"github.com/assay-eval/assay/source"
)

// A userMatrix is rows that are users, with a score for every item. The frame has a matrix for each model, and any columns of the users.
// The request's tables "relevant" and "exclude" are sparse matrices, and "items" has any columns of the items.
type userMatrix struct {
	request *Request
	frame   *Frame
}

// A sparse matrix lies by rows.
type sparse struct {
	starts, items []int64
	grades        []float64
}

func (s sparse) row(user int) (from, to int64) {
	if s.starts == nil {
		return 0, 0
	}
	return s.starts[user], s.starts[user+1]
}

var errMalformedMatrix = Misused(errors.New("the matrices do not fit each other; give each a row for every user and a column for every item"))

// sparseOf takes the fields starts, items and grades, in that order. f may be nil.
func sparseOf(f *Frame, users, items int) (s sparse, err error) {
	if f == nil {
		return s, nil
	}
	var kinds []column.Kind
	for _, field := range f.Fields {
		for _, c := range field.Columns {
			kinds = append(kinds, c.Kind)
		}
	}
	if len(f.Fields) != 3 || !slices.Equal(kinds, []column.Kind{column.Int64, column.Int64, column.Float64}) {
		return s, errMalformedMatrix
	}
	s = sparse{column.As[int64](f.Fields[0].Columns[0]), column.As[int64](f.Fields[1].Columns[0]), column.As[float64](f.Fields[2].Columns[0])}
	rowsFit := len(s.starts) == users+1 && slices.IsSorted(s.starts) && s.starts[0] >= 0 && s.starts[users] <= int64(min(len(s.items), len(s.grades)))
	if !rowsFit || slices.ContainsFunc(s.items, func(item int64) bool { return item < 0 || item >= int64(items) }) {
		return s, errMalformedMatrix
	}
	return s, nil
}

// A matrixReading is what all workers share.
type matrixReading struct {
	source.Options
	depth, users, items int
	models              []Model
	scores              []*Matrix // by model
	relevant, exclude   sparse
	ofUsers             assay.Batch
	ofItems             []assay.Column
	leftOut, overlaps   atomic.Int64
}

func (u userMatrix) prepare(c source.Options) (m *matrixReading, err error) {
	m = &matrixReading{Options: c, depth: cmp.Or(c.Depth, math.MaxInt), models: u.request.Models()}
	others := Frame{Records: u.frame.Records}
	for _, field := range u.frame.Fields {
		if field.Matrix == nil {
			others.Fields = append(others.Fields, field)
			continue
		}
		m.scores = append(m.scores, field.Matrix)
		m.users, m.items = field.Matrix.rows(), field.Matrix.Width
	}
	unlike := func(s *Matrix) bool { return s.rows() != m.users || s.Width != m.items }
	if len(m.scores) != len(m.models) || slices.ContainsFunc(m.scores, unlike) {
		return nil, errMalformedMatrix
	}
	m.relevant, err = sparseOf(u.request.Tables["relevant"], m.users, m.items)
	if err != nil {
		return nil, err
	}
	m.exclude, err = sparseOf(u.request.Tables["exclude"], m.users, m.items)
	if err != nil {
		return nil, err
	}
	m.ofUsers, _, err = others.batch(&source.Options{Group: c.Group, Weight: c.Weight, Columns: c.Columns})
	if err != nil {
		return nil, err
	}
	if m.ofUsers.Len() != m.users || sameLengths(&m.ofUsers) != nil {
		return nil, Misused(fmt.Errorf("the scores have %d rows, and a column of the users has not; give one value for each user", m.users))
	}
	return m, m.takeItemColumns(u.request.Tables["items"])
}

// takeItemColumns gives each of OfRows the values that a frame has, or else the items' numbers. f may be nil.
func (m *matrixReading) takeItemColumns(f *Frame) error {
	for _, name := range m.OfRows {
		values := column.Column{}
		if f != nil && len(f.Fields) == 1 && f.Fields[0].Name == name && f.Fields[0].Matrix == nil {
			values = f.Fields[0].Columns[0]
		}
		if values.Kind == column.None && name != "doc" || values.CheckLen(m.items) != nil {
			return Misused(fmt.Errorf("%s needs a value for each of the %d items; give an array of that length", name, m.items))
		}
		m.ofItems = append(m.ofItems, batch.Named(values, name))
	}
	return nil
}

// read gives the top of each user's list as rows, with the relevant items below it as rows that were not retrieved.
func (u userMatrix) read(ctx context.Context, c source.Options, add func(assay.Batch) error) error {
	m, err := u.prepare(c)
	if err != nil {
		return err
	}
	if c.Shape != nil {
		c.Shape([]int{1}, []int{m.items})
	}
	const cellsInTask = 1 << 22
	step := max(min(cellsInTask/m.items, table.BlockLen/min(m.depth, m.items)), 1)
	tasks := (m.users-1)/step + 1
	workers := make([]listMaker, parallel.Threads(c.Threads))
	give := func(worker, task int) error {
		from := task % tasks * step
		b, err := workers[worker].batch(m, task/tasks, from, min(from+step, m.users))
		if err != nil {
			return err
		}
		b.Position = assay.Position{Order: task, Row: 1}
		return workers[worker].blameUser(add(b))
	}
	if err := give(0, 0); err != nil {
		return err
	}
	err = parallel.For(ctx, len(workers), tasks*len(m.models)-1, func(worker, i int) error { return give(worker, i+1) })
	m.tell()
	return err
}

func (m *matrixReading) tell() {
	if m.Notice == nil {
		return
	}
	if n := m.overlaps.Load() / int64(len(m.models)); n > 0 {
		m.Notice(fmt.Sprintf("%d held-out items are also excluded, and so count as neither", n))
	}
	if n := m.leftOut.Load() / int64(len(m.models)); n > 0 {
		m.Notice(fmt.Sprintf("left out %d users who have nothing held out", n))
	}
}
