package resample

import (
	"slices"

	"github.com/assay-eval/assay/internal/check"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/fill"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/state"
)

// A sample is a set's rows in input order, each with the unit that it is resampled with.
type sample struct {
	chunks   []fill.Kept
	units    [][]uint64
	rows     int
	grouped  bool
	minusOne bool // the negative class is written as -1
}

func newSample(s *fill.Set, seed uint64, minusOne bool) sample {
	all := sample{chunks: s.Kept(), minusOne: minusOne}
	for _, c := range all.chunks {
		all.grouped = c.Has(check.Group)
		units := make([]uint64, c.Len)
		for i := range units {
			unit := uint64(all.rows + i)
			if all.grouped {
				unit = column.As[uint64](c.Columns[check.Group])[i]
			}
			units[i] = kernel.Hash(unit ^ kernel.Hash(seed))
		}
		all.units = append(all.units, units)
		all.rows += c.Len
	}
	return all
}

// isPlain reports whether the rows are independent, and each counts once.
func (s *sample) isPlain() bool {
	for _, c := range s.chunks {
		weight := c.Columns[check.Weight]
		for i := range weight.Len() {
			if weight.Float(i) != 1 {
				return false
			}
		}
	}
	return !s.grouped
}

// each gives visit the rows as a node's state sees them, with the unit of each.
func (s *sample) each(p *plan.Plan, n *plan.Node, visit func(in *state.Input, units []uint64, s *column.Scratch)) {
	filler := fill.New(p)
	rows := check.Rows{MinusOne: s.minusOne}
	var scratch column.Scratch
	for i, c := range s.chunks {
		scratch.Reset()
		rows.SetSlice(&c.Table, 0, c.Len)
		rows.Columns[check.Group] = column.Of(s.units[i]) // so that they stay with their rows
		if rows.Has(check.Judgements) && !n.ByGroup {
			rows.Pick(&rows.Table, rows.Retrieved(&scratch), &scratch)
		}
		in, seen := filler.Input(n, &rows)
		units := column.As[uint64](seen.Columns[check.Group])
		if in.Len < len(units) { // Some rows lack the one label that the node reads.
			units = column.As[uint64](scratch.Pick(column.Of(units), state.Labelled(seen.Labels(p)[n.Target-1], &scratch)))
		}
		visit(in, units, &scratch)
	}
}

// order sorts the rows as a state of scores sees them.
func (s *sample) order(p *plan.Plan, n *plan.Node) *ordering {
	o := newOrdering(s.rows)
	s.each(p, n, func(in *state.Input, units []uint64, scratch *column.Scratch) {
		o.add(in, n.Scores.From, units, scratch)
	})
	o.sort()
	return o
}

// unitsOf returns how many groups or rows hold weight in any row of a node, in one whose label is not 0, and in one whose label is not 1.
func (s *sample) unitsOf(p *plan.Plan, n *plan.Node) (counts [3]int) {
	kinds := map[uint64]uint8{} // by group, a bit for each count that it is in
	s.each(p, n, func(in *state.Input, units []uint64, scratch *column.Scratch) {
		var labels []float64
		if in.Labels == nil {
			labels = scratch.Widen(in.Label)
		}
		for i, unit := range units {
			if state.WeightAt(in.Weight, i) == 0 {
				continue
			}
			fresh := uint8(1 | kernel.Bit(labels == nil || labels[i] != 0)<<1 | kernel.Bit(labels == nil || labels[i] != 1)<<2)
			if s.grouped {
				fresh &^= kinds[unit]
				kinds[unit] |= fresh
			}
			for k := range counts {
				counts[k] += int(fresh >> k & 1)
			}
		}
	})
	return counts
}

// A copier fills a set with each row as often as a replicate draws its unit. Each
// copy of a group is a group of its own. Copies, unlike weights, mean the same to every metric.
type copier struct {
	plan    *plan.Plan
	filler  *fill.Filler
	set     *fill.Set
	rows    check.Rows
	scratch column.Scratch
}

func newCopier(p *plan.Plan) *copier {
	return &copier{plan: p, filler: fill.New(p), set: fill.NewSet(p)}
}

// replicate returns a set that lasts until the next call.
func (c *copier) replicate(s *sample, replicate uint64) *fill.Set {
	c.set.Reset()
	c.rows.MinusOne = s.minusOne
	var place state.Place
	for i, chunk := range s.chunks {
		c.scratch.Reset()
		drawn := draw(s.units[i], replicate, &c.scratch)
		c.rows.Pick(&chunk.Table, drawn, &c.scratch)
		c.rows.GivenLen = len(drawn)
		if s.grouped && c.plan.ReadsGroups {
			renameCopies(&c.rows.Columns[check.Group], drawn)
		}
		c.filler.Fill(c.set, &c.rows, place)
		place.Row += int64(len(drawn))
	}
	if slices.ContainsFunc(c.plan.Nodes, func(n *plan.Node) bool { return n.Kind == plan.GroupsState }) {
		c.filler.Flush(c.set)
	}
	return c.set
}

// draw lists each row as often as its unit is drawn.
func draw(units []uint64, replicate uint64, s *column.Scratch) []uint32 {
	times := column.Take[uint8](s, len(units))
	total := 0
	for row, unit := range units {
		times[row] = kernel.Poisson(unit, replicate)
		total += int(times[row])
	}
	rows := column.Take[uint32](s, total+8)
	at := 0
	for row, n := range times { // Writing the most copies that there can be takes no branch.
		r := uint32(row)
		*(*[8]uint32)(rows[at:]) = [8]uint32{r, r, r, r, r, r, r, r}
		at += int(n)
	}
	return rows[:total]
}

// renameCopies gives the second copy of each row another id than the first, and so on.
func renameCopies(group *column.Column, drawn []uint32) {
	ids := column.As[uint64](*group)
	for k := 1; k < len(drawn); k++ {
		if drawn[k] == drawn[k-1] {
			ids[k] = kernel.Hash(ids[k-1])
		}
	}
	group.Kind = column.Int64
}
