package assay_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/testrows"
	"github.com/assay-eval/assay/metric"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// cutPoints splits [from, to) into parts, some of them empty.
func cutPoints(rng *rand.Rand, from, to, most int) []int {
	points := []int{from, to}
	for range rng.IntN(most) {
		points = append(points, from+rng.IntN(to-from+1))
	}
	slices.Sort(points)
	return points
}

// fillPart adds rows [from, to) in batches: in order, or with positions, shuffled and at once.
func fillPart(t *testing.T, rng *rand.Rand, cfg assay.Config, rows testrows.Rows, from, to int) *assay.Evaluator {
	cfg.Threads = 1 + rng.IntN(4)
	ev := must(assay.New(cfg))
	points, shuffled := cutPoints(rng, from, to, 8), rng.IntN(2) == 0
	var wg sync.WaitGroup
	for i, j := range rng.Perm(len(points) - 1) {
		if shuffled {
			i = j
		}
		b := rows.Batch(rng, points[i], points[i+1])
		add := func() {
			if err := ev.Add(b); err != nil {
				t.Error(err)
			}
		}
		if shuffled {
			b.Position = assay.Position{Order: i / 3, Row: int64(1 + points[i] - points[i/3*3])}
			wg.Go(add)
		} else {
			add()
		}
		if rng.IntN(10) == 0 {
			must(ev.Report(t.Context())) // It must consume nothing.
		}
	}
	wg.Wait()
	return ev
}

func mergeInRandomTree(t *testing.T, rng *rand.Rand, parts []*assay.Evaluator) *assay.Evaluator {
	for len(parts) > 1 {
		i := rng.IntN(len(parts) - 1)
		if err := parts[i].Merge(parts[i+1]); err != nil {
			t.Fatal(err)
		}
		parts = slices.Delete(parts, i+1, i+2)
	}
	return parts[0]
}

// builtFromCounts reports whether the value must have the same bits at any split.
func builtFromCounts(spec *metric.Spec, rows testrows.Rows) bool {
	if rows.Weight != nil || spec.Label == metric.Soft && slices.ContainsFunc(rows.Label, func(y float64) bool { return y != math.Trunc(y) }) {
		return false
	}
	switch f := spec.Read.(type) {
	case metric.OverRows:
		return spec.Score == metric.NoScore && spec.Label != metric.Real
	case metric.OverBins:
		return !f.ScoreSums
	}
	return true
}

func checkSplitLaw(t *testing.T, text string, seed uint64, n int) {
	t.Helper()
	rng := rand.New(rand.NewPCG(seed, uint64(n)))
	specs := must(metric.Parse(text))
	needs, columns := specs[0].Needs, testrows.Pick(rng, 1, 1, 3)
	if len(specs) > 1 {
		needs = must(metric.Lookup(text)).Needs
	}
	rows := testrows.Awkward(rng, needs, n, columns)
	cfg := assay.Config{Metrics: []string{text}, Models: []assay.Model{{Name: "m", Columns: columns}}, Threads: 1}
	want := must(assay.Evaluate(t.Context(), cfg, rows.Batch(nil, 0, n)))

	var parts []*assay.Evaluator
	points := cutPoints(rng, 0, n, 5)
	for i := range len(points) - 1 {
		parts = append(parts, fillPart(t, rng, cfg, rows, points[i], points[i+1]))
	}
	if f, ok := specs[0].Read.(metric.OverGroups); !ok || !f.InputOrder {
		rng.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	}
	got := must(mergeInRandomTree(t, rng, parts).Report(t.Context()))

	if got.Rows != int64(n) || !slices.Equal(got.Notices, want.Notices) {
		t.Errorf("%s, seed %d: %d rows and notices %q; one pass gives %d and %q", text, seed, got.Rows, got.Notices, n, want.Notices)
	}
	for i, w := range want.Results {
		g := got.Results[i]
		same := testrows.Close(g.Value, w.Value) && g.Reason == w.Reason && len(g.Details) == len(w.Details)
		if builtFromCounts(specs[i], rows) {
			same = same && math.Float64bits(g.Value) == math.Float64bits(w.Value)
		}
		for key, detail := range w.Details {
			if v, ok := detail.(float64); ok {
				same = same && testrows.Close(g.Details[key].(float64), v)
			} else if v, ok := detail.(int64); ok {
				same = same && g.Details[key] == v
			}
		}
		if !same {
			t.Errorf("%s, seed %d, %d rows: split gives %+v, one pass %+v", text, seed, n, g, w)
		}
	}
}

// Any thread count, batch size, column type, split and merge tree gives the value of one pass.
func TestSplitLaw(t *testing.T) {
	for i, def := range metric.All() {
		t.Run(def.Usage(), func(t *testing.T) {
			t.Parallel()
			specs := testrows.Specs(def)
			for trial := range max(60, 8*len(specs)) {
				checkSplitLaw(t, specs[trial%len(specs)], uint64(1000*i+trial), []int{0, 3, 40, 40, 700, 700, 3000}[trial%7])
			}
			if !testing.Short() { // enough rows for several runs, chunks and threads
				checkSplitLaw(t, specs[0], uint64(i), 300_000)
			}
		})
	}
}

// Sharing states among metrics and models changes no value.
func TestMetricsDoNotDisturbEachOther(t *testing.T) {
	var specs []string
	for _, def := range metric.All() {
		specs = append(specs, testrows.Specs(def)...)
	}
	for seed := range uint64(4) {
		rows := testrows.Awkward(rand.New(rand.NewPCG(seed, 0)), metric.Needs{Label: metric.Binary, Score: metric.Probability}, 2000, 2)
		b := rows.Batch(nil, 0, rows.Len())
		all := must(assay.Evaluate(t.Context(), assay.Config{Metrics: specs, Models: []assay.Model{{Name: "a"}, {Name: "b"}}}, b))
		for i, got := range all.Results {
			alone := b
			alone.Pred = b.Pred[i%2:][:1]
			if want := must(assay.Evaluate(t.Context(), assay.Config{Metrics: []string{got.Metric}}, alone)).Results[0]; !testrows.Close(got.Value, want.Value) {
				t.Errorf("seed %d: %s of %s is %v among others and %v alone", seed, got.Metric, got.Model, got.Value, want.Value)
			}
		}
	}
}
