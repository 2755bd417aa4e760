package assay

import (
	"errors"
	"time"

	"github.com/assay-eval/assay/internal/clock"
	"github.com/assay-eval/assay/internal/fill"
	"github.com/assay-eval/assay/internal/inner"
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

var errReplayed = errors.New("a window of EachStep only reports; add to, merge or save the evaluator that it came from")

// A replay slides a window over the steps of a clock, one at a time.
type replay struct {
	// Window reports on the steps up to the last that Advance took.
	Window *Evaluator

	of      *Evaluator
	span    clock.Span
	step    int64
	empty   bool
	sliding *fill.Window
}

// Replay starts before the oldest step of a span, which may be that of several evaluators.
func (e insider) Replay(span clock.Span) *replay { //nolint:revive // Package inner reaches it.
	r := &replay{of: e.Evaluator, span: span, step: span.Oldest() - 1, sliding: fill.NewWindow(e.plan, e.config.Window.Steps)}
	r.Window = &Evaluator{config: e.config, plan: e.plan, index: e.index, threads: e.threads, version: e.version, replay: r}
	r.Window.door = inner.To(insider{r.Window})
	return r
}

// Step returns the last that Advance took.
func (r *replay) Step() int64 { return r.step }

// Advance takes the next step, and returns how many rows that has.
func (r *replay) Advance() int64 {
	r.step++
	r.of.gate.Lock()
	defer r.of.gate.Unlock()
	rows := r.of.gatherSteps(r.step, r.step)
	r.empty = rows.Rows == 0
	r.sliding.Extend(rows)
	r.sliding.End()
	return rows.Rows
}

// Due reports whether the window is one to report on: it lacks no dropped step, or it ends with the last.
func (r *replay) Due(last int64) bool {
	whole := r.span.KeptFrom == 0 || r.step-r.span.KeptFrom+1 >= int64(r.of.config.Window.Steps) && r.of.config.Window.Steps > 0
	return whole || r.step == last
}

func (r *replay) snapshot() (*fill.Set, ledger) {
	r.Window.gate.Lock()
	defer r.Window.gate.Unlock()
	l := r.of.copyLedger(false)
	l.at(r.of, r.span, r.step, r.empty)
	return r.sliding.Read(r.of.threads), l
}
