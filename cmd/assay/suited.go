package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/source"
)

// suited is a job whose metrics are chosen by the first batch, which comes alone.
type suited struct {
	survey  assay.Survey
	ev      *assay.Evaluator // nil until then
	metrics []string
	labels  string
}

func (s *suited) choose() (err error) {
	cfg := s.survey.Config
	s.metrics, s.labels = s.survey.Metrics()
	cfg.Metrics = s.metrics
	s.ev, err = assay.New(cfg)
	return err
}

func (s *suited) Extend(b assay.Batch) error {
	if s.ev == nil {
		if err := errors.Join(s.survey.Add(b), s.choose()); err != nil {
			return err
		}
	}
	return s.ev.Extend(b)
}

func (s *suited) EndStep() { s.ev.EndStep() }

func (s *suited) Rows() int64 {
	if s.ev == nil {
		return 0
	}
	return s.ev.Rows()
}

func (s *suited) Report(ctx context.Context) (*assay.Report, error) {
	if s.ev == nil { // There were no rows.
		if err := s.choose(); err != nil {
			return nil, err
		}
	}
	report, err := s.ev.Report(ctx)
	if err == nil && s.labels != "binary" {
		report.Notices = append(report.Notices, fmt.Sprintf("the labels were taken to be %s; choose other metrics with -m", s.labels))
	}
	return report, err
}

// read looks over all rows and starts again if a later one does not suit the
// metrics, so that the choice does not depend on which rows come first.
func (s *suited) read(ctx context.Context, paths []string, columns source.Options) (*assay.Report, error) {
	err := source.Read(ctx, paths, columns, s.Extend)
	if errors.As(err, new(*assay.InputError)) && totalSize(paths) > 0 && source.Read(ctx, paths, columns, s.survey.Add) == nil {
		if guess := s.metrics; s.choose() == nil && !slices.Equal(guess, s.metrics) {
			err = source.Read(ctx, paths, columns, s.Extend)
		}
	}
	if err != nil {
		return nil, err
	}
	return s.Report(ctx)
}
