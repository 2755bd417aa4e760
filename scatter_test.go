package assay_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/testrows"
	"github.com/assay-eval/assay/metric"
)

// shuffle does what a cluster does, with some tasks that each gather several parts.
func shuffle(t *testing.T, workers []*assay.Evaluator, bounds []float64, tasks int) (driver *assay.Gathering, received int) {
	var pieces [][][]byte
	for i, ev := range workers {
		pieces = append(pieces, must(ev.Scatter(t.Context(), bounds, i%(len(bounds)+1))))
	}
	driver = new(assay.Gathering)
	for task := range tasks {
		var g *assay.Gathering
		for part := task; part <= len(bounds); part += tasks {
			for _, own := range pieces {
				if own[part] == nil {
					continue
				}
				if g == nil {
					g = new(assay.Gathering)
				}
				must(0, g.Add(t.Context(), own[part]))
			}
		}
		if g != nil {
			summary := must(g.Summary(t.Context()))
			must(0, driver.Add(t.Context(), summary))
			received += len(summary)
		}
	}
	return driver, received
}

func TestScatterLaw(t *testing.T) {
	for _, def := range metric.All() {
		for _, text := range testrows.Specs(def) {
			for seed := range uint64(6) {
				rng := rand.New(rand.NewPCG(seed, uint64(len(text))))
				rows := trial(rng, text, testrows.Pick(rng, 0, 3, 40, 700))
				cfg := rows.Config(text)
				var bounds []float64
				for range rng.IntN(6) * min(rows.Len(), 1) { // A bound that is a score must not split its ties.
					bounds = append(bounds, rows.Scores[0][rng.IntN(rows.Len())])
				}
				slices.Sort(bounds)
				var workers []*assay.Evaluator
				for points := cutPoints(rng, 0, rows.Len(), 5); len(points) > 1; points = points[1:] {
					cfg.Memory = smallCap(rng, text, rows.Len())
					workers = append(workers, fillPart(t, rng, cfg, rows, points[0], points[1]))
				}
				driver, _ := shuffle(t, workers, bounds, 1+rng.IntN(3))
				got := must(driver.Report(t.Context()))
				want := must(assay.Evaluate(t.Context(), rows.Config(text), rows.Batch(rng, 0, rows.Len())))
				spec := must(metric.Parse(text))[0]
				if isSumOverCuts(spec) && rows.Weight == nil { // Its blocks end at the bounds.
					rows.Weight = []float64{}
				}
				testrows.CompareReports(t, fmt.Sprint(text, " seed ", seed), got, want, rows)
			}
		}
	}
}

func isSumOverCuts(s *metric.Spec) bool {
	_, ok := s.Read.(metric.SumOverCuts)
	return ok
}

func clickWorker(seed uint64, n int) *assay.Evaluator {
	rng := rand.New(rand.NewPCG(seed, 1))
	label := make([]bool, n)
	score := make([]float32, n)
	user := make([]string, n)
	site := make([]int, n)
	for i := range n {
		score[i] = rng.Float32()
		user[i] = fmt.Sprint("u", rng.IntN(500))
		site[i] = rng.IntN(2 + int(seed))
		label[i] = rng.Float32() < score[i]
	}
	ev := must(assay.New(assay.Config{Metrics: []string{"auc,ks,gauc,ndcg@3,logloss"}, By: []string{"site"}}))
	must(0, ev.Add(assay.Batch{Label: assay.Col(label), Pred: []assay.Column{assay.Col(score)}, Group: assay.Col(user), Columns: []assay.Column{assay.Col(site).Named("site")}}))
	return ev
}

func TestScatterSendsTheDriverOnlyTotals(t *testing.T) {
	var sizes []int
	for _, n := range []int{2000, 60000} {
		workers := []*assay.Evaluator{clickWorker(0, n), clickWorker(1, n)}
		driver, received := shuffle(t, workers, []float64{.2, .5, .9}, 4)
		got := must(driver.Report(t.Context()))
		must(0, workers[0].Merge(workers[1]))
		for i, want := range must(workers[0].Report(t.Context())).Results {
			r := got.Results[i]
			if r.Rows != want.Rows || math.Abs(r.Value-want.Value) > 1e-15 {
				t.Errorf("got %+v, want %+v", r, want)
			}
		}
		sizes = append(sizes, received)
	}
	if sizes[1] > sizes[0]*5/4 {
		t.Errorf("30 times the rows took the driver from %d bytes to %d", sizes[0], sizes[1])
	}
}

func TestGatheringRefusesLostAndRepeatedPieces(t *testing.T) {
	a := must(clickWorker(0, 50).Scatter(t.Context(), []float64{.5}, 0))
	b := must(clickWorker(1, 50).Scatter(t.Context(), []float64{.5}, 0))
	other := must(clickWorker(0, 50).Scatter(t.Context(), nil, 0))
	for want, pieces := range map[string][][]byte{
		"deliver each piece once": {a[0], b[0]}, "sort the pieces": {a[0], a[1], b[0]}, "different rows": {a[0], b[1]},
		"the same bounds": {a[0], other[0]}, "cut short": {a[0][:200]}, "no pieces": {},
	} {
		var g assay.Gathering
		var err error
		for i := 0; i < len(pieces) && err == nil; i++ {
			err = g.Add(t.Context(), pieces[i])
		}
		if err == nil {
			_, err = g.Report(t.Context())
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
