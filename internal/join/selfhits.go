package join

import (
	"context"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/suggest"
	"github.com/assay-eval/assay/internal/table"
)

// isSelf reports whether a document has the id of the query.
func (q *query) isSelf(d document) bool { return d.id == q.id }

// drops reports whether DropSelf takes a retrieved document from the run.
func (j *runJoin) drops(q *query, d document) bool { return j.DropSelf && q.isSelf(d) }

// hasHits reports whether any of a query's documents stays in the run.
func (j *runJoin) hasHits(q *query) bool {
	return slices.ContainsFunc(q.retrieved, func(d document) bool { return !j.drops(q, d) })
}

// noticeSelfHits tells of queries that retrieve themselves. Where queries and
// documents are numbered apart, two ids may be equal by chance, so numbers count
// only if most queries put themselves first.
func (j *runJoin) noticeSelfHits(context.Context) error {
	if j.DropSelf {
		return nil
	}
	var ids []string
	var queries, leading int
	named := false
	for _, q := range j.inOrder {
		evaluated := len(q.retrieved) > 0 && (j.Qrels == "" || j.keep[q.retrieved[0].row])
		if !evaluated {
			continue
		}
		queries++
		at := slices.IndexFunc(q.retrieved, q.isSelf)
		if at < 0 {
			continue
		}
		ids = append(ids, q.id)
		if _, numeric := number.Parse(q.id); !numeric {
			named = true
		} else if j.leads(q, q.retrieved[at]) {
			leading++
		}
	}
	mostLead := leading > 1 && 2*leading > queries
	if named || mostLead {
		j.Notice(fmt.Sprintf("%d of %d queries retrieve a document with their own id: %s; if that is the query itself, --drop-self takes those hits from the run, as BEIR does",
			len(ids), queries, suggest.List(ids)))
	}
	return nil
}

// leads reports whether a document is its query's first in the run, or has its highest score.
func (j *runJoin) leads(q *query, d document) bool {
	score := j.scoreAt(d.row)
	first, highest := true, true
	for _, other := range q.retrieved {
		if other.row != d.row {
			first = first && d.row < other.row
			highest = highest && score > j.scoreAt(other.row)
		}
	}
	return first || highest
}

// scoreAt returns the first model's score in a row of the run, or 0 if no scores are read.
func (j *runJoin) scoreAt(row int) float64 {
	at := blockOf(j.run, row)
	if len(j.batches[at].Pred) == 0 {
		return 0
	}
	score, _ := table.FloatAt(column.Unwrap(j.batches[at].Pred[0]), row-j.run[at].first) // The evaluator refuses a bad one.
	return score
}
