package join

import (
	"fmt"
	"math"
	"sync/atomic"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/table"
)

// selfHits counts the queries that retrieve themselves. Where queries and documents are numbered
// apart, two ids may be equal by chance, so numbers count only if most queries put themselves first.
type selfHits struct {
	ids              roster
	queries, leading atomic.Int64
	named            atomic.Bool
}

// look takes a sorted query that is evaluated.
func (h *selfHits) look(q *query) {
	h.queries.Add(1)
	doc, found := q.retrieved.find(q.id)
	if !found {
		return
	}
	h.ids.add(q.place, q.id)
	if _, numeric := number.Parse(q.id); !numeric {
		h.named.Store(true)
	} else if q.retrieved.rows[doc] == q.place || q.own > q.others {
		h.leading.Add(1)
	}
}

func (h *selfHits) tell(notice func(string)) {
	leading := h.leading.Load()
	mostLead := leading > 1 && 2*leading > h.queries.Load()
	if h.named.Load() || mostLead {
		notice(fmt.Sprintf("%d of %d queries retrieve a document with their own id: %s; if that is the query itself, --drop-self takes those hits from the run, as BEIR does",
			h.ids.count, h.queries.Load(), h.ids.list()))
	}
}

// firstScores returns the first model's scores, or zeros if none are read. The evaluator refuses a bad one.
func firstScores(b *assay.Batch, rows int, s *column.Scratch) []float64 {
	if len(b.Pred) == 0 {
		zeros := column.Take[float64](s, rows)
		clear(zeros)
		return zeros
	}
	c := column.Unwrap(b.Pred[0])
	if !c.Kind.IsText() && c.Missing == nil {
		return s.Widen(c)
	}
	scores, _ := table.Floats(c)
	return scores
}

// bestScores returns the score of the document that is the query itself, and the highest of the others. -Inf stands for none.
func bestScores(query string, docs []string, scores []float64) (own, others float64) {
	own = math.Inf(-1)
	others = math.Inf(-1)
	for i, doc := range docs {
		switch {
		case doc == query:
			own = scores[i]
		case scores[i] > others || math.IsNaN(scores[i]):
			others = scores[i]
		}
	}
	return own, others
}
