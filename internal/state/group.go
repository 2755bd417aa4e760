package state

import (
	"math"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
)

// A Group is the rows of one group. Its slices, and those that its methods
// return, are read-only and valid until the fold that got it returns. Each
// primitive is worked out once, however many formulas ask. A group that is too
// large for the memory cap, or that lies on a GPU, has no slices.
type Group struct {
	Label  []float64
	Score  []float64
	Weight []float64 // nil means 1
	Shows  []float64 // nil means 1

	away        *outline // if there are no slices
	table       *idTable
	id          int
	smallLabels bool    // all are whole and below 256
	grades      []uint8 // graded, if they are and there are no marks
	depth       int
	known       primitive

	mass   Mass
	pairs  Pairs
	split  [2][]strip   // one strip of each class
	buffer [4][]float64 // scores, then weights, of each class
	cutter cutter
	judged
	ranker
	comparer
}

// An outline stands for a group whose rows are not at hand.
type outline struct {
	supplier
	id           string
	rows, judged int
	weighted     bool
	meanWeight   float64
}

// A supplier has the methods of a Group that need its rows.
type supplier interface {
	mass() Mass
	pairs() Pairs
	cuts(visit func([]Cut))
	relevant(least float64) int
	top(ties Ties) Ranking
	tiesMatter(k int) bool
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
	g.Label = label
	g.Score = score
	g.Weight = nil
	g.Shows = nil
	g.depth = depth
	g.known = 0
	g.graded, g.ranked, g.docs, g.marks, g.grades = label, label, nil, nil, nil
}

// resetByClass makes a group with no labels, of scores whose first are the negatives.
func (g *Group) resetByClass(score []float64, negatives int) {
	if g.Label != nil {
		g.reset(nil, nil, 0)
	}
	g.Score = score
	g.known = knownMass
	g.mass = Mass{float64(len(score) - negatives), float64(negatives)}
}

// first reports whether p has yet to be worked out, and marks it as known.
func (g *Group) first(p primitive) bool {
	known := g.known&p != 0
	g.known |= p
	return !known
}

// ID returns the group's id as text.
func (g *Group) ID() string {
	if g.away != nil {
		return g.away.id
	}
	return g.table.text(g.id)
}

// Len returns the number of rows that have a score.
func (g *Group) Len() int {
	if g.away != nil {
		return g.away.rows
	}
	return len(g.Score)
}

// Parts gives visit the group in parts that have slices, in order.
func (g *Group) Parts(visit func(part *Group)) {
	if g.away != nil {
		g.away.supplier.(*giant).parts(visit)
	} else {
		visit(g)
	}
}

// Weighted reports whether the rows came with weights.
func (g *Group) Weighted() bool { return g.Weight != nil || g.away != nil && g.away.weighted }

// MeanWeight returns the mean of the rows' weights, unretrieved rows included.
func (g *Group) MeanWeight() float64 {
	weights := g.allWeights()
	switch {
	case g.away != nil:
		return g.away.meanWeight
	case weights != nil:
		return kernel.Total(weights, nil).Value() / float64(len(weights))
	}
	return 1
}

// counted reports whether each row is just one positive or one negative.
func (g *Group) counted() bool { return g.Weight == nil && g.Shows == nil && g.smallLabels }

// Mass returns the weight of each class. Here and in Pairs and Cuts, a row has
// Label positives and Shows - Label negatives, each of the row's weight.
func (g *Group) Mass() Mass {
	if g.away != nil {
		return g.away.mass()
	}
	if !g.first(knownMass) {
		return g.mass
	}
	if g.counted() {
		var pos uint64
		for _, y := range g.Label {
			pos += isOne(y)
		}
		g.mass = Mass{float64(int64(pos)), float64(len(g.Label) - int(pos))}
		return g.mass
	}
	g.splitByClass()
	g.mass = Mass{kernel.Total(g.split[1][0].weight, nil).Value(), kernel.Total(g.split[0][0].weight, nil).Value()}
	return g.mass
}

// isOne returns a label of 0 or 1 as an integer, from a bit of its exponent.
func isOne(y float64) uint64 { return math.Float64bits(y) >> 52 & 1 }

// splitByClass fills g.split.
func (g *Group) splitByClass() {
	if !g.first(knownSplit) {
		return
	}
	if g.Label == nil {
		neg := g.Score[:int(g.mass.Neg)]
		pos := g.Score[int(g.mass.Neg):]
		g.split = [2][]strip{append(g.split[0][:0], wideStrip(neg, nil)), append(g.split[1][:0], wideStrip(pos, nil))}
		return
	}
	rows := len(g.Label)
	for i := range g.buffer {
		g.buffer[i] = column.Resize(g.buffer[i], rows+1)
	}
	neg := strip{wide: g.buffer[0]}
	pos := strip{wide: g.buffer[1]}
	var m, n int
	// Writing each row to both classes is cheaper than a branch.
	if g.counted() {
		for i, y := range g.Label {
			neg.wide[i-n], pos.wide[n] = g.Score[i], g.Score[i]
			n += int(isOne(y))
		}
		m = rows - n
	} else {
		for i, y := range g.Label {
			w := weightAt(g.Weight, i)
			clicks := w * y
			others := w * (weightAt(g.Shows, i) - y)
			neg.wide[m], g.buffer[2][m], pos.wide[n], g.buffer[3][n] = g.Score[i], others, g.Score[i], clicks
			m += kernel.Bit(others > 0)
			n += kernel.Bit(clicks > 0)
		}
		neg.weight, pos.weight = g.buffer[2][:m], g.buffer[3][:n]
	}
	neg = wideStrip(neg.wide[:m], neg.weight)
	pos = wideStrip(pos.wide[:n], pos.weight)
	g.split = [2][]strip{append(g.split[0][:0], neg), append(g.split[1][:0], pos)}
}

// directPairsLimit is the size of the smaller class up to which comparing all pairs beats ordering it.
const directPairsLimit = 48

// Pairs counts the pairs of a positive and a negative.
func (g *Group) Pairs() Pairs {
	if !g.first(knownPairs) {
		return g.pairs
	}
	if g.away != nil {
		g.pairs = g.away.pairs()
		return g.pairs
	}
	var neg, pos []float64
	if g.counted() && g.Label == nil {
		neg = g.Score[:int(g.mass.Neg)]
		pos = g.Score[int(g.mass.Neg):]
	} else if g.counted() {
		g.splitByClass()
		neg, pos = g.split[0][0].wide, g.split[1][0].wide
	}
	if !g.counted() || min(len(pos), len(neg)) > directPairsLimit {
		counter := newPairCounter(g.Mass(), g.counted())
		g.Cuts(counter.add)
		g.pairs = counter.Pairs()
		return g.pairs
	}
	right, tied := kernel.Pairs(pos, neg)
	g.pairs = Pairs{float64(right), float64(tied), float64(len(neg) * len(pos))}
	return g.pairs
}

// Cuts gives visit the group's cuts, in blocks from the highest score down.
func (g *Group) Cuts(visit func([]Cut)) {
	if g.away != nil {
		g.away.cuts(visit)
		return
	}
	g.splitByClass()
	g.cutter.tally(&g.split, 0)
	g.cutter.emit(Mass{}, 0, visit)
	g.cutter.flush(visit)
}
