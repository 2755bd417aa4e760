package filter

import (
	"math"
	"math/big"
	"slices"
	"time"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/number"
	"github.com/assay-eval/assay/internal/plan"
)

// asTimes returns a Time column as it is, and makes one of integers that all count one unit since 1970.
func asTimes(c column.Column) (times column.Column, ok bool) {
	if c.Kind != column.Int64 || c.Len() == 0 {
		return c, c.Kind == column.Time
	}
	counts := column.As[int64](c)
	least := slices.Min(counts)
	unit := number.EpochUnit(least)
	if least < smallCount || unit == 0 || unit != number.EpochUnit(slices.Max(counts)) {
		return c, false
	}
	times = column.OfTimes(counts, unit)
	times.Missing = c.Missing
	return times, true
}

// nearestTick returns the last tick that is not after a time, or else the first there is, and how it compares with the time.
func nearestTick(at time.Time, unit time.Duration) (tick int64, outcome int) {
	nanoseconds := big.NewInt(at.Unix())
	nanoseconds.Mul(nanoseconds, big.NewInt(int64(time.Second)))
	nanoseconds.Add(nanoseconds, big.NewInt(int64(at.Nanosecond())))
	ticks, rest := new(big.Int).DivMod(nanoseconds, big.NewInt(int64(unit)), new(big.Int))
	switch {
	case !ticks.IsInt64() && ticks.Sign() < 0:
		return math.MinInt64, greater
	case !ticks.IsInt64():
		return math.MaxInt64, less
	case rest.Sign() != 0:
		return ticks.Int64(), less
	}
	return ticks.Int64(), equal
}

func compareTicks(c column.Column, at time.Time, says [4]uint8, out []uint8) {
	tick, outcome := nearestTick(at, c.Unit())
	says[equal] = says[outcome]
	for i, v := range column.As[int64](c) {
		out[i] = says[equal+kernel.Bit(v > tick)-kernel.Bit(v < tick)]
	}
	answerMissing(c, says[unordered], out)
}

// inTicks finds the rows of a Time column that equal one of some times, which are in order.
func inTicks(c column.Column, moments []moment, out []uint8) {
	var ticks []int64
	for _, m := range moments {
		if tick, outcome := nearestTick(m.at, c.Unit()); outcome == equal {
			ticks = append(ticks, tick)
		}
	}
	for i, v := range column.As[int64](c) {
		_, found := slices.BinarySearch(ticks, v)
		out[i] = answer(found)
	}
	answerMissing(c, plan.Unknown, out)
}

func compareTimeColumns(a, b column.Column, says [4]uint8, out []uint8) {
	for i := range out {
		out[i] = says[equal+a.Time(i).Compare(b.Time(i))]
	}
	answerMissing(a, plan.Unknown, out)
	answerMissing(b, plan.Unknown, out)
}
