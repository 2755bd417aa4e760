package state

import (
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
)

// An assembler brings the rows of each group in some cells together.
type assembler struct {
	views []cellView

	table       idTable
	place       []int                  // for each entry, its group and then its first row in the columns below
	ends        []int                  // of each group's rows
	largest     int                    // group
	present     [firstScoreColumn]bool // in some run
	smallLabels bool

	columns [firstScoreColumn][]float64
	score   []float64
	wide    []float64
	group   Group
}

// identify numbers the groups and finds each entry's place. It gives up once there are more than most.
func (a *assembler) identify(most int64) bool {
	entries := 0
	a.present, a.smallLabels = [firstScoreColumn]bool{}, true
	for _, v := range a.views {
		entries += v.to - v.from
		for i := range a.present {
			a.present[i] = a.present[i] || v.columns[i].Kind != column.None
		}
		a.smallLabels = a.smallLabels && v.columns[labelColumn].Kind == column.Uint8
	}
	a.table.reset()
	a.place = column.Resize(a.place, entries)
	place := a.place
	for _, v := range a.views {
		if a.table.find(place[:v.to-v.from], &v.ids, v.from); int64(len(a.table.keys)) > most {
			return false
		}
		place = place[v.to-v.from:]
	}
	a.ends = column.Zeroed(a.ends, len(a.table.keys))
	a.advance(false)
	a.largest = slices.Max(a.ends)
	startsFromCounts(a.ends)
	a.advance(true)
	return true
}

// advance moves each group's end past each of its entries, and if record is
// set, notes where the entry starts.
func (a *assembler) advance(record bool) {
	place, ends := a.place, a.ends
	for _, v := range a.views {
		groups := place[:v.to-v.from]
		place = place[len(groups):]
		switch {
		case v.ends != nil:
			for i, group := range groups {
				if record {
					groups[i] = ends[group]
				}
				ends[group] += v.firstRow(v.from+i+1) - v.firstRow(v.from+i)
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
	for _, v := range a.views {
		first, end := v.firstRow(v.from), v.firstRow(v.to)
		a.wide = column.Resize(a.wide, end-first)
		values := a.wide
		if c := v.columns[index]; c.Kind != column.None {
			values = c.Slice(first, end).Float64s(values)
		} else {
			for i := range values {
				values[i] = float64(kernel.Bit(index != marksColumn))
			}
		}
		if v.ends == nil {
			for i, at := range place[:len(values)] {
				dst[at] = values[i]
			}
		} else {
			for i, at := range place[:v.to-v.from] {
				copy(dst[at:], values[v.firstRow(v.from+i)-first:v.firstRow(v.from+i+1)-first])
			}
		}
		place = place[v.to-v.from:]
	}
	return dst
}

// each gives visit every group, for each score column from first on that has a depth.
func (a *assembler) each(first int, depth []int, visit func(score int, group *Group)) {
	for i := range firstScoreColumn {
		if a.present[i] {
			a.columns[i] = a.gather(i, a.columns[i])
		}
	}
	for score := first; score < len(depth); score++ {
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
			visit(score, group)
			from = to
		}
	}
}
