package assay

import (
	"math"
	"sync"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/plan"
)

// A Survey looks over batches to choose metrics that suit them. It is safe to
// use from many goroutines.
type Survey struct {
	// Config is what the metrics are for. Its Metrics are ignored.
	Config Config

	mu           sync.Mutex
	label, score extent
	grouped      bool
}

// An extent sums up the numbers in some columns.
type extent struct {
	lo, hi    float64
	seen      bool
	fractions bool
	zero      bool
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

// extentOf passes over what is not a number, and the rows that said rules out.
func extentOf(columns []Column, said []uint8) (e extent) {
	for _, col := range columns {
		c := col.raw("")
		values := make([]float64, c.Len())
		if c.Kind == column.String {
			for i, text := range column.As[string](c) {
				var ok bool
				if values[i], ok = number.Cell(text); !ok {
					values[i] = math.NaN()
				}
			}
		} else if c.Kind != column.None {
			values = c.Float64s(values)
		}
		for i, v := range values {
			if !math.IsNaN(v) && !c.IsMissing(i) && (said == nil || said[i] == plan.Yes) {
				e.merge(extent{v, v, true, v != math.Trunc(v), v == 0})
			}
		}
	}
	return e
}

// Add looks at a batch. It refuses only one of the wrong shape.
func (s *Survey) Add(b Batch) error {
	cfg := s.Config
	cfg.Metrics = []string{"count"}
	p, err := cfg.plan()
	if err != nil {
		return err
	}
	var c plan.Chunk
	if err := b.toChunk(p, &c); err != nil {
		return err
	}
	var said []uint8
	if p.Where != nil {
		said = make([]uint8, c.Len)
		p.Where.Test(c.Where.Columns, said, new(column.Scratch)) // An evaluator will report any fault.
	}
	label, score := extentOf([]Column{b.Label}, said), extentOf(b.Pred, said)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.label.merge(label)
	s.score.merge(score)
	s.grouped = s.grouped || b.Group.present()
	return nil
}

// Metrics returns specs that suit the rows seen, and a few words on what the labels were taken to be.
func (s *Survey) Metrics() (specs []string, labels string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	cfg, y, probabilities, columns := s.Config, s.label, s.Config.Logits || s.score.upTo(1), 1
	for _, m := range cfg.Models {
		columns = max(columns, m.Columns)
	}
	signed := y.seen && y.lo == -1 && y.hi <= 1 && !y.fractions && !y.zero
	ranking := []string{"ndcg@10", "map@10", "mrr"}
	switch {
	case cfg.LabelColumns > 1:
		return []string{"accuracy", "f1", "auc:multi=ovr"}, "several binary labels"
	case cfg.Positive == "" && columns > 2 && !y.fractions:
		if specs = []string{"accuracy", "f1", "auc:multi=ovr"}; probabilities {
			specs = append(specs, "mlogloss")
		}
		return specs, "classes"
	case cfg.Positive != "" || len(cfg.Classes) > 0 || signed || y.upTo(1) && !y.fractions:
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
	return []string{"rmse", "mae", "r2"}, "real numbers"
}
