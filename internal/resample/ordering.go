package resample

import (
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/radix"
	"github.com/assay-eval/assay/internal/state"
)

// An ordering is rows sorted by score once, so that each of many reweightings is one pass.
type ordering struct {
	unweighted bool // every row is one positive or one negative

	entries []entry
	items   []radix.Item
}

// An entry is a row. Unit is what it is resampled with: itself, or its group.
type entry struct {
	unit     uint64
	pos, neg float64
	score    float64
	row      uint32
	last     bool // of those with its score
}

// newOrdering returns one with room for some rows.
func newOrdering(rows int) *ordering {
	return &ordering{unweighted: true, entries: make([]entry, 0, rows), items: make([]radix.Item, 0, rows)}
}

// add takes rows, with the scores of one column.
func (o *ordering) add(in *state.Input, score int, units []uint64, s *column.Scratch) {
	o.unweighted = o.unweighted && in.Weight == nil && in.Label.Kind == column.Uint8
	labels := in.Label.Float64s(column.Take[float64](s, in.Len))
	scores := in.Scores[score].Float64s(column.Take[float64](s, in.Len))
	for i, y := range labels {
		w := state.WeightAt(in.Weight, i)
		row := len(o.entries)
		o.entries = append(o.entries, entry{unit: units[i], pos: w * y, neg: w * (1 - y), score: scores[i], row: uint32(row)})
		o.items = append(o.items, radix.Item{Key: ^kernel.Key64(scores[i]), Row: row})
	}
}

// sort follows the last add.
func (o *ordering) sort() {
	new(radix.Sorter).Sort(o.items)
	sorted := make([]entry, len(o.entries))
	for i, it := range o.items {
		sorted[i] = o.entries[it.Row]
		sorted[i].last = i+1 == len(o.items) || o.items[i+1].Key != it.Key
	}
	o.entries, o.items = sorted, nil
}

// resample returns the cuts, in dst, and the mass, when each unit counts as often as it is drawn.
func (o *ordering) resample(replicate uint64, dst []state.Cut) (cuts []state.Cut, total state.Mass) {
	var at state.Mass
	cuts = dst[:0]
	for i := range o.entries {
		e := &o.entries[i]
		times := float64(kernel.Poisson(e.unit, replicate))
		at = (state.Mass{Pos: at.Pos + float64(times*e.pos), Neg: at.Neg + float64(times*e.neg)})
		if !e.last {
			continue
		}
		if at.Pos > 0 {
			cuts = append(cuts, state.Cut{Score: e.score, Above: total, At: at})
		}
		total = state.Mass{Pos: total.Pos + at.Pos, Neg: total.Neg + at.Neg}
		at = state.Mass{}
	}
	return cuts, total
}

// placements returns, for each class and each of its rows in the order added, the
// share of the other class that it is rightly ordered with, a tie counting half. The rows must be unweighted.
func (o *ordering) placements() (byClass [2][]float64) {
	var total, above state.Mass
	for i := range o.entries {
		total = state.Mass{Pos: total.Pos + o.entries[i].pos, Neg: total.Neg + o.entries[i].neg}
	}
	shares := make([]float64, len(o.entries))
	class := make([]uint8, len(o.entries))
	for from, to := 0, 0; from < len(o.entries); from = to {
		var at state.Mass
		for last := false; !last; to++ {
			at = state.Mass{Pos: at.Pos + o.entries[to].pos, Neg: at.Neg + o.entries[to].neg}
			last = o.entries[to].last
		}
		own := [2]float64{(above.Pos + at.Pos/2) / total.Pos, (total.Neg - above.Neg - at.Neg/2) / total.Neg}
		for _, e := range o.entries[from:to] {
			class[e.row] = uint8(e.pos)
			shares[e.row] = own[class[e.row]]
		}
		above = state.Mass{Pos: above.Pos + at.Pos, Neg: above.Neg + at.Neg}
	}
	for row, share := range shares {
		byClass[class[row]] = append(byClass[class[row]], share)
	}
	return byClass
}
