package segment

import "math"

const (
	// coarseRanges and mostInPair bound the cells of each facet in a table of two.
	coarseRanges = 16
	mostInPair   = 256
)

// An axis joins a facet's codes into cells. Cell 0 is in no segment. Without a facet it has all rows in cell 1.
type axis struct {
	facet  *Facet
	cellOf []uint16 // by code
	starts []int    // the first code of each cell, and then the end of the last
}

// newAxis has at most so many cells besides 0: ranges are joined, and the rarest values left out.
func newAxis(f *Facet, most int) axis {
	codes := f.size() - 1
	cells := min(codes, most)
	a := axis{facet: f, cellOf: make([]uint16, f.size()), starts: []int{0}}
	for cell := range cells + 1 {
		if f.isRange() {
			a.starts = append(a.starts, 1+cell*codes/cells)
		} else {
			a.starts = append(a.starts, 1+cell)
		}
	}
	for cell := 1; cell <= cells; cell++ {
		for code := a.starts[cell]; code < a.starts[cell+1]; code++ {
			a.cellOf[code] = uint16(cell)
		}
	}
	return a
}

func (a *axis) cells() int {
	if a.facet == nil {
		return 2
	}
	return len(a.starts) - 1
}

// end returns the cell before which a condition that starts at one must end.
func (a *axis) end(from int) int {
	if a.facet != nil && a.facet.isRange() {
		return a.cells()
	}
	return from + 1
}

func (a *axis) condition(from, to int) Condition {
	if a.facet == nil {
		return Condition{}
	}
	return Condition{a.facet, a.starts[from], a.starts[to]}
}

// A table has the totals of rows by the cells of one facet, or of two.
type table struct {
	outer, inner axis
	moments      []moments // by stratum, outer cell and inner cell
	strata       []int     // that the sample has
}

func newTable(outer, inner axis, c Contrast) *table {
	t := &table{outer: outer, inner: inner}
	for k := range strata {
		if (k&Positive == 0 || c.Classes) && (k&Baseline == 0 || c.Periods) {
			t.strata = append(t.strata, k)
		}
	}
	t.moments = make([]moments, len(t.strata)*outer.cells()*inner.cells())
	return t
}

func tableOfOne(f *Facet, c Contrast) *table { return newTable(axis{}, newAxis(f, mostValues), c) }

// tableOfTwo has about so many cells at most.
func tableOfTwo(a, b *Facet, cells int, c Contrast) *table {
	most := func(f *Facet) int {
		if f.isRange() {
			return min(f.size(), coarseRanges)
		}
		return min(f.size(), mostInPair)
	}
	if most(a) > most(b) {
		a, b = b, a
	}
	outer := min(most(a), int(math.Sqrt(float64(cells))))
	return newTable(newAxis(a, outer), newAxis(b, min(most(b), cells/outer)), c)
}

// add adds some rows, or with a sign of -1 takes them out.
func (t *table) add(s *Sample, rows []uint32, sign float64) {
	width := t.inner.cells()
	var starts [strata]int
	for i, k := range t.strata {
		starts[k] = i * t.outer.cells() * width
	}
	codes, cellOf := t.inner.facet.Codes, t.inner.cellOf
	for _, row := range rows {
		outer := 1
		if t.outer.facet != nil {
			outer = int(t.outer.cellOf[t.outer.facet.Codes[row]])
		}
		m := &t.moments[starts[s.Stratum[row]%strata]+outer*width+int(cellOf[codes[row]])]
		m.addRow(s, row, sign)
	}
}

// addStrip adds the inner cells of one outer cell to a strip.
func (t *table) addStrip(strip []cell, outer int) {
	for i, k := range t.strata {
		from := (i*t.outer.cells() + outer) * len(strip)
		for j := range strip {
			strip[j][k].add(&t.moments[from+j], 1)
		}
	}
}

// total returns that of a table of one facet.
func (t *table) total() (all cell) {
	strip := make([]cell, t.inner.cells())
	t.addStrip(strip, 1)
	for i := range strip {
		all.add(&strip[i])
	}
	return all
}

// each visits every segment of the table. Of one facet, the outer condition is the zero one.
func (t *table) each(visit func(outer, inner Condition, totals *cell)) {
	strip := make([]cell, t.inner.cells())
	for from := 1; from < t.outer.cells(); from++ {
		clear(strip)
		for to := from + 1; to <= t.outer.end(from); to++ {
			t.addStrip(strip, to-1)
			t.eachInStrip(t.outer.condition(from, to), strip, visit)
		}
	}
}

func (t *table) eachInStrip(outer Condition, strip []cell, visit func(outer, inner Condition, totals *cell)) {
	var totals cell
	for from := 1; from < len(strip); from++ {
		totals = cell{}
		for to := from + 1; to <= t.inner.end(from); to++ {
			totals.add(&strip[to-1])
			visit(outer, t.inner.condition(from, to), &totals)
		}
	}
}
