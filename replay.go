package assay

import (
	"errors"

	"github.com/assay-eval/assay/internal/clock"
	"github.com/assay-eval/assay/internal/fill"
	"github.com/assay-eval/assay/internal/inner"
)

var errReplayed = errors.New("a window of EachStep only reports; add to, merge or save the evaluator that it came from")

// mostRemerged steps of slices are merged anew for each window. That leaves the slices as codes, which is far
// quicker than giving each its own states in every step, as a window that slides must.
const mostRemerged = 256

// A replay moves a window over the steps of a clock, one at a time.
type replay struct {
	// Window reports on the steps up to the last that Advance took.
	Window *Evaluator

	of      *Evaluator
	span    clock.Span
	step    int64
	empty   bool
	sliding *fill.Window // nil while each window is merged anew
}

// Replay starts before the oldest step of a span, which may be that of several evaluators.
func (e insider) Replay(span clock.Span) *replay {
	r := &replay{of: e.Evaluator, span: span, step: span.Oldest() - 1}
	r.Window = &Evaluator{config: e.config, plan: e.plan, index: e.index, threads: e.threads, version: e.version, replay: r}
	r.Window.door = inner.To(insider{r.Window})
	return r
}

// Step returns the last that Advance took.
func (r *replay) Step() int64 { return r.step }

func (r *replay) size() int { return r.of.config.Window.Steps }

// Needs returns the oldest step that the evaluator must still hold.
func (r *replay) Needs() int64 {
	if r.sliding != nil {
		return r.step + 1
	}
	return r.span.WindowStart(r.size(), r.step)
}

// Advance takes the next step, and returns how many rows that has.
func (r *replay) Advance() int64 {
	r.of.gate.Lock()
	defer r.of.gate.Unlock()
	r.step++
	rows := r.of.rowsOfStep(r.step)
	r.empty = rows == 0
	from := r.step
	if r.sliding == nil {
		from = r.Needs()
		if r.size() == 1 || len(r.of.plan.By) > 0 && r.step-from < mostRemerged {
			return rows
		}
		r.sliding = fill.NewWindow(r.of.plan, r.size())
	}
	for step := from; step <= r.step; step++ {
		r.sliding.Extend(r.of.gatherSteps(step, step))
		r.sliding.End()
	}
	return rows
}

// Due reports whether the window is one to report on: it lacks no dropped step, or it ends with the last.
func (r *replay) Due(last int64) bool {
	whole := r.span.KeptFrom == 0 || r.size() > 0 && r.step-r.span.KeptFrom+1 >= int64(r.size())
	return whole || r.step == last
}

func (r *replay) snapshot() (*fill.Set, ledger) {
	r.of.gate.Lock()
	defer r.of.gate.Unlock()
	l := r.of.copyLedger(false)
	l.at(r.of, r.span, r.step, r.empty)
	if r.sliding == nil {
		return r.of.gatherSteps(r.Needs(), r.step), l
	}
	return r.sliding.Read(r.of.threads), l
}

// rowsOfStep counts them. The caller holds the gate alone.
func (e *Evaluator) rowsOfStep(step int64) (rows int64) {
	for _, s := range e.shards {
		if set := s.set.Steps()[step]; set != nil {
			rows += set.Rows
		}
	}
	return rows
}
