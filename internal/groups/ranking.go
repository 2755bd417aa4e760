package groups

import (
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/radix"
)

// Ties says how rows with equal scores are ranked.
type Ties uint8

// The ways to rank tied rows.
const (
	InputOrder Ties = iota
	EveryOrder      // each order is equally likely
	WorstFirst
	BestFirst
	DocumentOrder // the highest first
)

// A Ranking reads the top of a group: its labels, from the highest score down, to at
// least the depth that the formula asked for. A row that is not judged has label -1.
type Ranking struct {
	labels []float64
	ends   []int // of each tier; nil if every row has a rank of its own
	read   int
	stream func() (labels []float64, tied, ends bool)
}

// Next returns some further labels, or none after the last. If tied is set they are
// of one tier, which goes on unless ends is set too; otherwise each has a rank of its
// own. The rows of a tier are in no order: a formula takes its mean over all their orders.
func (r *Ranking) Next() (labels []float64, tied, ends bool) {
	from := r.read
	switch {
	case r.stream != nil:
		return r.stream()
	case r.ends == nil || from == len(r.labels):
		r.read = len(r.labels)
		return r.labels[from:], false, true
	default:
		r.read = r.ends[from]
		return r.labels[from:r.read], true, true
	}
}

// ranker is the part of a Group that ranks it.
type ranker struct {
	top        []float64 // labels in input order of ties, through the tie that holds the last rank asked for
	topRows    []uint32  // of top
	byDocument []float64
	tierEnds   []int // for each of top, if any rows tie
	tied       bool
	tiedFrom   int          // the first position where tied rows differ in label
	sorted     [2][]float64 // top with ties worst first and best first, once asked for
	ideal      []float64
	relevant   int
	highest    [kernel.HighestLen]float64 // memory for ideal
	longIdeal  []float64                  // and more
	tally      [256]int                   // all 0 between uses

	lanes, picked []float64
	rows          []uint32
	above         [directRankLimit]int64
	items         []radix.Item
	sorter        radix.Sorter
}

// directRankLimit is the length up to which comparing all pairs beats sorting.
const directRankLimit = 96

// Top returns the group's ranking.
func (g *Group) Top(ties Ties) Ranking {
	if g.external != nil {
		return g.external.top(ties)
	}
	g.rank()
	if ties == InputOrder || g.tiedFrom == len(g.top) && ties != EveryOrder {
		return Ranking{labels: g.top}
	}
	return g.orderTies(ties)
}

func (g *Group) orderTies(ties Ties) Ranking {
	if !g.tied {
		g.tierEnds = column.Resize(g.tierEnds, len(g.top))
		for i := range g.tierEnds {
			g.tierEnds[i] = i + 1
		}
		return Ranking{labels: g.top, ends: g.tierEnds}
	}
	if ties == DocumentOrder {
		return Ranking{labels: g.orderByDocument()}
	}
	if len(g.sorted[0]) == 0 {
		g.sorted = [2][]float64{append(g.sorted[0], g.top...), append(g.sorted[1], g.top...)}
		worst, best := g.sorted[0], g.sorted[1]
		for from := g.tiedFrom; from < len(worst); from = g.tierEnds[from] {
			tier := worst[from:g.tierEnds[from]]
			slices.Sort(tier)
			slices.Reverse(best[from:][:copy(best[from:], tier)])
		}
	}
	switch ties {
	case WorstFirst:
		return Ranking{labels: g.sorted[0]}
	case BestFirst:
		return Ranking{labels: g.sorted[1]}
	}
	return Ranking{labels: g.sorted[1], ends: g.tierEnds}
}

// TiesMatter reports whether the order of tied rows may change the labels in the top k.
func (g *Group) TiesMatter(k int) bool {
	if g.external != nil {
		return g.external.tiesMatter(k)
	}
	g.rank()
	return g.tiedFrom < min(k, len(g.top))
}

func (g *Group) rank() {
	if g.needs(knownTop) {
		g.findTop()
	}
}

