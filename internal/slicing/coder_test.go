package slicing_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/assay-eval/assay/internal/column"
	e "github.com/assay-eval/assay/internal/enginetest"
	"github.com/assay-eval/assay/internal/slicing"
)

// randomColumn returns a few hundred values in any of the forms that a column has.
func randomColumn(rng *rand.Rand, n int) column.Column {
	ints := make([]int64, n)
	codes := make([]uint32, n)
	floats := make([]float32, n)
	texts := make([]string, n)
	missing := make([]bool, n)
	scale := []int64{1, 997, 40_000_003}[rng.IntN(3)]
	for i := range n {
		ints[i] = (rng.Int64N(200) - 50) * scale
		codes[i] = rng.Uint32N(uint32(n))
		floats[i] = []float32{float32(ints[i]) / 4, float32(math.NaN())}[rng.IntN(9)/8]
		texts[i] = strconv.FormatInt(ints[i], 10)
		missing[i] = rng.IntN(9) == 0
	}
	c := []column.Column{
		column.Of(ints), column.Of(floats), column.Of(texts), column.OfCodes(codes, column.NewDictionary(texts)),
		column.OfDecimals(ints, rng.IntN(2)), column.OfTimes(ints, time.Millisecond), column.OfTimes(ints, time.Second),
	}[rng.IntN(7)]
	if rng.IntN(2) == 0 {
		c.Missing = missing
	}
	return c
}

// A coder that has met other rows and forms names each row as a new one names it alone, from its text.
func TestACoderRemembersRightly(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, entry := range []string{"a", "a:hour", "a:week", "a:buckets=-1/0/7/1e6", "a,b:day,c"} {
		by, err := slicing.Parse([]string{entry})
		e.Must(t, err)
		index := slicing.NewIndex(by, slicing.MaxSlices)
		coder := by.NewCoder(0, index)
		for range 25 {
			const n = 100
			var s column.Scratch
			columns := map[string]column.Column{"a": randomColumn(rng, n), "b": randomColumn(rng, n), "c": randomColumn(rng, n)}
			codes, bad := coder.Codes(n, func(name string) column.Column { return columns[name] }, &s)
			for row := range n {
				alone := slicing.NewIndex(by, 1)
				_, badAlone := by.NewCoder(0, alone).Codes(1, func(name string) column.Column { return s.Plain(columns[name].Slice(row, row+1)) }, &s)
				if (badAlone != nil) != (bad != nil && bad.Row == row) {
					t.Fatalf("%s, row %d: got %v, and alone %v", entry, row, bad, badAlone)
				}
				if badAlone != nil {
					break
				}
				if bad == nil && index.Keys(0)[codes[row]] != alone.Keys(0)[0] {
					t.Fatalf("%s, row %d: got %s, and alone %s", entry, row, index.Keys(0)[codes[row]], alone.Keys(0)[0])
				}
			}
		}
	}
}

func TestSlicesAreRankedFacetByFacet(t *testing.T) {
	by, err := slicing.Parse([]string{"a,b:buckets=5/10", "c"})
	e.Must(t, err)
	want := []string{`0"1""<5"`, `0"1""[5,10)"`, `0"1"">=10"`, `0"1"""`, `0"1.0""<5"`, `0"10""<5"`, `0"""<5"`, `0"x""<5"`, `1"-1"`, `1"2"`}
	order := rand.New(rand.NewPCG(1, 2)).Perm(len(want))
	_, ranks := by.Ranked(len(want), func(i int) string { return want[order[i]] })
	e.Expect(t, ranks, order)
}
