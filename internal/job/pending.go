package job

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/find"
	"github.com/assay-eval/assay/internal/adjacency"
	"github.com/assay-eval/assay/internal/gpu"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/saved"
	"github.com/assay-eval/assay/internal/survey"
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

	ev       *assay.Evaluator
	charts   []*chartHost
	searched *find.Rows  // nil without --find
	again    find.Reader // nil unless --find reads the rows again, in place of a copy
	survey   survey.Survey
	labels   string // what the survey took them to be

	firstRow int64 // the number of the input's first
}

// shape is source.Options.Shape.
func (p *pending) shape(labels, preds []int) { p.request.Shape(&p.config, labels, preds) }

// look shows a batch to the survey.
func (p *pending) look(b assay.Batch) error {
	if err := sameLengths(&b); err != nil {
		return err
	}
	return p.survey.Add(b)
}

// start makes the evaluator, anew if there is one. first may be nil.
func (p *pending) start(first *assay.Batch) (err error) {
	if err := p.chooseMetrics(first); err != nil {
		return Misused(err)
	}
	p.ev, err = assay.New(p.config)
	if err != nil {
		return Misused(err)
	}
	if first != nil {
		p.firstRow = first.Position.Row
	}
	inner.Of(p.ev).NumberRowsFrom(p.firstRow)
	if p.request.Charts {
		p.charts = newChartHosts(p.ev)
	}
	if p.request.Find != nil {
		p.searched, err = find.Reread(p.config, p.again, p.request.Find...)
		if err != nil {
			return Misused(err)
		}
	}
	if p.guess {
		return Misused(inner.Of(p.ev).GuessAdjacent())
	}
	return nil
}

func (p *pending) chooseMetrics(first *assay.Batch) error {
	if !p.choose {
		return nil
	}
	p.survey.Config = p.config
	if first != nil {
		if err := p.look(*first); err != nil {
			return err
		}
	}
	p.config.Metrics, p.labels = p.survey.Metrics()
	p.config.Metrics = p.judge.withDrifts(&p.config, p.config.Metrics)
	return nil
}

func (p *pending) Extend(b assay.Batch) error { return p.take(b, (*assay.Evaluator).Extend) }

func (p *pending) take(b assay.Batch, add func(*assay.Evaluator, assay.Batch) error) error {
	if p.ev == nil {
		if err := p.start(&b); err != nil {
			return err
		}
	}
	if err := add(p.ev, b); err != nil {
		return err
	}
	for _, c := range p.charts {
		c.extend(b)
	}
	if p.searched == nil {
		return nil
	}
	return p.searched.Add(b)
}

func (p *pending) State() (saved.State, error) {
	err := p.startIfEmpty()
	return saved.State{Evaluator: p.ev}, err
}

func (p *pending) EndStep() { p.ev.EndStep() }

func (p *pending) Rows() int64 {
	if p.ev == nil {
		return 0
	}
	return p.ev.Rows()
}

// startIfEmpty gives a job that has read no rows its evaluator.
func (p *pending) startIfEmpty() error {
	if p.ev != nil {
		return nil
	}
	p.shape([]int{p.config.LabelColumns}, nil)
	return p.start(nil)
}

func (p *pending) Report(ctx context.Context) (*assay.Report, error) {
	if err := p.startIfEmpty(); err != nil {
		return nil, err
	}
	report, err := p.judge.Report(ctx, p.ev, nil)
	if err != nil {
		return nil, err
	}
	p.noteChoice(report)
	if p.searched == nil {
		return report, nil
	}
	return report, p.judge.search(ctx, report, p.searched)
}

func (p *pending) noteChoice(report *assay.Report) {
	if p.choose && p.labels != survey.Binary {
		report.Notices = append(report.Notices, fmt.Sprintf("the labels were taken to be %s; choose other metrics with -m", p.labels))
	}
}

// read starts again if a guess about the groups, or about the metrics, was wrong.
func (p *pending) read(ctx context.Context, rows Rows, columns source.Options) error {
	add := func(b assay.Batch) error {
		return p.take(b, func(ev *assay.Evaluator, b assay.Batch) error { return ev.AddContext(ctx, b) })
	}
	err := rows.Read(ctx, columns, add)
	p.guess = false
	if errors.Is(err, adjacency.ErrNotAdjacent) {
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
func (p *pending) retry(ctx context.Context, rows Rows, columns source.Options, refusal error) error {
	if !p.choose || p.ev == nil || !errors.As(refusal, new(*assay.InputError)) {
		return refusal
	}
	if err := rows.Read(ctx, columns, p.look); err != nil {
		return refusal
	}
	firstChoice := p.config.Metrics
	if err := p.start(nil); err != nil {
		return refusal
	}
	if slices.Equal(firstChoice, p.config.Metrics) {
		return refusal
	}
	return rows.Read(ctx, columns, p.Extend)
}

// suitsDevice reports whether the job may use a GPU, and needs no more of its rows than a report.
func (p *pending) suitsDevice() bool {
	choice, _ := gpu.Choose(p.request.Device) // New has checked it.
	return choice.Wanted && !p.choose && !p.request.Charts && !p.judge.intervals && p.request.Find == nil && !p.request.PerGroup
}

// evaluate takes rows that are one batch, which a GPU can then read in place.
func (p *pending) evaluate(ctx context.Context, rows Rows, columns source.Options) (*assay.Report, error) {
	b, err := rows.AsGiven(columns)
	if err != nil {
		return nil, err
	}
	if err := p.start(nil); err != nil { // for its refusals
		return nil, err
	}
	return assay.Evaluate(ctx, p.config, b)
}
