package join

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/batch"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/exchange"
	"github.com/assay-eval/assay/internal/paths"
	"github.com/assay-eval/assay/internal/table"
)

// A Run says how to read rows that are retrieved documents. Its fields are those of source.Options.
type Run struct {
	Qrels, Doc     string
	MissingQueries string
	DropSelf       bool
	// Complete says that a document which the judgements do not list is known not to be relevant.
	Complete bool
}

// A runJoin matches a run with its judgements.
type runJoin struct {
	Data
	Run
	label      string // the column of qrels that holds the grades
	run, qrels *listed
	spans      *spans

	answers, unretrieved *exchange.Exchange

	// What the queries showed, each in the order that they first appear.
	fault, varying    earliest[error]
	unjudged, missing roster
	selfHits          selfHits

	tooLarge earliest[error] // the largest first
}

// listed is a file whose documents are in cells by their queries.
type listed struct {
	lot
	stretches *exchange.Exchange
	moved     []int // the index of each batch, by that in the stretches' refs
}

func (j *runJoin) newListed() *listed {
	return &listed{lot: lot{pool: j.Pool}, stretches: j.Pool.New()}
}

// close ends a reading that returned err.
func (l *listed) close(err error) error {
	l.moved = l.arrange()
	return cmp.Or(err, l.stretches.Close())
}

