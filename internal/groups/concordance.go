package groups

import (
	"math"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/radix"
	"github.com/assay-eval/assay/internal/state"
)

// Concordance weighs All pairs of rows with unequal labels, those in which the higher label scores higher,
// and those with equal scores. A pair weighs the product of its rows' weights, in an unstated unit. It takes O(n log n).
func (g *Group) Concordance() state.Pairs {
	unit := unitOf(g.MeanWeight())
	if g.external != nil {
		return g.external.supplier.(*streamedGroup).concordance(unit)
	}
	g.order = column.Resize(g.order, len(g.Label))
	for i, y := range g.Label {
		g.order[i] = radix.Item{Key: kernel.Key64(y), Row: i}
	}
	g.sorter.Sort(g.order)
	var all unequalPairs
	g.inversions.reset(len(g.order))
	for _, it := range g.order {
		weight := state.WeightAt(g.Weight, it.Row) * unit
		all.add(it.Key, weight)
		g.inversions.add(kernel.Key64(g.Score[it.Row]), it.Key, weight)
	}
	wrong := g.inversions.weigh()
	var tied tiedPairs
	for _, row := range g.inversions.rows {
		tied.add(row.score, row.label, row.weight)
	}
	return pairsOf(all.total.Value(), tied.total.Value(), wrong)
}

// unitOf returns a power of two that brings weights near 1, so that their products stay in range.
func unitOf(meanWeight float64) float64 {
	_, exponent := math.Frexp(meanWeight)
	return math.Ldexp(1, min(-exponent, 1000))
}

func pairsOf(all, tied, wrong float64) state.Pairs {
	tied = min(tied, all)
	return state.Pairs{All: all, Tied: tied, Right: max(all-tied-wrong, 0)}
}

// unequalPairs weighs the pairs of rows whose keys differ. Rows with one key come together.
type unequalPairs struct {
	total         kernel.Sum
	key           uint64
	earlier, same kernel.Sum
}

func (u *unequalPairs) add(key uint64, weight float64) {
	if key != u.key {
		u.earlier.Merge(u.same)
		u.same = kernel.Sum{}
		u.key = key
	}
	u.total.Add(weight * u.earlier.Value())
	u.same.Add(weight)
}

// tiedPairs weighs those with one score and unequal labels. Rows come by score, and then by label.
type tiedPairs struct {
	unequalPairs
	score uint64
}

func (t *tiedPairs) add(score, label uint64, weight float64) {
	if score != t.score {
		t.score = score
		t.unequalPairs = unequalPairs{total: t.total, key: label}
	}
	t.unequalPairs.add(label, weight)
}

// concordance takes the rows by label in chunks that fit. It weighs the wrong pairs within each, and then, by score, those across chunks.
func (s *streamedGroup) concordance(unit float64) state.Pairs {
	byLabel := s.newRecords(math.MaxInt)
	s.parts(func(part *Group) {
		for i, y := range part.Label {
			byLabel.add(record{kernel.Key64(y), kernel.Key64(part.Score[i]), state.WeightAt(part.Weight, i) * unit})
		}
	})
	byLabel.finish()

	const labelBits = 40 // A record's second key is its chunk, and then the number of its label.
	var all unequalPairs
	var chunk inversions
	var wrong kernel.Sum
	var chunks, labels uint64
	byScore := s.newRecords(math.MaxInt)
	for rec := range byLabel.all {
		if len(chunk.rows) == byScore.room {
			wrong.Add(chunk.weigh())
			chunk.reset(0)
			chunks++
		}
		labels += uint64(kernel.Bit(rec.first != all.key))
		all.add(rec.first, rec.value)
		chunk.add(rec.second, rec.first, rec.value)
		byScore.add(record{rec.second, chunks<<labelBits | labels, rec.value})
	}
	wrong.Add(chunk.weigh())
	byScore.finish()

	var tied tiedPairs
	passed := make(weightTree, chunks+2)
	for rec := range byScore.all {
		tied.add(rec.first, rec.second&(1<<labelBits-1), rec.value)
		laterChunks := int(chunks - rec.second>>labelBits)
		wrong.Add(rec.value * passed.before(laterChunks))
		passed.add(laterChunks, rec.value)
	}
	return pairsOf(all.total.Value(), tied.total.Value(), wrong.Value())
}

// A weightTree is a Fenwick tree, one longer than its places.
type weightTree []kernel.Sum

func (t weightTree) add(place int, weight float64) {
	for i := place + 1; i < len(t); i += i & -i {
		t[i].Add(weight)
	}
}

func (t weightTree) before(place int) (weight float64) {
	for i := place; i > 0; i &= i - 1 {
		weight += t[i].Value()
	}
	return weight
}
