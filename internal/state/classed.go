package state

import "github.com/assay-eval/assay/internal/column"

// classed is an input as entries of one class each.
type classed struct {
	class  []uint8
	score  column.Column
	weight []float64 // nil means 1
}

// byClass splits a row with a soft label y into a positive of weight w·y and a
// negative of weight w·(1-y). Rows with a hard label stay as they are.
func byClass(in *Input, score column.Column, s *column.Scratch) classed {
	if in.Label.Kind == column.Uint8 {
		return classed{column.As[uint8](in.Label), score, in.Weight}
	}
	class := column.Take[uint8](s, 2*in.Len)[:0]
	rows := column.Take[uint32](s, 2*in.Len)[:0]
	weight := column.Take[float64](s, 2*in.Len)[:0]
	for i, y := range column.As[float64](in.Label) {
		w := weightAt(in.Weight, i)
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
	return classed{class, s.Pick(score, rows), weight}
}

// ofClass returns entries that all have one class.
func ofClass(class uint8, score column.Column, weight []float64, s *column.Scratch) classed {
	e := classed{column.Take[uint8](s, score.Len()), score, weight}
	for i := range e.class {
		e.class[i] = class
	}
	return e
}

func (e classed) pick(rows []uint32, s *column.Scratch) classed {
	return classed{s.Pick(column.Of(e.class), rows).Bytes(), s.Pick(e.score, rows), PickWeights(e.weight, rows, s)}
}
