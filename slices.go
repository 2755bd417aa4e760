package assay

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/internal/fill"
)

// The index of slices also counts them against their limit. It may hold some that only refused rows had,
// so nothing is refused for the limit until those have been freed. All of these need the gate alone.

// retake is take for a batch that was refused while the index was full.
// It reads the rows in order, so that an error names the first that is past the limit.
func (e *Evaluator) retake(ctx context.Context, b *Batch, add bool) error {
	e.freeCodes()
	return e.take(ctx, b, add, 1)
}

func (e *Evaluator) freeCodes() {
	e.index.Retain(func(slicing int, code uint32, key string) bool {
		has := func(s *shard) bool { return s.set.HasSlice(slicing, code, key) }
		return slices.ContainsFunc(e.shards, has) || e.window != nil && e.window.HasSlice(key)
	})
}

// countSlices counts those of settled sets, which are to be merged, against the limit.
func (e *Evaluator) countSlices(sets []*fill.Set) error {
	if e.window != nil && e.config.Window.Steps > 0 { // The limit is on each step's new rows.
		return nil
	}
	if e.fitSlices(sets[0]) {
		return nil
	}
	e.freeCodes()
	if e.fitSlices(sets[0]) {
		return nil
	}
	return e.plan.TooManySlices()
}

func (e *Evaluator) fitSlices(set *fill.Set) bool {
	for key := range set.Settled() {
		name, _ := e.plan.By.ParseKey(key)
		if _, fits := e.index.Code(name.Slicing, key); !fits {
			return false
		}
	}
	return true
}

// checkSlices is countSlices for those of another evaluator. It takes the gate itself.
func (e *Evaluator) checkSlices(other *Evaluator) error {
	if len(e.plan.By) == 0 {
		return nil
	}
	sets, _, err := other.export()
	if err != nil {
		return err
	}
	e.gate.Lock()
	defer e.gate.Unlock()
	return e.countSlices(sets)
}
