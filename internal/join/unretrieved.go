package join

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"
	"sort"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/batch"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/exchange"
	"github.com/assay-eval/assay/internal/suggest"
	"github.com/assay-eval/assay/internal/table"
)

// The judged documents that the run lacks follow it, query by query in the order that those first appear.
// Their records have the query's place for a row and a running number for a key. The body is the query's
// id and values, and the row and grade of each judgement.

// queryNames returns the weight and the named columns, which an unretrieved document takes from its query.
func (j *runJoin) queryNames() []string {
	return slices.Concat([]string{j.Names.Weight}, j.Names.Columns, j.Names.Numbers)
}

// queryColumns returns the columns of queryNames. A weight that was not named is absent.
func (j *runJoin) queryColumns(b *assay.Batch) []column.Column {
	columns := make([]column.Column, j.countQueryColumns())
	for k := range columns {
		if k > 0 {
			columns[k] = column.Unwrap(b.Columns[k-1])
		} else if j.Names.Weight != "" {
			columns[k] = column.Unwrap(b.Weight)
		}
	}
	return columns
}

func (j *runJoin) countQueryColumns() int {
	if j.Qrels == "" {
		return 0
	}
	return 1 + len(j.Names.Columns) + len(j.Names.Numbers)
}

// checkShared refuses a query whose rows differ in one of queryColumns.
func (j *runJoin) checkShared(q *query) error {
	width := j.countQueryColumns()
	for k := range width {
		varies := false
		for at := k; at < len(q.values); at += width {
			varies = varies || q.values[at] != q.values[k]
		}
		if !varies {
			continue
		}
		valueOf := func(doc uint32) string {
			return q.values[k+width*sort.Search(len(q.parts), func(i int) bool { return q.parts[i].to > int(doc) })]
		}
		order := q.retrieved.order
		first := valueOf(order[0])
		other := order[slices.IndexFunc(order, func(doc uint32) bool { return valueOf(doc) != first })]
		return j.run.refuse(q.retrieved.rows[other], j.queryNames()[k], "the value varies within query "+suggest.Quote(q.id)+
			", so a judged document that was not retrieved has none; with --qrels, weigh, filter and slice only by whole queries")
	}
	return nil
}

// queryValues returns the value of each of queryColumns. "" is missing.
func (j *runJoin) queryValues(q *query) []string {
	if len(q.parts) > 0 {
		return q.values[:j.countQueryColumns()]
	}
	values := j.queryNames()
	for k, name := range values {
		values[k] = ""
		if name == j.Names.Group {
			values[k] = q.id
		}
	}
	values[0] = "1" // the weight
	return values
}

// shareOf returns which of some equal shares of all places a query's is in.
func (j *runJoin) shareOf(place uint64, shares int) int {
	return int(place * uint64(shares) / refOf(len(j.run.batches)+len(j.qrels.batches), 0))
}

func (j *runJoin) putUnretrieved(q *query, out *exchange.Writer) {
	if err := j.checkShared(q); err != nil {
		j.varying.offer(q.place, func() error { return err })
		return
	}
	// A negative grade is no judgement, but a query that is not in the run needs a row to be counted.
	needsRow := len(q.left) > 0 && !slices.Contains(q.verdicts.keep, true)
	left := q.left[:0]
	for i, k := range q.left {
		if q.grades[k] >= 0 || i == 0 && needsRow {
			left = append(left, k)
		}
	}
	var number uint64
	for some := range slices.Chunk(left, stretchBytes/16) {
		body := appendText(q.body[:0], q.id)
		for _, value := range j.queryValues(q) {
			body = appendText(body, value)
		}
		for _, k := range some {
			body = binary.LittleEndian.AppendUint64(body, q.judged.rows[k])
			body = appendFloat(body, max(q.grades[k], 0))
		}
		copy(out.Put(uint8(j.shareOf(q.place, exchange.Cells)), number, q.place, len(body)), body)
		q.body = body
		number++
	}
}

// unretrievedRows is a batch of them in the making.
type unretrievedRows struct {
	before  int // rows that were passed on
	queries []string
	grades  []float64
	rows    []ref      // in the judgements
	values  [][]string // for each of queryNames
}

