package groups

import (
	"math"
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
	tierEnds   []int        // for each of top
	tiedFrom   int          // the first position where tied rows differ in label
	sorted     [2][]float64 // top with ties worst first and best first, once asked for
	ideal      []float64
	relevant   int
	tally      [256]int // all 0 between uses

	lanes, picked []float64
	rows          []uint32
	above         []int64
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
	if !g.needs(knownTop) {
		return
	}
	if len(g.Score) == 0 {
		g.top, g.tiedFrom = g.top[:0], 0
		return
	}
	rows := g.contenders()
	g.topRows = column.Resize(g.topRows, len(rows))
	g.top, g.tierEnds = column.Resize(g.top, len(rows)), column.Resize(g.tierEnds, len(rows))
	tied := true
	if len(rows) <= directRankLimit {
		tied = g.rankByCounting(rows)
	} else {
		g.rankBySorting(rows)
	}
	g.top = g.top[:g.tierEnds[min(max(g.depth, 1), len(rows))-1]]
	g.findTies(tied)
}

// findTies follows the setting of top and tierEnds. It need not look unless some rows are tied.
func (g *Group) findTies(tied bool) {
	g.sorted = [2][]float64{g.sorted[0][:0], g.sorted[1][:0]}
	g.tiedFrom = len(g.top)
	for from := 0; tied && from < len(g.top); from = g.tierEnds[from] {
		for _, y := range g.top[from+1 : g.tierEnds[from]] {
			if y != g.top[from] {
				g.tiedFrom = from
				return
			}
		}
	}
}

// contenders returns, in input order, rows that include the top g.depth and all
// that tie with them. Among the greatest scores of somewhat more than depth
// disjoint lanes, the depth-th is a floor that few other rows reach.
func (g *Group) contenders() []uint32 {
	n := len(g.Score)
	depth := min(max(g.depth, 1), len(g.Score))
	floor := math.Inf(-1)
	lanes := (depth + depth/2 + 3) &^ 3
	if 2*lanes <= n {
		g.lanes = column.Resize(g.lanes, lanes)
		kernel.LaneMax(g.lanes, g.Score)
		if lanes <= directRankLimit {
			g.above = column.Resize(g.above, lanes)
			kernel.Above(g.above, g.lanes)
			key := uint64(math.MaxUint64)
			for i, above := range g.above {
				key = min(key, kernel.Key64(g.lanes[i])|-uint64(kernel.Bit(above >= int64(depth))))
			}
			floor = kernel.FromKey64(key)
		} else {
			slices.Sort(g.lanes)
			floor = g.lanes[lanes-depth]
		}
	}
	g.rows = column.Resize(g.rows, n)
	return kernel.AtLeast(g.rows, g.Score, floor)
}

// rankByCounting reports whether any rows tie.
func (g *Group) rankByCounting(rows []uint32) bool {
	g.picked, g.above = column.Resize(g.picked, len(rows)), column.Resize(g.above, len(rows))
	picked := g.picked[:len(rows)]
	above := g.above[:len(rows)]
	top := g.top[:len(rows)]
	ends := g.tierEnds[:len(rows)]
	for i, row := range rows {
		picked[i] = g.Score[row]
	}
	kernel.Above(above, picked)
	var pairs int64
	for i, row := range rows {
		picked[i] = g.ranked[row]
		ends[i] = i + 1
		pairs += above[i]
	}
	if pairs == int64(len(rows)*(len(rows)-1)/2) {
		for i, at := range above {
			top[at] = picked[i]
		}
		return false
	}
	// Tied rows have the same count above them, and take the next places in turn.
	var taken [directRankLimit]uint8
	for i, row := range rows {
		tier := g.above[i]
		at := tier + int64(taken[tier])
		g.top[at], g.topRows[at] = g.ranked[row], row
		taken[tier]++
	}
	end := 0
	for i := range g.tierEnds {
		end += int(taken[i])
		g.tierEnds[i] = end
	}
	return true
}

func (g *Group) rankBySorting(rows []uint32) {
	g.items = column.Resize(g.items, len(rows))
	for i, row := range rows {
		g.items[i] = radix.Item{Key: ^kernel.Key64(g.Score[row]), Row: int(row)}
	}
	g.sorter.Sort(g.items)
	end := len(rows)
	for i := end - 1; i >= 0; i-- {
		if g.items[i].Key != g.items[end-1].Key {
			end = i + 1
		}
		g.top[i], g.topRows[i], g.tierEnds[i] = g.ranked[g.items[i].Row], uint32(g.items[i].Row), end
	}
}
