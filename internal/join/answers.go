package join

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/exchange"
)

// The answer to a stretch of the run has its count of rows for a key. Its body is their places,
// judgements and marks to keep, and for each that is judged its index, its judgement's row and its grade.

func (j *runJoin) putAnswers(q *query, out *exchange.Writer) {
	v := &q.verdicts
	for _, p := range q.parts {
		body := q.body[:0]
		body = append(body, column.BytesOf(v.places[p.from:p.to])...)
		body = append(body, v.judgements[p.from:p.to]...)
		body = append(body, column.Of(v.keep[p.from:p.to]).Bytes()...)
		for i, judgement := range v.judgements[p.from:p.to] {
			if judgement == assay.Judged && j.Qrels != "" {
				k := v.judgedAs[p.from+i]
				body = binary.LittleEndian.AppendUint16(body, uint16(i))
				body = binary.LittleEndian.AppendUint64(body, q.judged.rows[k])
				body = appendFloat(body, q.grades[k])
			}
		}
		first := q.retrieved.rows[p.from]
		copy(out.Put(j.spans.cellOf(first), uint64(p.to-p.from), first, len(body)), body)
		q.body = body
	}
}

// answered is what the match said of the rows of a span.
type answered struct {
	places     []uint32
	judgements []assay.Judgement
	keep       []bool
	labels     []float64
	origins    []origin
}

// An origin says which row of the judgements gave a row of the span its label.
type origin struct {
	index int
	row   ref
}

func (a *answered) read(r exchange.Record, from int) {
	to := from + int(r.Key)
	rest := r.Body
	rest = rest[copy(column.BytesOf(a.places[from:to]), rest):]
	rest = rest[copy(a.judgements[from:to], rest):]
	rest = rest[copy(column.Of(a.keep[from:to]).Bytes(), rest):]
	for len(rest) > 0 {
		i := from + int(binary.LittleEndian.Uint16(rest))
		a.origins = append(a.origins, origin{i, binary.LittleEndian.Uint64(rest[2:])})
		a.labels[i], rest = cutFloat(rest[10:])
	}
}

func (j *runJoin) deliverRun(ctx context.Context) error {
	return j.spans.each(ctx, j.Threads, func(w *worker, s *span) error {
		a := &answered{
			places:     column.Take[uint32](&w.span, s.rows),
			judgements: column.Take[assay.Judgement](&w.span, s.rows),
			keep:       column.Take[bool](&w.span, s.rows),
			labels:     column.Take[float64](&w.span, s.rows),
		}
		clear(a.labels)
		err := j.answers.Read(s.cell, &w.page, func(page exchange.Page) {
			for r := range page.Records() {
				if from := j.spans.indexIn(s, r.Row); from >= 0 {
					a.read(r, from)
				}
			}
		})
		j.spans.free(j.answers, s)
		for _, p := range j.run.batches[s.from:s.to] {
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			w.batch.Reset()
			err = j.deliverRetrieved(p, a, p.first-s.first, &w.batch)
		}
		return err
	})
}

// deliverRetrieved passes on a batch of the run, whose answers start at from.
func (j *runJoin) deliverRetrieved(p *parked, a *answered, from int, s *column.Scratch) error {
	defer p.Free()
	b, block, err := p.load(s)
	if err != nil {
		return err
	}
	to := from + p.Len
	shape := p.shape
	b.DocOrder = a.places[from:to]
	if j.Qrels != "" || j.DropSelf {
		b.Judgements = a.judgements[from:to]
	}
	if j.Qrels == "" {
		return j.Sink.Deliver(b, shape, block, nil)
	}
	if j.Complete {
		clear(b.Judgements) // Judged is 0.
	}
	b.Label = assay.Col(a.labels[from:to]).Named(sideMark(0))
	b.Keep = a.keep[from:to]
	shape.Labels = []int{1}
	origins := a.origins
	return j.Sink.Deliver(b, shape, block, func(bad *assay.InputError, i int) {
		if bad.Column != sideMark(0) {
			return
		}
		var row ref // A label of 0 that stands for no judgement is laid to the first.
		if k := slices.IndexFunc(origins, func(o origin) bool { return o.index == from+i }); k >= 0 {
			row = origins[k].row
		}
		*bad = *j.qrels.refuse(row, j.label, bad.Problem)
	})
}
