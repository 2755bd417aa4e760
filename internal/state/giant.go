package state

import (
	"cmp"
	"context"
	"math"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
)

// A giant supplies the primitives of a group that is too large for memory, by
// passing over its parts. It keeps its first error, and then gives nothing more.
type giant struct {
	ctx   context.Context
	means Means
	work  *Work
	depth int
	parts func(visit func(part *Group)) // in input order
	err   error

	rows   int
	curve  *Curve
	sorted map[Ties]*records
}

// ideal stands for the order by label among the ways to rank ties.
const ideal = Ties(255)

// fail records err, and reports whether all is still well.
func (b *giant) fail(err error) bool {
	b.err = cmp.Or(b.err, err)
	return b.err == nil
}

func (b *giant) group() *Group {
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
		weight.Merge(totalWeight(weights, n))
	})
	b.rows = o.rows
	b.sorted = map[Ties]*records{}
	o.meanWeight = weight.Value() / float64(total)
	return &Group{away: o}
}

func (b *giant) mass() Mass { return b.scores().Total }

func (b *giant) pairs() Pairs {
	counter := b.scores().NewPairCounter()
	b.cuts(counter.add)
	return counter.Pairs()
}

func (b *giant) tiesMatter(int) bool { return true }

func (b *giant) relevant(least float64) (n int) {
	b.parts(func(part *Group) { n += part.Relevant(least) })
	return n
}

// scores returns the group's curve.
func (b *giant) scores() *Curve {
	if b.curve != nil {
		return b.curve
	}
	var all Scores
	b.parts(func(part *Group) {
		part.splitByClass()
		b.work.Scratch.Reset()
		for class, rows := range part.split {
			if len(rows.Score) > 0 {
				all.add(ofClass(uint8(class), column.Of(rows.Score), rows.Weight, &b.work.Scratch), b.work)
			}
		}
	})
	curve, err := all.ReadByRange(b.ctx, b.means.alone(), b.work)
	b.fail(err)
	b.curve = curve
	return curve
}

func (b *giant) cuts(visit func([]Cut)) {
	curve := b.scores()
	if b.err == nil {
		b.fail(curve.WalkInOrder(b.ctx, visit))
	}
}

func (b *giant) newRecords(limit int) *records {
	// Several orders may be kept at once, and sorting one takes twice its size.
	room := int(b.means.work() / 8 / recordBytes)
	return &records{store: b.means.Store, room: min(max(room, 64), 1<<22), limit: limit, fail: b.fail}
}

// order returns the top of the group under one way to rank ties.
func (b *giant) order(ties Ties) *records {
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
		if ties == ideal {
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

func (b *giant) top(ties Ties) Ranking {
	next := withEnds(b.order(ties).read())
	var label [1]float64
	return Ranking{stream: func() ([]float64, bool, bool) {
		rec, last, ok := next()
		label[0] = rec.label
		return label[:kernel.Bit(ok)], ties == EveryOrder, last
	}}
}

func (b *giant) inOrder(key func(float64) uint64, visit func(label, score float64, last bool)) {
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