func (u *unretrievedRows) read(body []byte) {
	id, rest := cutText(body)
	values := make([]string, len(u.values))
	for k := range values {
		values[k], rest = cutText(rest)
	}
	for len(rest) > 0 {
		u.rows = append(u.rows, binary.LittleEndian.Uint64(rest))
		var grade float64
		grade, rest = cutFloat(rest[8:])
		u.grades = append(u.grades, grade)
		u.queries = append(u.queries, id)
		for k, value := range values {
			u.values[k] = append(u.values[k], value)
		}
	}
}

func (j *runJoin) deliverUnretrieved(ctx context.Context) error {
	if j.varying.found || j.Qrels == "" {
		return j.varying.value
	}
	u := &unretrievedRows{values: make([][]string, j.countQueryColumns())}
	for cell := range exchange.Cells {
		const growth = 4 // of a short record, once it is listed
		passes := len(passesFor(growth*j.unretrieved.Size(cell), j.Pool.Work(1)))
		for share := cell * passes; share < (cell+1)*passes; share++ {
			if err := j.deliverShare(u, cell, share, exchange.Cells*passes); err != nil {
				return err
			}
		}
		j.unretrieved.Free(cell)
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return j.flush(u)
}

// deliverShare adds the queries of one share of the places to u, and passes that on whenever it is full.
func (j *runJoin) deliverShare(u *unretrievedRows, cell, share, shares int) error {
	var records []exchange.Record
	err := j.unretrieved.Read(cell, new([]byte), func(page exchange.Page) {
		for r := range page.Records() {
			if j.shareOf(r.Row, shares) == share {
				r.Body = slices.Clone(r.Body)
				records = append(records, r)
			}
		}
	})
	if err != nil {
		return err
	}
	slices.SortFunc(records, func(a, b exchange.Record) int { return cmp.Or(cmp.Compare(a.Row, b.Row), cmp.Compare(a.Key, b.Key)) })
	for _, r := range records {
		u.read(r.Body)
		if len(u.rows) < table.BlockLen-stretchBytes {
			continue
		}
		if err := j.flush(u); err != nil {
			return err
		}
	}
	return nil
}

// standIn is a score that every metric accepts.
const standIn = 0.5

// flush passes on the rows that u has, and empties it.
func (j *runJoin) flush(u *unretrievedRows) error {
	n := len(u.rows)
	if n == 0 {
		return nil
	}
	shape := batch.Shape{Labels: []int{1}, Preds: slices.Repeat([]int{1}, len(j.Names.Pred))}
	if len(j.run.batches) > 0 {
		shape.Preds = j.run.batches[0].shape.Preds
	}
	b := assay.Batch{
		Label:      assay.Col(u.grades),
		Group:      assay.Col(u.queries),
		DocOrder:   make([]uint32, n),
		Judgements: slices.Repeat([]assay.Judgement{assay.Unretrieved}, n),
		Position:   assay.Position{File: j.Qrels, Order: len(j.Files), Row: int64(u.before) + 1},
	}
	scores := assay.Col(slices.Repeat([]float32{standIn}, n))
	for _, width := range shape.Preds {
		b.Pred = append(b.Pred, slices.Repeat([]assay.Column{scores}, width)...)
	}
	for k, name := range j.queryNames() {
		c := batch.Named(table.Texts(u.values[k], new(column.Scratch)), name)
		if k > 0 {
			b.Columns = append(b.Columns, c)
		} else if name != "" {
			b.Weight = c
		}
	}
	for _, name := range j.Names.OfRows {
		b.Columns = append(b.Columns, assay.Col(make([]uint8, n)).Named(name))
	}
	rows := u.rows
	*u = unretrievedRows{before: u.before + n, values: make([][]string, len(u.values))}
	blame := func(bad *assay.InputError, i int) { *bad = *j.qrels.refuse(rows[i], j.label, bad.Problem) }
	return j.Sink.Deliver(b, shape, &table.Block{Len: n, Row: b.Position.Row}, blame)
}
