package scores

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"sync"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/spill"
	"github.com/assay-eval/assay/internal/state"
)

// A walker finds the cuts of ranges, within a share of the memory budget.
type walker struct {
	*Cutter
	visit    func([]state.Cut)
	store    *spill.Store
	capacity int64 // float64 scores that it can order at once
	segments [2][]segment
	work     state.Work
	// after, if set, gets each range once its cuts are emitted, even if it has none. Ranges then come from the lowest up.
	after func(segments *[2][]segment, lead uint32)
}

// orderedScoreBytes is the most memory that a cutter needs for a float64 score that it orders.
const orderedScoreBytes = 200

// cutters keeps the buffers that a short curve would otherwise spend most of its time making.
var cutters = sync.Pool{New: func() any { return new(Cutter) }}

// pooledScores is the most that a pooled cutter has room for.
const pooledScores = 1 << 17

func newWalker(resources state.Resources, every bool, visit func([]state.Cut)) *walker {
	c := cutters.Get().(*Cutter)
	c.every, c.err, c.cuts = every, nil, c.cuts[:0]
	c.wantsBlocks = false
	return &walker{Cutter: c, visit: visit, store: resources.Store, capacity: resources.Room() / orderedScoreBytes, work: state.Work{Store: resources.Store}}
}

func (w *walker) release() {
	if cap(w.scores) <= pooledScores {
		cutters.Put(w.Cutter)
	}
}

// walk emits range i of c, which is all below the given mass and count of rows.
func (w *walker) walk(ctx context.Context, c *Curve, i int, above state.Mass, rows int64) error {
	above = state.Mass{Pos: above.Pos + c.above[i].Pos, Neg: above.Neg + c.above[i].Neg}
	rows += c.rowsAbove[i]
	if c.few != nil {
		w.tally(c.few, 0)
		w.finish(c.few, 0, above, rows)
		return nil
	}
	c.segments(i, &w.segments)
	lead := c.ranges[i].ID
	var ordered int64
	wide := false
	for class, segments := range w.segments {
		for i := range segments {
			wide = wide || segments[i].isWide
			if class == 1 || w.every {
				ordered += int64(segments[i].n)
			}
		}
	}
	switch {
	case ordered == 0 && w.after == nil:
		return nil
	case !wide || ordered <= w.capacity:
		w.tally(&w.segments, lead)
	default:
		lo, hi := w.keyBounds(lead)
		if lo != hi {
			return w.walkParts(ctx, lead, lo, hi, above, rows)
		}
		w.tallyOne(&w.segments, lead, lo)
	}
	w.finish(&w.segments, lead, above, rows)
	return w.err
}

// finish follows the tally of some segments.
func (w *walker) finish(segments *[2][]segment, lead uint32, above state.Mass, rows int64) {
	w.emit(above, rows, w.visit)
	if w.after != nil {
		w.flush(w.visit)
		w.after(segments, lead)
	}
}

func (w *walker) keyBounds(lead uint32) (lo, hi uint64) {
	least := math.Inf(1)
	most := math.Inf(-1)
	for _, class := range w.ordered(&w.segments) {
		for _, s := range class {
			l, h, _ := kernel.Bounds64(w.widen(w.load(s), lead))
			least = min(least, l)
			most = max(most, h)
		}
	}
	return kernel.Key64(least), kernel.Key64(most)
}

// walkParts spreads a range that is too large over narrower ones, by the bits in which its scores differ.
func (w *walker) walkParts(ctx context.Context, lead uint32, lo, hi uint64, above state.Mass, rows int64) error {
	const partBits = 10
	shift := max(bits.Len64(hi-lo)-partBits, 0)
	var parts Scores
	for class, segments := range w.segments {
		for _, s := range segments {
			s = w.load(s)
			scores := w.widen(s, lead)
			e := state.Classed{Score: column.Of(scores), Weight: s.weight}
			if w.wantsBlocks {
				e.Block = s.block
			}
			cells, _ := parts.extend(e, s.n, 0, 2<<partBits-1, &w.work)
			for i, v := range scores {
				cells[i] = uint32((min(max(kernel.Key64(v), lo), hi)-lo)>>shift)<<1 | uint32(class)
			}
			if err := cmp.Or(w.err, w.store.Err(), ctx.Err()); err != nil {
				return err
			}
		}
	}
	parts.makeRun(&w.work)
	c, err := newCurve(ctx, parts.runs, state.Resources{Threads: 1, Store: w.store})
	for i := 0; err == nil && i < len(c.ranges); i++ {
		next := i
		if w.after != nil {
			next = len(c.ranges) - 1 - i
		}
		err = w.walk(ctx, c, next, above, rows)
	}
	return err
}
