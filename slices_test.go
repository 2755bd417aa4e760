package assay_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/testrows"
	"github.com/assay-eval/assay/metric"
)

// A row's slice is found by its code, so these have more slices than a run has cells.
func TestManySlicesGiveWhatEachGivesAlone(t *testing.T) {
	const n, sites = 80_000, 700
	for seed, spec := range []string{"auc", "ndcg@3:ties=input", "gauc", "logloss", "r2", "f1", "auc:bins=50", "auc:multi=ovr", "rankauc"} {
		rng := rand.New(rand.NewPCG(uint64(seed), 11))
		rows := trial(rng, spec, n)
		rows.Site = nil
		alone := rows.Config(spec)
		for range n {
			rows.Site = append(rows.Site, strconv.Itoa(int(sites*rng.Float64()*rng.Float64())))
		}
		cfg := rows.Config(spec)
		if seed%2 == 0 {
			cfg.Memory = &assay.Memory{Bytes: 1 << 20}
		}
		ev := fillPart(t, rng, cfg, rows, 0, n/2)
		if seed%3 == 1 {
			ev = must(assay.Load(saved(ev)))
		}
		must(0, ev.Add(rows.Batch(rng, n/2, n)))
		results := must(ev.Report(t.Context())).Results[1:]

		all := rows.Batch(nil, 0, n)
		for i := 0; i < len(results); i += 37 {
			got := results[i]
			all.Keep = all.Keep[:0]
			for _, site := range rows.Site {
				all.Keep = append(all.Keep, site == got.Slice["site"])
			}
			want := must(assay.Evaluate(t.Context(), alone, all)).Results[0]
			if got.Rows != want.Rows || !testrows.Close(got.Value, want.Value) {
				t.Fatalf("%s: got %+v, want %+v", spec, got, want)
			}
		}
	}
}

func slicedIDs(from, to int) assay.Batch {
	var ids []int
	for id := from; id < to; id++ {
		ids = append(ids, id)
	}
	return assay.Batch{Columns: []assay.Column{assay.Col(ids).Named("id")}}
}

func TestOnlySlicesWithRowsCountAgainstTheLimit(t *testing.T) {
	cfg := assay.Config{Metrics: []string{"count"}, By: []string{"id"}, Memory: &assay.Memory{Bytes: 1 << 20}}
	ev := must(assay.New(cfg))
	must(0, ev.Add(slicedIDs(0, 10)))
	var refusal *assay.InputError
	if err := ev.Add(slicedIDs(10, 200_000)); !errors.As(err, &refusal) {
		t.Fatalf("got %v", err)
	}
	wantError(t, refusal, "give --memory")
	room := int(refusal.Row) - 1

	must(0, ev.Check(slicedIDs(-room, 0)))
	must(0, ev.Add(slicedIDs(1e6, 1e6+room)))
	wantError(t, ev.Add(slicedIDs(9, 11)), "row 2: ")
	results := must(ev.Report(t.Context())).Results
	if last := results[len(results)-1]; len(results) != 11+room || last.Slice["id"] != strconv.Itoa(1e6+room-1) {
		t.Errorf("got %d results, up to %v", len(results), last)
	}

	other := must(assay.New(cfg))
	must(0, other.Add(slicedIDs(9, 11)))
	wantError(t, ev.Merge(other), "slicing gives more")
	must(0, must(assay.New(cfg)).Merge(ev))
}

func TestASlicedStreamOfBoundedStatesStaysBounded(t *testing.T) {
	ev := must(assay.New(assay.Config{Metrics: []string{"f1"}, By: []string{"id"}}))
	b := batch(assay.Col(make([]int8, 50_000)), assay.Col(make([]float64, 50_000)))
	b.Columns = []assay.Column{assay.Col(slices.Repeat([]int{1, 2}, 25_000)).Named("id")}
	heap := func(batches int) int64 {
		for range batches {
			must(0, ev.Add(b))
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heap(10)
	grown := heap(200) - before // Kept, the rows would take 90 MB.
	if rows := must(ev.Report(t.Context())).Results[1].Rows; grown > 40<<20 || rows != 210*25_000 {
		t.Errorf("grew by %d bytes, for %d rows", grown, rows)
	}
}

// Such a window keeps its pair counts up to date, for each slice too, once it has been read often.
func TestAGrowingWindowGivesWhatItsRowsGiveAtOnce(t *testing.T) {
	const n, step = 30_000, 250
	for seed := range uint64(6) {
		rng := rand.New(rand.NewPCG(seed, 12))
		rows := testrows.Awkward(rng, metric.Needs{Label: metric.Soft, Score: metric.Ordered}, n, 1)
		for range n {
			rows.Site = append(rows.Site, testrows.Pick(rng, "web", "app"))
		}
		cfg := rows.Config("auc")
		cfg.Window = &assay.Window{}
		ev := must(assay.New(cfg))
		for to := step; to <= n; to += step {
			must(0, ev.Add(rows.Batch(rng, to-step, to)))
			got := must(ev.Report(t.Context()))
			if to%10_000 == 0 {
				want := must(assay.Evaluate(t.Context(), rows.Config("auc"), rows.Batch(nil, 0, to)))
				testrows.CompareReports(t, fmt.Sprint("seed ", seed), got, want, rows)
			}
		}
	}
}
