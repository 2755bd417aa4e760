package fill

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/running"
	"github.com/assay-eval/assay/internal/slicing"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/totals"
)

// A Set is one of each state that a plan needs, and what stands for such a set for each slice.
type Set struct {
	Rows   int64
	ranges []plan.ValueRange // of the labels, and then of each score column
	states []state.State
	kept   []Kept // with Config.KeepRows
	forgot bool   // they were too many

	index   *slicing.Index  // of the codes; nil if there are none
	coded   []coded         // by slicing
	settled map[string]*Set // by key
	err     error           // why some rows were lost while they were settled

	steps map[int64]*Set // under a clock

	running map[int]*running.Pairs // by node, in a window that keeps every step
	counts  []*running.Counts      // by node, in what such a window gives to be read

	// What a window's merges overwrote.
	marks     []int64 // Rows
	oldRanges []plan.ValueRange
	journal   totals.Journal
}

// NewSet returns empty states.
func NewSet(p *plan.Plan) *Set {
	s := &Set{ranges: slices.Repeat([]plan.ValueRange{plan.EmptyRange}, 1+p.ScoreColumns()), states: make([]state.State, len(p.Nodes))}
	for i, n := range p.Nodes {
		s.states[i] = n.NewState()
	}
	return s
}

// Reset empties the set, and keeps its memory.
func (s *Set) Reset() {
	s.Rows = 0
	s.index = nil
	s.coded = nil
	s.settled = nil
	s.steps = nil
	s.err = nil
	s.kept = nil
	s.forgot = false
	s.marks = s.marks[:0]
	s.oldRanges = s.oldRanges[:0]
	for i := range s.ranges {
		s.ranges[i] = plan.EmptyRange
	}
	for _, st := range s.states {
		st.Reset()
	}
	s.journal.Reset()
}

// A scope is which states a merge takes. The counts go with the totals.
type scope struct{ totals, rows bool }

var (
	everything = scope{totals: true, rows: true}
	totalsOnly = scope{totals: true}
	rowsOnly   = scope{rows: true}
)

func (s scope) takes(st state.State) bool {
	if keepsRows(st) {
		return s.rows
	}
	return s.totals
}

func keepsRows(st state.State) bool {
	_, keeps := st.(state.RowState)
	return keeps
}

// Merge adds other's rows to s, as if they had come epochs merges later. If both have codes, those are from one index.
func (f *Filler) Merge(s, other *Set, epochs int64) { f.merge(s, other, epochs, everything) }

func (f *Filler) merge(s, other *Set, epochs int64, which scope) {
	if which.totals {
		s.Rows += other.Rows
		for i, e := range other.ranges {
			s.ranges[i].Merge(e)
		}
	}
	for i, st := range s.states {
		if which.takes(st) {
			f.work.Scratch.Reset()
			st.Merge(other.states[i], epochs, &f.work)
		}
	}
	f.mergeKept(s, other, epochs)
	s.err = cmp.Or(s.err, other.err)
	for k := range other.coded {
		s.takeCodes(f.plan, other.index)
		s.coded[k].merge(&other.coded[k], epochs, &f.work)
	}
	for value, slice := range other.settled {
		f.merge(s.ensureSlice(f.plan, value), slice, epochs, which)
	}
	for step, rows := range other.steps {
		f.merge(s.ensureStep(f.plan, step), rows, epochs, which)
	}
}

// State returns that of a node.
func (s *Set) State(node int) state.State { return s.states[node] }

// Drop empties the state of a node, and lets go of its memory.
func (s *Set) Drop(p *plan.Plan, node int) { s.states[node] = p.Nodes[node].NewState() }

// Ranges returns that of the labels, and then of each score column.
func (s *Set) Ranges() []plan.ValueRange { return s.ranges }

// Settled returns the sets of the slices that have their own, by key. The caller must not change the map.
func (s *Set) Settled() map[string]*Set { return s.settled }

func (s *Set) ensureSlice(p *plan.Plan, key string) *Set {
	if slice, ok := s.settled[key]; ok {
		return slice
	}
	slice := NewSet(p)
	slice.forgot = s.forgot
	s.putSlice(strings.Clone(key), slice)
	return slice
}

func (s *Set) putSlice(key string, slice *Set) {
	if s.settled == nil {
		s.settled = map[string]*Set{}
	}
	s.settled[key] = slice
}

// Tidy keeps what s holds within the budget. It follows each Fill.
func (f *Filler) Tidy(s *Set, threads int) {
	f.work.SpillRoom = f.plan.Store.Work(threads) / 4 / int64(max(len(s.states), 1)) // The rest is for sorting them.
	f.compact(s, threads)
	for _, step := range f.touched {
		f.compact(step, threads)
	}
	f.FlushIfFull(s, threads)
}

// YieldRoom frees the buffers of long runs, whose share of the cap a report needs.
func (f *Filler) YieldRoom(s *Set) {
	if !f.work.Arena.Spilling {
		return
	}
	f.Flush(s)
	f.work = state.Work{Store: f.work.Store}
}

// leastWaiting bytes may wait under any cap.
const leastWaiting = 16 << 20

// FlushIfFull empties the buffers of s if too many rows wait in them. Many slices
// would otherwise hold rows that the budget cannot see.
func (f *Filler) FlushIfFull(s *Set, threads int) {
	if f.work.Waiting > max(f.plan.Store.Work(threads)/2, leastWaiting) {
		f.Flush(s)
		f.work.Waiting = 0
	}
}

// Flush moves the rows that wait in s into runs.
func (f *Filler) Flush(s *Set) {
	for _, st := range s.states {
		if rows, ok := st.(state.RowState); ok {
			f.work.Scratch.Reset()
			rows.Flush(&f.work)
		}
	}
	for _, c := range s.coded {
		for _, own := range c.piles {
			if own.log != nil {
				own.log.Flush(&f.work)
			}
		}
	}
	for _, slice := range s.settled {
		f.Flush(slice)
	}
	for _, step := range s.steps {
		f.Flush(step)
	}
}

// Adopt is Merge of a set that is of no further use. It also does now, in the caller's thread, what reading s would do.
func (f *Filler) Adopt(s, other *Set) {
	*s, *other = *other, *s // s is likely empty
	f.Merge(s, other, 0)
	if len(s.settled) < 256 { // More would be too short for runs.
		f.Flush(s)
	}
}
