package totals

import (
	"math"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/wire"
)

// PredictedClasses is a Confusion for classes that are not known beforehand. A label
// and a prediction are each the code of a class: any float64, the same in every process.
type PredictedClasses struct {
	column int
	matrix bool
	weight kernel.Sum
	cells  []kernel.Sum
	keys   []cellKey // of each cell
	index  map[cellKey]int
}

// A cellKey is the codes of a true and a predicted class. Without a matrix, a wrong row
// goes to two cells that each have anyOther in one place, so that cells stay as few as the classes.
type cellKey struct{ is, predicted uint64 }

var anyOther = math.Float64bits(math.Inf(1))

// NewPredictedClasses returns a state over one column of codes.
func NewPredictedClasses(column int, matrix bool) *PredictedClasses {
	return &PredictedClasses{column: column, matrix: matrix, index: map[cellKey]int{}}
}

// cell returns the number of a key's cell, which it makes if need be.
func (p *PredictedClasses) cell(key cellKey) int {
	i, ok := p.index[key]
	if !ok {
		i = len(p.cells)
		p.index[key] = i
		p.cells = append(p.cells, kernel.Sum{})
		p.keys = append(p.keys, key)
	}
	return i
}

// Add implements State.
func (p *PredictedClasses) Add(in *state.Input, _ *state.Work) {
	p.weight.Merge(state.TotalWeight(in.Weight, in.Len))
	var recent [256]int32 // cells, by a hash of their key; the map takes several times as long
	add := func(key cellKey, weight float64) {
		slot := &recent[kernel.Hash(key.is^key.predicted>>1)>>56]
		if int(*slot) >= len(p.keys) || p.keys[*slot] != key {
			*slot = int32(p.cell(key))
		}
		p.cells[*slot].Add(weight)
	}
	predictions := column.As[uint64](in.Scores[p.column])
	for i, is := range column.As[uint64](in.Label) {
		predicted := predictions[i]
		weight := state.WeightAt(in.Weight, i)
		if is == predicted || p.matrix {
			add(cellKey{is, predicted}, weight)
			continue
		}
		add(cellKey{is, anyOther}, weight)
		add(cellKey{anyOther, predicted}, weight)
	}
}

// Merge implements State.
func (p *PredictedClasses) Merge(other state.State, _ int64, _ *state.Work) {
	o := other.(*PredictedClasses)
	p.weight.Merge(o.weight)
	for i, key := range o.keys {
		own := p.cell(key)
		p.cells[own].Merge(o.cells[i])
	}
}

// Reset implements State.
func (p *PredictedClasses) Reset() {
	p.weight = kernel.Sum{}
	p.truncate(0)
}

func (p *PredictedClasses) truncate(cells int) {
	for _, key := range p.keys[cells:] {
		delete(p.index, key)
	}
	p.cells, p.keys = p.cells[:cells], p.keys[:cells]
}

// Mark implements Totals.
func (p *PredictedClasses) Mark(_ state.State, j *Journal) {
	j.sizes = append(j.sizes, len(p.cells))
	j.push(p.weight)
	j.push(p.cells...)
}

// Undo implements Totals.
func (p *PredictedClasses) Undo(_ state.State, j *Journal) {
	p.truncate(Pop(&j.sizes, 1)[0])
	j.restore(p.cells)
	p.weight = Pop(&j.sums, 1)[0]
}

// Save implements State.
func (p *PredictedClasses) Save(w *wire.Writer) {
	state.SaveSums(w, p.weight)
	w.Count(len(p.cells))
	for i, key := range p.keys {
		w.Float(math.Float64frombits(key.is))
		w.Float(math.Float64frombits(key.predicted))
		state.SaveSums(w, p.cells[i])
	}
}

// Load implements State.
func (p *PredictedClasses) Load(r *wire.Reader, _ *state.Work) {
	p.weight = state.LoadSum(r)
	for n := r.Count(math.MaxInt32); n > 0 && r.Err() == nil; n-- {
		i := p.cell(cellKey{math.Float64bits(r.Float()), math.Float64bits(r.Float())})
		p.cells[i] = state.LoadSum(r)
	}
}

// Read returns the outcomes of some classes, given the number of each code.
func (p *PredictedClasses) Read(numbers map[float64]int) *Outcomes {
	c := &Confusion{classes: max(len(numbers), 1), weight: p.weight}
	c.cells = make([]kernel.Sum, 4*c.classes)
	if p.matrix {
		c.matrix = make([]kernel.Sum, c.classes*c.classes)
	}
	for i, key := range p.keys {
		is, hasLabel := numbers[math.Float64frombits(key.is)]
		predicted, hasPrediction := numbers[math.Float64frombits(key.predicted)]
		if p.matrix && hasLabel && hasPrediction {
			c.matrix[is*c.classes+predicted] = p.cells[i]
		}
		if key.is == key.predicted && hasLabel {
			c.cells[4*is+truePositive] = p.cells[i]
			continue
		}
		if hasLabel {
			c.cells[4*is+falseNegative].Merge(p.cells[i])
		}
		if hasPrediction {
			c.cells[4*predicted+falsePositive].Merge(p.cells[i])
		}
	}
	return c.Read()
}
