package column

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"
)

func TestTypedColumnsAreTheirText(t *testing.T) {
	for want, c := range map[string]Column{
		"b|-|a|a":                            OfCodes([]uint32{1, 0, 0, 2}, NewDictionary([]string{"a", "b", "a"})),
		"-0.05|-|12.00|12.00":                OfDecimals([]int64{-5, 1200, 1200, 1200}, 2),
		"1969-12-31|-|1970-02-01|1970-02-01": OfTimes([]int64{-1, 31, 31, 31}, Day),
		"1969-12-31 23:59:59.5|-|1970-01-01 00:00:01|1970-01-01 00:01:00.001": OfTimes([]int64{-500, 0, 1000, 60_001}, time.Millisecond),
	} {
		c.Missing = []bool{false, true, false, false}
		s := new(Scratch)
		expect(t, c, want)
		expect(t, s.Pick(c, []uint32{3, 0, 1, 2, 3}).Slice(1, 5), want)
		plain := s.Plain(c)
		expect(t, plain, want)
		if As[string](plain)[1] != "" || c.Text(1) != "" {
			t.Errorf("%s: the missing row has text", want)
		}
	}
}

func TestDecimalsWidenAsTheirTextParses(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	digits := []int64{0, math.MinInt64, math.MaxInt64, 1<<53 + 1, 1<<53 + 3, (1<<53 + 1) * 5, (1<<53+1)*125 + 1}
	for range 2000 {
		digits = append(digits, int64(rng.Uint64())>>rng.IntN(20))
	}
	for scale := range MaxScale + 1 {
		c := OfDecimals(digits, scale)
		for i, got := range new(Scratch).Widen(c) {
			if want, _ := strconv.ParseFloat(c.Text(i), 64); got != want {
				t.Fatalf("%s became %v, not %v", c.Text(i), got, want)
			}
		}
	}
}

func TestDeriveComputesOnceForEachDictionaryAndKey(t *testing.T) {
	calls := 0
	count := func() int {
		calls++
		return calls
	}
	a := NewDictionary(nil)
	b := NewDictionary(nil)
	got := [...]int{Derive(a, "x", count), Derive(a, "y", count), Derive(b, "x", count), Derive(a, "x", count)}
	if got != [...]int{1, 2, 3, 1} || a.ID() == b.ID() {
		t.Errorf("got %v from dictionaries %d and %d", got, a.ID(), b.ID())
	}
}
