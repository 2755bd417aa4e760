package assay_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/compare"
	"github.com/assay-eval/assay/internal/testrows"
	"github.com/assay-eval/assay/metric"
)

// blockTrial draws rows with many groups. Weights that span 18 orders would leave a shift no digits.
func blockTrial(rng *rand.Rand, text string, n int) (testrows.Rows, assay.Config) {
	rows := trial(rng, text, n)
	for i := range rows.Group {
		rows.Group[i] = testrows.Pick(rng, rows.Group[i], fmt.Sprint(rng.IntN(60)), fmt.Sprint("u", rng.IntN(60)))
	}
	for i := range rows.Weight {
		rows.Weight[i] = testrows.Pick(rng, 0, 0.5, 1, 3)
		if must(metric.Lookup(text)).Exposure {
			rows.Weight[i] += 0.25
		}
	}
	cfg := rows.Config(text)
	cfg.Blocks = true
	return rows, cfg
}

func intervalsOf(t *testing.T, ev *assay.Evaluator) *assay.Report {
	return must(compare.Intervals(t.Context(), ev, compare.Options{}))
}

func inOnePass(t *testing.T, cfg assay.Config, rows testrows.Rows, from, to int) *assay.Report {
	cfg.Window = nil
	cfg.Memory = nil
	ev := must(assay.New(cfg))
	must(0, ev.Add(rows.Batch(nil, from, to)))
	return intervalsOf(t, ev)
}

func sameIntervals(t *testing.T, what string, got, want *assay.Report) {
	t.Helper()
	if len(got.Results) != len(want.Results) {
		t.Fatalf("%s: %d results, want %d", what, len(got.Results), len(want.Results))
	}
	for i, w := range want.Results {
		g := got.Results[i]
		for _, key := range []string{"ci_low", "ci_high"} {
			a, has := g.Details[key].(float64)
			b, wanted := w.Details[key].(float64)
			if !testrows.Close(g.Value, w.Value) || has != wanted || math.Abs(a-b) > 1e-6*max(1, math.Abs(b)) {
				t.Fatalf("%s: got %+v, want %+v", what, g, w)
			}
		}
	}
}

func eachSpec(t *testing.T, trials int, check func(t *testing.T, rng *rand.Rand, text string, seed int)) {
	for i, def := range metric.All() {
		t.Run(def.Usage(), func(t *testing.T) {
			t.Parallel()
			specs := testrows.Specs(def)
			for seed := range max(trials, len(specs)) {
				check(t, rand.New(rand.NewPCG(uint64(i), uint64(seed))), specs[seed%len(specs)], seed)
			}
		})
	}
}

// Blocks change no value, and give the interval of one pass after any split, cap, saving and merging.
func TestBlocksMerge(t *testing.T) {
	eachSpec(t, 6, func(t *testing.T, rng *rand.Rand, text string, _ int) {
		checkBlocksMerge(t, rng, text, testrows.Pick(rng, 0, 3, 700, 700, 3000))
	})
	if testing.Short() {
		return
	}
	for seed, text := range []string{"auc", "auc", "auc", "ap", "ap", "auc:multi=ovr", "gauc", "logloss", "ece", "f1"} { // runs, stretches and threads
		checkBlocksMerge(t, rand.New(rand.NewPCG(7, uint64(seed))), text, 300_000)
	}
}

func checkBlocksMerge(t *testing.T, rng *rand.Rand, text string, n int) {
	rows, cfg := blockTrial(rng, text, n)
	want := inOnePass(t, cfg, rows, 0, n)
	if _, byClass := must(metric.Parse(text))[0].Read.(metric.OverClassPairs); !byClass {
		cfg.Memory = smallCap(rng, text, n)
	}
	var parts []*assay.Evaluator
	for points := cutPoints(rng, 0, n, 5); len(points) > 1; points = points[1:] {
		parts = append(parts, fillPart(t, rng, cfg, rows, points[0], points[1]))
	}
	all := mergeInRandomTree(t, rng, parts)
	sameIntervals(t, text, intervalsOf(t, all), want)
	plain := must(assay.Evaluate(t.Context(), rows.Config(text), rows.Batch(nil, 0, n)))
	testrows.CompareReports(t, text, must(all.Report(t.Context())), plain, rows)
}

func TestBlocksScatter(t *testing.T) {
	eachSpec(t, 3, func(t *testing.T, rng *rand.Rand, text string, _ int) {
		rows, cfg := blockTrial(rng, text, testrows.Pick(rng, 3, 700, 700))
		var bounds []float64
		for range rng.IntN(6) {
			bounds = append(bounds, rows.Scores[0][rng.IntN(rows.Len())])
		}
		slices.Sort(bounds)
		var workers []*assay.Evaluator
		for points := cutPoints(rng, 0, rows.Len(), 5); len(points) > 1; points = points[1:] {
			workers = append(workers, fillPart(t, rng, cfg, rows, points[0], points[1]))
		}
		driver, _ := shuffle(t, workers, bounds, 1+rng.IntN(3))
		gathered := must(driver.Evaluator(t.Context()))
		sameIntervals(t, text, intervalsOf(t, gathered), inOnePass(t, cfg, rows, 0, rows.Len()))
		if gathered.Add(rows.Batch(nil, 0, 1)) == nil || gathered.Merge(workers[0]) == nil || workers[0].Merge(gathered) == nil {
			t.Error("gathered rows take more, or give theirs away")
		}
	})
}

func TestBlocksInAWindow(t *testing.T) {
	const stepLen, steps = 150, 7
	eachSpec(t, 2, func(t *testing.T, rng *rand.Rand, text string, _ int) {
		rows, cfg := blockTrial(rng, text, stepLen*steps)
		size := testrows.Pick(rng, 0, 2, 3)
		cfg.Window = &assay.Window{Steps: size}
		ev := must(assay.New(cfg))
		for step := 1; step <= steps; step++ {
			must(0, ev.Add(rows.Batch(rng, (step-1)*stepLen, step*stepLen)))
			if step == 4 {
				ev = perhapsReloaded(rng, ev)
			}
			first := 0
			if size > 0 {
				first = max(step-size, 0)
			}
			if step >= steps-2 {
				sameIntervals(t, fmt.Sprint(text, " at step ", step), intervalsOf(t, ev), inOnePass(t, cfg, rows, first*stepLen, step*stepLen))
			}
		}
	})
}
