package source

import (
	"context"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/suggest"
	"github.com/assay-eval/assay/internal/table"
)

// queryColumns returns the columns that an unretrieved document takes from its query.
func queryColumns(b *assay.Batch) []assay.Column {
	return append([]assay.Column{b.Weight}, b.Columns...)
}

// queryValues returns the value of each of queryColumns, which all the query's rows must share. "" is missing.
func (j *join) queryValues(q *query, names []string) ([]string, error) {
	values := make([]string, len(names))
	for k, name := range names {
		values[k] = map[bool]string{true: q.id}[name == j.Group]
		if k == 0 {
			values[k] = "1"
		}
		for n := 0; n < len(q.retrieved) && name != ""; n++ {
			at := blockOf(j.run, q.retrieved[n].row)
			c := column.Unwrap(queryColumns(&j.batches[at])[k])
			i := q.retrieved[n].row - j.run[at].first
			value := ""
			if !c.IsMissing(i) {
				value = c.Text(i)
			}
			if n > 0 && value != values[k] {
				return nil, j.run[at].refuse(i, name, "the value varies within query "+suggest.Quote(q.id)+
					", so a judged document that was not retrieved has none; with --qrels, weigh, filter and slice only by whole queries")
			}
			values[k] = value
		}
	}
	return values, nil
}

// standIn is a score that every metric accepts.
const standIn = 0.5

func (j *join) deliverUnretrieved(context.Context) error {
	if j.Qrels == "" {
		return nil
	}
	names := slices.Concat([]string{j.Weight}, j.Columns, j.Numbers)
	var (
		ids    []string
		rows   []int
		grades []float64
	)
	values := make([][]string, len(names))
	for _, q := range j.inOrder {
		own, err := j.queryValues(q, names)
		if err != nil {
			return err
		}
		for i, d := range q.judged {
			// A negative grade is no judgement, but a query that is not in the run needs a row to be counted.
			if j.grades[d.row] < 0 && (i > 0 || j.hasHits(q)) {
				continue
			}
			ids = append(ids, q.id)
			rows = append(rows, d.row)
			grades = append(grades, max(j.grades[d.row], 0))
			for k := range values {
				values[k] = append(values[k], own[k])
			}
		}
	}
	shape := [2][]int{{1}, slices.Repeat([]int{1}, len(j.Pred))}
	if len(j.shapes) > 0 {
		shape = j.shapes[0]
	}
	b := assay.Batch{
		Label:      assay.Col(grades),
		Group:      assay.Col(ids),
		DocOrder:   make([]uint32, len(ids)),
		Judgements: slices.Repeat([]assay.Judgement{assay.Unretrieved}, len(ids)),
		Position:   assay.Position{File: j.Qrels, Order: len(j.files), Row: 1},
	}
	scores := assay.Col(slices.Repeat([]float32{standIn}, len(ids)))
	for _, width := range shape[1] {
		b.Pred = append(b.Pred, slices.Repeat([]assay.Column{scores}, width)...)
	}
	for k, name := range names {
		if c := export(table.Texts(values[k], new(column.Scratch)), name); k > 0 {
			b.Columns = append(b.Columns, c)
		} else if name != "" {
			b.Weight = c
		}
	}
	if len(ids) == 0 {
		return nil
	}
	return j.deliver(b, shape, &table.Block{Len: len(ids), Row: 1}, func(bad *assay.InputError, i int) { j.blameGrade(bad, rows[i]) })
}
