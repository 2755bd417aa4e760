package groups

import (
	"math"

	"github.com/assay-eval/assay/internal/blocks"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/scores"
	"github.com/assay-eval/assay/internal/state"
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

	external    *outline // if there are no slices
	ids         *groupid.IDs
	id          int     // its place in ids
	smallLabels bool    // all are whole and below 256
	grades      []uint8 // graded, if they are and there are no marks
	topGrade    uint8   // none of grades is higher
	depth       int
	known       primitive

	mass      state.Mass
	pairs     state.Pairs
	split     [2]scores.Class
	negatives int          // the rows that come first, if there is no Label
	buffer    [4][]float64 // scores, then weights, of each class
	cutter    scores.Cutter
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
	mass() state.Mass
	pairs() state.Pairs
	cuts(visit func([]state.Cut))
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
	knownJudgedOnly
	knownPool
)

// resetByClass makes a group with no labels, of rows whose first are the negatives. weight may be nil.
func (g *Group) resetByClass(score, weight []float64, negatives int) {
	g.Score = score
	g.Weight = weight
	g.known = knownMass
	if weight == nil {
		g.mass = state.Mass{Pos: float64(len(score) - negatives), Neg: float64(negatives)}
	} else {
		g.mass = state.Mass{Pos: kernel.Total(weight[negatives:], nil).Value(), Neg: kernel.Total(weight[:negatives], nil).Value()}
	}
	g.negatives = negatives
}

// needs reports whether p has yet to be worked out, and marks it as known.
func (g *Group) needs(p primitive) bool {
	known := g.known&p != 0
	g.known |= p
	return !known
}

// ID returns the group's id as text.
func (g *Group) ID() string {
	if g.external != nil {
		return g.external.id
	}
	var room [32]byte
	return string(g.ids.AppendText(room[:0], g.id))
}

// AppendID appends a group's id as text. It is no method, since those of a Group are public.
func AppendID(dst []byte, g *Group) []byte {
	if g.external != nil {
		return append(dst, g.external.id...)
	}
	return g.ids.AppendText(dst, g.id)
}

// BlockOf returns the block of a group's rows.
func BlockOf(g *Group) uint8 {
	if g.external != nil {
		return uint8(groupid.StableText(g.external.id))
	}
	return blocks.OfID(g.ids, g.id)
}

// Len returns the number of rows that have a score.
func (g *Group) Len() int {
	if g.external != nil {
		return g.external.rows
	}
	return len(g.Score)
}

// Parts gives visit the group in parts that have slices, in order.
func (g *Group) Parts(visit func(part *Group)) {
	if g.external != nil {
		g.external.supplier.(*streamedGroup).parts(visit)
	} else {
		visit(g)
	}
}

// Weighted reports whether the rows came with weights.
func (g *Group) Weighted() bool { return g.Weight != nil || g.external != nil && g.external.weighted }

// MeanWeight returns the mean of the rows' weights, unretrieved rows included.
func (g *Group) MeanWeight() float64 {
	if g.Weight == nil && g.external == nil {
		return 1
	}
	return g.meanWeight()
}

func (g *Group) meanWeight() float64 {
	if g.external != nil {
		return g.external.meanWeight
	}
	weights := g.allWeights()
	return kernel.Total(weights, nil).Value() / float64(len(weights))
}

// counted reports whether each row is just one positive or one negative.
func (g *Group) counted() bool { return g.Weight == nil && g.Shows == nil && g.smallLabels }

// Mass returns the weight of each class. Here and in Pairs and Cuts, a row has
// Label positives and Shows - Label negatives, each of the row's weight.
func (g *Group) Mass() state.Mass {
	if g.external != nil {
		return g.external.mass()
	}
	if !g.needs(knownMass) {
		return g.mass
	}
	if g.counted() {
		var pos uint64
		for _, y := range g.Label {
			pos += isOne(y)
		}
		g.mass = state.Mass{Pos: float64(int64(pos)), Neg: float64(len(g.Label) - int(pos))}
		return g.mass
	}
	g.splitByClass()
	g.mass = state.Mass{Pos: kernel.Total(g.split[1].Weight, nil).Value(), Neg: kernel.Total(g.split[0].Weight, nil).Value()}
	return g.mass
}

// isOne returns a label of 0 or 1 as an integer, from a bit of its exponent.
func isOne(y float64) uint64 { return math.Float64bits(y) >> 52 & 1 }

// splitByClass fills g.split.
func (g *Group) splitByClass() {
	if !g.needs(knownSplit) {
		return
	}
	if g.Label == nil {
		neg, pos := &g.split[0], &g.split[1]
		neg.Score, pos.Score = g.Score[:g.negatives], g.Score[g.negatives:]
		neg.Weight, pos.Weight = nil, nil
		if g.Weight != nil {
			neg.Weight, pos.Weight = g.Weight[:g.negatives], g.Weight[g.negatives:]
		}
		return
	}
	for i := range g.buffer {
		g.buffer[i] = column.Resize(g.buffer[i], len(g.Label)+1)
	}
	if g.counted() {
		g.splitCounted()
	} else {
		g.splitWeighted()
	}
}

// These two write each row to both classes, which is cheaper than a branch.

func (g *Group) splitCounted() {
	neg, pos := g.buffer[0], g.buffer[1]
	positives := 0
	for i, y := range g.Label {
		neg[i-positives], pos[positives] = g.Score[i], g.Score[i]
		positives += int(isOne(y))
	}
	g.split = [2]scores.Class{{Score: neg[:len(g.Label)-positives]}, {Score: pos[:positives]}}
}

func (g *Group) splitWeighted() {
	neg, pos := g.buffer[0], g.buffer[1]
	negWeight, posWeight := g.buffer[2], g.buffer[3]
	var negatives, positives int
	for i, y := range g.Label {
		w := state.WeightAt(g.Weight, i)
		clicks, others := w*y, w*(state.WeightAt(g.Shows, i)-y)
		neg[negatives], negWeight[negatives] = g.Score[i], others
		pos[positives], posWeight[positives] = g.Score[i], clicks
		negatives += kernel.Bit(others > 0)
		positives += kernel.Bit(clicks > 0)
	}
	g.split = [2]scores.Class{{Score: neg[:negatives], Weight: negWeight[:negatives]}, {Score: pos[:positives], Weight: posWeight[:positives]}}
}

// Cuts gives visit the group's cuts, in blocks from the highest score down.
func (g *Group) Cuts(visit func([]state.Cut)) {
	if g.external != nil {
		g.external.cuts(visit)
		return
	}
	g.splitByClass()
	g.cutter.Cuts(&g.split, visit)
}
