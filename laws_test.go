package assay_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/adjacency"
	"github.com/assay-eval/assay/internal/inner"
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

func saved(ev io.WriterTo) *bytes.Buffer {
	var file bytes.Buffer
	if n := must(ev.WriteTo(&file)); n != int64(file.Len()) {
		panic("WriteTo miscounts")
	}
	return &file
}

func perhapsReloaded(rng *rand.Rand, ev *assay.Evaluator) *assay.Evaluator {
	if rng.IntN(3) == 0 {
		return ev
	}
	return must(ev.Restore(saved(ev)))
}

// smallCap returns a cap that makes n rows spill, and a large group or range stream. It
// leaves room for a whole group if the metric cannot do without.
func smallCap(rng *rand.Rand, spec string, n int) *assay.Memory {
	f, ok := must(metric.Parse(spec))[0].Read.(metric.OverGroups)
	if ok && !f.Streams {
		if n > 10_000 {
			return nil
		}
		return &assay.Memory{Bytes: int64(28*n + 1)}
	}
	return &assay.Memory{Bytes: int64(1 + n/4 + rng.IntN(4*n+1))}
}

func mergeInRandomTree(t *testing.T, rng *rand.Rand, parts []*assay.Evaluator) *assay.Evaluator {
	for len(parts) > 1 {
		i := rng.IntN(len(parts) - 1)
		parts[i], parts[i+1] = perhapsReloaded(rng, parts[i]), perhapsReloaded(rng, parts[i+1])
		if err := parts[i].Merge(parts[i+1]); err != nil {
			t.Fatal(err)
		}
		parts = slices.Delete(parts, i+1, i+2)
	}
	return parts[0]
}

// trial draws rows for a spec, perhaps with a score per class or with slices.
func trial(rng *rand.Rand, text string, n int) testrows.Rows {
	specs := must(metric.Parse(text))
	needs := specs[0].Needs
	if len(specs) > 1 {
		needs = must(metric.Lookup(text)).Needs
	}
	rows := testrows.Awkward(rng, needs, n, testrows.Pick(rng, 1, 3))
	if rng.IntN(4) == 0 {
		rows.Site = make([]string, n)
		for i := range rows.Site {
			rows.Site[i] = testrows.Pick(rng, "web", "app", "7", "web", fmt.Sprint(i/max(n/4, 1)))
		}
	}
	return rows
}

func checkSplitLaw(t *testing.T, text string, seed uint64, n int) {
	t.Helper()
	rng := rand.New(rand.NewPCG(seed, uint64(n)))
	rows := trial(rng, text, n)
	cfg := rows.Config(text)
	cfg.Threads = 1
	want := must(assay.Evaluate(t.Context(), cfg, rows.Batch(nil, 0, n)))

	if rng.IntN(3) > 0 {
		cfg.Memory = smallCap(rng, text, n)
	}
	var parts []*assay.Evaluator
	points := cutPoints(rng, 0, n, 5)
	for i := range len(points) - 1 {
		parts = append(parts, fillPart(t, rng, cfg, rows, points[i], points[i+1]))
	}
	f, ok := must(metric.Parse(text))[0].Read.(metric.OverGroups)
	if !ok || !f.InputOrder {
		rng.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	}
	testrows.CompareReports(t, fmt.Sprintf("%s, seed %d, %d rows", text, seed, n), must(mergeInRandomTree(t, rng, parts).Report(t.Context())), want, rows)
}

// Any thread count, batch size, column type, split, memory cap and merge tree, through saved files, gives the value of one pass.
func TestSplitLaw(t *testing.T) {
	for i, def := range metric.All() {
		t.Run(def.Usage(), func(t *testing.T) {
			t.Parallel()
			specs := testrows.Specs(def)
			for trial := range max(50, 8*len(specs)) {
				checkSplitLaw(t, specs[trial%len(specs)], uint64(1000*i+trial), []int{0, 3, 40, 40, 700, 700, 3000}[trial%7])
			}
			if !testing.Short() { // enough rows for several runs, chunks and threads
				checkSplitLaw(t, specs[0], uint64(i), 150_000)
			}
		})
	}
}

