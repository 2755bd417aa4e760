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
	p := &errorPrinter{printer: newPrinter(w, opt)}
	p.keepStarts = true
	judged := func(add func(assay.Batch) error) error {
		return rows(func(b assay.Batch) error {
			b.Keep = nil
			if err := p.judge(b); err != nil {
				return err
			}
			return add(b)
		})
	}
	return p.walk(judged, p.visit, p.printStarts)
}

type errorPrinter struct {
	*printer
	ev    *assay.Evaluator
	wrong []float64 // the error of each row of the batch
}

// judge fills p.wrong.
func (p *errorPrinter) judge(b assay.Batch) (err error) {
	if p.ev == nil {
		p.ev, err = assay.New(p.configFor(b))
		if err != nil {
			return err
		}
	}
	p.wrong = p.wrong[:0]
	return p.ev.Add(b)
}

// configFor has a metric that only collects the errors. Its term sees the rows as an evaluator checked and decoded them.
func (p *errorPrinter) configFor(first assay.Batch) assay.Config {
	decision := metric.Decision{Threshold: 0.5}
	if p.Threshold != nil {
		decision.Threshold = *p.Threshold
	}
	collect := func(r *metric.Rows, out []float64) []float64 {
		p.wrong = append(p.wrong, decision.Wrong(r, out)...)
		return out
	}
	cfg := assay.Config{
		Metrics:      []string{"row_error"},
		Models:       []assay.Model{{Name: "pred", Columns: len(first.Pred)}},
		LabelColumns: len(first.Labels),
		Classes:      p.Config.Classes,
		Positive:     p.Config.Positive,
		Threads:      1,
		Custom: []metric.Def{{
			Name:  "row_error",
			Needs: metric.Needs{Label: metric.Class, Score: metric.Ordered, AllScores: true, MultiLabel: true},
			Read:  metric.OverRows{Terms: []metric.Term{{Of: collect}}},
		}},
	}
	if len(p.Config.ScoreNames) == len(first.Pred) {
		cfg.ScoreNames = p.Config.ScoreNames
	}
	return cfg
}

func (p *errorPrinter) visit(_, _ bool) (err error) {
	weight := 1.0
	if c := column.Unwrap(p.batch.Weight); c.Kind != column.None {
		weight, err = p.number(c)
	}
	if wrong := p.wrong[p.i]; wrong > 0 || !p.WrongOnly {
		p.print(strconv.Itoa(p.row), " : ", column.Of([]float64{wrong * weight}).Text(0), "\n")
	}
	return err
}
