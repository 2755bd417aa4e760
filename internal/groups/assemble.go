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
	ids         groupid.IDs            // of the groups
	firstID     int                    // the place in ids of the first group
	inPlace     bool                   // there is one view, whose rows are grouped already
	place       []uint32               // for each entry, its group and then its first row in the columns below
	ends        []uint32               // of each group's rows; by class, of its negatives and then its positives
	largest     int                    // group
	present     [firstScoreColumn]bool // in some run
	smallLabels bool
	ofRuns      bool // each score column is the rows of one run, and all have their scores in the first
	byClass     bool // no label is gathered, and each group's rows are parted by class

	columns [firstScoreColumn][]float64 // gathered, or nil if absent
	grades  []uint8                     // the gathered labels, if they are small

	// Memory for what is gathered.
	floats [firstScoreColumn + 1][]float64
	bytes  []uint8
	narrow []float32
	wide   []float64
	group  Group
}

// identify numbers the groups and finds each entry's place. It gives up once there are more than most.
// classesOnly says that formulas read no more of a group than the scores of each class.
func (a *assembler) identify(most int64, classesOnly bool) bool {
	entries := a.survey(classesOnly)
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
	a.ids = a.table.IDs()
	a.firstID = 0
	a.inPlace = len(a.views) == 1 && a.table.Len() == entries && !a.byClass
	return true
}

// takeEntries is identify for one view in which each entry is a stretch, and a group of its own.
func (a *assembler) takeEntries(v cellView) {
	a.views = append(a.views[:0], v)
	a.ends = column.Resize(a.ends, a.survey(false))
	first := uint32(v.firstRow(v.from))
	for i, end := range v.ends[v.from:v.to] {
		a.ends[i] = end - first
	}
	a.ids = v.ids
	a.firstID = v.from
	a.inPlace = true
}

// survey notes which columns the views have, and returns their entries.
func (a *assembler) survey(classesOnly bool) (entries int) {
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
	a.byClass = a.byClass && a.smallLabels && !a.present[showsColumn] && !a.present[marksColumn]
	return entries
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

// gather returns one column with each group's rows adjacent. Values are moved before they are widened.
// A column of scores lasts until the next.
func (a *assembler) gather(index int) []float64 {
	rows := int(a.ends[len(a.ends)-1])
	memory := &a.floats[min(index, firstScoreColumn)]
	*memory = column.Resize(*memory, rows)
	values := column.Of(*memory)
	switch a.kindOf(index) {
	case column.Uint8:
		a.bytes = column.Resize(a.bytes, rows+32) // for kernel.Highest
		values = column.Of(a.bytes[:rows])
	case column.Float32:
		a.narrow = column.Resize(a.narrow, rows)
		values = column.Of(a.narrow)
	}
	if a.inPlace && values.Kind != column.Uint8 {
		v := &a.views[0]
		values = v.columns[index].Slice(v.firstRow(v.from), v.firstRow(v.to))
	} else {
		a.move(index, values)
	}
	if index == labelColumn && a.smallLabels {
		a.grades = a.bytes[:rows]
		a.group.topGrade = kernel.MaxByte(a.grades)
	}
	return values.Float64s(*memory)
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
	if a.inPlace {
		v := &a.views[0]
		column.Copy(out, v.columns[index].Slice(v.firstRow(v.from), v.firstRow(v.to)))
		return
	}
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
		if v.ends == nil {
			column.Scatter(out, values, places)
			continue
		}
		to, from := out.Bytes(), values.Bytes()
		for i, at := range places {
			size := (v.firstRow(v.from+i+1) - v.firstRow(v.from+i)) * width
			from = from[copy(to[int(at)*width:], from[:size]):]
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
	a.grades = nil
	for i := firstScoreColumn - 1; i >= 0; i-- { // Labels come last, so that a.bytes is theirs.
		a.columns[i] = nil
		if a.present[i] && (!a.byClass || i == weightColumn) {
			a.columns[i] = a.gather(i)
		}
	}
	g := &a.group
	g.Label, g.Weight, g.Shows = nil, nil, nil
	g.graded, g.ranked, g.docs, g.grades = nil, nil, nil, nil
	g.given = markedRows{}
	g.smallLabels = a.smallLabels
	g.ids = &a.ids
	for score := first; score < len(depth); score++ {
		g.depth = max(depth[score], 1)
		if a.byClass {
			a.eachByClass(score, visit)
		} else {
			a.eachLabelled(score, visit)
		}
	}
}

func (a *assembler) eachByClass(score int, visit func(score int, group *Group)) {
	g := &a.group
	scores := a.gather(firstScoreColumn + score)
	var from uint32
	for id := range len(a.ends) / 2 {
		middle, to := a.ends[2*id], a.ends[2*id+1]
		g.id = id
		g.resetByClass(scores[from:to], partOf(a.columns[weightColumn], from, to), int(middle-from))
		visit(score, g)
		from = to
	}
}

func (a *assembler) eachLabelled(score int, visit func(score int, group *Group)) {
	g := &a.group
	kept, run := score, 0
	if a.ofRuns {
		kept, run = 0, score
	}
	scores := a.gather(firstScoreColumn + kept)
	plain := a.present == [firstScoreColumn]bool{labelColumn: true}
	var from uint32
	for i, to := range a.ends {
		label := partOf(a.columns[labelColumn], from, to)
		g.id = a.firstID + i
		g.known = 0
		g.Label, g.graded, g.ranked = label, label, label
		g.Score = scores[from:to]
		g.grades = partOf(a.grades, from, to)
		if !plain {
			a.setOptional(from, to, run)
		}
		visit(score, g)
		from = to
	}
}

func (a *assembler) setOptional(from, to uint32, run int) {
	g := &a.group
	g.Weight = partOf(a.columns[weightColumn], from, to)
	g.Shows = partOf(a.columns[showsColumn], from, to)
	if a.present[marksColumn] {
		g.grades = nil
		g.applyMarks(markedRows{g.Label, g.Score, g.Weight, g.Shows, a.columns[marksColumn][from:to], run}, asNotRelevant)
	}
}

// partOf returns some rows of a column. One that is absent stays so.
func partOf[T any](values []T, from, to uint32) []T {
	if values == nil {
		return nil
	}
	return values[from:to]
}

// release drops all references to the rows.
func (a *assembler) release() {
	clear(a.views)
	a.ids = groupid.IDs{}
	a.columns = [firstScoreColumn][]float64{}
	g := &a.group
	g.Label, g.Score, g.Weight, g.Shows = nil, nil, nil, nil
	g.graded, g.ranked, g.weights = nil, nil, nil
	g.given = markedRows{}
	g.views = [readings]*Group{}
}
