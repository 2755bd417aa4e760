package source

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/suggest"
	"github.com/assay-eval/assay/internal/table"
	"github.com/assay-eval/assay/source/internal/trec"
)

// A query is the documents that a run retrieved for it, and those that were judged.
type query struct {
	id                string
	retrieved, judged []document
}

type document struct {
	id  string
	row int // over all blocks of the run, or of the judgements
}

// A join matches a run with its judgements.
type join struct {
	*reading
	run, qrels []*held
	batches    []assay.Batch // of run
	shapes     [][2][]int
	queries    map[string]*query
	inOrder    []*query
	label      string
	grades     []float64 // by row of qrels

	// By row of the run.
	labels     []float64
	source     []int // the row of qrels
	judgements []assay.Judgement
	docOrder   []uint32
	keep       []bool
}

// readRun reads rows that have document ids, and joins any judgements to them.
func (r *reading) readRun(ctx context.Context) error {
	j := &join{reading: r, queries: map[string]*query{}, label: "label"}
	r.Doc = cmp.Or(r.Doc, "doc")
	if r.Qrels != "" {
		r.Group, j.label, r.Label = cmp.Or(r.Group, "query"), append(r.Label, j.label)[0], nil
	}
	req := r.request()
	req.want(table.Text, "--doc", r.Doc)
	if r.Qrels != "" {
		req.other = "trec"
	}
	var rows int
	var err error
	j.run, rows, err = hold(ctx, r.files, req)
	if err != nil {
		return err
	}
	j.labels = make([]float64, rows)
	j.source = make([]int, rows)
	j.judgements = make([]assay.Judgement, rows)
	j.docOrder = make([]uint32, rows)
	j.keep = make([]bool, rows)
	for _, step := range []func(context.Context) error{j.listRun, j.listQrels, j.match, j.noticeSelfHits, j.deliverRun, j.deliverUnretrieved} {
		if err := cmp.Or(ctx.Err(), step(ctx)); err != nil {
			return err
		}
	}
	return nil
}

// list adds each row's document to its query.
func (j *join) list(h *held, ids, docs column.Column, to func(*query) *[]document) error {
	var q *query
	for i := range h.Len {
		if docs.IsMissing(i) {
			return h.refuse(i, j.Doc, "the document id is missing; fill it in")
		}
		id := ""
		if ids.IsMissing(i) {
			return h.refuse(i, j.Group, "the query id is missing; fill it in")
		} else if ids.Kind != column.None {
			id = ids.Text(i)
		}
		if q == nil || q.id != id {
			q = j.queries[id]
			if q == nil {
				q = &query{id: id}
				j.queries[id] = q
				j.inOrder = append(j.inOrder, q)
			}
		}
		*to(q) = append(*to(q), document{docs.Text(i), h.first + i})
	}
	return nil
}

