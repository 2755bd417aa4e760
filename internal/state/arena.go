package state

import "github.com/assay-eval/assay/internal/column"

// An arena hands out the memory of runs. Touching a fresh 4 KiB page costs more
// than partitioning the rows that fill it, so once a worker has stored a good
// deal it takes large slabs and asks for huge pages. The collector frees a slab
// with its last run.
type arena struct {
	free  []byte
	taken int
}

const (
	hugePage = 2 << 20
	slabSize = 8 * hugePage
)

// column returns n rows of a numeric kind.
func (a *arena) column(k column.Kind, n int) column.Column {
	size := (n*k.Width() + 7) &^ 7
	a.taken += size
	if a.taken < hugePage/2 || size > slabSize/8 {
		return column.Over(k, column.Of(make([]uint64, size/8)).Bytes()).Slice(0, n)
	}
	if size > len(a.free) {
		a.free = hugeSlab(slabSize)
	}
	c := column.Over(k, a.free[:size])
	a.free = a.free[size:]
	return c.Slice(0, n)
}
