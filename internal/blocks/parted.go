package blocks

import (
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/totals"
	"github.com/assay-eval/assay/internal/wire"
)

// FewParts is how many a state is kept in if one for each block would cost too much to hold or to read.
const FewParts = 32

// Parted keeps any state once for each part of the rows. A part is the blocks that leave one remainder.
type Parted struct {
	Support // by part

	count    int
	scores   []int // the columns that the state reads
	newState func() state.State
	parts    []state.State // nil until needed
	filled   Set

	before []partedMark // a window's merges
}

type partedMark struct {
	Support
	filled Set
}

// NewParted returns one with some parts, each a state that reads the given score columns.
// It is a totals.Totals or a state.RowState as those are.
func NewParted(count int, scores []int, newState func() state.State, keepsRows bool) state.State {
	p := Parted{count: count, scores: scores, newState: newState}
	if keepsRows {
		return &partedRows{p}
	}
	return &partedTotals{p}
}

// PartedOf returns what NewParted made.
func PartedOf(s state.State) *Parted { return s.(interface{ parted() *Parted }).parted() }

func (p *Parted) parted() *Parted { return p }

// Count returns how many parts there can be.
func (p *Parted) Count() int { return p.count }

func (p *Parted) part(i int) state.State {
	if column.Ensure(&p.parts, p.count)[i] == nil {
		p.parts[i] = p.newState()
	}
	p.filled.Put(uint8(i), true)
	return p.parts[i]
}

// Add implements State.
func (p *Parted) Add(in *state.Input, w *state.Work) {
	s := &w.Scratch
	parts := column.Take[uint8](s, in.Len)
	keys := column.Take[uint32](s, in.Len)
	for i, block := range in.Block {
		parts[i] = block & uint8(p.count-1)
		keys[i] = uint32(parts[i])
	}
	p.add(in, parts, p.count, s)
	var own state.Input
	for i, rows := range s.RowsByKey(keys, p.count) {
		used := s.Used()
		own.SetPicked(in, p.scores, rows, s)
		p.part(i).Add(&own, w)
		s.Rewind(used)
	}
}

// Merge implements State.
func (p *Parted) Merge(other state.State, epochs int64, w *state.Work) {
	o := PartedOf(other)
	p.merge(&o.Support)
	for i := range o.filled.All {
		w.Scratch.Reset()
		p.part(i).Merge(o.parts[i], epochs, w)
	}
}

// Reset implements State.
func (p *Parted) Reset() {
	for i := range p.filled.All {
		p.parts[i].Reset()
	}
	p.Support = Support{}
	p.filled = Set{}
	p.before = p.before[:0]
}

// Save implements State.
func (p *Parted) Save(w *wire.Writer) {
	p.save(w)
	p.filled.Save(w)
	for i := range p.filled.All {
		p.parts[i].Save(w)
	}
}

// Load implements State.
func (p *Parted) Load(r *wire.Reader, w *state.Work) {
	p.Support = loadSupport(r)
	p.filled = LoadSet(r)
	if slices.ContainsFunc(slices.Collect(p.filled.All), func(i int) bool { return i >= p.count }) {
		r.Damaged("a part is out of range")
		p.filled = Set{}
	}
	for i := range p.filled.All {
		p.part(i).Load(r, w)
	}
}

// EachWithout gives visit, for each part that has rows, a state of all the others. It lasts until visit returns.
func (p *Parted) EachWithout(w *state.Work, visit func(part int, others state.State) error) error {
	filled := slices.Collect(p.filled.All)
	if len(filled) < 2 {
		return nil
	}
	h := halving{Parted: p, work: w, visit: visit}
	return h.split(filled, p.newState(), 0)
}

// A halving leaves out each part with a few merges, and subtracts nothing.
type halving struct {
	*Parted
	work   *state.Work
	visit  func(part int, others state.State) error
	levels []state.State
}

// split takes some parts, and a state of all but those.
func (h *halving) split(parts []int, outside state.State, level int) error {
	if len(parts) == 1 {
		return h.visit(parts[0], outside)
	}
	if level == len(h.levels) {
		h.levels = append(h.levels, h.newState())
	}
	halves := [2][]int{parts[:len(parts)/2], parts[len(parts)/2:]}
	for i, half := range halves {
		others := h.levels[level]
		others.Reset()
		h.work.Scratch.Reset()
		others.Merge(outside, 0, h.work)
		for _, part := range halves[1-i] {
			h.work.Scratch.Reset()
			others.Merge(h.parts[part], 0, h.work)
		}
		if err := h.split(half, others, level+1); err != nil {
			return err
		}
	}
	return nil
}

type partedRows struct{ Parted }

// Flush implements RowState.
func (p *partedRows) Flush(w *state.Work) {
	for i := range p.filled.All {
		w.Scratch.Reset()
		p.parts[i].(state.RowState).Flush(w)
	}
}

type partedTotals struct{ Parted }

// Mark implements Totals.
func (p *partedTotals) Mark(next state.State, j *totals.Journal) {
	p.before = append(p.before, partedMark{p.Support, p.filled})
	o := PartedOf(next)
	for i := range o.filled.All {
		p.part(i).(totals.Totals).Mark(o.parts[i], j)
	}
}

// Undo implements Totals.
func (p *partedTotals) Undo(next state.State, j *totals.Journal) {
	o := PartedOf(next)
	for _, i := range slices.Backward(slices.Collect(o.filled.All)) {
		p.parts[i].(totals.Totals).Undo(o.parts[i], j)
	}
	mark := totals.Pop(&p.before, 1)[0]
	p.Support = mark.Support
	p.filled = mark.filled
}
