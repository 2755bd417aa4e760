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

func (g *Group) idealLabels() []float64 {
	if !g.needs(knownIdeal) {
		return g.ideal
	}
	g.ideal = g.ideal[:0]
	if g.smallLabels {
		g.idealByCounting()
		return g.ideal
	}
	for _, y := range g.graded {
		if y > 0 {
			g.ideal = append(g.ideal, y)
		}
	}
	slices.Sort(g.ideal)
	slices.Reverse(g.ideal)
	g.relevant = len(g.ideal)
	g.ideal = g.ideal[:min(g.relevant, max(g.depth, 1))]
	return g.ideal
}

func (g *Group) idealByCounting() {
	seen := uint8(7)
	low := (*[8]int)(g.tally[:])
	kernel.CountFew(low, g.grades)
	if low[0]+low[1]+low[2]+low[3]+low[4]+low[5]+low[6]+low[7] < len(g.graded) {
		clear(low[:])
		for _, y := range g.graded {
			grade := uint8(int64(y))
			g.tally[grade]++
			seen |= grade
		}
	}
	g.relevant, g.tally[0] = len(g.graded)-g.tally[0], 0
	// Each grade is marked where it starts and then carried on, which takes no branch that depends on the counts.
	n := min(g.relevant, max(g.depth, 1))
	at := 0
	g.ideal, g.rows = column.Resize(g.ideal, n), column.Zeroed(g.rows, n+1)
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
