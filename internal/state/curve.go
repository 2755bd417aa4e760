package state

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/parallel"
)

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

// Read returns the curve of the rows.
func (s *Scores) Read(ctx context.Context, means Means) (*Curve, error) {
	return readScores(ctx, means, s)
}

func newCurve(ctx context.Context, runs []*scoreRun, means Means) (*Curve, error) {
	c := &Curve{runs: runs, whole: true, means: means}
	rows := 0
	for _, run := range c.runs {
		c.whole = c.whole && !run.weighted
		rows += run.n
	}
	c.means.Threads = min(means.Threads, 1+rows/rowsPerThread)
	var err error
	c.ranges, err = scoreRanges(ctx, c.means.Threads, runs)
	if err != nil {
		return c, err
	}
	slices.Reverse(c.ranges)

	mass := make([][2]kernel.Sum, len(c.ranges))
	loaders := make([]loader, c.means.Threads)
	c.rowsAbove = make([]int64, len(c.ranges))
	err = parallel.For(ctx, len(loaders), len(c.ranges), func(worker, i int) error {
		var rows [2]int64
		for _, p := range c.ranges[i].pieces {
			c.rowsAbove[i] += int64(p.to - p.from)
			if !c.runs[p.run].weighted {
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
	walkers := make([]*walker, c.Threads())
	counters := slices.Repeat([]PairCounter{counter}, c.Threads())
	for id := range walkers {
		walkers[id] = newWalker(c.means, every, func(cuts []Cut) {
			counters[id].add(cuts)
			if visit != nil {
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

// NewPairCounter returns an empty counter for the curve's rows.
func (c *Curve) NewPairCounter() PairCounter { return newPairCounter(c.Total, c.whole) }

// WalkInOrder gives visit every cut from the highest down, in the caller's thread. Blocks may span ranges.
func (c *Curve) WalkInOrder(ctx context.Context, visit func([]Cut)) error {
	w := newWalker(c.means, false, visit)
	for i := range c.ranges {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := w.walk(ctx, c, i, Mass{}, 0); err != nil {
			return err
		}
	}
	w.flush(visit)
	return nil
}

// ReadByRange is Read, except that even a few scores are cut into ranges.
func (s *Scores) ReadByRange(ctx context.Context, means Means, w *Work) (*Curve, error) {
	s.flush(w)
	return newCurve(ctx, s.runs, means)
}
