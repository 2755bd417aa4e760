package state

import "math"

// A directory says where each cell lies in a run whose entries are sorted by cell.
// Empty cells are not listed.
type directory []cellEnd

type cellEnd struct{ cell, end uint32 }

// bounds returns the entries of the i-th listed cell.
func (d directory) bounds(i int) (from, to int) {
	if i > 0 {
		from = int(d[i-1].end)
	}
	return from, int(d[i].end)
}

// listCells returns the directory for counts of the cells from first up, and
// replaces each count that is not 0 by its cell's first entry.
func listCells(counts []uint32, first uint32) directory {
	listed := 0
	for _, n := range counts {
		listed += int(min(n, 1))
	}
	d, end := make(directory, 0, listed), uint32(0)
	for i, n := range counts {
		if n != 0 {
			counts[i] = end
			end += n
			d = append(d, cellEnd{first + uint32(i), end})
		}
	}
	return d
}

// A piece is the i-th listed cell of one run.
type piece struct{ run, i, cell, from, to uint32 }

// A partition is the pieces of all runs whose cells agree but for their last bits, in run order.
type partition struct {
	id     uint32
	pieces []piece
}

// partitions gathers the runs' cells by cell>>shift, in rising order.
func partitions(runs int, dir func(run int) directory, shift uint) []partition {
	lo, hi := uint32(math.MaxUint32), uint32(0)
	for r := range runs {
		d := dir(r)
		lo, hi = min(lo, d[0].cell>>shift), max(hi, d[len(d)-1].cell>>shift)
	}
	if runs == 0 {
		return nil
	}
	next := make([]int, hi-lo+1)
	for r := range runs {
		for _, c := range dir(r) {
			next[c.cell>>shift-lo]++
		}
	}
	pieces := make([]piece, startsFromCounts(next))
	for r := range runs {
		from := uint32(0)
		for i, c := range dir(r) {
			pieces[claim(&next[c.cell>>shift-lo])], from = piece{uint32(r), uint32(i), c.cell, from, c.end}, c.end
		}
	}
	var parts []partition
	from := 0
	for i, to := range next {
		if to > from {
			parts = append(parts, partition{lo + uint32(i), pieces[from:to]})
		}
		from = to
	}
	return parts
}
