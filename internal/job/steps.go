package job

import (
	"context"
	"fmt"

	"github.com/assay-eval/assay"
)

// A stepper cuts batches, which must come in order, into steps of a fixed number of rows.
type stepper struct {
	target target
	rows   int64        // in a step; at least 1
	ended  func() error // is called after each step

	start int64 // target.Rows when the step began
}

func (s *stepper) add(b assay.Batch) error {
	for from, n := 0, b.Len(); from < n; {
		// Some of these rows may not count, but they cannot be too many.
		room := s.start + s.rows - s.target.Rows()
		to := from + int(min(int64(n-from), room))
		if err := s.target.Extend(b.Slice(from, to)); err != nil {
			return err
		}
		from = to
		if s.target.Rows()-s.start >= s.rows {
			if err := s.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

// flush ends the step now, if it has any rows.
func (s *stepper) flush() error {
	if s.target.Rows() == s.start {
		return nil
	}
	s.start = s.target.Rows()
	s.target.EndStep()
	return s.ended()
}

func (r *Request) hasSteps() bool { return r.StepRows != nil || r.Step != "" }

// A series takes the report of each step. It passes that on, or keeps its results for the last.
type series struct {
	judge   *Judge
	each    func(*assay.Report) error        // Job.EachStep
	alarm   func(failures, notices []string) // nil unless failures are told at once
	results []assay.Result
	steps   int
}

func (j *Job) newSeries(rows Rows) *series {
	s := &series{judge: j.judge, each: j.EachStep, results: []assay.Result{}}
	if j.EachStep != nil || !rows.Again() {
		s.alarm = j.Alarm
	}
	return s
}

func (s *series) add(r *assay.Report) error {
	s.steps++
	if s.each == nil {
		s.results = append(s.results, r.Results...)
	}
	if s.each == nil && s.alarm == nil {
		return nil
	}
	checked := s.judge.checkedStep(*r, false)
	var err error
	if s.each != nil {
		err = s.each(checked)
	}
	if s.alarm != nil {
		s.alarm(checked.Failures, nil)
	}
	return err
}

// end makes a report on the last step that of all, which had some rows.
func (s *series) end(last *assay.Report, rows int64) *assay.Report {
	last.Rows = rows
	if s.alarm != nil && s.steps > 0 {
		s.alarm(s.judge.checkedStep(*last, true).Failures, nil)
	}
	if s.each != nil && s.steps > 0 {
		s.judge.Check(last) // for its notices
		last.Failures = nil
		last.Passed = nil
	}
	last.Results = s.results
	if n := countWithNotices(s.results); n > 0 {
		notice := fmt.Sprintf("%d results have notices, which the JSON shows; any listed here are the last step's", n)
		last.Notices = append(last.Notices, notice)
	}
	return last
}

func (j *Job) readSteps(ctx context.Context, rows Rows) (*assay.Report, error) {
	all := j.newSeries(rows)
	reportStep := func() error {
		r, err := j.target.Report(ctx)
		if err != nil {
			return err
		}
		return all.add(r)
	}
	steps := stepper{target: j.target, rows: *j.request.StepRows, ended: reportStep}
	if err := rows.Read(ctx, j.Columns, steps.add); err != nil {
		return nil, err
	}
	if err := steps.flush(); err != nil {
		return nil, err
	}
	last, err := j.target.Report(ctx) // for its notices, which also count rows skipped after the last step
	if err != nil {
		return nil, err
	}
	return all.end(last, j.target.Rows()), nil
}

// streamed reports whether EachStep has had any reports.
func (j *Job) streamed() bool { return j.EachStep != nil && j.target.Rows() > 0 }

func countWithNotices(results []assay.Result) (n int) {
	for _, res := range results {
		if len(res.Notices) > 0 {
			n++
		}
	}
	return n
}
