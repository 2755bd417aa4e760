package job

import (
	"errors"
	"fmt"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/batch"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/park"
	"github.com/assay-eval/assay/internal/topk"
)

// A listMaker is one worker's memory for turning users into rows.
type listMaker struct {
	narrow topk.Finder[float32]
	wide   topk.Finder[float64]
	// These are by item, and are clear between users.
	excluded []bool
	grades   []float64

	users, items   []uint32
	labels, scores []float64
	judgements     []assay.Judgement
	scratch        column.Scratch
}

func (l *listMaker) batch(m *matrixReading, model, from, to int) (assay.Batch, error) {
	if l.excluded == nil {
		l.excluded = make([]bool, m.items)
		l.grades = make([]float64, m.items)
	}
	l.users, l.items, l.labels, l.scores, l.judgements = l.users[:0], l.items[:0], l.labels[:0], l.scores[:0], l.judgements[:0]
	for user := from; user < to; user++ {
		if err := l.addUser(m, model, user); err != nil {
			return assay.Batch{}, err
		}
	}
	l.scratch.Reset()
	b := park.Picked(m.ofUsers, l.users, &l.scratch)
	b.Keep = nil
	b.Label = assay.Col(l.labels).Named("relevant")
	b.Pred = []assay.Column{assay.Col(l.scores).Named(m.models[model].Name)}
	b.Judgements = l.judgements
	b.DocOrder = l.items
	for _, c := range m.ofItems {
		given := column.Unwrap(c)
		values := column.Of(l.items)
		if given.Kind != column.None {
			values = l.scratch.Pick(given, l.items)
		}
		b.Columns = append(b.Columns, batch.Named(values, given.Name))
	}
	if len(m.models) > 1 {
		b = ofRun(b, model)
	}
	return b, nil
}

func (l *listMaker) addUser(m *matrixReading, model, user int) error {
	l.mark(m.exclude, user, true)
	defer l.mark(m.exclude, user, false)
	from, to := m.relevant.row(user)
	held := 0
	for k := from; k < to; k++ {
		if item := m.relevant.items[k]; !l.excluded[item] {
			l.grades[item] = m.relevant.grades[k]
			held++
		}
	}
	m.overlaps.Add(to - from - int64(held))
	if held == 0 {
		m.leftOut.Add(1)
		return nil
	}
	row := m.scores[model].Cells.Slice(user*m.items, (user+1)*m.items)
	top, bad := l.top(row, m.depth)
	if bad >= 0 {
		return &assay.InputError{Row: int64(user + 1), Column: m.models[model].Name, Problem: fmt.Sprintf("the score of item %d is NaN; correct it, or exclude the item", bad)}
	}
	for _, item := range top {
		l.addRow(user, item, row.Float(int(item)), assay.Judged)
	}
	for _, item := range m.relevant.items[from:to] {
		if l.grades[item] != 0 {
			l.addRow(user, uint32(item), 0.5, assay.Unretrieved)
		}
	}
	return nil
}

func (l *listMaker) top(row column.Column, depth int) (items []uint32, bad int) {
	if row.Kind == column.Float32 {
		return l.narrow.Find(column.As[float32](row), depth, l.excluded)
	}
	return l.wide.Find(column.As[float64](row), depth, l.excluded)
}

func (l *listMaker) mark(s sparse, user int, excluded bool) {
	from, to := s.row(user)
	for _, item := range s.items[from:to] {
		l.excluded[item] = excluded
	}
}

// addRow uses up the item's grade.
func (l *listMaker) addRow(user int, item uint32, score float64, judgement assay.Judgement) {
	l.users = append(l.users, uint32(user))
	l.items = append(l.items, item)
	l.labels = append(l.labels, l.grades[item])
	l.scores = append(l.scores, score)
	l.judgements = append(l.judgements, judgement)
	l.grades[item] = 0
}

// blameUser turns the refusal of one of the last batch's rows into one of its user.
func (l *listMaker) blameUser(err error) error {
	var bad *assay.InputError
	if errors.As(err, &bad) && bad.Row >= 1 && bad.Row <= int64(len(l.users)) {
		bad.Problem = fmt.Sprintf("for item %d, %s", l.items[bad.Row-1], bad.Problem)
		bad.Row = int64(l.users[bad.Row-1]) + 1
	}
	return err
}
