package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/source"
)

// pending is a job whose evaluator waits for the first batch, which comes alone.
// Only that shows how many scores a list column holds, and what labels there are.
type pending struct {
	config  assay.Config
	names   [][]string // the columns of each model
	classes bool       // the score columns' names may stand for Config.Classes
	choose  bool       // no metrics were asked for

	ev     *assay.Evaluator
	survey assay.Survey
	labels string // what the survey took them to be
}

// shape is source.Options.Shape.
func (p *pending) shape(labels, preds []int) {
	p.config.LabelColumns = sum(labels)
	for i := 0; i < len(p.names) && len(preds) > 0; i++ {
		p.config.Models[i].Columns, preds = sum(preds[:len(p.names[i])]), preds[len(p.names[i]):]
	}
}

func sum(counts []int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}

func (p *pending) start(first *assay.Batch) (err error) {
	if p.classes {
		p.config.Classes = defaultClasses(p.config, p.names[0])
	}
	if p.survey.Config = p.config; p.choose {
		if first != nil {
			err = p.survey.Add(*first)
		}
		p.config.Metrics, p.labels = p.survey.Metrics()
	}
	if err == nil {
		p.ev, err = assay.New(p.config)
	}
	if err != nil {
		return misuse{err}
	}
	return nil
}

// defaultClasses returns the first model's column names, if they can name every model's classes.
func defaultClasses(cfg assay.Config, names []string) []string {
	lower := strings.Split(strings.ToLower(strings.Join(names, ",")), ",")
	if cfg.Positive != "" || cfg.LabelColumns > 1 || len(names) == 1 || len(slices.Compact(slices.Sorted(slices.Values(lower)))) != len(names) ||
		slices.ContainsFunc(cfg.Models, func(m assay.Model) bool { return m.Columns != len(names) }) {
		return nil
	}
	return names
}

func (p *pending) Extend(b assay.Batch) error {
	if p.ev == nil {
		if err := p.start(&b); err != nil {
			return err
		}
	}
	return p.ev.Extend(b)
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
		if err := p.start(nil); err != nil {
			return nil, err
		}
	}
	report, err := p.ev.Report(ctx)
	if err == nil && p.choose && p.labels != "binary" {
		report.Notices = append(report.Notices, fmt.Sprintf("the labels were taken to be %s; choose other metrics with -m", p.labels))
	}
	return report, err
}

// retry looks over all rows and starts again if a later one did not suit the
// metrics chosen, so that the choice does not depend on which rows come first.
func (p *pending) retry(ctx context.Context, paths []string, columns source.Options, err error) error {
	if !p.choose || p.ev == nil || !errors.As(err, new(*assay.InputError)) || source.Read(ctx, paths, columns, p.survey.Add) != nil {
		return err
	}
	if guess := p.config.Metrics; p.start(nil) != nil || slices.Equal(guess, p.config.Metrics) {
		return err
	}
	return source.Read(ctx, paths, columns, p.Extend)
}