// ByDocument reads rows that have document ids, and joins any judgements to them.
func ByDocument(ctx context.Context, data *Data, run Run) error {
	j := &runJoin{Data: *data, Run: run, label: "label"}
	j.Doc = cmp.Or(j.Doc, "doc")
	if j.Qrels != "" {
		j.Names.Group = cmp.Or(j.Names.Group, "query")
		if len(j.Names.Label) > 0 {
			j.label = j.Names.Label[0]
		}
		j.Names.Label = nil
	}
	j.run = j.newListed()
	j.qrels = j.newListed()
	for _, step := range []func(context.Context) error{j.listRun, j.listQrels, j.match, j.report, j.deliverRun, j.deliverUnretrieved} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// listRun reads the document ids as the last column.
func (j *runJoin) listRun(ctx context.Context) error {
	read := j.Read()
	wants := read.Wants
	read.Wants = slices.Concat(wants, table.Wants(table.Text, "--doc", j.Doc))
	if j.Qrels != "" {
		read.Fallback = "trec"
	}
	return j.run.close(j.Scan(ctx, read, func(order int, block *table.Block) error {
		b, shape, err := batch.FromBlock(wants, block, j.Files[order].Name(), order)
		if err != nil {
			return err
		}
		return column.WithScratch(func(s *column.Scratch) error { return j.listRetrieved(b, shape, block, s) })
	}))
}

func refuseRow(file string, block *table.Block, i int, name, problem string) error {
	return &assay.InputError{File: file, Row: block.RowNumber(i), Column: name, Problem: problem}
}

// checkIDs refuses the first row that lacks one.
func (j *runJoin) checkIDs(file string, block *table.Block, queries, docs column.Column) error {
	noDoc := firstMissing(docs, block.Len)
	if i := firstMissing(queries, block.Len); i < noDoc {
		return refuseRow(file, block, i, j.Names.Group, "the query id is missing; fill it in")
	}
	if noDoc < block.Len {
		return refuseRow(file, block, noDoc, j.Doc, "the document id is missing; fill it in")
	}
	return nil
}

func (j *runJoin) listRetrieved(b assay.Batch, shape batch.Shape, block *table.Block, s *column.Scratch) error {
	queries := column.Unwrap(b.Group)
	docColumn := block.Columns[len(block.Columns)-1]
	if err := j.checkIDs(b.Position.File, block, queries, docColumn); err != nil {
		return err
	}
	at, err := j.run.park(b, block.Len, shape, block, nil, s)
	if err != nil {
		return err
	}
	docs := textsOf(docColumn, s)
	scores := firstScores(&b, block.Len, s)
	constant := slices.Concat([]column.Column{queries}, j.queryColumns(&b))
	out := j.run.stretches.Writer()
	defer out.Done()
	body := column.Take[byte](s, 2*stretchBytes)
	var to int
	for from := 0; from < block.Len; from = to {
		to = stretchEnd(docs, from, constant)
		query := textAt(queries, from)
		own, others := bestScores(query, docs[from:to], scores[from:to])
		body = appendText(body[:0], query)
		body = appendFloat(appendFloat(body, own), others)
		for _, c := range constant[1:] {
			body = appendText(body, textAt(c, from))
		}
		for _, doc := range docs[from:to] {
			body = appendText(body, doc)
		}
		putStretch(out, query, refOf(at, from), body)
	}
	return nil
}

// listQrels reads the judgements by the columns that were named, or else by BEIR's.
func (j *runJoin) listQrels(ctx context.Context) error {
	if j.Qrels == "" {
		return nil
	}
	err := j.readQrels(ctx, j.Names.Group, j.Doc, j.label)
	if !table.IsAbsent(err) || paths.Size(ctx, []string{j.Qrels}) < 0 { // A pipe cannot be read again.
		return err
	}
	grades := []string{j.label}
	if j.label == "label" {
		grades = append(grades, table.BEIRHeader[2])
	}
	for _, grade := range grades {
		beirErr := j.readQrels(ctx, table.BEIRHeader[0], table.BEIRHeader[1], grade)
		if !table.IsAbsent(beirErr) {
			return beirErr
		}
	}
	return err
}

func (j *runJoin) readQrels(ctx context.Context, group, doc, grade string) error {
	files, err := j.Expand(ctx, j.Qrels)
	if err != nil {
		return err
	}
	wants := slices.Concat(
		table.Wants(table.ID, "--group", group),
		table.Wants(table.Text, "--doc", doc),
		table.Wants(table.Number, "--label", grade),
	)
	j.label = grade
	j.qrels = j.newListed()
	return j.qrels.close(j.Scan(ctx, Read{Files: files, Wants: wants, Fallback: "trec"}, func(order int, block *table.Block) error {
		at := assay.Position{File: files[order].Name(), Order: order, Row: block.Row}
		return column.WithScratch(func(s *column.Scratch) error { return j.listJudged(at, block, s) })
	}))
}

func (j *runJoin) listJudged(place assay.Position, block *table.Block, s *column.Scratch) error {
	if len(block.Columns) != 3 {
		return refuseRow(place.File, block, 0, "", "a column holds lists; give one query, document and grade in each row")
	}
	grades, bad := table.Floats(block.Columns[2])
	if bad >= 0 {
		return refuseRow(place.File, block, bad, j.label, notANumber(block.Columns[2].Text(bad)))
	}
	if i := slices.IndexFunc(grades, math.IsNaN); i >= 0 {
		return refuseRow(place.File, block, i, j.label, "the grade is missing; fill it in, or write -1 for a document that is not judged")
	}
	if err := j.checkIDs(place.File, block, block.Columns[0], block.Columns[1]); err != nil {
		return err
	}
	at, err := j.qrels.park(assay.Batch{Position: place}, block.Len, batch.Shape{}, block, nil, s) // for the rows' numbers
	if err != nil {
		return err
	}
	docs := textsOf(block.Columns[1], s)
	out := j.qrels.stretches.Writer()
	defer out.Done()
	body := column.Take[byte](s, 3*stretchBytes)
	var to int
	for from := 0; from < block.Len; from = to {
		to = stretchEnd(docs, from, block.Columns[:1])
		query := block.Columns[0].Text(from)
		body = appendText(body[:0], query)
		for i := from; i < to; i++ {
			body = appendText(appendFloat(body, grades[i]), docs[i])
		}
		putStretch(out, query, refOf(at, from), body)
	}
	return nil
}

// report tells of the queries that only the run has, tells of or refuses those that it lacks, and tells of self hits.
func (j *runJoin) report(context.Context) error {
	if j.missing.count > 0 && j.MissingQueries != "zero" && j.MissingQueries != "skip" {
		return fmt.Errorf("%s lacks %d of the queries that %s judges: %s; score them 0 with --missing-queries zero, or leave them out with --missing-queries skip",
			j.name(), j.missing.count, j.Qrels, j.missing.list())
	}
	if j.unjudged.count > 0 {
		j.Notice(fmt.Sprintf("left out %d queries that have no judgements: %s", j.unjudged.count, j.unjudged.list()))
	}
	if j.missing.count > 0 {
		j.Notice(fmt.Sprintf("%d judged queries are not in the run, and --missing-queries is %s: %s",
			j.missing.count, j.MissingQueries, j.missing.list()))
	}
	j.selfHits.tell(j.Notice)
	return nil
}
