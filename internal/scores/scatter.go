package scores

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/exact"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/wire"
)

// What a distinct score holds. 0 ends a list of them.
const (
	oneNegative = 1 + iota
	onePositive
	someRows
	someWeight
)

// Scatter writes each distinct score once, with its mass, to the part of its
// range: part i has the scores from bounds[i-1] to below bounds[i]. Every part
// also learns the mass above it and of all rows, so that it can be folded alone.
func (s *Scores) Scatter(ctx context.Context, resources state.Resources, bounds []float64, parts []*wire.Writer) error {
	s.makeRun(&state.Work{Store: resources.Store})
	if slices.ContainsFunc(s.runs, func(r *scoreRun) bool { return r.blocked }) {
		return s.scatterWhole(ctx, resources, bounds, parts)
	}
	c, err := newCurve(ctx, s.runs, resources.OfOneWorker()) // One worker gives the cuts in order.
	if err != nil {
		return err
	}
	wide := slices.ContainsFunc(s.runs, func(r *scoreRun) bool { return r.isWide })
	part, last := len(parts), uint64(0)
	descend := func(to int, above state.Mass) {
		for part > to {
			part--
			last = math.MaxUint64 >> (32 * kernel.Bit(!wide))
			parts[part].Count(flagWide*kernel.Bit(wide) | flagWeighted*kernel.Bit(!c.unweighted))
			above.Save(parts[part])
			c.Total.Save(parts[part])
		}
	}
	_, err = c.Walk(ctx, true, func(_ int, cuts []state.Cut) {
		for i := range cuts {
			cut := &cuts[i]
			for part == len(parts) || part > 0 && cut.Score < bounds[part-1] {
				descend(part-1, cut.Above)
			}
			key := kernel.Key64(cut.Score)
			if !wide {
				key = uint64(kernel.Key(float32(cut.Score)))
			}
			writeScore(parts[part], last-key, cut.At, c.unweighted)
			last = key
		}
	})
	descend(0, c.Total)
	for _, w := range parts {
		w.Count(0)
	}
	return err
}

// scatterWhole is Scatter for scores with blocks, which cannot be collapsed.
func (s *Scores) scatterWhole(ctx context.Context, resources state.Resources, bounds []float64, parts []*wire.Writer) error {
	work := &state.Work{Store: resources.Store}
	own := make([]Scores, len(parts))
	mass := make([][2]kernel.Sum, len(parts))
	err := s.entries(work, func(e state.Classed) {
		work.Scratch.Reset()
		keys := column.Take[uint32](&work.Scratch, len(e.Class))
		for i, score := range work.Scratch.Widen(e.Score) {
			keys[i] = uint32(sort.Search(len(bounds), func(part int) bool { return score < bounds[part] }))
		}
		for part, rows := range work.Scratch.RowsByKey(keys, len(parts)) {
			picked := e.Pick(rows, &work.Scratch)
			mass[part][e.Class[0]].Merge(state.TotalWeight(picked.Weight, len(rows)))
			own[part].AddClassed(picked, work)
		}
	})
	above := make([]state.Mass, len(parts))
	var total state.Mass
	for part, m := range slices.Backward(mass) {
		above[part] = total
		total = state.Mass{Pos: total.Pos + m[1].Value(), Neg: total.Neg + m[0].Value()}
	}
	weighted := slices.ContainsFunc(s.runs, func(r *scoreRun) bool { return r.weighted })
	for part, w := range parts {
		w.Count(flagBlocked | flagWeighted*kernel.Bit(weighted))
		above[part].Save(w)
		total.Save(w)
		own[part].Save(w)
	}
	return cmp.Or(err, ctx.Err())
}

