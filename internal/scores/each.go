package scores

import "github.com/assay-eval/assay/internal/kernel"

// Len returns how many scores there are.
func (s *Scores) Len() int {
	n := len(s.cells)
	for _, run := range s.runs {
		n += run.n
	}
	return n
}

// Each gives visit every score with its class, some at a time and in no set order. Weights that are nil mean 1.
func (s *Scores) Each(visit func(class int, scores, weights []float64)) error {
	var one [1]float64
	for i, cell := range s.cells {
		if len(s.wide) > 0 {
			one[0] = s.wide[i]
		} else {
			one[0] = float64(kernel.FromKey(cell>>1<<16 | uint32(s.low[i])))
		}
		var weight []float64
		if len(s.weight) > 0 {
			weight = s.weight[i : i+1]
		}
		visit(int(cell&1), one[:], weight)
	}
	var c Cutter
	for _, run := range s.runs {
		loaded := c.load(run.segment)
		loaded.disk = nil
		for i, cell := range run.dir {
			part := loaded.slice(run.dir.Bounds(i))
			visit(int(cell.Cell&1), c.widen(part, cell.Cell>>1), part.weight)
		}
	}
	return c.err
}
