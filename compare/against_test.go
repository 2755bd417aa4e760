package compare_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/compare"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/testrows"
)

func withBlocks(metrics string, batches ...assay.Batch) *assay.Evaluator {
	cfg := assay.Config{Metrics: []string{metrics}, Blocks: true}
	if len(batches[0].Columns) > 0 {
		cfg.By = []string{"site"}
	}
	ev := must(assay.New(cfg))
	for _, b := range batches {
		b.Pred = b.Pred[:1]
		must(0, ev.Add(b))
	}
	return ev
}

func scoresOnly(scores ...float64) assay.Batch {
	return assay.Batch{Pred: []assay.Column{assay.Col(scores)}}
}

func TestDrift(t *testing.T) {
	// The baseline's halves are 1 and 2, and 3 and 4. A score that is above 2 has half the baseline below it.
	before := withBlocks("psi:bins=2", scoresOnly(1, 2, 3, 4))
	r := must(compare.Against(t.Context(), withBlocks("psi:bins=2", scoresOnly(2, 2.5, 4, 9)), before, compare.Options{}))
	psi, _ := r.Value("psi:bins=2")
	distance, _ := r.Value("ks_distance")
	if !testrows.Close(psi, 0.25*math.Log(1.5)-0.25*math.Log(0.5)) || distance != 0.25 || r.Results[0].Details["verdict"] != nil {
		t.Errorf("got %+v", r.Results)
	}
	if alone := must(before.Report(t.Context())).Results[0]; !strings.Contains(alone.Reason, "--baseline") {
		t.Errorf("without a baseline: %+v", alone)
	}
}

// The drifts agree with a direct count, on slices too, whichever state holds the scores.
func TestDriftAgainstItsDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	w := world{users: 30_000, rows: 1, sites: 2}
	before := w.draw(rng)
	w.offset, w.users = 0.3, 9000
	now := w.draw(rng)
	sorted := func(b assay.Batch, slice map[string]string) (scores []float64) {
		for i, score := range column.As[float64](column.Unwrap(b.Pred[0])) {
			if len(slice) == 0 || column.Unwrap(b.Columns[0]).Text(i) == slice["site"] {
				scores = append(scores, score)
			}
		}
		return slices.Sorted(slices.Values(scores))
	}
	for _, metrics := range []string{"auc", "logloss,psi"} {
		for _, res := range must(compare.Against(t.Context(), withBlocks(metrics, now), withBlocks(metrics, before), compare.Options{})).Results {
			a, b := sorted(now, res.Slice), sorted(before, res.Slice)
			want := map[string]float64{"psi": plainPSI(a, b), "ks_distance": plainDistance(a, b), "auc": res.Value, "logloss": res.Value}[res.Metric]
			if !testrows.Close(res.Value, want) {
				t.Errorf("%s: got %+v, want %v", metrics, res, want)
			}
		}
	}
}

func plainPSI(now, before []float64) (psi float64) {
	var shares [2][10]float64
	for side, scores := range [][]float64{now, before} {
		for _, score := range scores {
			shares[side][min(10*sort.SearchFloat64s(before, score)/len(before), 9)] += 1 / float64(len(scores))
		}
	}
	for bin := range 10 {
		psi += (shares[0][bin] - shares[1][bin]) * math.Log(shares[0][bin]/shares[1][bin])
	}
	return psi
}

func plainDistance(a, b []float64) (distance float64) {
	for _, score := range slices.Concat(a, b) {
		gap := float64(sort.SearchFloat64s(a, score))/float64(len(a)) - float64(sort.SearchFloat64s(b, score))/float64(len(b))
		distance = max(distance, math.Abs(gap))
	}
	return distance
}

// Two sets of the same users are tested as two models on those users are.
func TestUsersInBothSetsArePaired(t *testing.T) {
	b := world{users: 800, rows: 5, cluster: 1, lift: 0.3}.draw(rand.New(rand.NewPCG(2, 2)))
	b.Columns = nil
	const metrics = "auc,logloss,gauc,f1"
	cfg := twoModels(metrics)
	cfg.KeepRows, cfg.Blocks = false, true
	want := compared(t, cfg, compare.Options{}, b).Results
	now := b
	now.Pred = b.Pred[1:]
	got := must(compare.Against(t.Context(), withBlocks(metrics, now), withBlocks(metrics, b), compare.Options{})).Results
	for i := range 4 {
		details := want[2*i+1].Details
		details["baseline_value"], details["baseline_rows"] = want[2*i].Value, want[2*i].Rows
		wantDetails(t, got[i], details)
	}
}

