package groups

import (
	"slices"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/radix"
)

// inversions weighs the pairs of rows in which the higher label scores lower, while it sorts them by merging.
type inversions struct {
	rows, spare []weighedRow
	starts      []int // of the stretches that are in order
	sorter      radix.Sorter
	items       []radix.Item
}

// A weighedRow has its score and label as keys.
type weighedRow struct {
	score, label uint64
	weight       float64
}

func (v *inversions) reset(room int) {
	v.rows = slices.Grow(v.rows[:0], room)
	v.starts = v.starts[:0]
}

// add takes rows by rising label.
func (v *inversions) add(score, label uint64, weight float64) {
	if len(v.rows) == 0 || label != v.rows[len(v.rows)-1].label {
		v.starts = append(v.starts, len(v.rows))
	}
	v.rows = append(v.rows, weighedRow{score, label, weight})
}

// weigh leaves the rows by score, and then by label.
func (v *inversions) weigh() float64 {
	v.spare = column.Resize(v.spare, len(v.rows))
	v.starts = append(v.starts, len(v.rows))
	var wrong kernel.Sum
	v.sortStretches(v.starts, false, &wrong)
	return wrong.Value()
}

// sortStretches puts the rows between some starts in order, in spare if toSpare is set. Going depth first keeps short merges in cache.
func (v *inversions) sortStretches(starts []int, toSpare bool, wrong *kernel.Sum) {
	from, to := starts[0], starts[len(starts)-1]
	source, target := v.spare, v.rows
	if toSpare {
		source, target = v.rows, v.spare
	}
	if len(starts) <= 2 {
		v.sortOneLabel(from, to)
		copy(v.rows[from:to], v.spare[from:to])
		return
	}
	middle := len(starts) / 2
	v.sortStretches(starts[:middle+1], !toSpare, wrong)
	v.sortStretches(starts[middle:], !toSpare, wrong)
	mergeByScore(target[from:to], source[from:to], starts[middle]-from, wrong)
}

// sortOneLabel puts some rows into spare, by score.
func (v *inversions) sortOneLabel(from, to int) {
	if to-from == 1 {
		v.spare[from] = v.rows[from]
		return
	}
	v.items = column.Resize(v.items, to-from)
	for i := range v.items {
		v.items[i] = radix.Item{Key: v.rows[from+i].score, Row: from + i}
	}
	v.sorter.Sort(v.items)
	for i, it := range v.items {
		v.spare[from+i] = v.rows[it.Row]
	}
}

// mergeByScore merges the rows before middle, whose labels are lower, with the others.
// The loop has no branch on the scores, which could not be foreseen.
func mergeByScore(dst, rows []weighedRow, middle int, wrong *kernel.Sum) {
	const plainSteps = 256 // so few that plain sums round little
	var passed kernel.Sum  // the weight of the higher labels that came first
	low, high := 0, middle
	for low < middle && high < len(rows) {
		var pairs, more float64
		earlier := passed.Value()
		for range min(plainSteps, middle-low, len(rows)-high) {
			isHigh := kernel.Bit(rows[high].score < rows[low].score)
			row := &rows[low+(high-low)&-isHigh]
			dst[low+high-middle] = *row
			ofHigh := float64(row.weight * float64(isHigh))
			pairs += float64((row.weight - ofHigh) * (earlier + more))
			more += ofHigh
			low += 1 - isHigh
			high += isHigh
		}
		wrong.Add(pairs)
		passed.Add(more)
	}
	for _, row := range rows[low:middle] {
		wrong.Add(row.weight * passed.Value())
	}
	rest := dst[low+high-middle:]
	copy(rest, rows[low:middle])
	copy(rest, rows[high:])
}
