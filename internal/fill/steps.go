package fill

import (
	"maps"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/check"
	"github.com/assay-eval/assay/internal/clock"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/wire"
)

// Under a clock, a set keeps only the ranges of its rows, and the rest in a set for each step. So rows may
// come in any order, and states merge by their times. A window is put together only when it is read.

// fillSteps gives each step its rows.
func (f *Filler) fillSteps(s *Set, rows part) {
	f.touched = f.touched[:0]
	span := rows.of.Steps
	steps := column.As[int64](rows.Columns[check.Time])
	rows.Columns[check.Time] = column.Column{}
	switch {
	case span.Empty() || span.Last-span.First >= clock.MaxSteps: // Those will be refused.
		return
	case span.First == span.Last:
		f.fillStep(s, span.First, rows)
		return
	}
	scratch := &f.work.Scratch
	keys := column.Take[uint32](scratch, rows.Len)
	for i, step := range steps {
		keys[i] = uint32(step - span.First)
	}
	for key, picked := range scratch.RowsByKey(keys, int(span.Last-span.First)+1) {
		used := scratch.Used()
		f.ofStep.Pick(rows.Table, picked, scratch)
		f.fillStep(s, span.First+int64(key), part{&f.ofStep, rows.of, rows.place})
		scratch.Rewind(used)
	}
}

func (f *Filler) fillStep(s *Set, step int64, rows part) {
	own := s.ensureStep(f.plan, step)
	rows.place.Step = step // For ties=input, an earlier step comes first wherever a batch was cut.
	f.fill(own, rows)
	f.touched = append(f.touched, own)
}

func (s *Set) ensureStep(p *plan.Plan, step int64) *Set {
	if s.steps == nil {
		s.steps = map[int64]*Set{}
	}
	if s.steps[step] == nil {
		s.steps[step] = NewSet(p)
	}
	return s.steps[step]
}

// Steps returns the sets of a clock's steps that have rows. The caller must not change the map.
func (s *Set) Steps() map[int64]*Set { return s.steps }

// MergeSteps adds to s, which has no steps, the rows that other has in steps [from, to], and the ranges of all its rows.
func (f *Filler) MergeSteps(s, other *Set, from, to int64) {
	for i, e := range other.ranges {
		s.ranges[i].Merge(e)
	}
	for step := from; step <= to; step++ {
		if rows := other.steps[step]; rows != nil {
			f.Merge(s, rows, 0)
		}
	}
}

// DropSteps lets go of those before one.
func (s *Set) DropSteps(before int64) {
	maps.DeleteFunc(s.steps, func(step int64, _ *Set) bool { return step < before })
}

// SaveSteps follows Save, under a clock.
func (s *Set) SaveSteps(p *plan.Plan, w *wire.Writer) {
	w.Count(len(s.steps))
	for _, step := range slices.Sorted(maps.Keys(s.steps)) {
		w.Uint(uint64(step))
		s.steps[step].Save(p, w)
	}
}

// LoadSteps reads into s what SaveSteps wrote of a span.
func (f *Filler) LoadSteps(s *Set, r *wire.Reader, span clock.Span) {
	s.steps = map[int64]*Set{}
	for n := r.Count(clock.MaxSteps); n > 0 && r.Err() == nil; n-- {
		step := int64(r.Count(math.MaxInt))
		r.Require(step >= span.Oldest() && step <= span.Last && s.steps[step] == nil, "a step comes twice, or is out of range")
		s.steps[step] = f.Load(r)
	}
}
