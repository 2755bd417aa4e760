// Package survey looks over rows to choose the metrics that suit them, when none were asked for.
package survey

import (
	"math"
	"sync"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/table"
)

// Binary is what Metrics calls the labels of two classes.
const Binary = "binary"

// A Survey sums up the batches it has seen. Many goroutines may add to it.
type Survey struct {
	// Config says how the rows are read. Set it before Add.
	Config assay.Config

	mu           sync.Mutex
	label, score summary
	grouped      bool
}

// A summary says what kind of numbers some columns hold.
type summary struct {
	lo, hi    float64
	seen      bool
	fractions bool
	zero      bool
}

func (s *summary) merge(o summary) {
	if !s.seen {
		*s = o
		return
	}
	if !o.seen {
		return
	}
	s.lo = min(s.lo, o.lo)
	s.hi = max(s.hi, o.hi)
	s.fractions = s.fractions || o.fractions
	s.zero = s.zero || o.zero
}

// upTo reports whether all numbers are from 0 to hi.
func (s summary) upTo(hi float64) bool { return !s.seen || s.lo >= 0 && s.hi <= hi }

// signed reports whether the numbers are -1 and +1, with at least one -1.
func (s summary) signed() bool { return s.seen && s.lo == -1 && s.hi <= 1 && !s.fractions && !s.zero }

// binary reports whether the numbers are 0 and 1, or -1 and +1.
func (s summary) binary() bool { return s.signed() || s.upTo(1) && !s.fractions }

// summarize passes over what is not a number, the value ignored, and the rows that the filter's answers rule out.
func summarize(columns []assay.Column, answers []uint8, ignored float64) (s summary) {
	for _, c := range columns {
		if c.Len() == 0 {
			continue
		}
		values, _ := table.Floats(column.Unwrap(c))
		for i, v := range values {
			if math.IsNaN(v) || v == ignored || answers != nil && answers[i] != plan.Yes {
				continue
			}
			s.merge(summary{lo: v, hi: v, seen: true, fractions: v != math.Trunc(v), zero: v == 0})
		}
	}
	return s
}

// Add takes a batch whose columns have one length. It refuses only one that lacks a column of the filter.
func (s *Survey) Add(b assay.Batch) error {
	answers, err := s.filter(&b)
	if err != nil {
		return err
	}
	ignored, isNumber := number.Cell(s.Config.IgnoreLabel)
	if !isNumber {
		ignored = math.NaN()
	}
	label := summarize(append([]assay.Column{b.Label}, b.Labels...), answers, ignored)
	score := summarize(b.Pred, answers, math.NaN())
	s.mu.Lock()
	defer s.mu.Unlock()
	s.label.merge(label)
	s.score.merge(score)
	s.grouped = s.grouped || column.Unwrap(b.Group).Kind != column.None
	return nil
}

// filter returns what Config.Where answers for each row, or nil if there is no filter.
func (s *Survey) filter(b *assay.Batch) ([]uint8, error) {
	where := s.Config.Where
	if where == nil {
		return nil, nil
	}
	var columns []column.Column
	for _, name := range where.Columns() {
		c, err := b.Column(name)
		if err != nil {
			return nil, err
		}
		columns = append(columns, column.Unwrap(c))
	}
	answers := make([]uint8, b.Len())
	where.Test(columns, answers, new(column.Scratch)) // An evaluator will report any fault.
	return answers, nil
}

// Metrics returns specs that suit the rows seen, and a few words on what the labels were taken to be.
func (s *Survey) Metrics() (specs []string, labels string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	cfg := &s.Config
	switch {
	case cfg.LabelUpper != "":
		return []string{"aft-nloglik", "interval-regression-accuracy"}, "spans of survival times"
	case cfg.Event != "":
		return []string{"cindex"}, "survival times"
	case cfg.PredIs == assay.Class:
		return []string{"accuracy", "f1"}, "classes"
	case cfg.LabelColumns > 1:
		return s.multiLabelMetrics()
	case cfg.Positive == "" && s.scoreColumns() > 2 && !s.label.fractions:
		return s.multiClassMetrics(), "classes"
	case cfg.Positive != "" || len(cfg.Classes) > 0 || s.label.binary():
		return s.binaryMetrics(), Binary
	case s.grouped && s.label.upTo(31):
		return []string{"ndcg@10", "map@10", "mrr"}, "relevance grades"
	case s.label.upTo(1) && s.probabilities():
		return []string{"auc", "logloss", "rmse", "mae"}, "probabilities"
	}
	return []string{"rmse", "mae", "r2"}, "real numbers"
}

// probabilities reports whether the scores are those, or their logits.
func (s *Survey) probabilities() bool {
	return (s.Config.Logits || s.score.upTo(1)) && s.Config.PredIs != assay.Rank
}

// scoreColumns returns how many the widest model has.
func (s *Survey) scoreColumns() int {
	columns := 1
	for _, m := range s.Config.Models {
		columns = max(columns, m.Columns)
	}
	return columns
}

func (s *Survey) multiLabelMetrics() (specs []string, labels string) {
	switch {
	case s.Config.Positive == "" && !s.label.binary():
		return []string{"rmse", "mae", "r2"}, "several real numbers"
	case s.Config.PredIs == assay.Rank:
		return []string{"auc:multi=ovr"}, "several binary labels"
	}
	return []string{"accuracy", "f1", "auc:multi=ovr"}, "several binary labels"
}

func (s *Survey) multiClassMetrics() []string {
	specs := []string{"accuracy", "f1", "auc:multi=ovr"}
	if s.probabilities() {
		specs = append(specs, "mlogloss")
	}
	return specs
}

func (s *Survey) binaryMetrics() []string {
	specs := []string{"auc", "ap", "ks"}
	if s.probabilities() {
		specs = append(specs, "logloss", "actual_ctr", "predicted_ctr", "copc")
	}
	if s.grouped {
		specs = append(specs, "gauc")
	}
	if s.grouped && !s.label.signed() {
		specs = append(specs, "ndcg@10")
	}
	return specs
}
