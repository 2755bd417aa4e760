// Package runs lays out runs: blocks of kept rows that are sorted by cell once, and then never change.
package runs

import (
	"context"
	"math"
	"slices"
	"sort"

	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/radix"
)

// A Directory says where each cell lies in a run whose entries are sorted by cell.
// Empty cells are not listed.
type Directory []cellEnd

type cellEnd struct{ Cell, end uint32 }

// Bounds returns the entries of the i-th listed cell.
func (d Directory) Bounds(i int) (from, to int) {
	if i > 0 {
		from = int(d[i-1].end)
	}
	return from, int(d[i].end)
}

// NewDirectory returns that of some rising cells, with the entries of each.
func NewDirectory(cells, sizes []uint32) Directory {
	d := make(Directory, len(cells))
	var end uint32
	for i, cell := range cells {
		end += sizes[i]
		d[i] = cellEnd{cell, end}
	}
	return d
}

// ListCells returns the directory for counts of the cells from first up, and
// replaces each count that is not 0 by its cell's first entry.
func ListCells(counts []uint32, first uint32) Directory {
	listed := 0
	for _, n := range counts {
		listed += int(min(n, 1))
	}
	d := make(Directory, 0, listed)
	var end uint32
	for i, n := range counts {
		if n != 0 {
			counts[i] = end
			end += n
			d = append(d, cellEnd{first + uint32(i), end})
		}
	}
	return d
}

// A Piece is the i-th listed cell of one run.
type Piece struct{ Run, Index, Cell, From, To uint32 }

// A Partition is the pieces of all runs whose cells agree but for their last bits, in run order.
type Partition struct {
	ID     uint32
	Pieces []Piece
}

// Partitions gathers the runs' cells by cell>>shift, in rising order. Threads each take a span of the ids.
func Partitions(ctx context.Context, threads int, dirs []Directory, shift uint) ([]Partition, error) {
	if len(dirs) == 0 {
		return nil, nil
	}
	longest := slices.MaxFunc(dirs, func(a, b Directory) int { return len(a) - len(b) })
	if len(longest) == 0 {
		return nil, nil
	}
	spans := make([][]Partition, min(4*threads, 1+len(dirs)*len(longest)/4096))
	start := func(span int) uint32 {
		if span == len(spans) {
			return math.MaxUint32
		}
		return longest[span*len(longest)/len(spans)].Cell >> shift * uint32(min(span, 1))
	}
	err := parallel.For(ctx, threads, len(spans), func(_, span int) error {
		spans[span] = partitionSpan(dirs, shift, start(span), start(span+1))
		return nil
	})
	return slices.Concat(spans...), err
}

// partitionSpan takes the ids from one up to another.
func partitionSpan(dirs []Directory, shift uint, from, to uint32) (parts []Partition) {
	lo := to
	hi := from
	bounds := make([][2]int, len(dirs))
	for r, d := range dirs {
		for side, id := range []uint32{from, to} {
			bounds[r][side] = sort.Search(len(d), func(i int) bool { return d[i].Cell>>shift >= id })
		}
		own := d[bounds[r][0]:bounds[r][1]]
		if len(own) > 0 {
			lo = min(lo, own[0].Cell>>shift)
			hi = max(hi, own[len(own)-1].Cell>>shift+1)
		}
	}
	next := make([]int, hi-min(lo, hi))
	for r, d := range dirs {
		for _, c := range d[bounds[r][0]:bounds[r][1]] {
			next[c.Cell>>shift-lo]++
		}
	}
	pieces := make([]Piece, radix.StartsFromCounts(next))
	for r, d := range dirs {
		for i := bounds[r][0]; i < bounds[r][1]; i++ {
			first, end := d.Bounds(i)
			pieces[radix.Claim(&next[d[i].Cell>>shift-lo])] = Piece{uint32(r), uint32(i), d[i].Cell, uint32(first), uint32(end)}
		}
	}
	first := 0
	for i, end := range next {
		if end > first {
			parts = append(parts, Partition{lo + uint32(i), pieces[first:end]})
		}
		first = end
	}
	return parts
}

// GroupCellBits is how many leading bits of an id's hash choose its cell.
const GroupCellBits = 8
