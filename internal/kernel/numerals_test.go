package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

// someCells lays out cells that are mostly from plain, with an odd one now and then.
func someCells(rng *rand.Rand, n, stride int, plain func() string) (cells []string, text []byte, bounds []uint32) {
	odd := []string{"", "-", ".", "-.", "1.", ".5", "-0", "0", "007", "1.2.3", "--1", "1-", "1e3", "\xb0", "+1", " 1",
		"9007199254740992", "9007199254740993", "9999999999999999", "12345678901234567", "-0.00000000000001"}
	text = []byte("0123.56789abcd-,")
	for range n {
		cell := plain()
		if rng.IntN(40) == 0 {
			cell = odd[rng.IntN(len(odd))]
		}
		cells = append(cells, cell)
		bounds = append(bounds, uint32(len(text)-1))
		text = append(text, cell+"\r,"[rng.IntN(2):]...)
		bounds = append(bounds, slices.Repeat([]uint32{uint32(len(text) - 1)}, stride-1)...)
	}
	return cells, text, bounds
}

func TestNumerals(t *testing.T) {
	total := 0
	everyShape(t, func(rng *rand.Rand, n, offset int) bool {
		cells, text, bounds := someCells(rng, n, 2+offset, func() string {
			return strconv.FormatFloat(rng.NormFloat64()*math.Pow10(rng.IntN(7)), 'f', rng.IntN(9), 64)
		})
		got, intact := guarded[float64](n, offset)
		twin := make([]float64, n)
		read := Numerals(got, text, bounds, 2+offset)
		total += read
		if numeralsGo(twin, text, bounds, 2+offset) != read {
			return false
		}
		for i, cell := range cells[:read] {
			want, err := strconv.ParseFloat(cell, 64)
			if err != nil || math.Float64bits(got[i]) != math.Float64bits(want) || math.Float64bits(twin[i]) != math.Float64bits(want) {
				t.Fatalf("%q is read as %v, and by the twin as %v", cell, got[i], twin[i])
			}
		}
		return intact()
	})
	if total == 0 {
		t.Error("no cell was read")
	}
}

func TestNaturals(t *testing.T) {
	total := 0
	everyShape(t, func(rng *rand.Rand, n, offset int) bool {
		cells, text, bounds := someCells(rng, n, 2+offset, func() string { return strconv.FormatInt(rng.Int64N(1e16)>>rng.IntN(54), 10) })
		got, intact := guarded[int64](n, offset)
		twin := make([]int64, n)
		read := Naturals(got, text, bounds, 2+offset)
		total += read
		for i, cell := range cells[:read] {
			if strconv.FormatInt(got[i], 10) != cell {
				t.Fatalf("%q is read as %v", cell, got[i])
			}
		}
		return read == naturalsGo(twin, text, bounds, 2+offset) && slices.Equal(got[:read], twin[:read]) && intact()
	})
	if total == 0 {
		t.Error("no cell was read")
	}
}

func TestBlanks(t *testing.T) {
	everyShape(t, func(rng *rand.Rand, n, offset int) bool {
		text := fill(n, func() byte { return " \t\n\x00!a\x80\xff"[rng.IntN(8)] })
		var want []uint32
		for i, c := range text {
			if c <= ' ' {
				want = append(want, uint32(i))
			}
		}
		got, intact := guarded[uint32](n, offset)
		twin := make([]uint32, n)
		return slices.Equal(Blanks(got, text), want) && slices.Equal(twin[:blanksGo(twin, text, 0)], want) && intact()
	})
}
