package compare_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/compare"
	"github.com/assay-eval/assay/internal/testrows"
	"github.com/assay-eval/assay/metric"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func twoModels(metrics string) assay.Config {
	return assay.Config{Metrics: []string{metrics}, Models: []assay.Model{{Name: "old"}, {Name: "new"}}, KeepRows: true}
}

func rows(label, old, challenger []float64) assay.Batch {
	return assay.Batch{Label: assay.Col(label), Pred: []assay.Column{assay.Col(old), assay.Col(challenger)}}
}

func compared(t *testing.T, cfg assay.Config, opt compare.Options, batches ...assay.Batch) *assay.Report {
	ev := must(assay.New(cfg))
	for _, b := range batches {
		must(0, ev.Add(b))
	}
	return must(compare.Models(t.Context(), ev, opt))
}

func wantDetails(t *testing.T, res assay.Result, want map[string]any) {
	t.Helper()
	for key, value := range want {
		if !testrows.SameDetail(res.Details[key], value) {
			t.Errorf("%s of %s: %s is %v, want %v", res.Metric, res.Model, key, res.Details[key], value)
		}
	}
}

func TestDeLong(t *testing.T) {
	// Old: the positives' placements are 1/4 and 1, and the negatives' 3/4 and 1/2. New: all are 1.
	r := compared(t, twoModels("auc"), compare.Options{Level: math.Erf(1 / math.Sqrt2)}, rows([]float64{0, 1, 0, 1}, []float64{1, 1, 2, 3}, []float64{1, 3, 2, 4}))
	const variance = 0.28125/2 + 0.03125/2
	z := 0.375 / math.Sqrt(variance)
	wantDetails(t, r.Results[0], map[string]any{"method": "delong", "variance": variance, "ci_low": 0.625 - math.Sqrt(variance), "ci_high": 1.0, "delta": nil})
	wantDetails(t, r.Results[1], map[string]any{"variance": 0.0, "delta": 0.375, "z": z, "p_value": math.Erfc(z / math.Sqrt2), "delta_ci_high": 0.375 + math.Sqrt(variance)})
}

func TestPairedGroups(t *testing.T) {
	// The reciprocal ranks are 1/2, 1/2, 1 and then 1, 1, 1. With 2 degrees of freedom, t has the distribution function 1/2 + t/(2·sqrt(2+t²)).
	b := rows([]float64{1, 0, 1, 0, 1, 0}, []float64{1, 2, 1, 2, 2, 1}, []float64{2, 1, 2, 1, 2, 1})
	b.Group = assay.Col([]string{"a", "a", "b", "b", "c", "c"})
	r := compared(t, twoModels("mrr"), compare.Options{Level: 0.5}, b)
	wantDetails(t, r.Results[1], map[string]any{"method": "paired-groups", "delta": 1. / 3, "p_value": 1 - 2/math.Sqrt(6), "delta_ci_low": 1./3 - math.Sqrt(2./3)/6})

	// The groups weigh 1, 1 and 2, so the differences move the mean of 1/4 by 1/16, 1/16 and -1/8.
	b.Weight = assay.Col([]float64{1, 1, 1, 1, 2, 2})
	r = compared(t, twoModels("mrr"), compare.Options{Level: 0.5}, b)
	wantDetails(t, r.Results[1], map[string]any{"delta": 0.25, "delta_ci_high": 0.25 + math.Sqrt(2./3*1.5*6/256)})
}

func TestHolmAndNotices(t *testing.T) {
	cfg := twoModels("auc,ks")
	b := world{users: 300, rows: 1, lift: 0.3}.draw(rand.New(rand.NewPCG(1, 1)))
	site := make([]int, 300)
	for i := range site {
		site[i] = min(i/140, 2)
	}
	cfg.By = []string{"site"}
	cfg.MinRows = 21
	b.Columns = []assay.Column{assay.Col(site).Named("site")}
	r := compared(t, cfg, compare.Options{}, b)
	tests := []map[string]any{r.Results[1].Details, r.Results[5].Details, r.Results[9].Details}
	slices.SortFunc(tests, func(a, b map[string]any) int {
		return int(math.Copysign(1, a["p_value_unadjusted"].(float64)-b["p_value_unadjusted"].(float64)))
	})
	floor := 0.0
	for i, d := range tests {
		floor = max(floor, min(d["p_value_unadjusted"].(float64)*float64(3-i), 1))
		if d["p_value"] != floor {
			t.Errorf("test %d: %v, want a p-value of %v", i, d, floor)
		}
	}
	for _, want := range []string{"1 of 3 slices have fewer than 21 rows", "ks: noise alone", "Holm's method for the up to 3 tests"} {
		if !strings.Contains(strings.Join(r.Notices, "\n"), want) {
			t.Errorf("the notices %q lack %q", r.Notices, want)
		}
	}
}

