package gpu

import "github.com/assay-eval/assay/internal/column"

// kernelKinds has the number of each kind in cuda/column.cuh, which is compiled ahead and so cannot follow column.Kind.
var kernelKinds = map[column.Kind]int64{
	column.None: 0, column.Bool: 1,
	column.Int8: 2, column.Int16: 3, column.Int32: 4, column.Int64: 5,
	column.Uint8: 6, column.Uint16: 7, column.Uint32: 8, column.Uint64: 9,
	column.Float32: 10, column.Float64: 11, column.Float16: 14, column.BFloat16: 15,
}