func (j *join) listRun(context.Context) error {
	for _, h := range j.run {
		b, shape, err := j.batch(h.order, &h.Block)
		j.batches = append(j.batches, b)
		j.shapes = append(j.shapes, shape)
		if err == nil {
			err = j.list(h, column.Unwrap(b.Group), h.Columns[len(h.Columns)-1], func(q *query) *[]document { return &q.retrieved })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// holdQrels reads the judgements by the columns that were named, or else by BEIR's.
func (j *join) holdQrels(ctx context.Context) ([]*held, error) {
	read := func(group, doc, grade string) ([]*held, error) {
		req := j.plain()
		req.other = "trec"
		req.want(table.ID, "--group", group)
		req.want(table.Text, "--doc", doc)
		req.want(table.Number, "--label", grade)
		return j.holdPath(ctx, j.Qrels, req)
	}
	blocks, err := read(j.Group, j.Doc, j.label)
	if !isAbsent(err) || paths.Size([]string{j.Qrels}) < 0 { // A pipe cannot be read again.
		return blocks, err
	}
	grades := []string{j.label}
	if j.label == "label" {
		grades = append(grades, trec.BEIRHeader[2])
	}
	for _, grade := range grades {
		if blocks, err := read(trec.BEIRHeader[0], trec.BEIRHeader[1], grade); !isAbsent(err) {
			j.label = grade
			return blocks, err
		}
	}
	return nil, err
}

func (j *join) listQrels(ctx context.Context) (err error) {
	if j.Qrels == "" {
		return nil
	}
	j.qrels, err = j.holdQrels(ctx)
	if err != nil {
		return err
	}
	for _, h := range j.qrels {
		if len(h.Columns) != 3 {
			return h.refuse(0, "", "a column holds lists; give one query, document and grade in each row")
		}
		grades, err := h.floats(2, j.label)
		if i := slices.IndexFunc(grades, math.IsNaN); i >= 0 {
			err = h.refuse(i, j.label, "the grade is missing; fill it in, or write -1 for a document that is not judged")
		}
		j.grades = append(j.grades, grades...)
		if err == nil {
			err = j.list(h, h.Columns[0], h.Columns[1], func(q *query) *[]document { return &q.judged })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// sortDocuments returns the earliest row that repeats a document and differs from its first, or -1.
func sortDocuments(docs []document, differ func(a, b int) bool) (repeat int) {
	slices.SortFunc(docs, func(a, b document) int { return cmp.Or(strings.Compare(a.id, b.id), a.row-b.row) })
	repeat = -1
	for i := 1; i < len(docs); i++ {
		if docs[i].id == docs[i-1].id && differ(docs[i-1].row, docs[i].row) && (repeat < 0 || docs[i].row < repeat) {
			repeat = docs[i].row
		}
	}
	return repeat
}

// match labels the run's rows, and leaves in each query only the judged documents that were not retrieved.
func (j *join) match(context.Context) error {
	var unjudged, missing []string
	for _, q := range j.inOrder {
		if row := sortDocuments(q.retrieved, func(_, _ int) bool { return true }); row >= 0 {
			h, i := locate(j.run, row)
			return h.refuse(i, j.Doc, "query "+suggest.Quote(q.id)+" has this document twice; remove one")
		}
		if row := sortDocuments(q.judged, func(a, b int) bool { return j.grades[a] != j.grades[b] }); row >= 0 {
			h, i := locate(j.qrels, row)
			return h.refuse(i, j.Doc, "query "+suggest.Quote(q.id)+" has another grade for this document; remove one")
		}
		switch {
		case len(q.judged) == 0 && j.Qrels != "":
			unjudged = append(unjudged, q.id)
		case len(q.retrieved) == 0:
			missing = append(missing, q.id)
			if j.MissingQueries == "skip" {
				q.judged = nil
			}
		}
		if j.Qrels == "" {
			j.orderQuery(q)
		} else {
			j.matchQuery(q)
		}
	}
	if len(missing) > 0 && j.MissingQueries != "zero" && j.MissingQueries != "skip" {
		return fmt.Errorf("%s lacks %d of the queries that %s judges: %s; score them 0 with --missing-queries zero, or leave them out with --missing-queries skip",
			j.dataName(), len(missing), j.Qrels, suggest.List(missing))
	}
	if len(unjudged) > 0 {
		j.notice(fmt.Sprintf("left out %d queries that have no judgements: %s", len(unjudged), suggest.List(unjudged)))
	}
	if len(missing) > 0 {
		j.notice(fmt.Sprintf("%d judged queries are not in the run, and --missing-queries is %s: %s", len(missing), j.MissingQueries, suggest.List(missing)))
	}
	return nil
}

// orderQuery is matchQuery for rows that hold their own labels. A hit that is
// dropped leaves its label, as a judgement of a document that was not retrieved.
func (j *join) orderQuery(q *query) {
	for order, d := range q.retrieved {
		j.docOrder[d.row] = uint32(order)
		j.judgements[d.row] = assay.Judged
		if j.drops(q, d) {
			j.judgements[d.row] = assay.Unretrieved
		}
	}
}

func (j *join) matchQuery(q *query) {
	judged := slices.CompactFunc(q.judged, func(a, b document) bool { return a.id == b.id })
	keep, unretrieved := len(judged) > 0, judged[:0]
	for order, d := range q.retrieved {
		if j.drops(q, d) {
			continue
		}
		for ; len(judged) > 0 && judged[0].id < d.id; judged = judged[1:] {
			unretrieved = append(unretrieved, judged[0])
		}
		j.docOrder[d.row] = uint32(order)
		j.keep[d.row] = keep
		j.judgements[d.row] = assay.Unjudged
		if len(judged) == 0 || judged[0].id != d.id {
			continue
		}
		if row := judged[0].row; j.grades[row] >= 0 {
			j.labels[d.row] = j.grades[row]
			j.source[d.row] = row
			j.judgements[d.row] = assay.Judged
		}
		judged = judged[1:]
	}
	q.judged = slices.Concat(unretrieved, judged)
}

func (j *join) blameGrade(bad *assay.InputError, row int) {
	h, i := locate(j.qrels, row)
	*bad = *h.refuse(i, j.label, bad.Problem)
}

func (j *join) deliverRun(ctx context.Context) error {
	for n, h := range j.run {
		b := j.batches[n]
		from := h.first
		to := h.first + h.Len
		b.DocOrder = j.docOrder[from:to]
		if j.Qrels != "" {
			b.Label = assay.Col(j.labels[from:to]).Named(sideName(0))
			b.Judgements = j.judgements[from:to]
			b.Keep = j.keep[from:to]
			j.shapes[n][0] = []int{1}
		} else if j.DropSelf {
			b.Judgements = j.judgements[from:to]
		}
		err := cmp.Or(ctx.Err(), j.deliver(b, j.shapes[n], &h.Block, func(bad *assay.InputError, i int) {
			if bad.Column == sideName(0) {
				j.blameGrade(bad, j.source[from+i])
			}
		}))
		if err != nil {
			return err
		}
	}
	return nil
}
