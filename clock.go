package assay

import (
	"errors"
	"time"

	"github.com/assay-eval/assay/internal/clock"
	"github.com/assay-eval/assay/internal/fill"
)

// A Clock cuts rows into steps by their times. The evaluator keeps every step apart, up to 100,000
// of them, so evaluators merge by time. Report gives the newest window, and EachStep all of them.
type Clock struct {
	// Column names the one of Batch.Columns that has the times: ISO 8601 text, counts since 1970, or a file's timestamps.
	Column string
	// Step is whole seconds. Steps start at its multiples since 1970 in UTC, but whole weeks on a Monday.
	Step time.Duration
}

// EachStep gives visit the window that ends with each step of the Clock, from the first that has rows to the last.
// The window is an evaluator that only reports, also through package compare, and is valid until visit returns.
// Where older steps were dropped from a saved state, it begins with the first window that lacks none.
func (e *Evaluator) EachStep(visit func(window *Evaluator) error) error {
	if err := e.checkOwnsRows(); err != nil {
		return err
	}
	if e.config.Clock == nil {
		return errors.New("the evaluator has no clock; set Config.Clock")
	}
	span := insider{e}.Span()
	if span.Empty() {
		return nil
	}
	r := insider{e}.Replay(span)
	for r.Step() < span.Last {
		r.Advance()
		if !r.Due(span.Last) {
			continue
		}
		if err := visit(r.Window); err != nil {
			return err
		}
	}
	return nil
}

// A period is the time that a window of a clock covers. Its zero value is for an evaluator without one.
type period struct {
	start, end time.Time
	empty      bool // its newest step
	cutShort   bool // it would reach back to rows that were dropped
}

// at makes a copy of a ledger tell of the window that ends with a step of a span.
func (l *ledger) at(e *Evaluator, span clock.Span, step int64, empty bool) {
	size := e.config.Window.Steps
	first := span.WindowStart(size, step)
	l.next.Step = step - span.First + 1
	l.period = period{start: e.plan.Scale.Start(first), end: e.plan.Scale.Start(step + 1), empty: empty}
	l.period.cutShort = span.KeptFrom > 0 && step-first+1 != int64(size)
}

func (p period) stamp(results []Result) {
	if p.end.IsZero() {
		return
	}
	for i := range results {
		results[i].Start = &p.start
		results[i].End = &p.end
		results[i].Empty = p.empty
	}
}

// gatherSteps is gather for steps [from, to] of a clock, as one set. The caller holds the gate alone.
func (e *Evaluator) gatherSteps(from, to int64) *fill.Set {
	set := fill.NewSet(e.plan)
	for _, s := range e.shards {
		s.filler.YieldRoom(s.set)
		s.filler.MergeSteps(set, s.set, from, to)
	}
	return set
}

// newestWindow is snapshot under a clock. The caller holds the gate alone.
func (e *Evaluator) newestWindow() (*fill.Set, ledger) {
	l := e.copyLedger(false)
	if !l.span.Empty() {
		l.at(e, l.span, l.span.Last, false)
	}
	return e.gatherSteps(l.span.WindowStart(e.config.Window.Steps, l.span.Last), l.span.Last), l
}

// allRows is snapshot, but under a clock of every step that is held.
func (e *Evaluator) allRows() (*fill.Set, ledger) {
	if e.config.Clock == nil {
		return e.snapshot()
	}
	e.gate.Lock()
	defer e.gate.Unlock()
	l := e.copyLedger(false)
	return e.gatherSteps(l.span.Oldest(), l.span.Last), l
}

// Span returns the steps of the clock that have had rows.
func (e insider) Span() clock.Span {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.ledger.span
}

// DropSteps lets go of the rows before a step of the clock.
func (e insider) DropSteps(before int64) {
	e.gate.Lock()
	defer e.gate.Unlock()
	for _, s := range e.shards {
		s.set.DropSteps(before)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.ledger.span = e.ledger.span.Keeping(before)
}
