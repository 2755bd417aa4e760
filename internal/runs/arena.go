package runs

import (
	"strings"
	"unsafe"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/spill"
)

// An Arena hands out the memory of runs. Touching a fresh 4 KiB page costs more
// than partitioning the rows that fill it, so once a worker has stored a good
// deal it takes large slabs and asks for huge pages. The collector frees a slab
// with its last run.
type Arena struct {
	free     []byte
	taken    int
	slabSize int

	// A run that is past the budget is made in temp, and then written out.
	Spilling bool
	Temp     column.Scratch
	Reserved int
}

const hugePage = 2 << 20

// Begin starts a run of about the given size, and decides where it will lie.
func (a *Arena) Begin(store *spill.Store, bytes int) {
	const overhead = 256
	a.Temp.Reset()
	a.Reserved = bytes + overhead
	a.slabSize = int(min(8*hugePage, store.Limit()/32/hugePage*hugePage))
	a.Spilling = !store.Reserve(a.Reserved)
}

// Lend gives the arena memory for the next runs, which are of no use once it is lent again.
func (a *Arena) Lend(memory []byte) { a.free = memory }

// Write returns nil if the disk refuses. The run then keeps its memory.
func (a *Arena) Write(store *spill.Store, data []byte) *spill.Block {
	block := store.Write(data)
	if block == nil {
		a.Temp = column.Scratch{}
	}
	return block
}

// Column returns n rows of a numeric kind.
func (a *Arena) Column(k column.Kind, n int) column.Column {
	if a.Spilling {
		return a.Temp.Column(k, n)
	}
	size := (n*k.Width() + 7) &^ 7
	a.taken += size
	small := a.taken < hugePage/2 || size > a.slabSize/8
	if small && size > len(a.free) {
		return column.Over(k, column.Of(make([]uint64, size/8)).Bytes()).Slice(0, n)
	}
	if size > len(a.free) {
		a.free = hugeSlab(a.slabSize)
	}
	c := column.Over(k, a.free[:size])
	a.free = a.free[size:]
	return c.Slice(0, n)
}

// uncleared returns bytes of any content. Every run overwrites its memory, so clearing it is a pass wasted,
// and a Builder is the one way that the standard library has to allocate without.
func uncleared(size int) []byte {
	var b strings.Builder
	b.Grow(size)
	b.WriteByte(0)
	return unsafe.Slice(unsafe.StringData(b.String()), size)
}
