package state

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/parallel"
)

// Walk gives visit each group once for each of the state's score columns, which
// it numbers from 0. Up to threads workers call it at once, in no set order.
// depth holds, for each column, the most ranks that any formula asks for.
func (g *Groups) Walk(ctx context.Context, threads int, depth []int, visit func(worker, score int, group *Group)) error {
	slices.SortStableFunc(g.runs, func(a, b placedRun) int { return a.place.compare(b.place) })
	rows := 0
	for _, run := range g.runs {
		rows += run.columns[labelColumn].Len()
	}
	parts := partitions(len(g.runs), func(run int) directory { return g.runs[run].dir }, 0)
	workers := make([]assembler, min(threads, 1+rows/rowsPerThread))
	return parallel.For(ctx, len(workers), len(parts), func(worker, i int) error {
		a := &workers[worker]
		a.runs, a.pieces = g.runs, parts[i].pieces
		a.identify()
		for i := range firstScoreColumn {
			if a.present[i] {
				a.columns[i] = a.gather(i, a.columns[i])
			}
		}
		for score := range depth {
			a.score = a.gather(firstScoreColumn+score, a.score)
			from := 0
			for id, to := range a.ends {
				part := func(i int) []float64 {
					if !a.present[i] {
						return nil
					}
					return a.columns[i][from:to]
				}
				group := &a.group
				group.reset(part(labelColumn), a.score[from:to], depth[score])
				group.Weight, group.Shows = part(weightColumn), part(showsColumn)
				group.smallLabels, group.table, group.id = a.smallLabels, &a.table, id
				if a.present[marksColumn] {
					group.applyMarks(part(marksColumn))
				}
				visit(worker, score, group)
				from = to
			}
		}
		return nil
	})
}

// An assembler brings the rows of each group in one partition together.
type assembler struct {
	runs   []placedRun
	pieces []piece

	table       idTable
	place       []int                  // for each entry, its group and then its first row in the columns below
	ends        []int                  // of each group's rows
	present     [firstScoreColumn]bool // in some run
	smallLabels bool

	columns [firstScoreColumn][]float64
	score   []float64
	wide    []float64
	group   Group
}

// identify numbers the groups and finds each entry's place.
func (a *assembler) identify() {
	entries := 0
	a.present, a.smallLabels = [firstScoreColumn]bool{}, true
	for _, p := range a.pieces {
		run := a.runs[p.run]
		from, to := run.dir.bounds(int(p.i))
		entries += to - from
		for i := range a.present {
			a.present[i] = a.present[i] || run.columns[i].Kind != column.None
		}
		a.smallLabels = a.smallLabels && run.columns[labelColumn].Kind == column.Uint8
	}
	a.table.reset()
	a.place = column.Resize(a.place, entries)
	place := a.place
	for _, p := range a.pieces {
		run := a.runs[p.run]
		from, to := run.dir.bounds(int(p.i))
		a.table.find(place[:to-from], &run.ids, from)
		place = place[to-from:]
	}
	a.ends = column.Zeroed(a.ends, len(a.table.keys))
	a.advance(false)
	startsFromCounts(a.ends)
	a.advance(true)
}

// advance moves each group's end past each of its entries, and if record is
// set, notes where the entry starts.
func (a *assembler) advance(record bool) {
	place, ends := a.place, a.ends
	for _, p := range a.pieces {
		run := a.runs[p.run]
		from, to := run.dir.bounds(int(p.i))
		groups := place[:to-from]
		place = place[to-from:]
		switch {
		case run.ends != nil:
			for i, group := range groups {
				if record {
					groups[i] = ends[group]
				}
				ends[group] += run.firstRow(from+i+1) - run.firstRow(from+i)
			}
		case record:
			for i, group := range groups {
				groups[i] = claim(&ends[group])
			}
		default:
			for _, group := range groups {
				ends[group]++
			}
		}
	}
}

// gather returns one column with each group's rows adjacent, reusing dst.
func (a *assembler) gather(index int, dst []float64) []float64 {
	dst = column.Resize(dst, a.ends[len(a.ends)-1])
	place := a.place
	for _, p := range a.pieces {
		run := a.runs[p.run]
		from, to := run.dir.bounds(int(p.i))
		first, end := run.firstRow(from), run.firstRow(to)
		a.wide = column.Resize(a.wide, end-first)
		values := a.wide
		if c := run.columns[index]; c.Kind != column.None {
			values = c.Slice(first, end).Float64s(values)
		} else {
			for i := range values {
				values[i] = float64(kernel.Bit(index != marksColumn))
			}
		}
		if run.ends == nil {
			for i, at := range place[:len(values)] {
				dst[at] = values[i]
			}
		} else {
			for i, at := range place[:to-from] {
				copy(dst[at:], values[run.firstRow(from+i)-first:run.firstRow(from+i+1)-first])
			}
		}
		place = place[to-from:]
	}
	return dst
}
