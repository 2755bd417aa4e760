package state

import "github.com/assay-eval/assay/internal/column"

// Classed is an input as entries of one class each.
type Classed struct {
	Class  []uint8
	Score  column.Column
	Weight []float64 // nil means 1
	Block  []uint8   // nil if blocks are not kept
}

// ByClass splits a row with a soft label y into a positive of weight w·y and a
// negative of weight w·(1-y). Rows with a hard label stay as they are.
func ByClass(in *Input, score column.Column, s *column.Scratch) Classed {
	if in.Label.Kind == column.Uint8 {
		return Classed{column.As[uint8](in.Label), score, in.Weight, in.Block}
	}
	class := column.Take[uint8](s, 2*in.Len)[:0]
	rows := column.Take[uint32](s, 2*in.Len)[:0]
	weight := column.Take[float64](s, 2*in.Len)[:0]
	for i, y := range column.As[float64](in.Label) {
		w := WeightAt(in.Weight, i)
		if y > 0 {
			class = append(class, 1)
			rows = append(rows, uint32(i))
			weight = append(weight, w*y)
		}
		if y < 1 {
			class = append(class, 0)
			rows = append(rows, uint32(i))
			weight = append(weight, w*(1-y))
		}
	}
	return Classed{class, s.Pick(score, rows), weight, PickBlocks(in.Block, rows, s)}
}

// OfClass returns entries that all have one class.
func OfClass(class uint8, score column.Column, weight []float64, s *column.Scratch) Classed {
	e := Classed{Class: column.Take[uint8](s, score.Len()), Score: score, Weight: weight}
	for i := range e.Class {
		e.Class[i] = class
	}
	return e
}

// Pick returns some of the entries, in s.
func (e Classed) Pick(rows []uint32, s *column.Scratch) Classed {
	return Classed{
		Class:  s.Pick(column.Of(e.Class), rows).Bytes(),
		Score:  s.Pick(e.Score, rows),
		Weight: PickWeights(e.Weight, rows, s),
		Block:  PickBlocks(e.Block, rows, s),
	}
}
