package fill

import (
	"slices"

	"github.com/assay-eval/assay/internal/check"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/state"
)

// A Kept is a copy of some checked rows, for resampling. Group ids are hashes that are the same in every process.
type Kept struct {
	check.Table
	place state.Place
}

func (f *Filler) keepRows(s *Set, rows part) {
	if rows.Len == 0 {
		return
	}
	k := Kept{check.Table{Len: rows.Len, Columns: make([]column.Column, len(rows.Columns))}, rows.place}
	for i, c := range rows.Columns {
		if c.Kind == column.None {
			continue
		}
		if i == check.Group {
			k.Columns[i] = stableHashes(c, &f.work.Scratch)
		} else if c.Kind != column.String { // Labels stay text if no metric reads them.
			k.Columns[i] = new(column.Scratch).Column(c.Kind, rows.Len)
			column.Copy(k.Columns[i], c)
			k.Columns[i].Missing = slices.Clone(c.Missing)
		}
	}
	s.kept = append(s.kept, k)
}

func stableHashes(c column.Column, s *column.Scratch) column.Column {
	ids := groupid.New(c, s)
	hashes := make([]uint64, c.Len())
	for row := range hashes {
		hashes[row] = ids.Stable(row)
	}
	return column.Of(hashes)
}

// Kept returns the rows that were kept, in input order.
func (s *Set) Kept() []Kept {
	return slices.SortedStableFunc(slices.Values(s.kept), func(a, b Kept) int { return a.place.Compare(b.place) })
}
