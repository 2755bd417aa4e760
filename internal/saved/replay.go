package saved

import (
	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/clock"
	"github.com/assay-eval/assay/internal/inner"
)

// evaluators returns all of a state's. The last counts its rows.
func (s State) evaluators() []*assay.Evaluator {
	if s.Monitors != nil {
		return s.Monitors.Evaluators()
	}
	return []*assay.Evaluator{s.Evaluator}
}

// Config returns the evaluator's, or what all monitors share.
func (s State) Config() assay.Config {
	if s.Monitors != nil {
		return s.Monitors.Registry.Config()
	}
	return s.Evaluator.Config()
}

// Span returns the steps of its clock that have had rows.
func (s State) Span() (span clock.Span) {
	for _, ev := range s.evaluators() {
		span = span.Union(inner.Of(ev).Span())
	}
	return span
}

// DropSteps lets go of the rows before a step of its clock.
func (s State) DropSteps(before int64) {
	for _, ev := range s.evaluators() {
		inner.Of(ev).DropSteps(before)
	}
}

// A Replay slides a window over the steps of a state's clock, for all its evaluators together.
type Replay struct {
	// Window reports on the steps up to the last that Advance took.
	Window State
	all    []replay
}

type replay interface {
	Step() int64
	Needs() int64
	Advance() (rows int64)
	Due(last int64) bool
}

// Replay starts before the oldest step of a state that has rows.
func (s State) Replay() (_ *Replay, err error) {
	r := new(Replay)
	span := s.Span()
	var windows []*assay.Evaluator
	for _, ev := range s.evaluators() {
		own := inner.Of(ev).Replay(span)
		r.all = append(r.all, own)
		windows = append(windows, own.Window)
	}
	if s.Monitors == nil {
		r.Window.Evaluator = windows[0]
		return r, nil
	}
	r.Window.Monitors, err = s.Monitors.With(windows)
	return r, err
}

// Step returns the last that Advance took.
func (r *Replay) Step() int64 { return r.all[0].Step() }

// Needs returns the oldest step that the state must still hold.
func (r *Replay) Needs() int64 {
	oldest := r.Step() + 1
	for _, own := range r.all {
		oldest = min(oldest, own.Needs())
	}
	return oldest
}

// Advance takes the next step, and returns how many rows that has.
func (r *Replay) Advance() (rows int64) {
	for _, own := range r.all {
		rows = own.Advance()
	}
	return rows
}

// Due reports whether the window is one to report on, given the last step.
func (r *Replay) Due(last int64) bool { return r.all[0].Due(last) }
