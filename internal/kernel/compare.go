package kernel

import "math"

// Above sets dst[i] to the number of x greater than x[i]. It takes quadratic
// time and no branches, which beats sorting on short lists.
func Above(dst []int64, x []float64) {
	if bulk(len(x), 4) == 0 {
		aboveGo(dst, x)
		return
	}
	aboveAVX2(dst[:len(x)], x)
}

func aboveGo(dst []int64, x []float64) {
	for i, t := range x {
		n := 0
		for _, v := range x {
			n += Bit(v > t)
		}
		dst[i] = int64(n)
	}
}

// Nth returns the n-th greatest of x, from 1, in quadratic time and with no branches.
// len(x) is a multiple of 4 and at least n, and no x is NaN. A zero comes without its sign.
func Nth(x []float64, n int) float64 {
	if !useAVX2 {
		return nthGo(x, n)
	}
	return FromKey64(Key64(nthAVX2(x, n)))
}

func nthGo(x []float64, n int) float64 {
	key := uint64(math.MaxUint64)
	for _, t := range x {
		above := 0
		for _, v := range x {
			above += Bit(v > t)
		}
		key = min(key, Key64(t)|-uint64(Bit(above >= n)))
	}
	return FromKey64(key)
}

// Pairs counts the pairs with a[i] > b[j] and those with a[i] == b[j]. It is quickest if a is the shorter.
func Pairs(a, b []float64) (greater, equal int) {
	if !useAVX2 || len(a) == 0 || len(b) == 0 {
		return pairsGo(a, b)
	}
	return pairsAVX2(a, b)
}

// lastLanes holds, from index 3-n, a mask of n lanes.
//
//nolint:unused // The assembly reads it.
var lastLanes = [7]int64{-1, -1, -1}

func pairsGo(a, b []float64) (greater, equal int) {
	for _, y := range b {
		for _, x := range a {
			greater += Bit(x > y)
			equal += Bit(x == y)
		}
	}
	return greater, equal
}

// WeightAbove sets dst[i] to the compensated total of each w[j] whose x[j] is above t[i], and reports whether any x equals any t.
func WeightAbove(dst, t *[4]float64, x, w []float64) (tied bool) {
	if !useAVX2 || len(x) == 0 {
		return weightAboveGo(dst, t, x, w)
	}
	return weightAboveAVX2(dst, t, x, w[:len(x)])
}

func weightAboveGo(dst, t *[4]float64, x, w []float64) (tied bool) {
	w = w[:len(x)]
	ties := 0
	for i, floor := range t {
		var above Sum
		for j := 0; j < len(x) && !math.IsNaN(floor); j++ {
			above = above.plus(math.Float64frombits(math.Float64bits(w[j]) & -uint64(Bit(x[j] > floor))))
			ties |= Bit(x[j] == floor)
		}
		dst[i] = above.Value()
	}
	return ties != 0
}

// LaneMax lays x out in rows of len(dst), drops a short last row, and sets dst
// to the greatest of each column. len(dst) is a positive multiple of 4, at most
// len(x), and no x is NaN.
func LaneMax(dst, x []float64) {
	x = x[:len(x)-len(x)%len(dst)]
	if bulk(len(dst), 4) != len(dst) || len(x) == 0 {
		laneMaxGo(dst, x)
		return
	}
	laneMaxAVX2(dst, x)
}

func laneMaxGo(dst, x []float64) {
	firstRow := copy(dst, x)
	for x = x[firstRow:]; len(x) > 0; x = x[len(dst):] {
		for i, v := range x[:len(dst)] {
			if v > dst[i] {
				dst[i] = v
			}
		}
	}
}

// AtLeast fills dst, which is as long as x, with each i where x[i] >= t, in
// order, and returns that part of it.
func AtLeast(dst []uint32, x []float64, t float64) []uint32 {
	dst = dst[:len(x)]
	n := bulk(len(x), 4)
	found := 0
	if n > 0 {
		found = atLeastAVX2(dst, x[:n], t)
	}
	found += atLeastGo(dst[found:], x, t, n)
	return dst[:found]
}

func atLeastGo(dst []uint32, x []float64, t float64, from int) int {
	n := 0
	for i := from; i < len(x); i++ {
		dst[n] = uint32(i)
		n += Bit(x[i] >= t)
	}
	return n
}

// setLanes lists, for each 4-bit mask, the lanes that are set in it.
//
//nolint:unused // The assembly reads it.
var setLanes = [16][4]uint32{
	{}, {0}, {1}, {0, 1}, {2}, {0, 2}, {1, 2}, {0, 1, 2},
	{3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3},
}
