package groups

import (
	"cmp"
	"context"
	"math"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/scores"
	"github.com/assay-eval/assay/internal/state"
)

// A streamedGroup supplies the primitives of a group that is too large for memory, by
// passing over its parts. It keeps its first error, and then gives nothing more.
type streamedGroup struct {
	ctx       context.Context
	resources state.Resources
	work      *state.Work
	depth     int
	parts     func(visit func(part *Group)) // in input order
	err       error
	whole     *streamedGroup // of which this is a view, if any

	rows   int
	curve  *scores.Curve
	sorted map[Ties]*records
}

// byLabel stands for the order by label among the ways to rank ties.
const byLabel = Ties(255)

// ok records err, and reports whether all is still well.
func (s *streamedGroup) ok(err error) bool {
	if s.whole != nil && !s.whole.ok(err) {
		err = s.whole.err
	}
	s.err = cmp.Or(s.err, err)
	return s.err == nil
}

func (s *streamedGroup) group() *Group {
	o := &outline{supplier: s}
	total := 0
	var weight kernel.Sum
	s.parts(func(part *Group) {
		weights := part.allWeights()
		n := part.allRows()
		o.id = part.ID()
		o.rows += part.Len()
		o.judged += part.Judged()
		total += n
		o.weighted = o.weighted || weights != nil
		weight.Merge(state.TotalWeight(weights, n))
	})
	s.rows = o.rows
	s.sorted = map[Ties]*records{}
	o.meanWeight = weight.Value() / float64(total)
	return &Group{external: o}
}

// viewed returns the group with each part changed.
func (s *streamedGroup) viewed(change func(part *Group) *Group) *Group {
	view := &streamedGroup{ctx: s.ctx, resources: s.resources, work: s.work, depth: s.depth, whole: s}
	view.parts = func(visit func(*Group)) {
		s.parts(func(part *Group) { visit(change(part)) })
	}
	return view.group()
}

func (s *streamedGroup) mass() state.Mass { return s.readCurve().Total }

func (s *streamedGroup) pairs() state.Pairs {
	counter := s.readCurve().NewPairCounter()
	s.cuts(counter.Add)
	return counter.Pairs()
}

func (s *streamedGroup) tiesMatter(int) bool { return true }

func (s *streamedGroup) relevant(least float64) (n int) {
	s.parts(func(part *Group) { n += part.Relevant(least) })
	return n
}

// readCurve returns the group's curve.
func (s *streamedGroup) readCurve() *scores.Curve {
	if s.curve != nil {
		return s.curve
	}
	var all scores.Scores
	s.parts(func(part *Group) {
		part.splitByClass()
		s.work.Scratch.Reset()
		for class, rows := range part.split {
			if len(rows.Score) > 0 {
				all.AddClassed(state.OfClass(uint8(class), column.Of(rows.Score), rows.Weight, &s.work.Scratch), s.work)
			}
		}
	})
	curve, err := all.ReadByRange(s.ctx, s.resources.OfOneWorker(), s.work)
	s.ok(err)
	s.curve = curve
	return curve
}

func (s *streamedGroup) cuts(visit func([]state.Cut)) {
	curve := s.readCurve()
	if s.err == nil {
		s.ok(curve.WalkInOrder(s.ctx, visit))
	}
}

func (s *streamedGroup) newRecords(limit int) *records {
	// Several orders may be kept at once, and sorting one takes twice its size.
	room := int(s.resources.Room() / 8 / recordBytes)
	return &records{store: s.resources.Store, room: min(max(room, 64), 1<<22), limit: limit, ok: s.ok}
}

// order returns the top of the group under one way to rank ties.
func (s *streamedGroup) order(ties Ties) *records {
	if r, ok := s.sorted[ties]; ok {
		return r
	}
	r := s.newRecords(s.depth)
	last := uint64(math.MaxUint64)
	if ties == EveryOrder { // It needs all that tie with the last rank.
		r.limit = math.MaxInt
		for i, next := 0, s.order(BestFirst).read(); s.depth < s.rows && i < s.depth; i++ {
			rec, _ := next()
			last = rec.first
		}
	}
	s.parts(func(part *Group) {
		if ties == byLabel {
			for _, y := range part.graded {
				if y > 0 {
					r.add(record{first: ^kernel.Key64(y), value: y})
				}
			}
			return
		}
		for i, y := range part.ranked {
			rec := record{first: ^kernel.Key64(part.Score[i]), value: y}
			switch {
			case ties == WorstFirst:
				rec.second = kernel.Key64(y)
			case ties == BestFirst || ties == EveryOrder:
				rec.second = ^kernel.Key64(y)
			case ties == DocumentOrder && part.docs != nil:
				rec.second = ^uint64(part.docs[i])
			}
			if rec.first <= last {
				r.add(rec)
			}
		}
	})
	r.finish()
	s.sorted[ties] = r
	return r
}

func (s *streamedGroup) top(ties Ties) Ranking {
	next := withEnds(s.order(ties).read())
	var label [1]float64
	return Ranking{stream: func() ([]float64, bool, bool) {
		rec, last, ok := next()
		label[0] = rec.value
		return label[:kernel.Bit(ok)], ties == EveryOrder, last
	}}
}

func (s *streamedGroup) inOrder(key func(float64) uint64, visit func(label, score float64, last bool)) {
	r := s.newRecords(math.MaxInt)
	s.parts(func(part *Group) {
		for i, y := range part.Label {
			r.add(record{key(y), kernel.Key64(part.Score[i]), y})
		}
	})
	r.finish()
	next := withEnds(r.read())
	for rec, last, ok := next(); ok; rec, last, ok = next() {
		visit(rec.value, kernel.FromKey64(rec.second), last)
	}
}

// withEnds also tells whether a record is the last with its first key.
func withEnds(next func() (record, bool)) func() (rec record, last, ok bool) {
	ahead, more := next()
	return func() (rec record, last, ok bool) {
		rec, ok = ahead, more
		if ok {
			ahead, more = next()
		}
		return rec, !more || ahead.first != rec.first, ok
	}
}
