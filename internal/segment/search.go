package segment

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/parallel"
)

const (
	// mostCandidates come of one search.
	mostCandidates = 10
	// pairCells bounds the cells of all tables of two facets, and cellsInPair those of each.
	pairCells   = 1 << 17
	cellsInPair = 1 << 12
)

// A Candidate is a segment that stands out in a sample, which may be chance.
type Candidate struct {
	Segment Segment
	Rows    Set

	score float64
	loss  float64 // its weight times its excess
}

type search struct {
	*Sample
	*yardstick
	facets  []*Facet
	threads int
	tables  []*table // those of one facet first
}

// Search returns the segments that stand out, the clearest first. Each does so without the rows of those before it.
func Search(ctx context.Context, sample *Sample, facets []*Facet, threads int) (found []Candidate, err error) {
	if len(facets) == 0 {
		return nil, nil
	}
	s := newSearch(sample, facets, threads)
	if err := s.change(ctx, s.counted(), 1); err != nil {
		return nil, err
	}
	for round := range 2 * mostCandidates {
		best, err := s.next(ctx)
		// The first gets its chance even if noise could have made it, since a test on other rows is cheap.
		if err != nil || best.Segment == nil || best.score <= 0 && round > 0 || len(found) == mostCandidates {
			return found, err
		}
		best.Rows = newSet(best.Segment.rows(), len(s.Weight))
		found = admit(found, best)
		if err := s.takeOut(ctx, best.Segment.widened().rows()); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func newSearch(sample *Sample, facets []*Facet, threads int) *search {
	s := &search{Sample: sample, facets: facets, threads: threads}
	var pairs [][2]*Facet
	for i, f := range facets {
		s.tables = append(s.tables, tableOfOne(f, sample.Contrast))
		for _, other := range facets[:i] {
			if f.pairs && other.pairs && f.Place != other.Place {
				pairs = append(pairs, [2]*Facet{other, f})
			}
		}
	}
	for _, pair := range pairs {
		s.tables = append(s.tables, tableOfTwo(pair[0], pair[1], min(pairCells/len(pairs), cellsInPair), sample.Contrast))
	}
	return s
}

func (s *search) counted() []uint32 {
	rows := make([]uint32, 0, len(s.Weight))
	for row, weight := range s.Weight {
		if weight > 0 {
			rows = append(rows, uint32(row))
		}
	}
	return rows
}

// change gives each table to one goroutine, so that no total depends on their number.
func (s *search) change(ctx context.Context, rows []uint32, sign float64) error {
	err := parallel.For(ctx, s.threads, len(s.tables), func(_, i int) error {
		s.tables[i].add(s.Sample, rows, sign)
		return nil
	})
	s.yardstick = newYardstick(s.Sample.Contrast, s.tables[0].total())
	return err
}

func (s *search) takeOut(ctx context.Context, rows []uint32) error {
	err := s.change(ctx, rows, -1)
	for _, row := range rows {
		s.Weight[row] = 0
	}
	return err
}

// admit adds a candidate to those found. Of a parent and its children only one side stays:
// the parent, if a fair part of the loss lies outside the children.
func admit(found []Candidate, c Candidate) []Candidate {
	const fairPart = 0.25
	isChild := func(old Candidate) bool { return old.Rows.shareIn(c.Rows) >= nearlyAll }
	first := slices.IndexFunc(found, isChild)
	if first < 0 && slices.ContainsFunc(found, func(old Candidate) bool { return old.Rows.Related(c.Rows) }) {
		return found
	}
	if first < 0 {
		return append(found, c)
	}
	beyond := c.loss
	for _, old := range found {
		if isChild(old) {
			c.loss += old.loss
		}
	}
	if beyond < fairPart*c.loss {
		return found
	}
	return slices.Insert(slices.DeleteFunc(found, isChild), first, c)
}

// next starts from the best of one facet and the best of two, and fits each of their conditions to the other.
func (s *search) next(ctx context.Context) (best Candidate, err error) {
	ofOne, ofTwo := s.tables[:len(s.facets)], s.tables[len(s.facets):]
	for _, tables := range [][]*table{ofOne, ofTwo} {
		start, err := s.bestOf(ctx, tables, Condition{}, nil)
		if err != nil {
			return best, err
		}
		refined, err := s.refine(ctx, start)
		if err != nil {
			return best, err
		}
		best = better(best, s.simplest(refined))
	}
	for i := range best.Segment {
		best = s.sharpened(best, i)
	}
	return s.simplest(best), nil
}

func better(a, b Candidate) Candidate {
	if a.Segment == nil || b.Segment != nil && b.score > a.score {
		return b
	}
	return a
}

// refine holds each condition in turn, and looks for the best other one among all values and fine ranges.
func (s *search) refine(ctx context.Context, c Candidate) (Candidate, error) {
	for turn := range 2 {
		if turn >= len(c.Segment) {
			break
		}
		held := c.Segment[turn]
		var tables []*table
		for _, f := range s.facets {
			if f.Place != held.Facet.Place {
				tables = append(tables, tableOfOne(f, s.Sample.Contrast))
			}
		}
		other, err := s.bestOf(ctx, tables, held, Segment{held}.rows())
		if err != nil {
			return c, err
		}
		c = better(c, other)
	}
	return c, nil
}

// bestOf adds any rows to the tables. If a condition is held, those are its rows, and it comes first in each segment.
func (s *search) bestOf(ctx context.Context, tables []*table, held Condition, rows []uint32) (best Candidate, err error) {
	ofEach := make([]Candidate, len(tables))
	err = parallel.For(ctx, s.threads, len(tables), func(_, i int) error {
		tables[i].add(s.Sample, rows, 1)
		ofEach[i] = s.bestIn(tables[i], held)
		return nil
	})
	for _, c := range ofEach {
		best = better(best, c)
	}
	return best, err
}

func (s *search) bestIn(t *table, held Condition) (best Candidate) {
	t.each(func(outer, inner Condition, totals *cell) {
		squared, excess := s.standing(totals)
		if squared == 0 || best.Segment != nil && squared <= best.score {
			return
		}
		segment := Segment{cmp.Or(outer, held), inner}
		if segment[0].Facet == nil {
			segment = segment[1:]
		}
		score, ok := s.scoreOf(segment, squared)
		if ok && (best.Segment == nil || score > best.score) {
			best = Candidate{Segment: slices.Clone(segment), score: score, loss: excess * totals.weight()}
		}
	})
	return best
}

// scoreOf takes from a squared statistic what the best of so many such segments gets by chance, and a share for each further test in it.
// It reports false if a condition is none, as it holds for every range.
func (s *search) scoreOf(segment Segment, squared float64) (float64, bool) {
	choices := 1.0
	if len(segment) > 1 {
		squared *= 0.85
	}
	for _, c := range segment {
		choices *= s.choicesLike(c)
		if !c.Facet.isRange() {
			continue
		}
		switch c.ends() {
		case 0:
			return 0, false
		case 1:
			squared *= 0.97
		case 2:
			squared *= 0.93
		}
	}
	return squared - 2*math.Log(choices), true
}

// choicesLike returns about how many unlike conditions of this form were tried.
func (s *search) choicesLike(c Condition) float64 {
	codes := c.Facet.size() - 1
	switch {
	case !c.Facet.isRange():
		return float64(len(s.facets) * codes)
	case c.ends() < 2:
		return float64(len(s.facets) * min(codes+1, 2*coarseRanges))
	}
	return float64(len(s.facets) * min(codes*codes, coarseRanges*coarseRanges))
}
