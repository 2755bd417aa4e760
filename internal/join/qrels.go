package join

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/batch"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/suggest"
	"github.com/assay-eval/assay/internal/table"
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

// A Run says how to read rows that are retrieved documents. Its fields are those of source.Options.
type Run struct {
	Qrels, Doc     string
	MissingQueries string
	DropSelf       bool
}

// A runJoin matches a run with its judgements.
type runJoin struct {
	Data
	Run
	run, qrels []*held
	batches    []assay.Batch // of run
	shapes     []batch.Shape
	queries    map[string]*query
	inOrder    []*query
	label      string    // the column of qrels that holds the grades
	grades     []float64 // by row of qrels

	// By row of the run.
	labels     []float64
	qrelsRow   []int
	judgements []assay.Judgement
	docOrder   []uint32
	keep       []bool
}

// ByDocument reads rows that have document ids, and joins any judgements to them.
func ByDocument(ctx context.Context, data *Data, run Run) error {
	j := &runJoin{Data: *data, Run: run, queries: map[string]*query{}, label: "label"}
	j.Doc = cmp.Or(j.Doc, "doc")
	if j.Qrels != "" {
		j.Names.Group = cmp.Or(j.Names.Group, "query")
		if len(j.Names.Label) > 0 {
			j.label = j.Names.Label[0]
		}
		j.Names.Label = nil
	}
	if err := j.holdRun(ctx); err != nil {
		return err
	}
	steps := []func(context.Context) error{j.listRun, j.listQrels, j.match, j.noticeSelfHits, j.deliverRun, j.deliverUnretrieved}
	for _, step := range steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// holdRun reads the document ids as the last column.
func (j *runJoin) holdRun(ctx context.Context) error {
	read := j.Read()
	read.Wants = append(read.Wants, table.Wants(table.Text, "--doc", j.Doc)...)
	if j.Qrels != "" {
		read.Fallback = "trec"
	}
	blocks, rows, err := hold(ctx, j, read)
	if err != nil {
		return err
	}
	j.run = blocks
	j.labels = make([]float64, rows)
	j.qrelsRow = make([]int, rows)
	j.judgements = make([]assay.Judgement, rows)
	j.docOrder = make([]uint32, rows)
	j.keep = make([]bool, rows)
	return nil
}

// list adds each row's document to its query.
func (j *runJoin) list(h *held, ids, docs column.Column, to func(*query) *[]document) error {
	var q *query
	for i := range h.Len {
		if docs.IsMissing(i) {
			return h.refuse(i, j.Doc, "the document id is missing; fill it in")
		}
		if ids.IsMissing(i) {
			return h.refuse(i, j.Names.Group, "the query id is missing; fill it in")
		}
		id := ""
		if ids.Kind != column.None {
			id = ids.Text(i)
		}
		if q == nil || q.id != id {
			q = j.query(id)
		}
		*to(q) = append(*to(q), document{docs.Text(i), h.first + i})
	}
	return nil
}

// query returns the query of an id, which may be a new one.
func (j *runJoin) query(id string) *query {
	q := j.queries[id]
	if q == nil {
		q = &query{id: id}
		j.queries[id] = q
		j.inOrder = append(j.inOrder, q)
	}
	return q
}

func retrievedOf(q *query) *[]document { return &q.retrieved }
func judgedOf(q *query) *[]document    { return &q.judged }

func (j *runJoin) listRun(context.Context) error {
	wants := j.Names.Wants()
	for _, h := range j.run {
		b, shape, err := h.batch(wants)
		if err != nil {
			return err
		}
		j.batches = append(j.batches, b)
		j.shapes = append(j.shapes, shape)
		docs := h.Columns[len(h.Columns)-1]
		if err := j.list(h, column.Unwrap(b.Group), docs, retrievedOf); err != nil {
			return err
		}
	}
	return nil
}

// holdQrels reads the judgements by the columns that were named, or else by BEIR's.
func (j *runJoin) holdQrels(ctx context.Context) ([]*held, error) {
	read := func(group, doc, grade string) ([]*held, error) {
		wants := slices.Concat(
			table.Wants(table.ID, "--group", group),
			table.Wants(table.Text, "--doc", doc),
			table.Wants(table.Number, "--label", grade),
		)
		return holdPath(ctx, j, j.Qrels, Read{Wants: wants, Fallback: "trec"})
	}
	blocks, err := read(j.Names.Group, j.Doc, j.label)
	if !table.IsAbsent(err) || paths.Size([]string{j.Qrels}) < 0 { // A pipe cannot be read again.
		return blocks, err
	}
	grades := []string{j.label}
	if j.label == "label" {
		grades = append(grades, table.BEIRHeader[2])
	}
	for _, grade := range grades {
		blocks, beirErr := read(table.BEIRHeader[0], table.BEIRHeader[1], grade)
		if !table.IsAbsent(beirErr) {
			j.label = grade
			return blocks, beirErr
		}
	}
	return nil, err
}

func (j *runJoin) listQrels(ctx context.Context) (err error) {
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
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(grades, math.IsNaN); i >= 0 {
			return h.refuse(i, j.label, "the grade is missing; fill it in, or write -1 for a document that is not judged")
		}
		j.grades = append(j.grades, grades...)
		if err := j.list(h, h.Columns[0], h.Columns[1], judgedOf); err != nil {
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
		conflicts := docs[i].id == docs[i-1].id && differ(docs[i-1].row, docs[i].row)
		if conflicts && (repeat < 0 || docs[i].row < repeat) {
			repeat = docs[i].row
		}
	}
	return repeat
}

// match labels the run's rows, and leaves in each query only the judged documents that were not retrieved.
func (j *runJoin) match(context.Context) error {
	var unjudged, missing []string
	for _, q := range j.inOrder {
		if err := j.sortQuery(q); err != nil {
			return err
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
	return j.reportUnmatched(unjudged, missing)
}

// sortQuery puts a query's documents in the order of their ids, and refuses one that comes twice.
func (j *runJoin) sortQuery(q *query) error {
	if row := sortDocuments(q.retrieved, func(_, _ int) bool { return true }); row >= 0 {
		h, i := locate(j.run, row)
		return h.refuse(i, j.Doc, "query "+suggest.Quote(q.id)+" has this document twice; remove one")
	}
	if row := sortDocuments(q.judged, func(a, b int) bool { return j.grades[a] != j.grades[b] }); row >= 0 {
		h, i := locate(j.qrels, row)
		return h.refuse(i, j.Doc, "query "+suggest.Quote(q.id)+" has another grade for this document; remove one")
	}
	return nil
}

// reportUnmatched tells of the queries that only the run has, and tells of or refuses those that it lacks.
func (j *runJoin) reportUnmatched(unjudged, missing []string) error {
	if len(missing) > 0 && j.MissingQueries != "zero" && j.MissingQueries != "skip" {
		return fmt.Errorf("%s lacks %d of the queries that %s judges: %s; score them 0 with --missing-queries zero, or leave them out with --missing-queries skip",
			j.name(), len(missing), j.Qrels, suggest.List(missing))
	}
	if len(unjudged) > 0 {
		j.Notice(fmt.Sprintf("left out %d queries that have no judgements: %s", len(unjudged), suggest.List(unjudged)))
	}
	if len(missing) > 0 {
		j.Notice(fmt.Sprintf("%d judged queries are not in the run, and --missing-queries is %s: %s",
			len(missing), j.MissingQueries, suggest.List(missing)))
	}
	return nil
}

// orderQuery is matchQuery for rows that hold their own labels. A hit that is
// dropped leaves its label, as a judgement of a document that was not retrieved.
func (j *runJoin) orderQuery(q *query) {
	for order, d := range q.retrieved {
		j.docOrder[d.row] = uint32(order)
		j.judgements[d.row] = assay.Judged
		if j.drops(q, d) {
			j.judgements[d.row] = assay.Unretrieved
		}
	}
}

func (j *runJoin) matchQuery(q *query) {
	judged := slices.CompactFunc(q.judged, func(a, b document) bool { return a.id == b.id })
	keep := len(judged) > 0
	unretrieved := judged[:0]
	for order, d := range q.retrieved {
		if j.drops(q, d) {
			continue
		}
		for len(judged) > 0 && judged[0].id < d.id {
			unretrieved = append(unretrieved, judged[0])
			judged = judged[1:]
		}
		j.docOrder[d.row] = uint32(order)
		j.keep[d.row] = keep
		j.judgements[d.row] = assay.Unjudged
		if len(judged) == 0 || judged[0].id != d.id {
			continue
		}
		if row := judged[0].row; j.grades[row] >= 0 {
			j.labels[d.row] = j.grades[row]
			j.qrelsRow[d.row] = row
			j.judgements[d.row] = assay.Judged
		}
		judged = judged[1:]
	}
	q.judged = slices.Concat(unretrieved, judged)
}

func (j *runJoin) deliverRun(ctx context.Context) error {
	sides := sideColumns{{name: j.label, values: j.labels, blocks: j.qrels, from: j.qrelsRow}}
	for n, h := range j.run {
		if err := ctx.Err(); err != nil {
			return err
		}
		b := j.batches[n]
		from := h.first
		to := h.first + h.Len
		b.DocOrder = j.docOrder[from:to]
		if j.Qrels != "" || j.DropSelf {
			b.Judgements = j.judgements[from:to]
		}
		if j.Qrels != "" {
			b.Label = sides.cut(0, h)
			b.Keep = j.keep[from:to]
			j.shapes[n].Labels = []int{1}
		}
		if err := j.Sink.Deliver(b, j.shapes[n], &h.Block, sides.blame(h)); err != nil {
			return err
		}
	}
	return nil
}
