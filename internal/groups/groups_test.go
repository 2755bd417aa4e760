package groups

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/exact"
	"github.com/assay-eval/assay/internal/groupid"
	"github.com/assay-eval/assay/internal/spill"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/wire"
)

// A row is what a formula sees of one.
type row struct{ label, score, weight float64 }

// fill adds batches of every type and shape to g, and returns each group's rows in order.
func fill(g *Groups, rng *rand.Rand, w *state.Work) map[string][]row {
	want := map[string][]row{}
	distinct, stretch := 1<<rng.IntN(14), 1<<rng.IntN(5)
	var place state.Place
	for range 1 + rng.IntN(4) {
		n := 1 + rng.IntN(1<<rng.IntN(17))
		ids, label, score, weight := make([]string, n), make([]uint8, n), make([]float32, n), make([]float64, n)
		forms := []string{"%d", "-%d1", "user %d", "1%019d"}[:1+rng.IntN(4)]
		weighted := rng.IntN(2) == 0
		for i := range n {
			ids[i] = ids[max(i-1, 0)]
			if i == 0 || rng.IntN(stretch) == 0 {
				ids[i] = fmt.Sprintf(forms[rng.IntN(len(forms))], rng.IntN(distinct))
			}
			label[i] = uint8(rng.IntN(2))
			score[i] = float32(rng.IntN(1000)) / 7
			weight[i] = 1
			if weighted {
				weight[i] = float64(rng.IntN(5)) / 2
			}
			want[ids[i]] = append(want[ids[i]], row{float64(label[i]), float64(score[i]), weight[i]})
		}
		w.Scratch.Reset()
		in := state.Input{Len: n, Label: column.Of(label), Scores: []column.Column{column.Of(score)}, Place: place, GivenLen: int64(n)}
		in.IDs = groupid.New(column.Of(ids), &w.Scratch)
		if weighted {
			in.Weight = weight
		}
		g.Add(&in, w)
		place.Row += int64(n)
	}
	g.Flush(w)
	return want
}

func checkGroups(t *testing.T, g *Groups, resources state.Resources, want map[string][]row) {
	t.Helper()
	var mu sync.Mutex
	got := map[string][]row{}
	visits := 0
	err := g.Walk(t.Context(), resources, Visit{Depth: []int{1}, Group: func(_, _ int, group *Group) {
		var rows []row
		group.Parts(func(part *Group) {
			for i, y := range part.Label {
				rows = append(rows, row{y, part.Score[i], state.WeightAt(part.Weight, i)})
			}
		})
		mu.Lock()
		defer mu.Unlock()
		got[group.ID()] = rows
		visits++
	}})
	if err != nil || visits != len(want) || !maps.EqualFunc(got, want, slices.Equal) {
		t.Fatalf("%d visits for %d groups, or their rows differ; error %v", visits, len(want), err)
	}
}

func TestEachGroupComesOnceWithItsRowsInOrder(t *testing.T) {
	for trial := range uint64(60) {
		t.Run(fmt.Sprint(trial), func(t *testing.T) {
			resources := state.Resources{Threads: 1 + int(trial%3)}
			if trial%2 == 1 {
				resources.Store = spill.New(1<<14, t.TempDir())
			}
			g := New(1, true, 0)
			want := fill(g, rand.New(rand.NewPCG(trial, 0)), &state.Work{Store: resources.Store})
			checkGroups(t, g, resources, want)
			checkGroups(t, savedAndLoaded(t, g, resources), resources, want)
		})
	}
}

func savedAndLoaded(t *testing.T, g *Groups, resources state.Resources) *Groups {
	t.Helper()
	var file bytes.Buffer
	w := wire.NewWriter(&file, wire.Piece)
	w.Threads = resources.Threads
	g.Save(w)
	_, saveErr := w.Close()
	r := wire.NewReader(&file, wire.Piece)
	r.Threads = resources.Threads
	loaded := New(1, true, 0)
	loaded.Load(r, &state.Work{Store: resources.Store})
	if err := errors.Join(saveErr, r.Close()); err != nil {
		t.Fatal(err)
	}
	return loaded
}

func TestTotalsAreRecalledOnlyForTheSameRowsAndFormulas(t *testing.T) {
	var w state.Work
	g, formulas := New(1, true, 0), new(int)
	merged := func() *Groups {
		all := New(1, true, 0)
		all.Merge(g, 0, &w)
		return all
	}
	fill(g, rand.New(rand.NewPCG(1, 0)), &w)
	merged().Remember(formulas, make([]exact.Sum, 3))
	if len(merged().Recall(formulas)) != 3 || merged().Recall(new(int)) != nil {
		t.Error("the totals are lost, or given for other formulas")
	}
	fill(g, rand.New(rand.NewPCG(2, 0)), &w)
	if merged().Recall(formulas) != nil {
		t.Error("the totals are given for more rows")
	}
}
