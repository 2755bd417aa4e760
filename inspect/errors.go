package inspect

import (
	"io"
	"strconv"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/metric"
)

// Errors prints each row's classification error times its weight as "row : error",
// with rows from 0, and then where sequences start. Batches need their labels.
func Errors(w io.Writer, rows Rows, opt Options) error {
	decision := metric.Decision{Threshold: 0.5}
	if opt.Threshold != nil {
		decision.Threshold = *opt.Threshold
	}
	// A metric's term sees the rows as an evaluator checked and decoded them.
	var wrong []float64
	cfg := assay.Config{
		Metrics:  []string{"row_error"},
		Classes:  opt.Config.Classes,
		Positive: opt.Config.Positive,
		Threads:  1,
		Custom: []metric.Def{{
			Name:  "row_error",
			Needs: metric.Needs{Label: metric.Class, Score: metric.Ordered, AllScores: true, MultiLabel: true},
			Read: metric.OverRows{Terms: []metric.Term{{Of: func(r *metric.Rows, out []float64) []float64 {
				wrong = append(wrong, decision.Wrong(r, out)...)
				return out
			}}}},
		}},
	}
	var ev *assay.Evaluator
	p := newPrinter(w, opt)
	p.keepStarts = true
	return p.walk(func(add func(assay.Batch) error) error {
		return rows(func(b assay.Batch) (err error) {
			if ev == nil {
				cfg.Models = []assay.Model{{Name: "pred", Columns: len(b.Pred)}}
				cfg.LabelColumns = len(b.Labels)
				if len(opt.Config.ScoreNames) == len(b.Pred) {
					cfg.ScoreNames = opt.Config.ScoreNames
				}
				ev, err = assay.New(cfg)
				if err != nil {
					return err
				}
			}
			wrong, b.Keep = wrong[:0], nil
			if err := ev.Add(b); err != nil {
				return err
			}
			return add(b)
		})
	}, func(_, _ bool) (err error) {
		weight := 1.0
		if c := column.Unwrap(p.batch.Weight); c.Kind != column.None {
			weight, err = p.number(c)
		}
		if wrong[p.i] > 0 || !opt.WrongOnly {
			p.print(strconv.Itoa(p.row), " : ", column.Of([]float64{wrong[p.i] * weight}).Text(0), "\n")
		}
		return err
	}, p.printStarts)
}
