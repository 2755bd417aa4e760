package state

import (
	"math"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
)

// A Group is the rows of one group. Its slices, and those that its methods
// return, are read-only and valid until the fold that got it returns. Each
// primitive is worked out once, however many formulas ask.
type Group struct {
	Label  []float64
	Score  []float64
	Weight []float64 // nil means 1

	table       *idTable
	id          int
	smallLabels bool // all are whole and below 256
	depth       int
	known       primitive

	mass   Mass
	pairs  Pairs
	split  [2][]strip // one strip of each class
	buffer [2][2][]float64
	cutter cutter
	ranker
}

type primitive uint8

const (
	knownMass primitive = 1 << iota
	knownSplit
	knownPairs
	knownTop
	knownIdeal
)

func (g *Group) reset(label, score []float64, depth int) {
	g.Label, g.Score, g.Weight, g.depth, g.known = label, score, nil, depth, 0
}

// first reports whether p has yet to be worked out, and marks it as known.
func (g *Group) first(p primitive) bool {
	known := g.known&p != 0
	g.known |= p
	return !known
}

// ID returns the group's id as text.
func (g *Group) ID() string { return g.table.text(g.id) }

// MeanWeight returns the mean of the rows' weights.
func (g *Group) MeanWeight() float64 {
	if g.Weight == nil {
		return 1
	}
	return kernel.Total(g.Weight, nil).Value() / float64(len(g.Weight))
}

// Mass returns the weight of each class. Labels must be 0 or 1.
func (g *Group) Mass() Mass {
	if !g.first(knownMass) {
		return g.mass
	}
	if g.Weight == nil {
		var pos uint64
		for _, y := range g.Label {
			pos += isOne(y)
		}
		g.mass = Mass{float64(int64(pos)), float64(len(g.Label) - int(pos))}
		return g.mass
	}
	var mass [2]kernel.Sum
	for i, y := range g.Label {
		mass[isOne(y)].Add(g.Weight[i])
	}
	g.mass = Mass{mass[1].Value(), mass[0].Value()}
	return g.mass
}

// isOne returns a label of 0 or 1 as an integer, from a bit of its exponent.
func isOne(y float64) uint64 { return math.Float64bits(y) >> 52 & 1 }

// splitByClass fills g.split.
func (g *Group) splitByClass() {
	if !g.first(knownSplit) {
		return
	}
	neg, pos := g.separate(g.Score, &g.buffer[0])
	g.split = [2][]strip{append(g.split[0][:0], strip{wide: neg}), append(g.split[1][:0], strip{wide: pos})}
	if g.Weight != nil {
		g.split[0][0].weight, g.split[1][0].weight = g.separate(g.Weight, &g.buffer[1])
	}
}

// separate returns the values of each class, with room for three more.
func (g *Group) separate(values []float64, buffer *[2][]float64) (neg, pos []float64) {
	neg, pos = column.Resize(buffer[0], len(values)+3), column.Resize(buffer[1], len(values)+3)
	*buffer = [2][]float64{neg, pos}
	n := 0
	for i, y := range g.Label {
		// Writing to both is cheaper than a branch.
		neg[i-n], pos[n] = values[i], values[i]
		n += int(isOne(y))
	}
	return neg[:len(values)-n], pos[:n]
}

// directPairsLimit is the size of the smaller class up to which comparing all pairs beats ordering it.
const directPairsLimit = 48

// Pairs counts the pairs of a positive and a negative. Labels must be 0 or 1.
func (g *Group) Pairs() Pairs {
	if !g.first(knownPairs) {
		return g.pairs
	}
	g.splitByClass()
	neg, pos := g.split[0][0].wide, g.split[1][0].wide
	if g.Weight != nil || min(len(pos), len(neg)) > directPairsLimit {
		counter := newPairCounter(g.Mass(), g.Weight == nil)
		g.Cuts(counter.add)
		g.pairs = counter.pairs()
		return g.pairs
	}
	n, nan := len(neg), math.NaN()
	right, tied := kernel.Pairs(pos, append(neg, nan, nan, nan)[:(n+3)&^3])
	g.pairs = Pairs{float64(right), float64(tied), float64(n * len(pos))}
	return g.pairs
}

// Cuts gives visit the group's cuts, in blocks from the highest score down.
// Labels must be 0 or 1.
func (g *Group) Cuts(visit func([]Cut)) {
	g.splitByClass()
	g.cutter.tally(&g.split, 0)
	g.cutter.emit(Mass{}, visit)
}
