package assay

import (
	"math"
	"slices"
	"sync"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/number"
)

// A Survey looks over batches to choose metrics that suit them. The zero value
// is ready, and it is safe to use from many goroutines.
type Survey struct {
	mu           sync.Mutex
	label, score extent
	grouped      bool
}

// An extent sums up the finite and infinite numbers in a column.
type extent struct {
	lo, hi    float64
	seen      bool
	fractions bool
	zero      bool
}

func (e *extent) add(v float64) {
	if math.IsNaN(v) {
		return
	}
	e.merge(extent{v, v, true, v != math.Trunc(v), v == 0})
}

func (e *extent) merge(o extent) {
	if !e.seen {
		*e = o
	} else if o.seen {
		*e = extent{min(e.lo, o.lo), max(e.hi, o.hi), true, e.fractions || o.fractions, e.zero || o.zero}
	}
}

// upTo reports whether all numbers are from 0 to hi.
func (e extent) upTo(hi float64) bool { return !e.seen || e.lo >= 0 && e.hi <= hi }

func extentOf(columns ...Column) (e extent) {
	for _, col := range columns {
		c := col.c
		var values []float64
		switch c.Kind {
		case column.None:
		case column.String:
			for _, text := range column.As[string](c) {
				v, ok := number.Cell(text)
				if values = append(values, v); !ok {
					values[len(values)-1] = math.NaN()
				}
			}
		default:
			values = c.Float64s(make([]float64, c.Len()))
		}
		for i, v := range values {
			if i >= len(c.Missing) || !c.Missing[i] {
				e.add(v)
			}
		}
	}
	return e
}

// Add looks at a batch. It refuses nothing, and has Evaluator.Add's signature so
// that either can be handed to a reader.
func (s *Survey) Add(b Batch) error {
	label, score := extentOf(b.Label), extentOf(b.Pred...)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.label.merge(label)
	s.score.merge(score)
	s.grouped = s.grouped || b.Group.c.Kind != column.None
	return nil
}

// Metrics returns specs that suit the rows seen, under cfg's Models and Positive,
// and a few words on what the labels were taken to be.
func (s *Survey) Metrics(cfg Config) (specs []string, labels string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	y, probabilities := s.label, s.score.upTo(1)
	signed := y.seen && y.lo == -1 && y.hi <= 1 && !y.fractions && !y.zero
	ranking := []string{"ndcg@10", "map@10", "mrr"}
	switch {
	case cfg.Positive == "" && y.hi > 1 && !y.fractions && slices.ContainsFunc(cfg.Models, func(m Model) bool { return m.Columns > 1 }):
		return []string{"mlogloss"}, "classes"
	case cfg.Positive != "" || signed || y.upTo(1) && !y.fractions:
		specs = []string{"auc", "ap", "ks"}
		if probabilities {
			specs = append(specs, "logloss", "actual_ctr", "predicted_ctr", "copc")
		}
		if s.grouped {
			specs = append(specs, "gauc")
			if !signed {
				specs = append(specs, ranking[0])
			}
		}
		return specs, "binary"
	case s.grouped && y.upTo(31):
		return ranking, "relevance grades"
	case y.upTo(1) && probabilities:
		return []string{"auc", "logloss", "rmse", "mae"}, "probabilities"
	}
	return []string{"rmse", "mae"}, "real numbers"
}
