package fill

import (
	"cmp"
	"context"

	"github.com/assay-eval/assay/internal/check"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/rowlog"
	"github.com/assay-eval/assay/internal/slicing"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/totals"
)

// A slice is first just a code on its rows: the totals of all slices lie in arrays by code, and the rows
// that other states need lie together in logs. A slice is settled, and gets a Set of its own under its key, only
// where codes will not do: to meet another evaluator's slices, or to be a step of a window.

// coded is what a set holds by code for one slicing.
type coded struct {
	rows        []uint64 // by code
	unretrieved []uint64 // of those, which do not count
	piles       []pile   // by node
}

// A pile stands for one state of every slice. It has neither part if the node seals its groups as they come.
type pile struct {
	sums *totals.SlicedSums
	log  *rowlog.Log
}

func newCoded(p *plan.Plan) coded {
	c := coded{piles: make([]pile, len(p.Nodes))}
	for i, n := range p.Nodes {
		c.piles[i].sums = n.NewSlicedSums()
		if c.piles[i].sums == nil && !n.Sealed {
			c.piles[i].log = rowlog.New(n.ScoresRead(), n.InputOrder())
		}
	}
	return c
}

// takeCodes readies s for rows whose codes are from an index.
func (s *Set) takeCodes(p *plan.Plan, index *slicing.Index) {
	if s.index != nil {
		return
	}
	s.index = index
	for range p.By {
		s.coded = append(s.coded, newCoded(p))
	}
}

// count notes the rows of each slice.
func (s *Set) count(rows *check.Table) {
	for k, codes := range rows.Slices {
		c := &s.coded[k]
		c.rows = totals.Lengthen(c.rows, len(s.index.Keys(k)))
		if !kernel.CountRising(c.rows, codes) {
			kernel.Count(c.rows, codes)
		}
		if !rows.Has(check.Judgements) {
			continue
		}
		c.unretrieved = totals.Lengthen(c.unretrieved, len(c.rows))
		for i, judgement := range rows.Columns[check.Judgements].Bytes() {
			c.unretrieved[codes[i]] += uint64(kernel.Bit(judgement == state.Unretrieved))
		}
	}
}

// counted returns how many rows of a slice count.
func (c *coded) counted(code int) int64 {
	if code < len(c.unretrieved) {
		return int64(c.rows[code] - c.unretrieved[code])
	}
	return int64(c.rows[code])
}

func (c *coded) merge(o *coded, epochs int64, w *state.Work) {
	c.rows = addCounts(c.rows, o.rows)
	c.unretrieved = addCounts(c.unretrieved, o.unretrieved)
	for i, theirs := range o.piles {
		if theirs.sums != nil {
			c.piles[i].sums.Merge(theirs.sums)
		}
		if theirs.log != nil {
			c.piles[i].log.Merge(theirs.log, epochs, w)
		}
	}
}

func addCounts(counts, more []uint64) []uint64 {
	counts = totals.Lengthen(counts, len(more))
	for code, n := range more {
		counts[code] += n
	}
	return counts
}

// HasSlice reports whether s has rows of a slice, given its code in the index that they came with.
func (s *Set) HasSlice(slicing int, code uint32, key string) bool {
	if s.index != nil && int(code) < len(s.coded[slicing].rows) && s.coded[slicing].rows[code] > 0 {
		return true
	}
	for _, step := range s.steps {
		if step.HasSlice(slicing, code, key) {
			return true
		}
	}
	return s.settled[key] != nil
}

// Settle gives every slice of s a Set of its own, and returns an error if rows could not be read back from disk.
func (f *Filler) Settle(s *Set) error {
	for _, step := range s.steps {
		s.err = cmp.Or(s.err, f.Settle(step))
	}
	f.settleKept(s)
	for k := range s.coded {
		c := &s.coded[k]
		keys := s.index.Keys(k)
		for code, rows := range c.rows {
			if rows > 0 {
				c.addTotalsTo(s.ensureSlice(f.plan, keys[code]), code)
			}
		}
		for node, own := range c.piles {
			if own.log != nil {
				f.pour(s, k, node)
			}
		}
	}
	if s.index != nil {
		for _, slice := range s.settled {
			f.ready(slice)
		}
	}
	s.index = nil
	s.coded = nil
	return s.err
}

// ready leaves states that rows were added to as merging would, so that they can be read and saved.
func (f *Filler) ready(s *Set) {
	for i, st := range s.states {
		if f.plan.Nodes[i].Kind == plan.GroupsState {
			f.work.Scratch.Reset()
			st.(state.RowState).Flush(&f.work)
		}
	}
}

// addTotalsTo adds all that is not logged of a slice to a set.
func (c *coded) addTotalsTo(to *Set, code int) {
	to.Rows += c.counted(code)
	for i, own := range c.piles {
		if own.sums != nil {
			own.sums.AddTo(to.states[i].(*totals.Sums), code)
		}
	}
}

// pour moves the rows of a log into the states of settled slices.
func (f *Filler) pour(s *Set, slicing, node int) {
	log := s.coded[slicing].piles[node].log
	keys := s.index.Keys(slicing)
	sorted := log.Sort(&f.work)
	log.Reset()
	for cell := range rowlog.Cells {
		err := f.reader.Read(context.Background(), sorted, cell, func(code int, in *state.Input) {
			f.work.Scratch.Reset()
			s.ensureSlice(f.plan, keys[code]).states[node].Add(in, &f.work)
		})
		s.err = cmp.Or(s.err, err)
		f.FlushIfFull(s, 1)
	}
}

// compact pours the log of a bounded state once it is larger than the states that it stands for, so that a stream
// of any length takes bounded memory. If those would not fit the cap either, the rows stay in the log, which spills.
func (f *Filler) compact(s *Set, threads int) {
	const leastBytes = 4 << 20
	for k, c := range s.coded {
		for node, own := range c.piles {
			states := f.plan.Nodes[node].BoundedBytes() * int64(len(c.rows))
			if own.log == nil || states == 0 || states > f.plan.Store.Work(threads)/int64(2*len(c.piles)*len(s.coded)) {
				continue
			}
			if own.log.Bytes() > max(states, leastBytes) {
				f.pour(s, k, node)
			}
		}
	}
}
