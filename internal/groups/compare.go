package groups

import (
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/radix"
)

// A Standing counts some rows by whether they score below, as much as, or above a given row.
type Standing struct{ Below, Tied, Above int }

// comparer is the part of a Group that orders all its rows.
type comparer struct {
	order      []radix.Item
	ranks      []int // of each row's key among the distinct ones
	before     []int // for each rank, the rows with a lower one
	tree       []int // a Fenwick tree of the rows passed, by rank
	passed     [][2]int
	inversions inversions
}

// byScore returns the rows from the lowest score up.
func (g *Group) byScore() []radix.Item {
	g.order = column.Resize(g.order, len(g.Score))
	for i, p := range g.Score {
		g.order[i] = radix.Item{Key: kernel.Key64(p), Row: i}
	}
	g.sorter.Sort(g.order)
	return g.order
}

// InOrder gives visit the rows, by rising key of their labels and then by rising
// score, so that the input's order leaves no trace. last marks the last row with a key.
func (g *Group) InOrder(key func(label float64) uint64, visit func(label, score float64, last bool)) {
	if g.external != nil {
		g.external.supplier.(*streamedGroup).inOrder(key, visit)
		return
	}
	order := g.byScore()
	for i, it := range order {
		order[i].Key = key(g.Label[it.Row])
	}
	g.sorter.Sort(order)
	for i, it := range order {
		visit(g.Label[it.Row], g.Score[it.Row], i+1 == len(order) || order[i+1].Key != it.Key)
	}
}

// Compare tells visit, for each row, how the rows whose labels have a lower key
// and those with a higher one score beside it. It takes O(n log n) in all, and
// is the one primitive that cannot stream.
func (g *Group) Compare(key func(label float64) uint64, visit func(row int, lower, higher Standing)) {
	g.rankKeys(key)
	n, seen := len(g.Label), 0
	g.tree = column.Zeroed(g.tree, len(g.before))
	for tier := range radix.Tiers(g.byScore()) {
		g.passed = column.Resize(g.passed, len(tier))
		for i, it := range tier {
			g.passed[i] = g.countPassed(g.ranks[it.Row], seen)
		}
		for _, it := range tier {
			for i := g.ranks[it.Row] + 1; i < len(g.tree); i += i & -i {
				g.tree[i]++
			}
		}
		seen += len(tier)
		for i, it := range tier {
			rank, below := g.ranks[it.Row], g.passed[i]
			upTo := below
			if len(tier) > 1 {
				upTo = g.countPassed(rank, seen)
			}
			visit(it.Row, Standing{below[0], upTo[0] - below[0], g.before[rank] - upTo[0]},
				Standing{below[1], upTo[1] - below[1], n - g.before[rank+1] - upTo[1]})
		}
	}
}

func (g *Group) rankKeys(key func(label float64) uint64) {
	g.order, g.ranks = column.Resize(g.order, len(g.Label)), column.Resize(g.ranks, len(g.Label))
	for i, y := range g.Label {
		g.order[i] = radix.Item{Key: key(y), Row: i}
	}
	g.sorter.Sort(g.order)
	g.before = append(g.before[:0], 0)
	for tier := range radix.Tiers(g.order) {
		rank := len(g.before) - 1
		for _, it := range tier {
			g.ranks[it.Row] = rank
		}
		g.before = append(g.before, g.before[rank]+len(tier))
	}
}

// countPassed returns how many of the seen rows have a lower rank, and how many a higher.
func (g *Group) countPassed(rank, seen int) [2]int {
	var counts [2]int
	for side := range counts {
		for i := rank + side; i > 0; i &= i - 1 {
			counts[side] += g.tree[i]
		}
	}
	return [2]int{counts[0], seen - counts[1]}
}
