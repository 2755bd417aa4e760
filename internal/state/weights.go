package state

import (
	"math"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/wire"
)

// SaveSums writes compensated totals.
func SaveSums(w *wire.Writer, sums ...kernel.Sum) {
	for _, s := range sums {
		hi, lo := s.Parts()
		w.Float(hi)
		w.Float(lo)
	}
}

// LoadSum reads one that SaveSums wrote.
func LoadSum(r *wire.Reader) kernel.Sum { return kernel.SumOf(r.Float(), r.Float()) }

// LoadWeight reads a weight, and refuses one that no row may have.
func LoadWeight(r *wire.Reader) float64 {
	v := r.Float()
	r.Require(v >= 0 && v <= math.MaxFloat64, "a weight is out of range")
	return v
}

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
