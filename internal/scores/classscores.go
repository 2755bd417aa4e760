package scores

import (
	"context"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/wire"
)

// MaxPairedClasses bounds the pairs of classes, each of which is a curve.
const MaxPairedClasses = 256

// ClassScores keeps each class's score column with that class as the positive one.
type ClassScores struct {
	columns []int
	pairing Pairing
	parts   []Scores // by class, and then by the other class unless that is the rest
}

// A Pairing is what each class is held against.
type Pairing uint8

// The pairings.
const (
	AgainstRest  Pairing = iota
	AgainstEach          // A part has the rows of the other class, by the first one's score.
	ByDifference         // A part has the rows of both, if the first class is the lower, by its score less the other's.
)

// PairingOf returns that of a formula.
func PairingOf(oneVsOne, differences bool) Pairing {
	switch {
	case oneVsOne && differences:
		return ByDifference
	case oneVsOne:
		return AgainstEach
	}
	return AgainstRest
}

// NewClassScores returns a state over a model's score columns.
func NewClassScores(columns []int, pairing Pairing) *ClassScores {
	n := len(columns)
	if pairing != AgainstRest {
		n *= n
	}
	return &ClassScores{columns, pairing, make([]Scores, n)}
}

// Add implements State.
func (s *ClassScores) Add(in *state.Input, w *state.Work) {
	labels := in.Label.Float64s(column.Take[float64](&w.Scratch, in.Len))
	class := column.Take[uint8](&w.Scratch, in.Len)
	if s.pairing != AgainstRest {
		s.addPaired(in, labels, class, w)
		return
	}
	for k, c := range s.columns {
		used := w.Scratch.Used()
		e := state.Classed{Class: class, Score: in.Scores[c], Weight: in.Weight, Block: in.Block}
		if in.Labels != nil {
			e.Class = in.Labels[k].Bytes()
		} else {
			for i, y := range labels {
				class[i] = uint8(kernel.Bit(y == float64(k)))
			}
		}
		if in.Labels != nil && in.Labels[k].Missing != nil {
			e = e.Pick(state.Labelled(in.Labels[k], &w.Scratch), &w.Scratch)
		}
		if len(e.Class) > 0 {
			s.parts[k].AddClassed(e, w)
		}
		w.Scratch.Rewind(used)
	}
}

func (s *ClassScores) addPaired(in *state.Input, labels []float64, class []uint8, w *state.Work) {
	keys := column.Take[uint32](&w.Scratch, in.Len)
	for i, y := range labels {
		keys[i] = uint32(y)
	}
	for is, rows := range w.Scratch.RowsByKey(keys, len(s.columns)) {
		e := state.Classed{Class: class[:len(rows)], Weight: state.PickWeights(in.Weight, rows, &w.Scratch)}
		e.Block = state.PickBlocks(in.Block, rows, &w.Scratch)
		if s.pairing == ByDifference {
			s.addDifferences(in, is, rows, e, w)
			continue
		}
		for k, c := range s.columns {
			used := w.Scratch.Used()
			for i := range e.Class {
				e.Class[i] = uint8(kernel.Bit(is == k))
			}
			e.Score = w.Scratch.Pick(in.Scores[c], rows)
			s.parts[k*len(s.columns)+is].AddClassed(e, w)
			w.Scratch.Rewind(used)
		}
	}
}

// addDifferences adds the rows of one class to each pair that it is in. e has all but their classes and scores.
func (s *ClassScores) addDifferences(in *state.Input, class int, rows []uint32, e state.Classed, w *state.Work) {
	scratch := &w.Scratch
	defer scratch.Rewind(scratch.Used())
	own := scratch.Widen(scratch.Pick(in.Scores[s.columns[class]], rows))
	differences := column.Take[float64](scratch, len(rows))
	e.Score = column.Of(differences)
	for other, c := range s.columns {
		if other == class {
			continue
		}
		used := scratch.Used()
		isFirst := kernel.Bit(class < other)
		for i, theirs := range scratch.Widen(scratch.Pick(in.Scores[c], rows)) {
			differences[i] = (own[i] - theirs) * float64(2*isFirst-1)
			e.Class[i] = uint8(isFirst)
		}
		s.parts[min(class, other)*len(s.columns)+max(class, other)].AddClassed(e, w)
		scratch.Rewind(used)
	}
}

// Merge implements State.
func (s *ClassScores) Merge(other state.State, epochs int64, w *state.Work) {
	for i := range s.parts {
		s.parts[i].Merge(&other.(*ClassScores).parts[i], epochs, w)
	}
}

// Reset implements State.
func (s *ClassScores) Reset() {
	for i := range s.parts {
		s.parts[i].Reset()
	}
}

// Flush implements RowState.
func (s *ClassScores) Flush(w *state.Work) {
	for i := range s.parts {
		s.parts[i].Flush(w)
	}
}

// ClassPairs is the pairs of one class against another, or against the rest, by the first one's score.
type ClassPairs struct {
	Class, Against int // Against is -1 for the rest
	state.Mass
	state.Pairs // set if both sides have weight
}

// Read returns the pairs of each class against the rest or, if paired, against each other class.
func (s *ClassScores) Read(ctx context.Context, resources state.Resources) (all []ClassPairs, err error) {
	err = s.EachCurve(ctx, resources, func(p ClassPairs, curve *Curve) error {
		if !p.Both() {
			all = append(all, p)
			return nil
		}
		counter, err := curve.Walk(ctx, false, func(int, []state.Cut) {})
		p.Pairs = counter.Pairs()
		all = append(all, p)
		return err
	})
	return all, err
}

// EachCurve gives visit the curves that Read counts the pairs of, in its order.
func (s *ClassScores) EachCurve(ctx context.Context, resources state.Resources, visit func(uncounted ClassPairs, curve *Curve) error) error {
	n := len(s.columns)
	for i := range s.parts {
		p := ClassPairs{Class: i, Against: -1}
		parts := []*Scores{&s.parts[i]}
		if s.pairing != AgainstRest {
			p.Class, p.Against = i/n, i%n
		}
		if p.Class == p.Against || s.pairing == ByDifference && p.Class > p.Against {
			continue
		}
		if s.pairing == AgainstEach {
			parts = append(parts, &s.parts[p.Class*n+p.Class])
		}
		curve, err := readScores(ctx, resources, parts...)
		if err != nil {
			return err
		}
		p.Mass = curve.Total
		if err := visit(p, curve); err != nil {
			return err
		}
	}
	return nil
}

// Curves returns at most how many there are.
func (s *ClassScores) Curves() int { return len(s.parts) }

// Save implements State.
func (s *ClassScores) Save(w *wire.Writer) {
	for i := range s.parts {
		s.parts[i].Save(w)
	}
}

// Load implements State.
func (s *ClassScores) Load(r *wire.Reader, w *state.Work) {
	for i := range s.parts {
		s.parts[i].Load(r, w)
	}
}
