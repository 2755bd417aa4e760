package join

import (
	"math"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/exchange"
	"github.com/assay-eval/assay/internal/suggest"
)

// A query is the documents that a run retrieved for it, and those that were judged. A worker uses one again and again.
type query struct {
	id                string
	place             uint64 // where it first appears: in the run, or else after that in the judgements
	retrieved, judged documents
	grades            []float64 // of judged
	parts             []part
	values            []string // of queryColumns, part after part
	own, others       float64  // as bestScores gives them

	verdicts verdicts
	left     []uint32 // the judged documents that were not retrieved
	sorter   sorter
	body     []byte
}

// A part is the retrieved documents of one stretch.
type part struct{ from, to int }

type queryOutput struct{ answers, unretrieved *exchange.Writer }

func (q *query) reset(id string) {
	q.id = id
	q.place = math.MaxUint64
	q.retrieved.reset()
	q.judged.reset()
	q.grades = q.grades[:0]
	q.parts = q.parts[:0]
	q.values = q.values[:0]
	q.own = math.Inf(-1)
	q.others = math.Inf(-1)
	q.left = q.left[:0]
}

func (j *runJoin) readStretch(q *query, s stretch) {
	rest := s.body
	if s.judged {
		q.place = min(q.place, refOf(len(j.run.batches), 0)+s.first)
		for row := s.first; len(rest) > 0; row++ {
			var grade float64
			grade, rest = cutFloat(rest)
			q.grades = append(q.grades, grade)
			rest = q.judged.read(rest, row)
		}
		return
	}
	q.place = min(q.place, s.first)
	own, rest := cutFloat(rest)
	others, rest := cutFloat(rest)
	q.own = max(q.own, own)
	q.others = max(q.others, others)
	for range j.countQueryColumns() {
		var value string
		value, rest = cutText(rest)
		q.values = append(q.values, value)
	}
	from := len(q.retrieved.ids)
	for row := s.first; len(rest) > 0; row++ {
		rest = q.retrieved.read(rest, row)
	}
	q.parts = append(q.parts, part{from, len(q.retrieved.ids)})
}

// matchQuery answers each retrieved document, and sends on the judged ones that are left.
func (j *runJoin) matchQuery(q *query, out queryOutput) {
	if err := j.sortQuery(q); err != nil {
		j.fault.offer(q.place, func() error { return err })
		return
	}
	retrieved := len(q.retrieved.ids) > 0
	judged := len(q.judged.ids) > 0
	switch {
	case !judged && j.Qrels != "":
		j.unjudged.add(q.place, q.id)
	case !retrieved:
		j.missing.add(q.place, q.id)
	case !j.DropSelf && !j.Complete: // Users and items are numbered apart.
		j.selfHits.look(q)
	}
	q.verdicts.reset(len(q.retrieved.ids))
	if j.Qrels == "" {
		j.orderDocuments(q)
	} else {
		j.gradeDocuments(q)
	}
	j.putAnswers(q, out.answers)
	if j.Qrels != "" && (retrieved || j.MissingQueries != "skip") {
		j.putUnretrieved(q, out.unretrieved)
	}
}

// sortQuery orders a query's documents by id, and refuses one that comes twice.
func (j *runJoin) sortQuery(q *query) error {
	if q.sorter.sort(&q.retrieved) {
		row := q.retrieved.firstRepeat(func(_, _ uint32) bool { return true })
		return j.run.refuse(row, j.Doc, "query "+suggest.Quote(q.id)+" has this document twice; remove one")
	}
	if !q.sorter.sort(&q.judged) {
		return nil
	}
	if row := q.judged.firstRepeat(func(a, b uint32) bool { return q.grades[a] != q.grades[b] }); row != noRow {
		return j.qrels.refuse(row, j.Doc, "query "+suggest.Quote(q.id)+" has another grade for this document; remove one")
	}
	q.judged.dropRepeats()
	return nil
}

// drops reports whether DropSelf takes a retrieved document from the run.
func (j *runJoin) drops(q *query, doc string) bool { return j.DropSelf && doc == q.id }

// orderDocuments is gradeDocuments for rows that hold their own labels. A hit that is
// dropped leaves its label, as a judgement of a document that was not retrieved.
func (j *runJoin) orderDocuments(q *query) {
	for place, d := range q.retrieved.order {
		q.verdicts.places[d] = uint32(place)
		q.verdicts.judgements[d] = assay.Judged
		if j.drops(q, q.retrieved.ids[d]) {
			q.verdicts.judgements[d] = assay.Unretrieved
		}
	}
}

// gradeDocuments finds each judged document among the retrieved, which are mostly many more.
func (j *runJoin) gradeDocuments(q *query) {
	v := &q.verdicts
	for place, d := range q.retrieved.order {
		v.places[d] = uint32(place)
		v.judgements[d] = assay.Unjudged
		v.keep[d] = len(q.judged.ids) > 0
	}
	if j.DropSelf {
		if d, found := q.retrieved.find(q.id); found {
			v.keep[d] = false
		}
	}
	for _, k := range q.judged.order {
		d, found := q.retrieved.find(q.judged.ids[k])
		switch {
		case !found || !v.keep[d]:
			q.left = append(q.left, k)
		case q.grades[k] >= 0:
			v.judgements[d] = assay.Judged
			v.judgedAs[d] = k
		default:
			v.judgements[d] = assay.InPool
		}
	}
}

// verdicts are by retrieved document.
type verdicts struct {
	places     []uint32 // in the order of ids
	judgements []assay.Judgement
	keep       []bool
	judgedAs   []uint32 // the judged document, for one that is Judged by judgements
}

func (v *verdicts) reset(n int) {
	v.places = column.Resize(v.places, n)
	v.judgements = column.Resize(v.judgements, n)
	v.keep = column.Resize(v.keep, n)
	v.judgedAs = column.Resize(v.judgedAs, n)
}
