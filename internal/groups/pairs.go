package groups

import (
	"math"

	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/scores"
	"github.com/assay-eval/assay/internal/state"
)

// Up to these sizes, comparing all pairs beats ordering the positives.
const (
	directPairsLimit  = 48      // rows of the smaller class
	weighedPairsLimit = 32      // positives, if there are weights
	weighedRowsAtMost = 1 << 12 // and rows: a longer group may be read in pieces, and must round alike then
)

// Pairs counts the pairs of a positive and a negative.
func (g *Group) Pairs() state.Pairs {
	if g.needs(knownPairs) {
		g.pairs = g.countPairs()
	}
	return g.pairs
}

func (g *Group) countPairs() state.Pairs {
	if g.external != nil {
		return g.external.pairs()
	}
	g.splitByClass()
	neg, pos := g.split[0].Score, g.split[1].Score
	switch {
	case g.counted() && min(len(pos), len(neg)) <= directPairsLimit:
		right, tied := kernel.Pairs(pos, neg)
		return state.Pairs{Right: float64(right), Tied: float64(tied), All: float64(len(neg) * len(pos))}
	case !g.counted() && len(pos) <= weighedPairsLimit && len(neg) <= weighedRowsAtMost:
		return g.weighPairs()
	}
	return g.pairsOfCuts()
}

func (g *Group) pairsOfCuts() state.Pairs {
	counter := state.NewPairCounter(g.Mass(), g.counted())
	g.Cuts(counter.Add)
	return counter.Pairs()
}

// weighPairs compares four positives at a time with every negative.
func (g *Group) weighPairs() state.Pairs {
	neg, pos := &g.split[0], &g.split[1]
	counter := state.NewPairCounter(g.Mass(), false)
	for from := 0; from < len(pos.Score); from += 4 {
		scores := pos.Score[from:min(from+4, len(pos.Score))]
		nan := math.NaN()
		floors := [4]float64{nan, nan, nan, nan}
		copy(floors[:], scores)
		var above [4]float64
		anyTied := kernel.WeightAbove(&above, &floors, neg.Score, neg.Weight)
		for i, score := range scores {
			tied := 0.0
			if anyTied {
				tied = weightAt(neg, score)
			}
			counter.AddWeighed(pos.Weight[from+i], above[i], tied)
		}
	}
	return counter.Pairs()
}

// weightAt returns that of the rows with some score.
func weightAt(class *scores.Class, score float64) float64 {
	var sum kernel.Sum
	for i, s := range class.Score {
		if s == score {
			sum.Add(class.Weight[i])
		}
	}
	return sum.Value()
}
