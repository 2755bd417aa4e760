package clock

import (
	"cmp"
	"fmt"
)

// MaxSteps is the most that may be held, the empty ones between them included.
const MaxSteps = 100_000

// A Span is the steps from the first that has had rows to the last. Its zero value has none. Its JSON keys are part of the saved format.
type Span struct {
	First int64 `json:"first"`
	Last  int64 `json:"last"`
	// KeptFrom, if not 0, says that rows of earlier steps have been dropped.
	KeptFrom int64 `json:"kept_from,omitempty"`
}

// Empty reports whether there have been no rows.
func (s Span) Empty() bool { return s.Last == 0 }

// Oldest returns the first step of those whose rows are all held.
func (s Span) Oldest() int64 { return max(s.First, s.KeptFrom) }

// Union returns the span of the rows of both.
func (s Span) Union(o Span) Span {
	if s.Empty() || o.Empty() {
		return cmp.Or(s, o)
	}
	return Span{min(s.First, o.First), max(s.Last, o.Last), max(s.KeptFrom, o.KeptFrom)}
}

// WindowStart returns the oldest step of a window of some size, or of all if that is 0, that ends with a step.
func (s Span) WindowStart(size int, step int64) int64 {
	if size == 0 {
		return s.Oldest()
	}
	return max(s.Oldest(), step-int64(size)+1)
}

// Keeping returns the span once the steps before one are dropped.
func (s Span) Keeping(from int64) Span {
	if from > s.Oldest() {
		s.KeptFrom = from
	}
	return s
}

// Check refuses a span that is too long, which mostly comes of one wrong time.
func (s Span) Check(scale Scale) error {
	if s.Last-s.Oldest() < MaxSteps {
		return nil
	}
	return fmt.Errorf("the times reach from %s to %s, which is more than the limit of %d steps; leave out any wrong ones with --where, or give a longer --step",
		Format(scale.Start(s.Oldest())), Format(scale.Start(s.Last+1)), MaxSteps)
}

// Valid reports whether a span that was loaded can be one of a scale.
func (s Span) Valid(scale Scale) bool {
	inOrder := scale.StepOf(earliest) <= s.First && s.First <= s.Last && s.Last <= scale.StepOf(latest) && s.KeptFrom >= 0 && s.KeptFrom <= s.Last
	return s == Span{} || inOrder && s.Check(scale) == nil
}