func TestTwoSetsOfOnePopulation(t *testing.T) {
	trials := trialsOf(t, 4000, 10)
	w := world{users: 300, rows: 4, cluster: 1}
	rng := rand.New(rand.NewPCG(3, 3))
	covered := 0
	for range trials { // A third of each set's users, and their rows, are in the other.
		var parts [3]assay.Batch
		for i := range parts {
			w.users, w.firstUser = []int{200, 100, 200}[i], 1000*i
			parts[i] = w.draw(rng)
			parts[i].Columns = nil
		}
		res := must(compare.Against(t.Context(), withBlocks("auc", parts[:2]...), withBlocks("auc", parts[1:]...), compare.Options{})).Results[0]
		if res.Details["verdict"] == compare.Unclear {
			covered++
		}
	}
	share := float64(covered) / float64(trials)
	t.Logf("%.1f%% of %d are unclear", 100*share, trials)
	if math.Abs(share-0.95) > 0.02+leeway(trials) {
		t.Fail()
	}
}

func TestSlicesThatComeAndGo(t *testing.T) {
	b := world{users: 600, rows: 1}.draw(rand.New(rand.NewPCG(4, 4)))
	sites := func(names ...string) assay.Batch {
		b.Columns = []assay.Column{assay.Col(slices.Repeat(names, 300)).Named("site")}
		return b
	}
	r := must(compare.Against(t.Context(), withBlocks("logloss", sites("both", "new")), withBlocks("logloss", sites("both", "gone")), compare.Options{}))
	wantDetails(t, r.Results[1], map[string]any{"delta": 0.0, "verdict": "unclear", "baseline_rows": int64(300)})
	wantDetails(t, r.Results[2], map[string]any{"delta": nil, "verdict": "too_few", "baseline_rows": nil})
	gone := r.Results[3]
	if gone.Slice["site"] != "gone" || gone.Rows != 0 || gone.Reason == "" {
		t.Errorf("got %+v", gone)
	}
	wantDetails(t, gone, map[string]any{"delta": nil, "baseline_rows": int64(300), "share": 0.0, "baseline_share": 0.5})
	r = must(compare.Against(t.Context(), withBlocks("f1", sites("both", "new")), withBlocks("f1", sites("both", "gone")), compare.Options{}))
	for _, want := range []string{"1 of the baseline's slices have no rows here", "there is no psi or ks_distance: a state has not kept its scores"} {
		if !strings.Contains(strings.Join(r.Notices, "\n"), want) {
			t.Errorf("the notices %q lack %q", r.Notices, want)
		}
	}
}

func TestUnlikeSetsAreRefused(t *testing.T) {
	b := world{users: 50, rows: 3}.draw(rand.New(rand.NewPCG(5, 5)))
	b.Pred = b.Pred[:1]
	ungrouped := b
	ungrouped.Group = assay.Column{}
	filled := func(cfg assay.Config, b assay.Batch) *assay.Evaluator {
		ev := must(assay.New(cfg))
		must(0, ev.Add(b))
		return ev
	}
	usual := assay.Config{Metrics: []string{"auc,ndcg"}, Blocks: true, By: []string{"site"}}
	for want, change := range map[string]func(*assay.Config, *assay.Batch){
		"--ci --save":        func(c *assay.Config, _ *assay.Batch) { c.Blocks = false },
		"the same --by":      func(c *assay.Config, _ *assay.Batch) { c.By = nil },
		"the same --group":   func(_ *assay.Config, b *assay.Batch) { *b = ungrouped },
		"cannot be answered": func(c *assay.Config, _ *assay.Batch) { c.Metrics = []string{"auc"} },
		"the same flags":     func(c *assay.Config, _ *assay.Batch) { c.Ties = "worst" },
		"the same --pred": func(c *assay.Config, b *assay.Batch) {
			c.Models, b.Pred = []assay.Model{{Name: "a"}, {Name: "b"}}, slices.Repeat(b.Pred, 2)
		},
	} {
		cfg, rows := usual, b
		change(&cfg, &rows)
		_, err := compare.Against(t.Context(), filled(usual, b), filled(cfg, rows), compare.Options{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
