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
	for _, codes := range rows.Slices {
		k.Slices = append(k.Slices, slices.Clone(codes))
	}
	for i, c := range rows.Columns {
		if c.Kind == column.None || i == check.Key || i == check.Block {
			continue
		}
		if i == check.Group || i == check.Item {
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

// HasAllRows reports whether Kept has every row, given that the plan keeps rows.
func (s *Set) HasAllRows() bool { return !s.forgot }

// boundKept drops the kept rows of a set that has too many, if the plan allows that.
func (f *Filler) boundKept(s *Set) {
	if f.plan.KeepRowsUpTo > 0 && !s.forgot && s.Rows > f.plan.MostKept() {
		s.Forget()
	}
}

// Forget drops the rows that were kept, and keeps no more.
func (s *Set) Forget() {
	if s.forgot {
		return
	}
	s.forgot = true
	s.kept = nil
	for _, slice := range s.settled {
		slice.Forget()
	}
}

// settleKept gives each slice its own copy of the kept rows that have its code.
func (f *Filler) settleKept(s *Set) {
	for i := range s.kept {
		k := &s.kept[i]
		codes := k.Slices
		k.Slices = nil
		memory := new(column.Scratch) // The copies stay in it.
		for slicing := range codes {
			f.work.Scratch.Reset()
			keys := s.index.Keys(slicing)
			for code, rows := range f.work.Scratch.RowsByKey(codes[slicing], len(keys)) {
				own := Kept{place: k.place}
				own.Pick(&k.Table, rows, memory)
				slice := s.ensureSlice(f.plan, keys[code])
				slice.kept = append(slice.kept, own)
			}
		}
	}
}

func (f *Filler) mergeKept(s, other *Set, epochs int64) {
	f.boundKept(s)
	if other.forgot {
		s.Forget()
	}
	if s.forgot {
		return
	}
	for _, k := range other.kept {
		k.place.Epoch += epochs
		s.kept = append(s.kept, k)
	}
}