func writeScore(w *wire.Writer, gap uint64, at state.Mass, unweighted bool) {
	switch {
	case !unweighted:
		w.Count(someWeight)
		at.Save(w)
	case at.Total() == 1:
		w.Count(oneNegative + int(at.Pos))
	default:
		w.Count(someRows)
		w.Uint(uint64(at.Pos))
		w.Uint(uint64(at.Neg))
	}
	w.Uint(gap)
}

// A ScoreRange is one part of the scattered scores, from all who sent some.
type ScoreRange struct {
	single, heavy Scores // apart, so that single rows need no weights
	above, total  [2]exact.Sum
	weighted      bool
}

// Load adds what Scatter wrote to one part.
func (g *ScoreRange) Load(r *wire.Reader, w *state.Work) {
	flags := r.Count(allFlags)
	g.weighted = g.weighted || flags&flagWeighted != 0
	for _, sum := range []*[2]exact.Sum{&g.above, &g.total} {
		m := state.LoadMass(r)
		sum[0].Add(m.Pos)
		sum[1].Add(m.Neg)
	}
	if flags&flagBlocked != 0 {
		var whole Scores
		whole.Load(r, w)
		g.single.Merge(&whole, 0, w)
		return
	}
	const block = 1 << 12
	wide := flags&flagWide != 0
	key := uint64(math.MaxUint64) >> (32 * kernel.Bit(!wide))
	for form := -1; form != 0; {
		w.Scratch.Reset()
		single := newEntries(&w.Scratch, block)
		heavy := newEntries(&w.Scratch, 2*block)
		for range block {
			form = r.Count(someWeight)
			if form == 0 {
				break
			}
			var at state.Mass
			switch form {
			case someRows:
				at = state.Mass{Pos: float64(r.Uint()), Neg: float64(r.Uint())}
			case someWeight:
				at = state.LoadMass(r)
			}
			key -= r.Uint()
			score := kernel.FromKey64(key)
			if !wide {
				score = float64(kernel.FromKey(uint32(key)))
			}
			r.Require(!math.IsNaN(score), "a score is NaN")
			if form <= onePositive {
				single.push(score, uint8(form-oneNegative), 1)
			}
			heavy.push(score, 1, at.Pos)
			heavy.push(score, 0, at.Neg)
		}
		single.weight = nil
		if r.Err() == nil {
			single.addTo(&g.single, wide, w)
			heavy.addTo(&g.heavy, wide, w)
		}
	}
}

type entries struct {
	class         []uint8
	score, weight []float64
}

func newEntries(s *column.Scratch, n int) entries {
	return entries{column.Take[uint8](s, n)[:0], column.Take[float64](s, n)[:0], column.Take[float64](s, n)[:0]}
}

func (e *entries) push(score float64, class uint8, weight float64) {
	if weight > 0 {
		e.class = append(e.class, class)
		e.score = append(e.score, score)
		e.weight = append(e.weight, weight)
	}
}

func (e *entries) addTo(s *Scores, wide bool, w *state.Work) {
	scores := column.Of(e.score)
	if !wide {
		scores = w.Scratch.Column(column.Float32, len(e.score))
		kernel.Narrow(column.As[float32](scores), e.score)
	}
	if len(e.class) > 0 {
		s.AddClassed(state.Classed{Class: e.class, Score: scores, Weight: e.weight}, w)
	}
}

// Read returns the range's stretch of the curve of all rows.
func (g *ScoreRange) Read(ctx context.Context, resources state.Resources, w *state.Work) (*Curve, error) {
	g.single.makeRun(w)
	g.heavy.makeRun(w)
	c, err := newCurve(ctx, slices.Concat(g.single.runs, g.heavy.runs), resources)
	c.Total = state.Mass{Pos: g.total[0].Value(), Neg: g.total[1].Value()}
	c.unweighted = !g.weighted
	pos := g.above[0].Value()
	neg := g.above[1].Value()
	for i, own := range c.above {
		c.above[i] = state.Mass{Pos: pos + own.Pos, Neg: neg + own.Neg}
	}
	return c, err
}