// Sharing states among metrics and models changes no value.
func TestMetricsDoNotDisturbEachOther(t *testing.T) {
	for seed := range uint64(4) {
		rows := testrows.Awkward(rand.New(rand.NewPCG(seed, 0)), metric.Needs{Label: metric.Binary, Score: metric.Probability, Bounded: true, Popularity: true, Items: true}, 2000, 2)
		for _, scores := range rows.Scores {
			for i := range scores {
				scores[i] = max(scores[i], 1e-9) // a hazard ratio too
			}
		}
		b := rows.Batch(nil, 0, rows.Len())
		cfg := rows.Config(specsOfBinaryRows()...)
		cfg.Models = []assay.Model{{Name: "a"}, {Name: "b"}}
		for i, got := range must(assay.Evaluate(t.Context(), cfg, b)).Results {
			alone := b
			alone.Pred = b.Pred[i%2:][:1]
			want := must(assay.Evaluate(t.Context(), assay.Config{Metrics: []string{got.Metric}, LabelUpper: cfg.LabelUpper, Popularity: cfg.Popularity, Item: cfg.Item}, alone)).Results[0]
			if !testrows.Close(got.Value, want.Value) {
				t.Errorf("seed %d: %s of %s is %v among others and %v alone", seed, got.Metric, got.Model, got.Value, want.Value)
			}
		}
	}
}

// specsOfBinaryRows returns all that take one label of 0 or 1, and any weight.
func specsOfBinaryRows() (specs []string) {
	for _, def := range metric.All() {
		for _, text := range testrows.Specs(def) {
			spec := must(metric.Parse(text))[0]
			if !spec.OnlyMultiLabel && !spec.Exposure && spec.LabelFloor.Least() <= 0 {
				specs = append(specs, text)
			}
		}
	}
	return specs
}

// A window gives what one pass over its rows gives, also after merging with another step by step.
func TestWindowLaw(t *testing.T) {
	eachSpec(t, 10, func(t *testing.T, rng *rand.Rand, spec string, seed int) {
		checkWindowLaw(t, rng, spec, seed%5)
	})
}

func aboutValues(r *assay.Report) (notices []string) {
	for _, res := range r.Results {
		notices = append(notices, res.Notices...)
	}
	return notices
}

func checkWindowLaw(t *testing.T, rng *rand.Rand, spec string, size int) {
	rows := trial(rng, spec, 300)
	cfg := rows.Config(spec)
	windowed := cfg
	windowed.Window = &assay.Window{Steps: size}
	if rng.IntN(2) == 0 {
		windowed.Memory = smallCap(rng, spec, rows.Len())
	}
	ours, theirs := must(assay.New(windowed)), must(assay.New(windowed))
	points := cutPoints(rng, 0, rows.Len(), 20)
	mergeAt := rng.IntN(len(points) - 1)
	for step := range len(points) - 1 {
		from, to := points[step], points[step+1]
		middle := from + rng.IntN(to-from+1)
		var err error
		if step <= mergeAt {
			err = errors.Join(ours.Add(rows.Batch(rng, from, middle)), theirs.Add(rows.Batch(rng, middle, to)))
		} else {
			err = errors.Join(ours.Extend(rows.Batch(rng, from, middle)), ours.Add(rows.Batch(rng, middle, to)))
		}
		if step == mergeAt && err == nil {
			ours = perhapsReloaded(rng, ours)
			err = ours.Merge(perhapsReloaded(rng, theirs))
		}
		if err != nil {
			t.Fatal(err)
		}
		if step < mergeAt {
			continue
		}
		first := 0
		if size > 0 {
			first = points[max(step+1-size, 0)]
		}
		got := must(ours.Report(t.Context()))
		want := must(assay.Evaluate(t.Context(), cfg, rows.Batch(nil, first, to)))
		if first > 0 { // What the columns seem to mean is judged from all rows since the start.
			got.Notices, want.Notices = aboutValues(got), aboutValues(want)
		}
		testrows.CompareReports(t, fmt.Sprintf("%s, window of %d, step %d", spec, size, step), got, want, rows)
		if *got.Results[0].Step != int64(step) {
			t.Errorf("step %d is numbered %d", step, *got.Results[0].Step)
		}
	}
}

