package join

import (
	"context"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/batch"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/suggest"
	"github.com/assay-eval/assay/internal/table"
)

// queryColumns returns the columns that an unretrieved document takes from its query.
func queryColumns(b *assay.Batch) []assay.Column {
	return append([]assay.Column{b.Weight}, b.Columns...)
}

// queryValues returns the value of each of queryColumns, which all the query's rows must share. "" is missing.
func (j *runJoin) queryValues(q *query, names []string) ([]string, error) {
	values := make([]string, len(names))
	for k, name := range names {
		switch {
		case name != "" && len(q.retrieved) > 0:
			value, err := j.sharedValue(q, k, name)
			if err != nil {
				return nil, err
			}
			values[k] = value
		case k == 0: // the weight
			values[k] = "1"
		case name == j.Names.Group:
			values[k] = q.id
		}
	}
	return values, nil
}

// sharedValue returns what the rows of a query hold in the k-th of queryColumns.
func (j *runJoin) sharedValue(q *query, k int, name string) (string, error) {
	shared := ""
	for n, d := range q.retrieved {
		at := blockOf(j.run, d.row)
		i := d.row - j.run[at].first
		value := textAt(column.Unwrap(queryColumns(&j.batches[at])[k]), i)
		if n > 0 && value != shared {
			return "", j.run[at].refuse(i, name, "the value varies within query "+suggest.Quote(q.id)+
				", so a judged document that was not retrieved has none; with --qrels, weigh, filter and slice only by whole queries")
		}
		shared = value
	}
	return shared, nil
}

// standIn is a score that every metric accepts.
const standIn = 0.5

// unretrievedRows are the judged documents that the run lacks.
type unretrievedRows struct {
	queries []string
	grades  sideColumn
	names   []string   // of queryColumns
	values  [][]string // for each of names
}

func (j *runJoin) listUnretrieved() (*unretrievedRows, error) {
	u := &unretrievedRows{
		grades: sideColumn{name: j.label, blocks: j.qrels},
		names:  slices.Concat([]string{j.Names.Weight}, j.Names.Columns, j.Names.Numbers),
	}
	u.values = make([][]string, len(u.names))
	for _, q := range j.inOrder {
		own, err := j.queryValues(q, u.names)
		if err != nil {
			return nil, err
		}
		for i, d := range q.judged {
			// A negative grade is no judgement, but a query that is not in the run needs a row to be counted.
			if j.grades[d.row] < 0 && (i > 0 || j.hasHits(q)) {
				continue
			}
			u.queries = append(u.queries, q.id)
			u.grades.from = append(u.grades.from, d.row)
			u.grades.values = append(u.grades.values, max(j.grades[d.row], 0))
			for k := range u.values {
				u.values[k] = append(u.values[k], own[k])
			}
		}
	}
	return u, nil
}

func (u *unretrievedRows) batch(shape batch.Shape) assay.Batch {
	rows := len(u.queries)
	b := assay.Batch{
		Label:      assay.Col(u.grades.values),
		Group:      assay.Col(u.queries),
		DocOrder:   make([]uint32, rows),
		Judgements: slices.Repeat([]assay.Judgement{assay.Unretrieved}, rows),
	}
	scores := assay.Col(slices.Repeat([]float32{standIn}, rows))
	for _, width := range shape.Preds {
		b.Pred = append(b.Pred, slices.Repeat([]assay.Column{scores}, width)...)
	}
	for k, name := range u.names {
		c := batch.Named(table.Texts(u.values[k], new(column.Scratch)), name)
		if k > 0 {
			b.Columns = append(b.Columns, c)
		} else if name != "" {
			b.Weight = c
		}
	}
	return b
}

func (j *runJoin) deliverUnretrieved(context.Context) error {
	if j.Qrels == "" {
		return nil
	}
	u, err := j.listUnretrieved()
	if err != nil || len(u.queries) == 0 {
		return err
	}
	shape := batch.Shape{Labels: []int{1}, Preds: slices.Repeat([]int{1}, len(j.Names.Pred))}
	if len(j.shapes) > 0 {
		shape = j.shapes[0]
	}
	b := u.batch(shape)
	b.Position = assay.Position{File: j.Qrels, Order: len(j.Files), Row: 1}
	blame := func(bad *assay.InputError, i int) { *bad = *u.grades.refuse(i, bad.Problem) }
	return j.Sink.Deliver(b, shape, &table.Block{Len: len(u.queries), Row: 1}, blame)
}
