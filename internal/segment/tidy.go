package segment

import (
	"math"
	"slices"
)

// simplest drops a condition of a pair, unless the pair's rows clearly stand out from the others that meet the remaining one.
// Where a model errs the signal is wild too, so within a true segment some part always looks worse by the usual spread.
func (s *search) simplest(c Candidate) Candidate {
	if len(c.Segment) < 2 {
		return c
	}
	child := s.totalOf(c.Segment.rows())
	var simpler Candidate
	for i, kept := range c.Segment {
		parent := s.totalOf(Segment{kept}.rows())
		dropped := c.Segment[1-i]
		if s.apart(&child, &parent) > 2*math.Log(s.choicesLike(dropped)) {
			continue
		}
		whole := s.candidate(Segment{kept}, &parent)
		if whole.Segment == nil && child.weight() > parent.weight()/2 { // The condition has only trimmed some lucky rows.
			whole = Candidate{Segment: Segment{kept}, score: c.score, loss: c.loss}
		}
		simpler = better(simpler, whole)
	}
	if simpler.Segment == nil {
		return c
	}
	return simpler
}

// candidate has no segment if the rows do not stand out.
func (s *search) candidate(segment Segment, totals *cell) Candidate {
	squared, excess := s.standing(totals)
	score, ok := s.scoreOf(segment, squared)
	if squared == 0 || !ok {
		return Candidate{}
	}
	return Candidate{Segment: segment, score: score, loss: excess * totals.weight()}
}

// sharpened moves the ends of one condition, if it is a range whose signal is wilder than elsewhere. The mean then
// places them only roughly, so among the ends that fit the mean about as well, it takes those where the spread changes.
func (s *search) sharpened(c Candidate, i int) Candidate {
	const wilder, asWell = 1.5, 12 // The second is in squared standard errors.
	now := s.totalOf(c.Segment.rows())
	own, _ := s.effectOf(&now)
	wildness := own.ownVariance / own.usualVariance
	if !c.Segment[i].Facet.isRange() || !(wildness > wilder) {
		return c
	}
	squared, _ := s.standing(&now)
	least := squared - asWell*wildness
	old := c.Segment[i]
	bestFit := s.fitOf(&now)
	best := c
	s.tableBeside(c.Segment, i).each(func(_, ends Condition, totals *cell) {
		if ends.From >= old.To || ends.To <= old.From || ends.ends() > old.ends() {
			return
		}
		fit := s.fitOf(totals)
		if !(fit > bestFit) {
			return
		}
		segment := slices.Clone(c.Segment)
		segment[i] = ends
		moved := s.candidate(segment, totals)
		squared, _ := s.standing(totals)
		if moved.Segment != nil && squared >= least {
			best = moved
			bestFit = fit
		}
	})
	best.score = c.score // It stands for the same thing.
	return best
}

// tableBeside returns that of one condition's facet, over the rows that meet any other condition.
func (s *search) tableBeside(segment Segment, i int) *table {
	facet := segment[i].Facet
	if len(segment) == 1 {
		return s.tables[slices.Index(s.facets, facet)]
	}
	t := tableOfOne(facet, s.Sample.Contrast)
	t.add(s.Sample, Segment{segment[1-i]}.rows(), 1)
	return t
}
