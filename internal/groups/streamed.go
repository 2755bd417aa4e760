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

	rows   int
	curve  *scores.Curve
	sorted map[Ties]*records
}

// byLabel stands for the order by label among the ways to rank ties.
const byLabel = Ties(255)

// ok records err, and reports whether all is still well.
func (b *streamedGroup) ok(err error) bool {
	b.err = cmp.Or(b.err, err)
	return b.err == nil
}

func (b *streamedGroup) group() *Group {
	o := &outline{supplier: b}
	total := 0
	var weight kernel.Sum
	b.parts(func(part *Group) {
		weights := part.allWeights()
		n := max(len(part.Label), len(part.marks))
		o.id = part.ID()
		o.rows += part.Len()
		o.judged += part.Judged()
		total += n
		o.weighted = o.weighted || weights != nil
		weight.Merge(state.TotalWeight(weights, n))
	})
	b.rows = o.rows
	b.sorted = map[Ties]*records{}
	o.meanWeight = weight.Value() / float64(total)
	return &Group{external: o}
}

func (b *streamedGroup) mass() state.Mass { return b.readCurve().Total }

func (b *streamedGroup) pairs() state.Pairs {
	counter := b.readCurve().NewPairCounter()
	b.cuts(counter.Add)
	return counter.Pairs()
}

func (b *streamedGroup) tiesMatter(int) bool { return true }

func (b *streamedGroup) relevant(least float64) (n int) {
	b.parts(func(part *Group) { n += part.Relevant(least) })
	return n
}

// readCurve returns the group's curve.
func (b *streamedGroup) readCurve() *scores.Curve {
	if b.curve != nil {
		return b.curve
	}
	var all scores.Scores
	b.parts(func(part *Group) {
		part.splitByClass()
		b.work.Scratch.Reset()
		for class, rows := range part.split {
			if len(rows.Score) > 0 {
				all.AddClassed(state.OfClass(uint8(class), column.Of(rows.Score), rows.Weight, &b.work.Scratch), b.work)
			}
		}
	})
	curve, err := all.ReadByRange(b.ctx, b.resources.OfOneWorker(), b.work)
	b.ok(err)
	b.curve = curve
	return curve
}

func (b *streamedGroup) cuts(visit func([]state.Cut)) {
	curve := b.readCurve()
	if b.err == nil {
		b.ok(curve.WalkInOrder(b.ctx, visit))
	}
}

func (b *streamedGroup) newRecords(limit int) *records {
	// Several orders may be kept at once, and sorting one takes twice its size.
	room := int(b.resources.Room() / 8 / recordBytes)
	return &records{store: b.resources.Store, room: min(max(room, 64), 1<<22), limit: limit, ok: b.ok}
}

// order returns the top of the group under one way to rank ties.
func (b *streamedGroup) order(ties Ties) *records {
	if r, ok := b.sorted[ties]; ok {
		return r
	}
	r := b.newRecords(b.depth)
	last := uint64(math.MaxUint64)
	if ties == EveryOrder { // It needs all that tie with the last rank.
		r.limit = math.MaxInt
		for i, next := 0, b.order(BestFirst).read(); b.depth < b.rows && i < b.depth; i++ {
			rec, _ := next()
			last = rec.first
		}
	}
	b.parts(func(part *Group) {
		if ties == byLabel {
			for _, y := range part.graded {
				if y > 0 {
					r.add(record{first: ^kernel.Key64(y), label: y})
				}
			}
			return
		}
		for i, y := range part.ranked {
			rec := record{first: ^kernel.Key64(part.Score[i]), label: y}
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
	b.sorted[ties] = r
	return r
}

func (b *streamedGroup) top(ties Ties) Ranking {
	next := withEnds(b.order(ties).read())
	var label [1]float64
	return Ranking{stream: func() ([]float64, bool, bool) {
		rec, last, ok := next()
		label[0] = rec.label
		return label[:kernel.Bit(ok)], ties == EveryOrder, last
	}}
}

func (b *streamedGroup) inOrder(key func(float64) uint64, visit func(label, score float64, last bool)) {
	r := b.newRecords(math.MaxInt)
	b.parts(func(part *Group) {
		for i, y := range part.Label {
			r.add(record{key(y), kernel.Key64(part.Score[i]), y})
		}
	})
	r.finish()
	next := withEnds(r.read())
	for rec, last, ok := next(); ok; rec, last, ok = next() {
		visit(rec.label, kernel.FromKey64(rec.second), last)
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