// A slice gives what its rows give alone.
func TestSliceLaw(t *testing.T) {
	for i, def := range metric.All() {
		rng, spec := rand.New(rand.NewPCG(uint64(i), 7)), testrows.Specs(def)[0]
		rows := trial(rng, spec, 500)
		rows.Site = nil
		alone := rows.Config(spec)
		for range rows.Len() {
			rows.Site = append(rows.Site, testrows.Pick(rng, "10", "9", "web"))
		}
		b := rows.Batch(nil, 0, rows.Len())
		results := must(assay.Evaluate(t.Context(), rows.Config(spec), b)).Results
		for n, site := range []string{"9", "10", "web"} {
			b.Keep = nil
			for _, s := range rows.Site {
				b.Keep = append(b.Keep, s == site)
			}
			for j, want := range must(assay.Evaluate(t.Context(), alone, b)).Results {
				got := results[(n+1)*len(results)/4+j]
				if got.Slice["site"] != site || got.Rows != want.Rows || !testrows.Close(got.Value, want.Value) {
					t.Errorf("%s: slice %s is %+v, want %+v", spec, site, got, want)
				}
			}
		}
	}
}

// Sealing adjacent groups changes no value, also through a saved file.
func TestSealLaw(t *testing.T) {
	for i, def := range metric.All() {
		for seed, spec := range testrows.Specs(def) {
			if _, ok := must(metric.Parse(spec))[0].Read.(metric.OverGroups); !ok {
				continue
			}
			rng := rand.New(rand.NewPCG(uint64(i), uint64(seed)))
			rows := trial(rng, spec, 900)
			slices.Sort(rows.Group)
			cfg := rows.Config(spec)
			want := must(assay.Evaluate(t.Context(), cfg, rows.Batch(nil, 0, rows.Len())))
			cfg.AdjacentGroups = true
			testrows.CompareReports(t, spec, must(perhapsReloaded(rng, fillPart(t, rng, cfg, rows, 0, rows.Len())).Report(t.Context())), want, rows)
		}
	}
}

// A guess that groups are adjacent changes no value, whether it is right or not.
func TestGuessLaw(t *testing.T) {
	const n = 150_000
	rng := rand.New(rand.NewPCG(1, 1))
	label, score, query := make([]int8, n), make([]float32, n), make([]int, n)
	for i := range n {
		label[i], score[i], query[i] = int8(rng.IntN(2)), float32(rng.IntN(50)), i/30*7919%10007
	}
	b := assay.Batch{Label: assay.Col(label), Pred: []assay.Column{assay.Col(score)}, Group: assay.Col(query)}
	cfg := assay.Config{Metrics: []string{"ndcg@5,gauc,pnpair"}}
	for i, stray := range []int{-1, n - 1, 70_000, 100, -1, n - 1} { // the row that joins an earlier group
		if i == 4 {
			cfg.Memory = &assay.Memory{Bytes: 2 << 20} // room for about half of the ids
		}
		own := query[max(stray, 0)]
		if stray >= 0 {
			query[stray] = query[45]
		}
		plain := must(assay.New(cfg))
		must(0, plain.Add(b))
		testrows.CompareReports(t, fmt.Sprint("stray row ", stray), must(assay.Evaluate(t.Context(), cfg, b)), must(plain.Report(t.Context())), testrows.Rows{})
		guessing := must(assay.New(assay.Config{Metrics: cfg.Metrics, Memory: cfg.Memory}))
		must(0, inner.Of(guessing).GuessAdjacent())
		err := cmp.Or(guessing.Add(b.Slice(0, 5000)), guessing.Add(b.Slice(5000, n)))
		if errors.Is(err, adjacency.ErrNotAdjacent) != (stray >= 0) {
			t.Errorf("stray row %d: %v", stray, err)
		}
		query[max(stray, 0)] = own
	}
}
