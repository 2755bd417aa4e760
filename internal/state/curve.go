package state

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/spill"
)

// Means is what reading a state may use.
type Means struct {
	Threads int
	Store   *spill.Store
	// Sharing is how many workers share the budget, if more than Threads do.
	Sharing int
}

func (m Means) work() int64 { return m.Store.Work(max(m.Threads, m.Sharing)) }

// alone is the means of one of m's workers.
func (m Means) alone() Means { return Means{1, m.Store, max(m.Threads, m.Sharing)} }

// A Curve is the scores as formulas read them: ranges from the highest down,
// each knowing the weight above it, so that they can be folded in any order.
// The ranges depend only on the scores, never on how the rows were split.
type Curve struct {
	Total Mass
	Rows  int64 // a row with a soft label counts once in each class

	runs      []*scoreRun
	few       *[2][]strip    // in place of runs, the one range of a few scores
	supplied  *suppliedCurve // in place of runs and ranges
	ranges    []partition
	above     []Mass
	rowsAbove []int64
	whole     bool
	means     Means
}

// rowsPerThread is the least work that repays starting a goroutine.
const rowsPerThread = 1 << 14

// Read returns the curve of the rows.
func (s *Scores) Read(ctx context.Context, means Means) (*Curve, error) {
	return readScores(ctx, means, s)
}

func newCurve(ctx context.Context, runs []*scoreRun, means Means) (*Curve, error) {
	c := &Curve{runs: runs, whole: true, means: means}
	rows := 0
	for _, run := range c.runs {
		c.whole, rows = c.whole && !run.weighted, rows+run.n
	}
	c.means.Threads = min(means.Threads, 1+rows/rowsPerThread)
	var err error
	if c.ranges, err = scoreRanges(ctx, c.means.Threads, runs); err != nil {
		return c, err
	}
	slices.Reverse(c.ranges)

	mass, loaders := make([][2]kernel.Sum, len(c.ranges)), make([]loader, c.means.Threads)
	c.rowsAbove = make([]int64, len(c.ranges))
	err = parallel.For(ctx, len(loaders), len(c.ranges), func(worker, i int) error {
		var rows [2]int64
		for _, p := range c.ranges[i].pieces {
			if c.rowsAbove[i] += int64(p.to - p.from); !c.runs[p.run].weighted {
				rows[p.cell&1] += int64(p.to - p.from)
				continue
			}
			class, s := c.strip(p)
			mass[i][class].Merge(kernel.Total(loaders[worker].load(s).weight, nil))
		}
		mass[i][0].Add(float64(rows[0]))
		mass[i][1].Add(float64(rows[1]))
		return loaders[worker].err
	})
	c.Rows = startsFromCounts(c.rowsAbove)
	c.above = make([]Mass, len(c.ranges))
	var pos, neg kernel.Sum
	for i, m := range mass {
		c.above[i] = c.Total
		pos.Merge(m[1])
		neg.Merge(m[0])
		c.Total = Mass{pos.Value(), neg.Value()}
	}
	return c, err
}

func scoreRanges(ctx context.Context, threads int, runs []*scoreRun) ([]partition, error) {
	dirs := make([]directory, len(runs))
	for i, run := range runs {
		dirs[i] = run.dir
	}
	return partitions(ctx, threads, dirs, 1)
}

func (c *Curve) strip(p piece) (class uint32, s strip) {
	return p.cell & 1, c.runs[p.run].slice(int(p.from), int(p.to))
}

// strips sets dst to those of range i, by class.
func (c *Curve) strips(i int, dst *[2][]strip) {
	dst[0], dst[1] = dst[0][:0], dst[1][:0]
	for _, p := range c.ranges[i].pieces {
		class := p.cell & 1
		dst[class] = append(dst[class], strip{})
		s := &dst[class][len(dst[class])-1]
		s.setSlice(&c.runs[p.run].strip, int(p.from), int(p.to))
		s.prefetch()
	}
}

// Threads returns how many workers Walk uses.
func (c *Curve) Threads() int { return c.means.Threads }

// Walk gives visit every cut, in blocks that run from a higher score to a lower
// one, and returns the pair counts. Workers call it at once, in no set order.
// With every set, each distinct score is a cut, with or without positives.
// visit is nil if only the pairs are wanted.
func (c *Curve) Walk(ctx context.Context, every bool, visit func(worker int, cuts []Cut)) (PairCounter, error) {
	if c.supplied != nil && visit == nil {
		return c.supplied.pairs, nil
	} else if c.supplied != nil {
		return c.supplied.pairs, c.walkSupplied(ctx, visit)
	}
	counter := newPairCounter(c.Total, c.whole)
	walkers, counters := make([]*walker, c.Threads()), slices.Repeat([]PairCounter{counter}, c.Threads())
	for id := range walkers {
		walkers[id] = newWalker(c.means, every, func(cuts []Cut) {
			if counters[id].add(cuts); visit != nil {
				visit(id, cuts)
			}
		})
	}
	err := parallel.For(ctx, len(walkers), len(c.ranges), func(id, i int) error {
		defer walkers[id].flush(walkers[id].visit)
		return walkers[id].walk(ctx, c, i, Mass{}, 0)
	})
	for i := range counters {
		counter.Merge(&counters[i])
		walkers[i].release()
	}
	return counter, err
}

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
	above, rows = Mass{above.Pos + c.above[i].Pos, above.Neg + c.above[i].Neg}, rows+c.rowsAbove[i]
	if c.few != nil {
		w.tally(c.few, 0)
		w.emit(above, rows, w.visit)
		return nil
	}
	c.strips(i, &w.strips)
	lead, ordered, wide := c.ranges[i].id, int64(0), false
	for class, strips := range w.strips {
		for i := range strips {
			if wide = wide || strips[i].isWide; class == 1 || w.every {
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
	least, most := math.Inf(1), math.Inf(-1)
	for _, class := range w.ordered(&w.strips) {
		for _, s := range class {
			l, h, _ := kernel.Bounds64(w.widen(w.load(s), lead))
			least, most = min(least, l), max(most, h)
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

// of gives all the entries one class.
func (e classed) of(class uint8) classed {
	for i := range e.class {
		e.class[i] = class
	}
	return e
}
