package state

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"sync"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/spill"
)

// A walker finds the cuts of ranges, within a share of the memory budget.
type walker struct {
	*cutter
	visit  func([]Cut)
	store  *spill.Store
	most   int64 // float64 scores that it can order at once
	strips [2][]strip
	work   Work
}

// orderedScoreBytes is the most memory that a cutter needs for a float64 score that it orders.
const orderedScoreBytes = 200

// cutters keeps the buffers that a short curve would otherwise spend most of its time making.
var cutters = sync.Pool{New: func() any { return new(cutter) }}

func newWalker(means Means, every bool, visit func([]Cut)) *walker {
	c := cutters.Get().(*cutter)
	c.every, c.err, c.cuts = every, nil, c.cuts[:0]
	return &walker{cutter: c, visit: visit, store: means.Store, most: means.work() / orderedScoreBytes, work: Work{Store: means.Store}}
}

func (w *walker) release() {
	if cap(w.scores) <= 1<<17 {
		cutters.Put(w.cutter)
	}
}

// walk emits range i of c, which is all below the given mass and count of rows.
func (w *walker) walk(ctx context.Context, c *Curve, i int, above Mass, rows int64) error {
	above = Mass{above.Pos + c.above[i].Pos, above.Neg + c.above[i].Neg}
	rows += c.rowsAbove[i]
	if c.few != nil {
		w.tally(c.few, 0)
		w.emit(above, rows, w.visit)
		return nil
	}
	c.strips(i, &w.strips)
	lead := c.ranges[i].id
	var ordered int64
	wide := false
	for class, strips := range w.strips {
		for i := range strips {
			wide = wide || strips[i].isWide
			if class == 1 || w.every {
				ordered += int64(strips[i].n)
			}
		}
	}
	switch {
	case ordered == 0:
		return nil
	case !wide || ordered <= w.most:
		w.tally(&w.strips, lead)
	default:
		lo, hi := w.keyBounds(lead)
		if lo != hi {
			return w.walkParts(ctx, lead, lo, hi, above, rows)
		}
		w.tallyOne(&w.strips, lead, lo)
	}
	w.emit(above, rows, w.visit)
	return w.err
}

func (w *walker) keyBounds(lead uint32) (lo, hi uint64) {
	least := math.Inf(1)
	most := math.Inf(-1)
	for _, class := range w.ordered(&w.strips) {
		for _, s := range class {
			l, h, _ := kernel.Bounds64(w.widen(w.load(s), lead))
			least = min(least, l)
			most = max(most, h)
		}
	}
	return kernel.Key64(least), kernel.Key64(most)
}

// walkParts spreads a range that is too large over narrower ones, by the bits in which its scores differ.
func (w *walker) walkParts(ctx context.Context, lead uint32, lo, hi uint64, above Mass, rows int64) error {
	const partBits = 10
	shift := max(bits.Len64(hi-lo)-partBits, 0)
	var parts Scores
	for class, strips := range w.strips {
		for _, s := range strips {
			s = w.load(s)
			scores := w.widen(s, lead)
			cells, _ := parts.extend(classed{score: column.Of(scores), weight: s.weight}, s.n, 0, 2<<partBits-1, &w.work)
			for i, v := range scores {
				cells[i] = uint32((min(max(kernel.Key64(v), lo), hi)-lo)>>shift)<<1 | uint32(class)
			}
			if err := cmp.Or(w.err, w.store.Err(), ctx.Err()); err != nil {
				return err
			}
		}
	}
	parts.flush(&w.work)
	c, err := newCurve(ctx, parts.runs, Means{Threads: 1, Store: w.store})
	for i := 0; err == nil && i < len(c.ranges); i++ {
		err = w.walk(ctx, c, i, above, rows)
	}
	return err
}
