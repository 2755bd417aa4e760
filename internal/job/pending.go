package job

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/source"
)

// pending is a job whose evaluator waits for the first batch, which comes alone.
// Only that shows how many scores a list column holds, and what labels there are.
type pending struct {
	config  assay.Config
	request *Request
	judge   *Judge
	choose  bool // no metrics were asked for
	guess   bool // that groups are adjacent

	ev     *assay.Evaluator
	charts []*chart
	survey survey
	labels string // what the survey took them to be
}

// shape is source.Options.Shape.
func (p *pending) shape(labels, preds []int) { p.request.Shape(&p.config, labels, preds) }

func (p *pending) start(first *assay.Batch) (err error) {
	p.survey.config = p.config
	if p.choose {
		if first != nil {
			err = p.survey.add(*first)
		}
		p.config.Metrics, p.labels = p.survey.metrics()
	}
	if err == nil {
		p.ev, err = assay.New(p.config)
	}
	if err == nil && p.guess {
		err = inner.Of(p.ev).GuessAdjacent()
	}
	if p.request.Charts {
		p.charts = newCharts(p.config)
	}
	return Misused(err)
}

func (p *pending) Extend(b assay.Batch) error { return p.take(b, (*assay.Evaluator).Extend) }

func (p *pending) take(b assay.Batch, add func(*assay.Evaluator, assay.Batch) error) error {
	if p.ev == nil {
		if err := p.start(&b); err != nil {
			return err
		}
	}
	err := add(p.ev, b)
	for i := 0; i < len(p.charts) && err == nil; i++ {
		p.charts[i].extend(b)
	}
	return err
}

func (p *pending) EndStep() { p.ev.EndStep() }

func (p *pending) Rows() int64 {
	if p.ev == nil {
		return 0
	}
	return p.ev.Rows()
}

func (p *pending) Report(ctx context.Context) (*assay.Report, error) {
	if p.ev == nil { // There were no rows.
		p.shape([]int{p.config.LabelColumns}, nil)
		if err := p.start(nil); err != nil {
			return nil, err
		}
	}
	report, err := p.judge.report(ctx, p.ev)
	if err == nil && p.choose && p.labels != "binary" {
		report.Notices = append(report.Notices, fmt.Sprintf("the labels were taken to be %s; choose other metrics with -m", p.labels))
	}
	return report, err
}

// read starts again if a guess about the groups, or about the metrics, was wrong.
func (p *pending) read(ctx context.Context, rows Rows, columns source.Options) error {
	add := func(b assay.Batch) error {
		return p.take(b, func(ev *assay.Evaluator, b assay.Batch) error { return ev.AddContext(ctx, b) })
	}
	err := rows.Read(ctx, columns, add)
	p.guess = false
	if errors.Is(err, plan.ErrNotAdjacent) {
		p.ev = nil
		err = rows.Read(ctx, columns, add)
	}
	if err != nil && rows.Again() {
		return p.retry(ctx, rows, columns, err)
	}
	return err
}

// retry looks over all rows and starts again if a later one did not suit the
// metrics chosen, so that the choice does not depend on which rows come first.
func (p *pending) retry(ctx context.Context, rows Rows, columns source.Options, err error) error {
	if !p.choose || p.ev == nil || !errors.As(err, new(*assay.InputError)) || rows.Read(ctx, columns, p.survey.add) != nil {
		return err
	}
	guess := p.config.Metrics
	if p.start(nil) != nil || slices.Equal(guess, p.config.Metrics) {
		return err
	}
	return rows.Read(ctx, columns, p.Extend)
}

// suitsDevice reports whether the job may use a GPU, and needs no more of its rows than a report.
func (p *pending) suitsDevice() bool {
	return (p.config.Device == assay.CUDA || p.config.Device == assay.Auto) && !p.choose && !p.request.Charts && !p.judge.intervals
}

// evaluate takes rows that are one batch, which a GPU can then read in place.
func (p *pending) evaluate(ctx context.Context, rows Rows, columns source.Options) (*assay.Report, error) {
	b, err := rows.AsGiven(columns)
	if err == nil {
		err = p.start(nil) // for its refusals
	}
	if err != nil {
		return nil, err
	}
	return assay.Evaluate(ctx, p.config, b)
}
