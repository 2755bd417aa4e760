package state

import (
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
)

// WeightAt returns the weight of row i, which is 1 if there are no weights.
func WeightAt(weight []float64, i int) float64 {
	if len(weight) == 0 {
		return 1
	}
	return weight[i]
}

// TotalWeight returns that of some rows, which may have no weights.
func TotalWeight(weight []float64, rows int) (sum kernel.Sum) {
	if len(weight) > 0 {
		return kernel.Total(weight, nil)
	}
	sum.Add(float64(rows))
	return sum
}

// PickWeights returns the weights of some rows. nil stays nil.
func PickWeights(weight []float64, rows []uint32, s *column.Scratch) []float64 {
	if weight == nil {
		return nil
	}
	return column.As[float64](s.Pick(column.Of(weight), rows))
}
