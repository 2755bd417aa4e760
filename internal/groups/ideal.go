package groups

import (
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
)

// Relevant returns how many rows, retrieved or not, have a label of at least least, which is above 0.
func (g *Group) Relevant(least float64) int {
	if g.external != nil {
		return g.external.relevant(least)
	}
	if least == math.SmallestNonzeroFloat64 {
		g.idealLabels()
		return g.relevant
	}
	n := 0
	for _, y := range g.graded {
		n += kernel.Bit(y >= least)
	}
	return n
}

// Ideal returns the labels above 0, from the highest down, to the depth that the formula asked for.
func (g *Group) Ideal() Ranking {
	if g.external != nil {
		return g.external.top(byLabel)
	}
	return Ranking{labels: g.idealLabels()}
}

// FewGrades is the highest label up to which a pass for each beats counting them all in one.
const FewGrades = 15

func (g *Group) idealLabels() []float64 {
	if g.needs(knownIdeal) {
		g.findIdeal()
	}
	return g.ideal
}

func (g *Group) findIdeal() {
	switch {
	case g.hasFewGrades():
		most := min(g.depth, len(g.grades))
		g.relevant = kernel.Highest(g.highest[:(most+3)&^3], g.grades, g.topGrade)
		g.ideal = g.highest[:min(g.relevant, most)]
	case g.smallLabels:
		g.idealByCounting()
	default:
		g.idealBySorting()
	}
}

func (g *Group) idealBySorting() {
	g.ideal = g.longIdeal[:0]
	for _, y := range g.graded {
		if y > 0 {
			g.ideal = append(g.ideal, y)
		}
	}
	slices.Sort(g.ideal)
	slices.Reverse(g.ideal)
	g.relevant = len(g.ideal)
	g.longIdeal = g.ideal
	g.ideal = g.ideal[:min(g.relevant, g.depth)]
}

func (g *Group) idealByCounting() {
	var seen uint8
	for _, y := range g.graded {
		grade := uint8(int64(y))
		g.tally[grade]++
		seen |= grade
	}
	g.relevant, g.tally[0] = len(g.graded)-g.tally[0], 0
	// Each grade is marked where it starts and then carried on, which takes no branch that depends on the counts.
	n := min(g.relevant, g.depth)
	at := 0
	g.longIdeal, g.rows = column.Resize(g.longIdeal, n), column.Zeroed(g.rows, n+1)
	g.ideal = g.longIdeal
	for grade := seen; grade > 0; grade-- {
		at = min(at+g.tally[grade], n)
		g.tally[grade] = 0
		g.rows[at]++
	}
	grade := uint32(seen)
	for i, passed := range g.rows[:len(g.ideal)] {
		grade -= passed
		g.ideal[i] = float64(grade)
	}
}

// Grades returns Top and Ideal at once and equally long, Ideal filled up with zeros, if all their labels are
// whole and at most FewGrades, and no rows share a rank. Otherwise it returns nil. It is no method, since those of a Group are public.
func Grades(g *Group, ties Ties) (top, ideal []float64) {
	if !g.hasFewGrades() {
		return nil, nil
	}
	g.rank()
	if g.tied && (ties == EveryOrder || ties != InputOrder && g.tiedFrom < len(g.top)) {
		return nil, nil
	}
	g.idealLabels()
	n := min(g.depth, len(g.grades))
	return g.top[:n], g.highest[:n]
}

func (g *Group) hasFewGrades() bool {
	return len(g.grades) > 0 && min(g.depth, len(g.grades)) <= kernel.HighestLen && g.topGrade <= FewGrades
}
