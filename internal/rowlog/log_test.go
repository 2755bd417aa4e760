package rowlog_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strconv"
	"testing"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/rowlog"
	"github.com/assay-eval/assay/internal/spill"
	"github.com/assay-eval/assay/internal/state"
)

// lines returns each row of an input as text.
func lines(in *state.Input) (all []string) {
	for i := range in.Len {
		line := fmt.Sprint(in.Scores[1].Float(i), state.WeightAt(in.Weight, i), in.IDs.Keys[i], string(in.IDs.Tag(i)))
		all = append(all, line+fmt.Sprint(in.Labels[1].Float(i), in.Labels[1].IsMissing(i)))
	}
	return all
}

func randomInput(rng *rand.Rand, n int) *state.Input {
	scores := make([]float32, n)
	weights := make([]float64, n)
	ids := make([]string, n)
	labels := make([]uint8, n)
	missing := make([]bool, n)
	prefix := []string{"", "user "}[rng.IntN(2)]
	for i := range n {
		scores[i] = rng.Float32()
		weights[i] = float64(rng.IntN(4))
		ids[i] = prefix + strconv.Itoa(rng.IntN(1000))
		labels[i] = uint8(rng.IntN(2))
		missing[i] = rng.IntN(3) == 0
	}
	label := column.Of(labels)
	in := &state.Input{Len: n, GivenLen: int64(n), Label: label, Labels: []column.Column{label, label}, Scores: []column.Column{{}, column.Of(scores)}}
	in.IDs = groupid.New(column.Of(ids), new(column.Scratch))
	if rng.IntN(2) == 0 {
		in.Weight = weights
		in.Labels[1].Missing = missing
	}
	return in
}

func TestEachSliceGetsItsRowsInInputOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, store := range []*spill.Store{nil, spill.New(1, t.TempDir())} {
		work := &state.Work{Store: store}
		logs := []*rowlog.Log{rowlog.New([]int{1}, true), rowlog.New([]int{1}, true)}
		want := map[int][]string{}
		var place state.Place
		for _, n := range []int{1, 40_000, 3, 500, 500, 500, 500, 20_000, 9} {
			in := randomInput(rng, n)
			in.Place = place
			place.Row += int64(n)
			slices := []uint32{3, 5000}[rng.IntN(2)]
			var codes []uint32
			for _, line := range lines(in) {
				code := rng.Uint32N(slices)
				codes = append(codes, code)
				want[int(code)] = append(want[int(code)], line)
			}
			logs[rng.IntN(2)].Add(in, codes, work)
		}
		logs[0].Merge(logs[1], 0, work)

		got := map[int][]string{}
		sorted := logs[0].Sort(work)
		var reader rowlog.Reader
		for cell := range rowlog.Cells {
			err := reader.Read(t.Context(), sorted, cell, func(code int, in *state.Input) { got[code] = append(got[code], lines(in)...) })
			if err != nil {
				t.Fatal(err)
			}
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("with the store %v, the rows differ", store)
		}
	}
}
