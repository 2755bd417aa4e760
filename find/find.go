// Package find searches for the segments of the rows in which a model does badly.
//
// Candidates are chosen on some blocks of rows and tested on the others, so the search cannot fool itself.
// Give each batch to an evaluator and to [Rows], make the evaluator's report, and pass both to a search.
package find

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/compare"
	"github.com/assay-eval/assay/filter"
	"github.com/assay-eval/assay/internal/segment"
	"github.com/assay-eval/assay/internal/suggest"
)

// The values of Finding.Against.
const (
	againstModel    = "model"
	againstBaseline = "baseline"
	againstRest     = "rest"
)

// Options are the settings of a search. The zero value has the defaults.
type Options struct {
	// Level is that of the intervals, and the least share of runs that find nothing where there is nothing. 0 means the report's, or 0.95.
	Level float64
}

// Models sets the Findings of a report of compare.Models: where each other model loses most against the first.
func Models(ctx context.Context, report *assay.Report, rows *Rows, opt Options) error {
	if len(rows.config.Models) < 2 {
		return compare.ErrOneModel
	}
	return run(ctx, report, opt, againstModel, rows)
}

// Against sets those of a report of compare.Against: where each model's value has changed most since the baseline.
func Against(ctx context.Context, report *assay.Report, rows, baseline *Rows, opt Options) error {
	if !slices.Equal(rows.columns, baseline.columns) {
		return fmt.Errorf("these rows keep the columns %q and the baseline's %q; give both the same", rows.columns, baseline.columns)
	}
	return run(ctx, report, opt, againstBaseline, rows, baseline)
}

// Worst sets those of any report: where each model does worst, against the rest of the rows.
func Worst(ctx context.Context, report *assay.Report, rows *Rows, opt Options) error {
	return run(ctx, report, opt, againstRest, rows)
}

// A search is one run over all metrics and models.
type search struct {
	report    *assay.Report
	against   string
	periods   []*Rows // the rows, and any baseline's
	level     float64
	threads   int
	questions []*question
	// firstHeld is the first block whose rows are held out from choosing, for the tests.
	firstHeld int
	asText    []string // the columns that have turned out to hold more than numbers or times
}

func run(ctx context.Context, report *assay.Report, opt Options, against string, periods ...*Rows) error {
	defer runtime.KeepAlive(periods) // Their pages go with them.
	if err := (compare.Options{Level: opt.Level}).Check(); err != nil {
		return err
	}
	s := &search{report: report, against: against, periods: periods, level: cmp.Or(opt.Level, report.Level, 0.95), threads: periods[0].threads}
	if err := s.ask(); err != nil {
		return err
	}
	for {
		found, err := s.find(ctx)
		var unfit *unfitColumn
		if errors.As(err, &unfit) && !slices.Contains(s.asText, unfit.Column) {
			s.asText = append(s.asText, unfit.Column)
			s.notice("--find tries no ranges of %s, since not all its values are numbers or times: %v", suggest.Quote(unfit.Column), unfit.InputError)
			continue
		}
		report.Findings = found
		report.Level = cmp.Or(report.Level, s.level)
		return err
	}
}

func (s *search) notice(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if !slices.Contains(s.report.Notices, text) {
		s.report.Notices = append(s.report.Notices, text)
	}
}

func (s *search) find(ctx context.Context) ([]assay.Finding, error) {
	candidates, err := s.choose(ctx)
	if err != nil {
		return nil, err
	}
	confirmed, err := s.confirm(ctx, candidates)
	if err != nil {
		return nil, err
	}
	return s.measure(ctx, withoutRelatives(confirmed))
}

// A candidate is a segment that may answer a question.
type candidate struct {
	*question
	filter assay.Filter
	rows   segment.Set
	// earlier are the question's candidates that were chosen before it. It must stand out without their rows.
	earlier []assay.Filter

	p    float64
	also []string
}

// choose searches a sample for each question in turn.
func (s *search) choose(ctx context.Context) (all []*candidate, err error) {
	sample, err := s.draw(ctx)
	defer sample.free()
	if err != nil {
		return nil, err
	}
	for _, q := range s.questions {
		signals, err := sample.signals(ctx, q)
		if err != nil {
			return nil, err
		}
		found, err := segment.Search(ctx, signals, sample.facets, s.threads)
		if err != nil {
			return nil, err
		}
		var earlier []assay.Filter
		for _, c := range found {
			f, err := filter.Parse(c.Segment.String())
			if err != nil {
				return nil, err
			}
			all = append(all, &candidate{question: q, filter: f, rows: c.Rows, earlier: earlier})
			earlier = append(slices.Clip(earlier), f)
		}
	}
	return all, nil
}

// withoutRelatives keeps, of a model's candidates that are about much the same rows, that of the first metric.
func withoutRelatives(all []*candidate) (kept []*candidate) {
	for _, c := range all {
		i := slices.IndexFunc(kept, func(old *candidate) bool { return old.whole.Model == c.whole.Model && old.rows.Related(c.rows) })
		switch {
		case i < 0:
			kept = append(kept, c)
		case kept[i].question != c.question && !slices.Contains(kept[i].also, c.whole.Metric):
			kept[i].also = append(kept[i].also, c.whole.Metric)
		}
	}
	return kept
}