func (g *Group) findTop() {
	n := len(g.Score)
	depth := min(g.depth, n)
	lanes := (depth + depth/2 + 3) &^ 3
	score, label := g.Score, g.ranked
	var rows []uint32 // of those, unless they are all
	if n > 0 && 2*lanes <= n {
		g.rows = column.Resize(g.rows, n)
		rows = kernel.AtLeast(g.rows, score, g.floor(lanes, depth))
		score, label = g.pick(rows)
	}
	g.top = column.Resize(g.top, len(score))
	if len(score) <= directRankLimit && g.rankDistinct(score, label) {
		g.top = g.top[:depth]
		g.tied = false
		g.tiedFrom = depth
		return
	}
	g.topRows, g.tierEnds = column.Resize(g.topRows, len(score)), column.Resize(g.tierEnds, len(score))
	if len(score) <= directRankLimit {
		g.rankTied(label)
	} else {
		g.rankBySorting(score, label)
	}
	g.top = g.top[:g.tierEnds[depth-1]]
	for i := 0; rows != nil && i < len(g.top); i++ {
		g.topRows[i] = rows[g.topRows[i]]
	}
	g.findTies()
}

// findTies follows the setting of top and tierEnds.
func (g *Group) findTies() {
	g.tied = true
	g.sorted = [2][]float64{g.sorted[0][:0], g.sorted[1][:0]}
	g.tiedFrom = len(g.top)
	for from := 0; from < len(g.top); from = g.tierEnds[from] {
		for _, y := range g.top[from+1 : g.tierEnds[from]] {
			if y != g.top[from] {
				g.tiedFrom = from
				return
			}
		}
	}
}

// floor returns a score that the top rows reach, and few others: among the greatest
// scores of somewhat more than depth disjoint lanes, it is the depth-th.
func (g *Group) floor(lanes, depth int) float64 {
	g.lanes = column.Resize(g.lanes, lanes)
	kernel.LaneMax(g.lanes, g.Score)
	if lanes > directRankLimit {
		slices.Sort(g.lanes)
		return g.lanes[lanes-depth]
	}
	return kernel.Nth(g.lanes, depth)
}

// pick returns the scores and labels of some rows.
func (g *Group) pick(rows []uint32) (score, label []float64) {
	g.picked = column.Resize(g.picked, 2*len(rows))
	score, label = g.picked[:len(rows)], g.picked[len(rows):][:len(rows)]
	scores, labels := g.Score, g.ranked[:len(g.Score)]
	for i, row := range rows {
		score[i], label[i] = scores[row], labels[row]
	}
	return score, label
}

// rankDistinct counts the rows above each. It reports whether none tie, and has then set top.
func (g *Group) rankDistinct(score, label []float64) bool {
	above, top := g.above[:len(label)], g.top
	kernel.Above(above, score)
	var pairs int64
	for i, at := range above {
		top[at] = label[i]
		pairs += at
	}
	return pairs == int64(len(above)*(len(above)-1)/2)
}

// rankTied follows rankDistinct. Tied rows have the same count above them, and take the next places in turn.
func (g *Group) rankTied(label []float64) {
	var taken [directRankLimit]uint8
	for i, tier := range g.above[:len(label)] {
		at := tier + int64(taken[tier])
		g.top[at], g.topRows[at] = label[i], uint32(i)
		taken[tier]++
	}
	end := 0
	for i := range g.tierEnds {
		end += int(taken[i])
		g.tierEnds[i] = end
	}
}

func (g *Group) rankBySorting(score, label []float64) {
	g.items = column.Resize(g.items, len(score))
	for i, s := range score {
		g.items[i] = radix.Item{Key: ^kernel.Key64(s), Row: i}
	}
	g.sorter.Sort(g.items)
	end := len(score)
	for i := end - 1; i >= 0; i-- {
		if g.items[i].Key != g.items[end-1].Key {
			end = i + 1
		}
		g.top[i], g.topRows[i], g.tierEnds[i] = label[g.items[i].Row], uint32(g.items[i].Row), end
	}
}
