package pergroup_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/pergroup"
	"github.com/assay-eval/assay/internal/spill"
)

func TestRowsComeJoinedAndInOrder(t *testing.T) {
	forms := []string{"%d", "-%d", "%d.0", "9007199254740%d", "user-%d", "a\x00\x00%d", strings.Repeat("long ", 30) + "%d", "%.0d"}
	for trial := range uint64(24) {
		rng := rand.New(rand.NewPCG(trial, 0))
		var store *spill.Store
		if trial%2 == 1 {
			store = spill.New(1<<18, t.TempDir())
		}
		table := pergroup.New(make([]pergroup.Column, 3), store, 1+rng.IntN(2))
		want := map[string][3]float64{}
		for _, columns := range [][]int{{2, 0}, {1}} {
			workers := []*pergroup.Part{table.Part(columns, 0), table.Part(columns, 1<<30)}
			for range rng.IntN(1 << (trial * 2 / 3)) {
				id := fmt.Sprintf(forms[rng.IntN(len(forms))], rng.IntN(5000))
				row := want[id]
				if row[columns[0]] != 0 {
					continue
				}
				var values []float64
				for _, c := range columns {
					row[c] = 1 + rng.Float64()
					values = append(values, row[c])
				}
				want[id] = row
				workers[rng.IntN(2)].Add([]byte(id), values)
			}
			workers[0].Flush()
			workers[1].Flush()
		}
		ids, got := readAll(t, table)
		if !slices.Equal(ids, slices.SortedFunc(maps.Keys(want), numbersFirst)) || !maps.Equal(got, want) {
			t.Fatalf("trial %d: %d rows for %d, or their order or values differ", trial, len(ids), len(want))
		}
	}
}

func numbersFirst(a, b string) int {
	rank := func(id string) float64 {
		v, err := strconv.ParseFloat(id, 64)
		if err != nil {
			return math.Inf(1)
		}
		return v
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), strings.Compare(a, b))
}

// readAll gives 0 for a missing value.
func readAll(t *testing.T, table *pergroup.Table) (ids []string, rows map[string][3]float64) {
	rows = map[string][3]float64{}
	err := table.Read(t.Context(), func(b pergroup.Block) error {
		ids = append(ids, b.IDs...)
		for i, id := range b.IDs {
			var row [3]float64
			for c, values := range b.Values {
				if !math.IsNaN(values[i]) {
					row[c] = values[i]
				}
			}
			rows[id] = row
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return ids, rows
}
