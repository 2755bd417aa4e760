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
	ranges    []partition
	above     []Mass
	rowsAbove []int64
	whole     bool
	threads   int
}

// rowsPerThread is the least work that repays starting a goroutine.
const rowsPerThread = 1 << 14

// Read returns the curve of the rows.
func (s *Scores) Read(ctx context.Context, threads int) (*Curve, error) {
	return newCurve(ctx, s.runs, threads)
}

func newCurve(ctx context.Context, runs []*scoreRun, threads int) (*Curve, error) {
	c := &Curve{runs: runs, whole: true}
	rows := 0
	for _, run := range c.runs {
		c.whole = c.whole && run.weight == nil
		rows += len(run.low) + len(run.wide)
	}
	c.threads = min(threads, 1+rows/rowsPerThread)
	c.ranges = partitions(len(c.runs), func(run int) directory { return c.runs[run].dir }, 1)
	slices.Reverse(c.ranges)

	mass := make([][2]kernel.Sum, len(c.ranges))
	c.rowsAbove = make([]int64, len(c.ranges))
	err := parallel.For(ctx, c.threads, len(c.ranges), func(_, i int) error {
		for _, p := range c.ranges[i].pieces {
			class, s := c.strip(p)
			mass[i][class].Merge(totalWeight(s.weight, s.len()))
			c.rowsAbove[i] += int64(s.len())
		}
		return nil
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

func (c *Curve) strip(p piece) (class uint32, s strip) {
	run := c.runs[p.run]
	from, to := run.dir.bounds(int(p.i))
	if run.wide != nil {
		s.wide = run.wide[from:to]
	} else {
		s.low = run.low[from:to]
	}
	if run.weight != nil {
		s.weight = run.weight[from:to]
	}
	return run.dir[p.i].cell & 1, s
}

// Threads returns how many workers Walk uses.
func (c *Curve) Threads() int { return c.threads }

// Walk gives visit every cut, in blocks that run from a higher score to a lower
// one, and returns the pair counts. Workers call it at once, in no set order.
// With every set, each distinct score is a cut, with or without positives.
func (c *Curve) Walk(ctx context.Context, every bool, visit func(worker int, cuts []Cut)) (Pairs, error) {
	type worker struct {
		cutter
		strips  [2][]strip
		counter pairCounter
	}
	workers := make([]*worker, c.threads)
	counter := newPairCounter(c.Total, c.whole)
	for i := range workers {
		workers[i] = &worker{cutter: cutter{every: every}, counter: counter}
	}
	err := parallel.For(ctx, c.threads, len(c.ranges), func(id, i int) error {
		w := workers[id]
		w.strips = [2][]strip{w.strips[0][:0], w.strips[1][:0]}
		for _, p := range c.ranges[i].pieces {
			class, s := c.strip(p)
			w.strips[class] = append(w.strips[class], s)
		}
		if len(w.strips[1]) > 0 || every {
			w.tally(&w.strips, c.ranges[i].id)
			w.emit(c.above[i], c.rowsAbove[i], func(cuts []Cut) {
				w.counter.add(cuts)
				visit(id, cuts)
			})
		}
		return nil
	})
	for _, w := range workers {
		counter.merge(&w.counter)
	}
	return counter.pairs(), err
}
