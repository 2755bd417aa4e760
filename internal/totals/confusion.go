package totals

import (
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/state"
)

// A Decision turns scores into predicted classes. With a score per class and one
// label, the first largest score wins. Otherwise each score is held to a threshold.
type Decision struct {
	Threshold float64
	// Strict predicts a class only above the threshold, not at it.
	Strict bool
}

func (d Decision) least() float64 {
	if d.Strict {
		return math.Nextafter(d.Threshold, math.Inf(1))
	}
	return d.Threshold
}

// predict sets each row's class, for a target of one label.
func (d Decision) predict(r *state.Rows, class []float64) {
	if len(r.Scores) == 1 {
		least := d.least()
		for i, p := range r.Score {
			class[i] = float64(kernel.Bit(p >= least))
		}
		return
	}
	top := r.Spare[:len(class)]
	copy(top, r.Scores[0])
	clear(class)
	for k := 1; k < len(r.Scores); k++ {
		kernel.KeepBest(class, top, r.Scores[k], float64(k))
	}
}

// Wrong sets out to the share of each row's labels that are predicted wrongly, and returns it.
func (d Decision) Wrong(r *state.Rows, out []float64) []float64 {
	if len(r.Labels) == 0 {
		d.predict(r, out)
		for i, y := range r.Label {
			out[i] = float64(kernel.Bit(out[i] != y))
		}
		return out
	}
	least := d.least()
	for i := range out {
		wrong, known := 0, 0
		for k, labels := range r.Labels {
			if !math.IsNaN(labels[i]) {
				wrong += kernel.Bit((r.Scores[k][i] >= least) != (labels[i] == 1))
				known++
			}
		}
		out[i] = float64(wrong) / float64(known)
	}
	return out
}

// MaxMatrixClasses keeps a confusion matrix within 64 MiB.
const MaxMatrixClasses = 2048

// Confusion keeps, for each class, the weight of its hits and of both kinds of miss.
type Confusion struct {
	decision Decision
	columns  []int
	classes  int
	weight   kernel.Sum
	cells    []kernel.Sum // four for each class, by 2·is + predicted
	matrix   []kernel.Sum // by true, then predicted class; nil unless asked for
	multi    bool
}

// NewConfusion returns a state over a model's score columns. One column makes two classes.
func NewConfusion(d Decision, columns []int, multiLabel, matrix bool) *Confusion {
	c := &Confusion{decision: d, columns: columns, classes: max(len(columns), 2), multi: multiLabel}
	c.cells = make([]kernel.Sum, 4*c.classes)
	if matrix && !multiLabel {
		c.matrix = make([]kernel.Sum, c.classes*c.classes)
	}
	return c
}

const (
	trueNegative = iota // kept only for a multi-label target
	falsePositive
	falseNegative
	truePositive
)

// Add implements State.
func (c *Confusion) Add(in *state.Input, w *state.Work) {
	c.weight.Merge(state.TotalWeight(in.Weight, in.Len))
	least := c.decision.least()
	for b := w.Blocks(in, c.columns); b.Next(); {
		for k, labels := range b.Rows.Labels {
			for i, p := range b.Rows.Scores[k] {
				if !math.IsNaN(labels[i]) {
					c.cells[4*k+2*int(labels[i])+kernel.Bit(p >= least)].Add(state.WeightAt(b.Weight, i))
				}
			}
		}
		if c.multi {
			continue
		}
		c.decision.predict(b.Rows, b.Out)
		for i, y := range b.Rows.Label {
			is := int(y)
			predicted := int(b.Out[i])
			weight := state.WeightAt(b.Weight, i)
			if is == predicted {
				c.cells[4*is+truePositive].Add(weight)
			} else {
				c.cells[4*is+falseNegative].Add(weight)
				c.cells[4*predicted+falsePositive].Add(weight)
			}
			if c.matrix != nil {
				c.matrix[is*c.classes+predicted].Add(weight)
			}
		}
	}
}

// Merge implements State.
func (c *Confusion) Merge(other state.State, _ int64, _ *state.Work) {
	o := other.(*Confusion)
	c.weight.Merge(o.weight)
	mergeSums(&c.cells, o.cells)
	mergeSums(&c.matrix, o.matrix)
}

// Reset implements State.
func (c *Confusion) Reset() {
	c.weight = kernel.Sum{}
	clear(c.cells)
	clear(c.matrix)
}

// An Outcome is the weight of one class's true and false positives and negatives.
type Outcome struct{ TP, FP, FN, TN float64 }

// Outcomes is a confusion state as a formula reads it.
type Outcomes struct {
	Weight     float64 // of all rows
	MultiLabel bool
	Class      []Outcome
	// Matrix is the weight by true, then predicted class, if asked for and not MultiLabel.
	Matrix [][]float64
	// Names has the name of each class if the predictions are classes, and is nil if they are scores.
	Names []string
	// Positive is the class that was named as the positive one, or -1.
	Positive int
}

// Read returns the outcomes so far.
func (c *Confusion) Read() *Outcomes {
	o := &Outcomes{Weight: c.weight.Value(), MultiLabel: c.multi, Positive: -1}
	for cells := range slices.Chunk(c.cells, 4) {
		o.Class = append(o.Class, Outcome{cells[truePositive].Value(), cells[falsePositive].Value(), cells[falseNegative].Value(), cells[trueNegative].Value()})
	}
	for row := range slices.Chunk(c.matrix, c.classes) {
		values := make([]float64, len(row))
		for i, cell := range row {
			values[i] = cell.Value()
		}
		o.Matrix = append(o.Matrix, values)
	}
	if !c.multi {
		o.deriveTrueNegatives(c)
	}
	return o
}

// deriveTrueNegatives subtracts with compensation, so that a dominant class does not round them away.
func (o *Outcomes) deriveTrueNegatives(c *Confusion) {
	for k := range o.Class {
		rest := c.weight
		for _, part := range c.cells[4*k+falsePositive : 4*k+4] {
			rest.Merge(part.Negated())
		}
		o.Class[k].TN = max(rest.Value(), 0)
	}
}
