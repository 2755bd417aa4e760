package segment

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/assay-eval/assay/filter"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/plan"
)

func TestRoundest(t *testing.T) {
	for _, tc := range [][3]float64{{3, 4, 4}, {48.7, 51.2, 50}, {0.29, 0.3, 0.3}, {-0.2, 0.1, 0}, {-7.3, -6.6, -7}, {10, 100, 100}, {1.21e-9, 1.26e-9, 1.25e-9}} {
		if got := roundest(tc[0], tc[1], false); got != tc[2] {
			t.Errorf("%v: got %v", tc, got)
		}
	}
}

// Whatever the column, a condition's filter keeps just the rows that have its codes.
func TestFiltersAgreeWithCodes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	const n = 3000
	floats, narrow, ids, ticks, texts, missing := make([]float64, n), make([]float32, n), make([]int64, n), make([]int64, n), make([]string, n), make([]bool, n)
	rows := make([]uint32, n)
	for i := range n {
		floats[i], narrow[i], ids[i] = max(rng.NormFloat64(), 0), float32(rng.IntN(9))/10, 1<<60+int64(rng.IntN(5))
		ticks[i], texts[i] = 1_780_000_000+int64(rng.IntN(1e6)), []string{"it's", "", "NaN", "007", "a b"}[rng.IntN(5)]
		missing[i], rows[i] = i%10 == 0, uint32(i)
	}
	var s column.Scratch
	for _, c := range []column.Column{
		column.Of(floats), column.Of(narrow), column.Of(ids), column.Of(texts), column.Of(missing),
		column.OfTimes(ticks, time.Second), s.Plain(column.OfTimes(ticks, time.Second)), column.OfDecimals(ticks, 2),
	} {
		c.Missing = missing
		var survey Survey
		survey.Add(c, rows)
		for _, f := range survey.Facets("not", 0, n, false) {
			f.Code(0, c, &s)
			for code := 1; code < f.size(); code += f.size()/20 + 1 {
				segment := Segment{{f, code, code + 1}}
				parsed, err := filter.Parse(segment.String())
				said := make([]uint8, n)
				if err != nil || parsed.Test([]column.Column{c}, said, &s) != nil {
					t.Fatalf("%s is refused: %v", segment, err)
				}
				kept := slices.DeleteFunc(slices.Clone(rows), func(row uint32) bool { return said[row] != plan.Yes })
				if !slices.Equal(kept, segment.rows()) {
					t.Errorf("%s keeps %d rows, and its codes %d", segment, len(kept), len(segment.rows()))
				}
			}
		}
	}
}

func TestAParentReplacesItsChildOnlyForAFairPartOfTheLoss(t *testing.T) {
	child := Candidate{Rows: Set{0b0011}, loss: 9}
	for loss, want := range map[float64]uint64{1: 0b0011, 5: 0b1111} {
		if got := admit([]Candidate{child}, Candidate{Rows: Set{0b1111}, loss: loss}); len(got) != 1 || got[0].Rows[0] != want {
			t.Errorf("with a further loss of %v: got %v", loss, got)
		}
	}
}
