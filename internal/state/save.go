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

// SaveColumn writes a column of kind Uint8, Float32 or Float64 as a list.
func SaveColumn(w *wire.Writer, c column.Column) {
	switch c.Kind {
	case column.Uint8:
		wire.SaveList(w, c.Bytes())
	case column.Float32:
		wire.SaveList(w, column.As[uint32](c))
	default:
		wire.SaveList(w, column.As[uint64](c))
	}
}

// LoadColumn fills c with what SaveColumn wrote.
func LoadColumn(r *wire.Reader, c column.Column) {
	switch c.Kind {
	case column.Uint8:
		wire.LoadList(r, c.Bytes())
	case column.Float32:
		wire.LoadList(r, column.As[uint32](c))
	default:
		wire.LoadList(r, column.As[uint64](c))
	}
}
