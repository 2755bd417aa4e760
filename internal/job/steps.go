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
		to := from + int(min(int64(n-from), s.start+s.rows-s.target.Rows()))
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

func (j *Job) readSteps(ctx context.Context, rows Rows) (*assay.Report, error) {
	results, noticed := []assay.Result{}, 0
	steps := stepper{
		target: j.target,
		rows:   *j.stepRows,
		ended: func() error {
			r, err := j.target.Report(ctx)
			switch {
			case err != nil:
				return err
			case j.EachStep != nil:
				return j.EachStep(r)
			}
			for _, res := range r.Results {
				results = append(results, res)
				noticed += min(len(res.Notices), 1)
			}
			return nil
		},
	}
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
	last.Rows = j.target.Rows()
	last.Results = results
	if noticed > 0 {
		last.Notices = append(last.Notices, fmt.Sprintf("%d results have notices, which the JSON shows; any listed here are the last step's", noticed))
	}
	return last, nil
}
