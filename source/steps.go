package source

import "github.com/assay-eval/assay"

// A Window takes rows a step at a time. An Evaluator with Config.Window is one.
type Window interface {
	Extend(assay.Batch) error
	EndStep()
	// Rows counts all rows that were taken, and not those filtered out or skipped.
	Rows() int64
}

// Steps cuts batches, which must come in order, into steps of a fixed number of rows.
type Steps struct {
	Window Window
	Rows   int64        // in a step; at least 1
	Ended  func() error // is called after each step

	start int64 // Window.Rows when the step began
}

// Add takes a batch.
func (s *Steps) Add(b assay.Batch) error {
	for from, n := 0, b.Len(); from < n; {
		// Some of these rows may not count, but they cannot be too many.
		to := from + int(min(int64(n-from), s.start+max(s.Rows, 1)-s.Window.Rows()))
		if err := s.Window.Extend(b.Slice(from, to)); err != nil {
			return err
		}
		if from = to; s.Window.Rows()-s.start >= s.Rows {
			if err := s.Flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Flush ends the step now, if it has any rows.
func (s *Steps) Flush() error {
	if s.Window.Rows() == s.start {
		return nil
	}
	s.start = s.Window.Rows()
	s.Window.EndStep()
	return s.Ended()
}