// Every metric gets the same intervals at any thread count and batch size, and a model never differs from itself.
func TestLaws(t *testing.T) {
	for _, def := range metric.All() {
		for seed, text := range testrows.Specs(def) {
			rng := rand.New(rand.NewPCG(uint64(seed), 1))
			needs := must(metric.Parse(text))[0].Needs
			if def.Expand != nil {
				needs = def.Needs
			}
			data := testrows.Awkward(rng, needs, 200, 1)
			cfg := data.Config(text)
			cfg.KeepRows = true
			cfg.Models = append(cfg.Models, assay.Model{Name: "twin", Columns: len(data.Scores)})
			twice := func(from, to int) assay.Batch {
				b := data.Batch(rng, from, to)
				b.Pred = append(b.Pred, b.Pred...)
				return b
			}
			opt := compare.Options{Replicates: 10}
			want := compared(t, cfg, opt, twice(0, 200))
			cfg.Threads = 3
			for i, res := range compared(t, cfg, opt, twice(0, 7), twice(7, 7), twice(7, 200)).Results {
				scale, _ := want.Results[i].Details["ci_high"].(float64)
				for _, key := range []string{"ci_low", "ci_high"} {
					a, ok := res.Details[key].(float64)
					b, wanted := want.Results[i].Details[key].(float64)
					if ok != wanted || math.Abs(a-b) > 1e-7*max(1, math.Abs(scale)) {
						t.Errorf("%s: %s is %v, and in one batch %v", text, key, a, b)
					}
				}
				p, ok := res.Details["p_value"]
				if ok && (p != 1.0 || res.Details["delta_ci_high"] != 0.0) || res.Reason == "" && res.Details["method"] == "" {
					t.Errorf("%s: a model against itself gives %v", text, res.Details)
				}
			}
		}
	}
}

// ap beside ams is evaluated on copies of the rows, and alone on scores that are ordered once.
func TestOrderingOnceDrawsTheSameRows(t *testing.T) {
	b := world{users: 50, rows: 8, cluster: 1}.draw(rand.New(rand.NewPCG(2, 2)))
	b.Weight = b.Pred[0]
	once := compared(t, twoModels("ap"), compare.Options{}, b)
	copies := compared(t, twoModels("ap,ams@0.5"), compare.Options{}, b)
	wantDetails(t, once.Results[1], copies.Results[1].Details)
	other := compared(t, twoModels("ap"), compare.Options{Seed: 1}, b)
	if reflect.DeepEqual(other.Results, once.Results) || once.Results[1].Details["method"] != "bootstrap-groups" {
		t.Errorf("the seed changes nothing, or groups are not drawn: %v", other.Results)
	}
}

func TestIntervalsNameTheMemoryThatTheyNeed(t *testing.T) {
	cfg := twoModels("auc")
	cfg.Memory = &assay.Memory{Bytes: 1 << 20}
	err := must(assay.New(cfg)).Add(world{users: 10000, rows: 1}.draw(rand.New(rand.NewPCG(1, 1))))
	if err == nil || !strings.Contains(err.Error(), "--memory 2MiB") {
		t.Error(err)
	}
}

func TestGates(t *testing.T) {
	site := map[string]string{"site": "web"}
	results := []assay.Result{
		{Metric: "auc", Model: "old", Value: 0.5}, {Metric: "auc", Model: "new", Value: 0.75, Details: map[string]any{"delta": 0.25}},
		{Metric: "auc", Model: "new", Slice: site, Value: 0.7499999999}, {Metric: "f1:class=1", Model: "new", Slice: site, Value: math.NaN(), Reason: "none"},
		{Metric: "ks", Model: "new", Value: math.NaN(), Reason: "one class"},
	}
	for text, want := range map[string]string{
		"auc>=0.7":           "[]",
		"auc >= 0.75":        "[auc >= 0.75: it is 0.7499999999 for new on site=web]",
		"auc<0.75":           "[auc<0.75: it is 0.75 for new]",
		"delta(auc)>0.25":    "[delta(auc)>0.25: it is 0.25 for new]",
		"delta(auc)>=-0.001": "[]",
		"f1<=0":              "[]",
		"f1:class=1>=1":      "[]",
		"ks>=0":              "[ks>=0: undefined for new: one class]",
		"ap>0":               "[ap>0: the report has no result for ap]",
	} {
		r := &assay.Report{Results: results}
		compare.Check(r, "old", must(compare.ParseGate(text)))
		if fmt.Sprint(r.Failures) != want {
			t.Errorf("%s: %q, want %s", text, r.Failures, want)
		}
	}
	for _, text := range []string{"auc", "auc=0.5", "auc>=", "auc>=nan", ">1", "auc,ap>1", "auc>=0,5", "dlta(auc)>1"} {
		if _, err := compare.ParseGate(text); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}
