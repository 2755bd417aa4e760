package plan

import (
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/state"
)

// A kept is a copy of some checked rows, for resampling. Group ids are hashes that are the same in every process.
type kept struct {
	Table
	place state.Place
}

func (w *Worker) keepRows(s *Set, rows *Table, place state.Place) {
	k := kept{Table{rows.Len, make([]column.Column, len(rows.Columns))}, place}
	for i, c := range rows.Columns {
		switch {
		case c.Kind == column.None || c.Kind == column.String && i != Group: // Labels stay text if no metric reads them.
		case i == Group:
			ids := groupid.New(c, &w.work.Scratch)
			hashes := make([]uint64, rows.Len)
			for row := range hashes {
				hashes[row] = ids.Stable(row)
			}
			k.Columns[i] = column.Of(hashes)
		default:
			k.Columns[i] = new(column.Scratch).Column(c.Kind, rows.Len)
			column.Copy(k.Columns[i], c)
			k.Columns[i].Missing = slices.Clone(c.Missing)
		}
	}
	if rows.Len > 0 {
		s.kept = append(s.kept, k)
	}
}

// KeptBytes returns about the most memory that intervals take for a row, with its work.
func (p *Plan) KeptBytes() int64 {
	return int64((1+len(p.By))*(24+8*(p.LabelColumns+p.ScoreColumns())) + 128)
}

// A sample is a set's rows in input order, each with the unit that it is resampled with.
type sample struct {
	chunks  []kept
	units   [][]uint64
	rows    int
	grouped bool
}

func newSample(s *Set, seed uint64) (all sample) {
	all.chunks = slices.SortedStableFunc(slices.Values(s.kept), func(a, b kept) int { return a.place.Compare(b.place) })
	for _, c := range all.chunks {
		units := make([]uint64, c.Len)
		all.grouped = c.Columns[Group].Kind != column.None
		if all.grouped {
			copy(units, column.As[uint64](c.Columns[Group]))
		} else {
			for i := range units {
				units[i] = uint64(all.rows + i)
			}
		}
		for i, unit := range units {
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
		weight := c.Columns[Weight]
		for i := range weight.Len() {
			if weight.Float(i) != 1 {
				return false
			}
		}
	}
	return !s.grouped
}

// fewUnits returns the number of groups or rows, if it is below most, and else most.
func (s *sample) fewUnits(most int) int {
	seen := map[uint64]bool{}
	for _, units := range s.units {
		for i := 0; i < len(units) && len(seen) < most; i++ {
			seen[units[i]] = true
		}
	}
	return len(seen)
}

// order sorts the rows as a state of scores sees them.
func (w *Worker) order(s *sample, n *node) *Ordering {
	o := NewOrdering(s.rows)
	scratch := &w.work.Scratch
	for i, c := range s.chunks {
		scratch.Reset()
		w.rows.setSlice(&c.Table, 0, c.Len)
		w.rows.Columns[Group] = column.Of(s.units[i])
		if c.Columns[Judgements].Kind != column.None {
			w.rows.pick(&w.rows, w.retrievedRows(&w.rows), scratch)
		}
		seen := w.prepare(n.view, &w.rows, state.Place{})
		in := &w.input
		if n.target > 0 {
			in = w.targetInput(n, in)
		}
		o.Add(in, n.scores.from, column.As[uint64](seen.Columns[Group]), scratch)
	}
	o.Sort()
	return o
}

// resample fills a set with each row as often as a replicate draws its unit. Each
// copy of a group is a group of its own. Copies, unlike weights, mean the same to every metric.
func (w *Worker) resample(s *sample, replicate uint64, set *Set) {
	var place state.Place
	for i, c := range s.chunks {
		scratch := &w.work.Scratch
		scratch.Reset()
		times := column.Take[uint8](scratch, c.Len)
		total := 0
		for row, unit := range s.units[i] {
			times[row] = kernel.Poisson(unit, replicate)
			total += int(times[row])
		}
		rows := column.Take[uint32](scratch, total+8)
		at := 0
		for row, n := range times { // Writing the most copies that there can be takes no branch.
			r := uint32(row)
			*(*[8]uint32)(rows[at:]) = [8]uint32{r, r, r, r, r, r, r, r}
			at += int(n)
		}
		w.rows.pick(&c.Table, rows[:total], scratch)
		if s.grouped && w.plan.ReadsGroups {
			ids := column.As[uint64](w.rows.Columns[Group])
			for k := 1; k < total; k++ {
				if rows[k] == rows[k-1] {
					ids[k] = kernel.Hash(ids[k-1])
				}
			}
			w.rows.Columns[Group].Kind = column.Int64
		}
		w.extent = total
		w.fill(set, &w.rows, place)
		place.Row += int64(total)
	}
}
