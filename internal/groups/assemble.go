package groups

import (
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/radix"
)

// maxAssembled is the most rows, and bytes of ids, that 32 bits can place.
const maxAssembled = 1<<31 - 1

// An assembler brings the rows of each group in some cells together.
type assembler struct {
	views []cellView

	table       groupid.Table
	place       []uint32               // for each entry, its group and then its first row in the columns below
	ends        []uint32               // of each group's rows; by class, of its negatives and then its positives
	largest     int                    // group
	present     [firstScoreColumn]bool // in some run
	smallLabels bool
	byClass     bool // no label is gathered, and each group's rows are parted by class

	columns [firstScoreColumn][]float64
	labels  []uint8 // if they are small
	score   []float64
	narrow  []float32
	wide    []float64
	group   Group
}

// identify numbers the groups and finds each entry's place. It gives up once there are more than most.
// classesOnly says that formulas read no more of a group than the scores of each class.
func (a *assembler) identify(most int64, classesOnly bool) bool {
	entries := 0
	a.present = [firstScoreColumn]bool{}
	a.smallLabels = true
	a.byClass = classesOnly
	for _, v := range a.views {
		entries += v.to - v.from
		for i := range a.present {
			a.present[i] = a.present[i] || v.columns[i].Kind != column.None
		}
		a.smallLabels = a.smallLabels && v.columns[labelColumn].Kind == column.Uint8
		a.byClass = a.byClass && v.ends == nil
	}
	a.byClass = a.byClass && a.smallLabels && a.present == [firstScoreColumn]bool{labelColumn: true}
	a.table.Reset(entries)
	a.place = column.Resize(a.place, entries)
	next := 0
	for v, groups := range a.entries {
		next++
		if next+1 < len(a.views) {
			ahead := &a.views[next+1]
			kernel.Prefetch(column.BytesOf(ahead.ids.Keys[ahead.from:ahead.to]))
			ahead.prefetch(labelColumn)
		}
		a.table.Find(groups, &v.ids, v.from)
		if int64(a.table.Len()) > most {
			return false
		}
		if a.byClass {
			for i, y := range v.columns[labelColumn].Bytes()[v.from:][:len(groups)] {
				groups[i] = 2*groups[i] + uint32(y&1)
			}
		}
	}
	a.ends = column.Zeroed(a.ends, a.table.Len()<<kernel.Bit(a.byClass))
	a.advance(false)
	a.largest = int(slices.Max(a.ends)) << kernel.Bit(a.byClass)
	radix.StartsFromCounts(a.ends)
	a.advance(true)
	return true
}

// entries yields each view with its part of a.place.
func (a *assembler) entries(yield func(*cellView, []uint32) bool) {
	place := a.place
	for i := range a.views {
		v := &a.views[i]
		if !yield(v, place[:v.to-v.from]) {
			return
		}
		place = place[v.to-v.from:]
	}
}

// advance moves each group's end past each of its entries, and if record is
// set, notes where the entry starts.
func (a *assembler) advance(record bool) {
	for v, groups := range a.entries {
		switch {
		case v.ends != nil:
			for i, group := range groups {
				if record {
					groups[i] = a.ends[group]
				}
				a.ends[group] += uint32(v.firstRow(v.from+i+1) - v.firstRow(v.from+i))
			}
		case record:
			kernel.Claim(a.ends, groups)
		default:
			kernel.Count(a.ends, groups)
		}
	}
}

// gather sets dst to one column with each group's rows adjacent. Values are moved before they are widened.
func (a *assembler) gather(index int, dst []float64) []float64 {
	rows := int(a.ends[len(a.ends)-1])
	dst = column.Resize(dst, rows)
	switch a.kindOf(index) {
	case column.Uint8:
		a.labels = column.Resize(a.labels, rows+32) // for kernel.CountFew
		a.move(index, column.Of(a.labels[:rows]))
		kernel.Widen8(dst, a.labels[:rows])
	case column.Float32:
		a.narrow = column.Resize(a.narrow, rows)
		a.move(index, column.Of(a.narrow))
		kernel.Widen32(dst, a.narrow)
	default:
		a.move(index, column.Of(dst))
	}
	return dst
}

// kindOf returns the kind that every run has one column in, or else Float64.
func (a *assembler) kindOf(index int) column.Kind {
	kind := a.views[0].columns[index].Kind
	if slices.ContainsFunc(a.views, func(v cellView) bool { return v.columns[index].Kind != kind }) {
		return column.Float64
	}
	return kind
}

// move fills out with one column, each group's rows adjacent.
func (a *assembler) move(index int, out column.Column) {
	inPlace := len(a.views) == 1 && a.table.Len() == len(a.place) && !a.byClass
	width, next := out.Kind.Width(), 0
	for v, places := range a.entries {
		next++
		if next+1 < len(a.views) {
			a.views[next+1].prefetch(index)
		}
		first := v.firstRow(v.from)
		end := v.firstRow(v.to)
		values := v.columns[index].Slice(first, end)
		if values.Kind != out.Kind {
			values = a.widen(values, end-first, index)
		}
		switch {
		case inPlace:
			column.Copy(out, values)
		case v.ends == nil:
			column.Scatter(out, values, places)
		default:
			to, from := out.Bytes(), values.Bytes()
			for i, at := range places {
				size := (v.firstRow(v.from+i+1) - v.firstRow(v.from+i)) * width
				from = from[copy(to[int(at)*width:], from[:size]):]
			}
		}
	}
}

// widen also stands in for a column that a run lacks.
func (a *assembler) widen(c column.Column, rows, index int) column.Column {
	a.wide = column.Resize(a.wide, rows)
	if c.Kind != column.None {
		c.Widen(a.wide)
		return column.Of(a.wide)
	}
	for i := range a.wide {
		a.wide[i] = float64(kernel.Bit(index != marksColumn))
	}
	return column.Of(a.wide)
}

// each gives visit every group, for each score column from first on that has a depth.
func (a *assembler) each(first int, depth []int, visit func(score int, group *Group)) {
	for i := firstScoreColumn - 1; i >= 0; i-- { // Labels come last, so that a.labels is theirs.
		if a.present[i] && !a.byClass {
			a.columns[i] = a.gather(i, a.columns[i])
		}
	}
	group := &a.group
	group.smallLabels = a.smallLabels
	group.table = &a.table
	for score := first; score < len(depth); score++ {
		a.score = a.gather(firstScoreColumn+score, a.score)
		var from uint32
		for id := range a.table.Len() {
			group.id = id
			if a.byClass {
				middle, to := a.ends[2*id], a.ends[2*id+1]
				group.resetByClass(a.score[from:to], int(middle-from))
				from = to
			} else {
				a.setGroup(from, a.ends[id], depth[score])
				from = a.ends[id]
			}
			visit(score, group)
		}
	}
}

func (a *assembler) setGroup(from, to uint32, depth int) {
	part := func(i int) []float64 {
		if !a.present[i] {
			return nil
		}
		return a.columns[i][from:to]
	}
	group := &a.group
	group.reset(part(labelColumn), a.score[from:to], depth)
	group.Weight, group.Shows = part(weightColumn), part(showsColumn)
	if a.present[marksColumn] {
		group.applyMarks(part(marksColumn))
	} else if a.smallLabels {
		group.grades = a.labels[from:to]
	}
}
