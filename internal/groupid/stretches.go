package groupid

import (
	"bytes"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
)

// Stretches returns the first row of each stretch of equal ids among n rows.
func (d *IDs) Stretches(n int, s *column.Scratch) []uint32 {
	if d.starts == nil || d.rows != n {
		d.starts = d.StretchesUpTo(n, n, s)
		d.rows = n
	}
	return d.starts
}

// StretchesUpTo returns the first row of each stretch of equal ids among some rows, or nil if there are more than most.
func (d *IDs) StretchesUpTo(rows, most int, s *column.Scratch) []uint32 {
	const block = 1024
	keys := d.Keys[:min(rows, len(d.Keys))]
	starts := column.Take[uint32](s, min(most+block, rows)+1)
	starts[0] = 0
	found := 1
	for from := 0; from+1 < len(keys); from += block {
		to := min(from+block+1, len(keys))
		if d.Ends == nil {
			found += kernel.Changes(starts[found:], keys[from:to], uint32(from))
		} else {
			found += d.taggedChanges(starts[found:], from, to)
		}
		startsScattered := most < rows && to == block+1 && found > block/5*4 // Such rows are not looked at further.
		if found > most || startsScattered {
			return nil
		}
	}
	return starts[:found]
}

// taggedChanges is kernel.Changes for ids that have tags.
func (d *IDs) taggedChanges(dst []uint32, from, to int) (found int) {
	for i := from + 1; i < to; i++ {
		if d.Keys[i] != d.Keys[i-1] || !bytes.Equal(d.Tag(i), d.Tag(i-1)) {
			dst[found] = uint32(i)
			found++
		}
	}
	return found
}
