package blocks

import "math"

// A Jackknife is what a value would be without each block, or without each part of a Parted.
type Jackknife struct {
	// Shifts has how far the value moves. It is NaN where the value is then undefined, and empty if there is no estimate.
	Shifts []float64
	// Filled is the blocks that the value was made from, and Units how many of them hold the rarer kind of row.
	Filled Set
	Units  int
	// Uneven is that of a Support.
	Uneven bool
	// Why says why there can be no estimate, however many rows there are.
	Why string
}

// Reset empties the jackknife, and keeps its memory.
func (j *Jackknife) Reset() { *j = Jackknife{Shifts: j.Shifts[:0]} }

// Start makes room for some shifts, which are 0.
func (j *Jackknife) Start(blocks int, support *Support, r Rarity) {
	j.Shifts = append(j.Shifts[:0], make([]float64, blocks)...)
	j.Filled = support.Rows
	j.Units = support.Units(r)
	j.Uneven = support.Uneven
}

// ShiftOfPart returns how far the value moves without one of some parts. If the jackknife has finer ones, that is about the sum of theirs.
func (j *Jackknife) ShiftOfPart(part, parts int) (shift float64) {
	for i := part; i < len(j.Shifts); i += parts {
		shift += j.Shifts[i]
	}
	return shift
}

// Variance returns that of the value, or NaN.
func (j *Jackknife) Variance() float64 { return variance(j.Shifts, nil, j.Filled.Len()) }

// VarianceFrom returns that of the value less another. Since the blocks are paired, rows that both have count for nothing.
func (j *Jackknife) VarianceFrom(base *Jackknife) float64 {
	if len(j.Shifts) != len(base.Shifts) {
		return math.NaN()
	}
	filled := j.Filled
	filled.Merge(base.Filled)
	return variance(j.Shifts, base.Shifts, filled.Len())
}

// variance centres on the mean of all blocks, empty ones too, so that a total varies with how many are filled.
func variance(shifts, less []float64, filled int) float64 {
	if len(shifts) == 0 || filled < 2 {
		return math.NaN()
	}
	at := func(i int) float64 {
		if less == nil {
			return shifts[i]
		}
		return shifts[i] - less[i]
	}
	mean := 0.0
	for i := range shifts {
		mean += at(i)
	}
	mean /= float64(len(shifts))
	squares := 0.0
	for i := range shifts {
		squares += float64((at(i) - mean) * (at(i) - mean))
	}
	return squares * float64(filled-1) / float64(filled)
}
