package kernel

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

var special = []float64{0, math.Copysign(0, -1), 1, -1, 0.5, math.Inf(1), math.Inf(-1), 5e-324, 1e-40, 1e300, math.NaN()}

func fill[T any](n int, next func() T) []T {
	x := make([]T, n)
	for i := range x {
		x[i] = next()
	}
	return x
}

// awkward draws ties, zeros of both signs, infinities and, if asked, NaN.
func awkward(rng *rand.Rand, nan bool) func() float64 {
	return func() float64 {
		if rng.IntN(8) == 0 {
			return special[rng.IntN(len(special)-1+Bit(nan))]
		}
		return rng.NormFloat64()
	}
}

// everyShape calls test at each length and offset that a kernel could treat differently.
func everyShape(t *testing.T, test func(rng *rand.Rand, n, offset int) bool) {
	t.Helper()
	for n := range 200 {
		for offset := range 8 {
			if !test(rand.New(rand.NewPCG(uint64(n), uint64(offset))), n, offset) {
				t.Fatalf("%s path differs from its twin at length %d, offset %d", Path(), n, offset)
			}
		}
	}
}

func sameBits(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

// guarded returns n elements at an offset, and a check that their neighbours were left alone.
func guarded[T uint8 | uint16 | uint32 | int64 | float32 | float64](n, offset int) ([]T, func() bool) {
	all := slices.Repeat([]T{77}, offset+n+16)
	return all[offset : offset+n : offset+n], func() bool {
		return !slices.ContainsFunc(slices.Concat(all[:offset], all[offset+n:]), func(v T) bool { return v != 77 })
	}
}

func narrowed(x []float64) []float32 {
	y := make([]float32, len(x))
	convertGo(y, x)
	return y
}

func TestBounds(t *testing.T) {
	everyShape(t, func(rng *rand.Rand, n, offset int) bool {
		all := fill(n+offset, awkward(rng, offset%2 == 0))
		x, y := all[offset:], narrowed(all)[offset:]
		b := fill(n+offset, func() uint8 { return uint8(rng.IntN(256 >> (n % 8))) })[offset:]
		lo, hi, nan := Bounds64(x)
		wantLo, wantHi, wantNaN := boundsGo(x)
		lo32, hi32, nan32 := Bounds32(y)
		return lo == wantLo && hi == wantHi && nan == wantNaN && MaxByte(b) == maxByteGo(b) && maxByteGo(b) == slices.Max(append(b, 0)) &&
			lo32 == float32(wantLo) && hi32 == float32(wantHi) && nan32 == wantNaN
	})
	lo, hi, nan := Bounds64([]float64{2, math.NaN(), -3})
	if lo != -3 || hi != 2 || !nan {
		t.Errorf("Bounds64 = %v, %v, %v; want -3, 2, true", lo, hi, nan)
	}
}

func TestConvert(t *testing.T) {
	everyShape(t, func(rng *rand.Rand, n, offset int) bool {
		x := fill(n+offset, awkward(rng, true))[offset:]
		b := fill(n+offset, func() uint8 { return uint8(rng.IntN(256 >> (n % 8))) })[offset:]
		narrow, narrowIntact := guarded[float32](n, offset)
		wide, wideIntact := guarded[float64](n, offset)
		Narrow(narrow, x)
		Widen32(wide, narrow)
		ok := slices.EqualFunc(wide, x, func(got, v float64) bool { return sameBits(got, float64(float32(v))) })
		Widen8(wide, b)
		return ok && narrowIntact() && wideIntact() &&
			slices.EqualFunc(wide, b, func(got float64, v uint8) bool { return got == float64(v) })
	})
}

func TestLowBytes(t *testing.T) {
	everyShape(t, func(rng *rand.Rand, n, offset int) bool {
		return lowBytesAgree[uint32](rng, n, offset) && lowBytesAgree[uint64](rng, n, offset)
	})
}

func lowBytesAgree[T uint32 | uint64](rng *rand.Rand, n, offset int) bool {
	x := fill(n+offset, func() T { return T(rng.IntN(128)) })[offset:]
	if n > 0 && offset%2 == 1 {
		x[rng.IntN(n)] |= 128 << rng.IntN(57)
	}
	got, intact := guarded[uint8](n, offset)
	want := make([]uint8, n)
	small := LowBytes(got, x)
	return small == lowBytesGo(want, x) && (!small || slices.Equal(got, want)) && intact()
}

func TestTotal(t *testing.T) {
	everyShape(t, func(rng *rand.Rand, n, offset int) bool {
		x := fill(n+offset, rng.NormFloat64)[offset:]
		if offset == 7 {
			x = fill(n, awkward(rng, true))
		}
		for _, w := range [][]float64{nil, fill(n, rng.ExpFloat64)} {
			var l lanes
			var want Sum
			sumGo(&l, x, w)
			for i := range l.hi {
				want.Merge(Sum{l.hi[i], l.lo[i]})
			}
			if w == nil && n <= shortSum {
				want = Sum{}
				for _, v := range x {
					want.Add(v)
				}
			}
			got := Total(x, w)
			if !sameBits(got.hi, want.hi) || !sameBits(got.lo, want.lo) {
				return false
			}
		}
		return true
	})
	if got := Total(slices.Repeat([]float64{1e17, 1, -1e17}, 100), nil).Value(); got != 100 {
		t.Errorf("a cancelling sum is %v, want 100", got)
	}
}

func TestClassKernels(t *testing.T) {
	everyShape(t, func(rng *rand.Rand, n, offset int) bool {
		var given, twins [4][]float64
		var intact [4]func() bool
		for c := range given {
			given[c], intact[c] = guarded[float64](n, offset)
			for i := range n {
				given[c][i] = []float64{0, math.Copysign(0, -1), 1, 2, math.Inf(1)}[rng.IntN(5)]
			}
			twins[c] = slices.Clone(given[c])
		}
		CountBefore(given[0], given[1], given[2], given[3], 1)
		countBeforeGo(twins[0], twins[1], twins[2], twins[3], 1)
		KeepBest(given[1], given[2], given[3], 7)
		keepBestGo(twins[1], twins[2], twins[3], 7)
		for c := range given {
			if !slices.EqualFunc(given[c], twins[c], sameBits) || !intact[c]() {
				return false
			}
		}
		return true
	})
}

func TestVectorOperations(t *testing.T) {
	for op := range operations {
		everyShape(t, func(rng *rand.Rand, n, offset int) bool {
			a, intact := guarded[float64](n, offset)
			b := make([]float64, n)
			for i := range a {
				a[i] = []float64{0, 1e-20, 1e20, 1, 3}[rng.IntN(5)] * rng.Float64()
				b[i] = []float64{0, -1, 3}[rng.IntN(3)]*rng.Float64() + 1e-300*float64(Bit(op == divide))
			}
			twin := slices.Clone(a)
			apply(op, a, a, b, 1, 2)
			applyGo(op, twin, twin, b, 1, 2)
			return slices.EqualFunc(a, twin, sameBits) && intact()
		})
	}
}

func checkTranspose[T uint32 | uint64](t *testing.T, rows, width int) {
	matrix := make([]T, rows*width)
	for i := range matrix {
		matrix[i] = T(i + 1)
	}
	step := rows + 3
	got, want := make([]T, step*width), make([]T, step*width)
	for i, v := range matrix {
		want[i%width*step+i/width] = v
	}
	Transpose(got, step, matrix, width)
	if !slices.Equal(got, want) {
		t.Fatalf("%d rows of %d %T: got %v", rows, width, T(0), got)
	}
}

func TestTranspose(t *testing.T) {
	for rows := range 40 {
		for width := 1; width < 14; width++ {
			checkTranspose[uint32](t, rows, width)
			checkTranspose[uint64](t, rows, width)
		}
	}
}

func TestExp(t *testing.T) {
	for less, exact := range []func(float64) float64{math.Exp, math.Expm1} {
		everyShape(t, func(rng *rand.Rand, n, offset int) bool {
			x, intact := guarded[float64](n, offset)
			for i := range x {
				x[i] = (2*rng.Float64() - 1) * []float64{0, 1e-12, 1, MaxExp}[rng.IntN(4)]
			}
			in, twin := slices.Clone(x), slices.Clone(x)
			Exp(x, float64(less))
			expGo(twin, float64(less))
			for i, v := range in {
				if want := exact(v); math.Abs(x[i]-want) > 1e-15*math.Abs(want) {
					t.Fatalf("e^%v - %d = %v, want %v", v, less, x[i], want)
				}
			}
			return slices.EqualFunc(x, twin, sameBits) && intact()
		})
	}
}

func TestLog(t *testing.T) {
	everyShape(t, func(rng *rand.Rand, n, offset int) bool {
		x, intact := guarded[float64](n, offset)
		for i := range x {
			x[i] = []float64{1, 1 - rng.Float64(), 1 - rng.Float64()*1e-9, math.Exp(-690 * rng.Float64())}[rng.IntN(4)]
		}
		in, twin := slices.Clone(x), slices.Clone(x)
		NegativeLog(x)
		logGo(twin)
		for i, v := range in {
			if want := -math.Log(v); math.Abs(x[i]-want) > 1e-15*math.Abs(want) {
				t.Fatalf("Log(%v) = %v, want %v", v, x[i], want)
			}
		}
		return slices.EqualFunc(x, twin, sameBits) && intact()
	})
}

func TestKeys(t *testing.T) {
	everyShape(t, func(rng *rand.Rand, n, offset int) bool {
		wide := fill(n+offset, awkward(rng, false))
		x := narrowed(wide)[offset:]
		cells, intact := guarded[uint32](n, offset)
		low, lowIntact := guarded[uint16](n, offset)
		class := fill(n, func() uint8 { return uint8(rng.IntN(2)) })
		wantCells := make([]uint32, n)
		wantLow := make([]uint16, n)
		Split(cells, low, x, class)
		splitGo(wantCells, wantLow, x, class)
		got := make([]uint32, n)
		for i := range got {
			got[i] = (cells[i]-uint32(class[i]))<<15 | uint32(low[i])
		}
		for i := 1; i < n; i++ {
			a, b := wide[i-1], wide[i]
			if (x[i-1] < x[i]) != (got[i-1] < got[i]) || (x[i-1] == x[i]) != (got[i-1] == got[i]) || FromKey(got[i]) != x[i] ||
				(a < b) != (Key64(a) < Key64(b)) || (a == b) != (Key64(a) == Key64(b)) || FromKey64(Key64(b)) != b {
				t.Fatalf("keys of %v and %v, or of %v and %v, are out of order", x[i-1], x[i], a, b)
			}
		}
		return slices.Equal(cells, wantCells) && slices.Equal(low, wantLow) && intact() && lowIntact()
	})
}

func TestCells(t *testing.T) {
	everyShape(t, func(rng *rand.Rand, n, offset int) bool {
		bins := []int{1, 2, 10, 37, 100, 4096, 1e6, 1 << 30}[offset]
		p := fill(n+offset, func() float64 { return float64(rng.IntN(101)) / 100 })[offset:]
		class := fill(n, func() uint8 { return uint8(rng.IntN(2)) })
		got, intact := guarded[uint32](n, offset)
		want := make([]uint32, n)
		Cells(got, p, class, bins)
		cellsGo(want, p, class, float64(bins))
		same, last := slices.Equal(got, want), float32(min(bins, 1<<24)-1)
		Cells32(got, narrowed(p), class, last+float32(n%2), last)
		cells32Go(want, narrowed(p), class, last+float32(n%2), last)
		return same && slices.Equal(got, want) && intact()
	})
}

func TestKeySet(t *testing.T) {
	everyShape(t, func(rng *rand.Rand, n, offset int) bool {
		key := func() uint16 { return uint16(rng.IntN(4<<(2*offset)) - 2) }
		members, keys := fill(rng.IntN(50), key), fill(n, key)
		var set KeySet
		set.Add(members)
		slices.Sort(members)
		members = slices.Compact(members)
		if set.Seal() != len(members) {
			return false
		}
		got, intact := guarded[uint32](n, offset)
		twin, want := make([]uint32, n), make([]uint32, n)
		set.Slots(got, keys)
		slotsGo(twin, &set, keys)
		for k, key := range keys {
			i, found := slices.BinarySearch(members, key)
			want[k] = uint32(2*i + Bit(found))
		}
		return slices.Equal(got, want) && slices.Equal(twin, want) && intact()
	})
}

func TestPartitionIsAStableSort(t *testing.T) {
	everyShape(t, func(rng *rand.Rand, n, offset int) bool {
		values, cells := fill(n, rng.Float64), make([]uint32, n)
		cellOf := func(v float64) uint32 { return uint32(v * float64(1+offset)) }
		for i, v := range values {
			cells[i] = cellOf(v)
		}
		var next [9]uint32
		sums, total := make([]Sum, 8), make([]Sum, 8)
		AddAt(sums, cells, values)
		Count(next[1:], cells)
		for i := range 8 {
			next[i+1] += next[i]
		}
		Claim(next[:], cells)
		got, intact := guarded[float64](n, offset)
		back := make([]float64, n)
		Put(got, values, cells)
		Pick(back, got, cells)
		for _, v := range values {
			total[cellOf(v)].Add(v)
		}
		want := slices.SortedStableFunc(slices.Values(values), func(a, b float64) int { return int(cellOf(a)) - int(cellOf(b)) })
		return slices.Equal(got, want) && slices.Equal(back, values) && slices.Equal(sums, total) && intact()
	})
}

func TestDecimals(t *testing.T) {
	everyShape(t, func(rng *rand.Rand, n, offset int) bool {
		text, bounds := []byte("0123456789abcde,"), []uint32{}
		var cells []string
		for range n {
			cell := fill(3+rng.IntN(14), func() byte { return byte('0' + rng.IntN(10)) })
			cell[1] = '.'
			if rng.IntN(60) == 0 {
				cell[rng.IntN(len(cell))] = "/:.e-\xb0 "[rng.IntN(7)]
			} else if rng.IntN(60) == 0 {
				cell = []byte([]string{"", "\r", "1", "1.", "0.9007199254740992", "0.9007199254740993", "0.00000000000000001"}[rng.IntN(7)])
			}
			cells, bounds = append(cells, string(cell)), append(bounds, uint32(len(text)-1))
			text = append(append(text, cell...), "\r,"[rng.IntN(2):]...)
			bounds = append(bounds, slices.Repeat([]uint32{uint32(len(text) - 1)}, 1+offset)...)
		}
		got, intact := guarded[float64](n, offset)
		twin := make([]float64, n)
		read := Decimals(got, text, bounds, 2+offset)
		for i, cell := range cells[:read] {
			want, err := strconv.ParseFloat(cell, 64)
			if err != nil || got[i] != want {
				t.Fatalf("%q is read as %v", cell, got[i])
			}
		}
		return read == decimalsGo(twin, text, bounds, 2+offset) && slices.Equal(got[:read], twin[:read]) && intact() && (n < 199 || offset > 0 || read > 0)
	})
}

func TestAbove(t *testing.T) {
	everyShape(t, func(rng *rand.Rand, n, offset int) bool {
		x := fill(n+offset, awkward(rng, true))[offset:]
		got, intact := guarded[int64](n, offset)
		want := make([]int64, n)
		Above(got, x)
		aboveGo(want, x)
		return slices.Equal(got, want) && intact()
	})
}

func TestPairs(t *testing.T) {
	everyShape(t, func(rng *rand.Rand, n, offset int) bool {
		a := fill(rng.IntN(20), awkward(rng, true))
		b := fill(n+offset, awkward(rng, true))[offset:]
		greater, equal := Pairs(a, b)
		wantGreater, wantEqual := pairsGo(a, b)
		return greater == wantGreater && equal == wantEqual
	})
}

func TestLaneMax(t *testing.T) {
	everyShape(t, func(rng *rand.Rand, n, offset int) bool {
		width := 4 * (1 + rng.IntN(6))
		x := fill(width+n+offset, awkward(rng, false))[offset:]
		got, intact := guarded[float64](width, offset)
		want := make([]float64, width)
		LaneMax(got, x)
		laneMaxGo(want, x[:len(x)/width*width])
		return slices.EqualFunc(got, want, sameBits) && intact()
	})
}

func TestAtLeast(t *testing.T) {
	everyShape(t, func(rng *rand.Rand, n, offset int) bool {
		x, limit := fill(n+offset, awkward(rng, true))[offset:], special[offset]
		got, intact := guarded[uint32](n, offset)
		want := make([]uint32, n)
		return slices.Equal(AtLeast(got, x, limit), want[:atLeastGo(want, x, limit, 0)]) && intact()
	})
}

func TestIndex(t *testing.T) {
	everyShape(t, func(rng *rand.Rand, n, offset int) bool {
		alphabet := ",\n\"0\xac1.abcdefghijklmnopqrstuvwxyz"[:3+offset*4]
		text := fill(n+offset, func() byte { return alphabet[rng.IntN(len(alphabet))] })[offset:]
		got, intact := guarded[uint32](n, offset)
		want := make([]uint32, n)
		return slices.Equal(Index(got, text, ',', '\n', '"'), want[:indexGo(want, text, ',', '\n', '"', 0)]) && intact()
	})
}

func TestFew(t *testing.T) {
	everyShape(t, func(rng *rand.Rand, n, offset int) bool {
		values := fill(1+offset, rng.Uint32)
		places := fill(n+offset, func() uint32 { return rng.Uint32N(uint32(1 + offset)) })[offset:]
		got, intact := guarded[uint32](n, offset)
		want := make([]uint32, n)
		Pick(want, values, places)
		ok := PickFew(got, values, places) && slices.Equal(got, want)
		if n > 0 {
			places[rng.IntN(n)] = uint32(len(values)) << rng.IntN(28)
			ok = ok && !PickFew(got, values, places)
		}
		return ok && intact()
	})
}

func TestHighest(t *testing.T) {
	everyShape(t, func(rng *rand.Rand, n, offset int) bool {
		most := 1<<offset - 1
		x := fill(n+offset+32, func() uint8 { return uint8(rng.IntN(most + 1)) })[offset:][:n]
		got, intact := guarded[float64](4+4*rng.IntN(8), offset)
		twin := make([]float64, len(got))
		positive, twinPositive := Highest(got, x, uint8(most)), highestGo(twin, x, uint8(most))
		want := make([]float64, n+HighestLen)
		convertGo(want, x)
		slices.Sort(want)
		slices.Reverse(want)
		counted := positive == twinPositive && positive == n-bytes.Count(x, []byte{0})
		return counted && intact() && slices.Equal(got, twin) && slices.Equal(got, want[:len(got)])
	})
}

func TestWeightAbove(t *testing.T) {
	everyShape(t, func(rng *rand.Rand, n, offset int) bool {
		x := fill(n+offset, awkward(rng, false))[offset:]
		w := fill(n, rng.ExpFloat64)
		floors := [4]float64(fill(4, awkward(rng, true)))
		var got, twin [4]float64
		tied, twinTied := WeightAbove(&got, &floors, x, w), weightAboveGo(&twin, &floors, x, w)
		return tied == twinTied && tied == slices.ContainsFunc(x, func(v float64) bool { return slices.Contains(floors[:], v) }) && got == twin
	})
}

func TestNth(t *testing.T) {
	everyShape(t, func(rng *rand.Rand, n, offset int) bool {
		x := fill(n/4*4+4+offset, awkward(rng, false))[offset:]
		nth := 1 + rng.IntN(len(x))
		got := Nth(x, nth)
		return sameBits(got, nthGo(x, nth)) && got == slices.Sorted(slices.Values(x))[len(x)-nth]
	})
}

func TestChanges(t *testing.T) {
	everyShape(t, func(rng *rand.Rand, n, offset int) bool {
		var key uint64
		keys := fill(n+offset+1, func() uint64 {
			key ^= uint64(Bit(rng.IntN(1<<offset) == 0)) << rng.IntN(64)
			return key
		})[offset:]
		dst, intact := guarded[uint32](n, offset)
		var want []uint32
		for i := 1; i < len(keys); i++ {
			if keys[i] != keys[i-1] {
				want = append(want, uint32(1000+i))
			}
		}
		twin := make([]uint32, n)
		return slices.Equal(dst[:Changes(dst, keys, 1000)], want) && intact() && slices.Equal(twin[:changesGo(twin, keys, 1000)], want)
	})
}

func TestNarrowExactly(t *testing.T) {
	everyShape(t, func(rng *rand.Rand, n, offset int) bool {
		x := fill(n, func() float64 { return float64(rng.Float32()) })
		got, intact := guarded[float32](n, offset)
		exact := NarrowExactly(got, x) && slices.Equal(got, narrowed(x))
		if n > 0 {
			x[rng.IntN(n)] = []float64{0.1, 1e300, 1e-300, 1<<24 + 1}[offset%4]
		}
		return exact && NarrowExactly(got, x) == (n == 0) && intact()
	})
}
