package scores

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/radix"
	"github.com/assay-eval/assay/internal/runs"
	"github.com/assay-eval/assay/internal/state"
)

// A Curve is the scores as formulas read them: ranges from the highest down,
// each knowing the weight above it, so that they can be folded in any order.
// The ranges depend only on the scores, never on how the rows were split.
type Curve struct {
	Total state.Mass
	Rows  int64 // a row with a soft label counts once in each class

	runs       []*scoreRun
	few        *[2][]segment  // in place of runs, the one range of a few scores
	supplied   *suppliedCurve // in place of runs and ranges
	ranges     []runs.Partition
	above      []state.Mass
	rowsAbove  []int64
	wanted     func(above, upTo state.Mass) bool // nil means all ranges
	unweighted bool
	resources  state.Resources
}

// Read returns the curve of the rows.
func (s *Scores) Read(ctx context.Context, resources state.Resources) (*Curve, error) {
	return readScores(ctx, resources, s)
}

func newCurve(ctx context.Context, runs []*scoreRun, resources state.Resources) (*Curve, error) {
	c := &Curve{runs: runs, unweighted: true, resources: resources}
	rows := 0
	for _, run := range c.runs {
		c.unweighted = c.unweighted && !run.weighted
		rows += run.n
	}
	c.resources.Threads = min(resources.Threads, 1+rows/state.RowsPerThread)
	var err error
	c.ranges, err = scoreRanges(ctx, c.resources.Threads, runs)
	if err != nil {
		return c, err
	}
	slices.Reverse(c.ranges)

	mass := make([][2]kernel.Sum, len(c.ranges))
	loaders := make([]loader, c.resources.Threads)
	c.rowsAbove = make([]int64, len(c.ranges))
	err = parallel.For(ctx, len(loaders), len(c.ranges), func(worker, i int) error {
		var rows [2]int64
		for _, p := range c.ranges[i].Pieces {
			c.rowsAbove[i] += int64(p.To - p.From)
			if !c.runs[p.Run].weighted {
				rows[p.Cell&1] += int64(p.To - p.From)
				continue
			}
			class, s := c.segment(p)
			mass[i][class].Merge(kernel.Total(loaders[worker].load(s).weight, nil))
		}
		mass[i][0].Add(float64(rows[0]))
		mass[i][1].Add(float64(rows[1]))
		return loaders[worker].err
	})
	c.Rows = radix.StartsFromCounts(c.rowsAbove)
	c.above = make([]state.Mass, len(c.ranges))
	var pos, neg kernel.Sum
	for i, m := range mass {
		c.above[i] = c.Total
		pos.Merge(m[1])
		neg.Merge(m[0])
		c.Total = state.Mass{Pos: pos.Value(), Neg: neg.Value()}
	}
	return c, err
}

func scoreRanges(ctx context.Context, threads int, all []*scoreRun) ([]runs.Partition, error) {
	dirs := make([]runs.Directory, len(all))
	for i, run := range all {
		dirs[i] = run.dir
	}
	return runs.Partitions(ctx, threads, dirs, 1)
}

func (c *Curve) segment(p runs.Piece) (class uint32, s segment) {
	return p.Cell & 1, c.runs[p.Run].slice(int(p.From), int(p.To))
}

// segments sets dst to those of range i, by class.
func (c *Curve) segments(i int, dst *[2][]segment) {
	dst[0], dst[1] = dst[0][:0], dst[1][:0]
	for _, p := range c.ranges[i].Pieces {
		class := p.Cell & 1
		dst[class] = append(dst[class], segment{})
		s := &dst[class][len(dst[class])-1]
		s.setSlice(&c.runs[p.Run].segment, int(p.From), int(p.To))
		s.prefetch()
	}
}

// Threads returns how many workers Walk uses.
func (c *Curve) Threads() int { return c.resources.Threads }

// Walk gives visit every cut, in blocks that run from a higher score to a lower
// one, and returns the pair counts. Workers call it at once, in no set order.
// With every set, each distinct score is a cut, with or without positives.
// visit is nil if only the pairs are wanted.
func (c *Curve) Walk(ctx context.Context, every bool, visit func(worker int, cuts []state.Cut)) (state.PairCounter, error) {
	if c.supplied != nil && visit == nil {
		return c.supplied.pairs, nil
	}
	if c.supplied != nil {
		return c.supplied.pairs, c.walkSupplied(ctx, visit)
	}
	counter := state.NewPairCounter(c.Total, c.unweighted)
	walkers := make([]*walker, c.Threads())
	counters := slices.Repeat([]state.PairCounter{counter}, c.Threads())
	for id := range walkers {
		walkers[id] = newWalker(c.resources, every, func(cuts []state.Cut) {
			counters[id].Add(cuts)
			if visit != nil {
				visit(id, cuts)
			}
		})
	}
	err := parallel.For(ctx, len(walkers), len(c.ranges), func(id, i int) error {
		if len(walkers) > 1 { // Runs lie on disk from the lowest score up, and the system reads only ahead.
			i = len(c.ranges) - 1 - i
		}
		if c.skips(i) {
			return nil
		}
		defer walkers[id].flush(walkers[id].visit)
		return walkers[id].walk(ctx, c, i, state.Mass{}, 0)
	})
	for i := range counters {
		counter.Merge(&counters[i])
		walkers[i].release()
	}
	return counter, err
}

// Only returns the curve with a Walk that may pass over the ranges that are not wanted. Its pairs are then of no use.
func (c *Curve) Only(wanted func(above, upTo state.Mass) bool) *Curve {
	part := *c
	part.wanted = wanted
	return &part
}

func (c *Curve) skips(i int) bool {
	if c.wanted == nil {
		return false
	}
	upTo := c.Total
	if i+1 < len(c.above) {
		upTo = c.above[i+1]
	}
	return !c.wanted(c.above[i], upTo)
}

// NewPairCounter returns an empty counter for the curve's rows.
func (c *Curve) NewPairCounter() state.PairCounter {
	return state.NewPairCounter(c.Total, c.unweighted)
}

// WalkInOrder gives visit every cut from the highest down, in the caller's thread. Blocks may span ranges.
func (c *Curve) WalkInOrder(ctx context.Context, visit func([]state.Cut)) error {
	w := newWalker(c.resources, false, visit)
	for i := range c.ranges {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := w.walk(ctx, c, i, state.Mass{}, 0); err != nil {
			return err
		}
	}
	w.flush(visit)
	return nil
}

// ReadByRange is Read, except that even a few scores are cut into ranges.
func (s *Scores) ReadByRange(ctx context.Context, resources state.Resources, w *state.Work) (*Curve, error) {
	s.makeRun(w)
	return newCurve(ctx, s.runs, resources)
}
