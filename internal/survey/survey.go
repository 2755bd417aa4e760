package job

import (
	"math"
	"sync"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/table"
)

// A survey looks over batches to choose metrics that suit them. It is safe to use from many goroutines.
type survey struct {
	config assay.Config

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

// extentOf passes over what is not a number, the value ignored, and the rows that said rules out.
func extentOf(columns []assay.Column, said []uint8, ignored float64) (e extent) {
	for _, c := range columns {
		if c.Len() == 0 {
			continue
		}
		values, _ := table.Floats(column.Unwrap(c))
		for i, v := range values {
			if !math.IsNaN(v) && v != ignored && (said == nil || said[i] == plan.Yes) {
				e.merge(extent{v, v, true, v != math.Trunc(v), v == 0})
			}
		}
	}
	return e
}

// add refuses only a batch of the wrong shape.
func (s *survey) add(b assay.Batch) error {
	if err := sameLengths(&b); err != nil {
		return err
	}
	var said []uint8
	if where := s.config.Where; where != nil {
		var columns []column.Column
		for _, name := range where.Columns() {
			c, err := b.Column(name)
			if err != nil {
				return err
			}
			columns = append(columns, column.Unwrap(c))
		}
		said = make([]uint8, b.Len())
		where.Test(columns, said, new(column.Scratch)) // An evaluator will report any fault.
	}
	ignored, isNumber := number.Cell(s.config.IgnoreLabel)
	if !isNumber {
		ignored = math.NaN()
	}
	label := extentOf(append([]assay.Column{b.Label}, b.Labels...), said, ignored)
	score := extentOf(b.Pred, said, math.NaN())
	s.mu.Lock()
	defer s.mu.Unlock()
	s.label.merge(label)
	s.score.merge(score)
	s.grouped = s.grouped || column.Unwrap(b.Group).Kind != column.None
	return nil
}

// metrics returns specs that suit the rows seen, and a few words on what the labels were taken to be.
func (s *survey) metrics() (specs []string, labels string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	cfg := s.config
	y := s.label
	probabilities := (s.config.Logits || s.score.upTo(1)) && s.config.PredIs != assay.Rank
	columns := 1
	for _, m := range cfg.Models {
		columns = max(columns, m.Columns)
	}
	signed := y.seen && y.lo == -1 && y.hi <= 1 && !y.fractions && !y.zero
	ranking := []string{"ndcg@10", "map@10", "mrr"}
	switch {
	case cfg.Event != "":
		return []string{"cindex"}, "survival times"
	case cfg.PredIs == assay.Class:
		return []string{"accuracy", "f1"}, "classes"
	case cfg.LabelColumns > 1 && cfg.Positive == "" && !signed && (y.fractions || !y.upTo(1)):
		return []string{"rmse", "mae", "r2"}, "several real numbers"
	case cfg.LabelColumns > 1 && cfg.PredIs == assay.Rank:
		return []string{"auc:multi=ovr"}, "several binary labels"
	case cfg.LabelColumns > 1:
		return []string{"accuracy", "f1", "auc:multi=ovr"}, "several binary labels"
	case cfg.Positive == "" && columns > 2 && !y.fractions:
		specs = []string{"accuracy", "f1", "auc:multi=ovr"}
		if probabilities {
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
