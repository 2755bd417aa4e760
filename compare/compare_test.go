package compare_test

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/compare"
	"github.com/assay-eval/assay/filter"
	"github.com/assay-eval/assay/internal/column"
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

// repeated returns a hand-worked table so many times over, since a test takes ten units.
func repeated(times int, label, old, challenger []float64) assay.Batch {
	return rows(slices.Repeat(label, times), slices.Repeat(old, times), slices.Repeat(challenger, times))
}

// studentNine is the t within which 95% of Student's distribution with 9 degrees of freedom lies.
const studentNine = 2.2621571627982053

func TestDeLong(t *testing.T) {
	// Old: the positives' placements are 1/4 and 1, and the negatives' 3/4 and 1/2. New: all are 1.
	table := func(times int) assay.Batch {
		return repeated(times, []float64{0, 1, 0, 1}, []float64{1, 1, 2, 3}, []float64{1, 3, 2, 4})
	}
	const squares = 0.375*0.375 + 0.125*0.125
	r := compared(t, twoModels("auc"), compare.Options{Level: math.Erf(1 / math.Sqrt2)}, table(10))
	se := math.Sqrt(squares / 19)
	wantDetails(t, r.Results[0], map[string]any{"method": "delong", "variance": se * se, "ci_low": 0.625 - se, "ci_high": 0.625 + se, "delta": nil, "verdict": nil})
	wantDetails(t, r.Results[1], map[string]any{"variance": 0.0, "delta": 0.375, "z": 0.375 / se, "p_value": math.Erfc(0.375 / se / math.Sqrt2),
		"delta_ci_high": 0.375 + se, "verdict": "better", "ci_low": 20. / 21, "ci_high": 1.0}) // Wilson's for 20 of 20

	r = compared(t, twoModels("auc"), compare.Options{}, table(5))
	wantDetails(t, r.Results[1], map[string]any{"delta_ci_high": 0.375 + studentNine*math.Sqrt(squares/9), "verdict": "better"})

	r = compared(t, twoModels("auc"), compare.Options{}, table(4))
	wantDetails(t, r.Results[1], map[string]any{"delta": 0.375, "verdict": "too_few", "p_value": nil, "delta_ci_low": nil})
}

func TestPairedGroups(t *testing.T) {
	// The reciprocal ranks are 1/2 and 1, and then 1 and 1, so the differences lie 1/4 from their mean.
	b := repeated(5, []float64{1, 0, 1, 0}, []float64{1, 2, 2, 1}, []float64{2, 1, 2, 1})
	b.Group = assay.Col(strings.Split("aabbccddeeffgghhiijj", ""))
	r := compared(t, twoModels("mrr"), compare.Options{}, b)
	// The p-value is SciPy's ttest_rel.
	wantDetails(t, r.Results[1], map[string]any{"method": "paired-groups", "delta": 0.25, "p_value": 0.014956363910414222, "delta_ci_low": 0.25 - studentNine/12})

	// The groups weigh 1 and 3, so the differences move the mean of 1/8 by 3/160 either way.
	b.Weight = assay.Col(slices.Repeat([]float64{1, 1, 3, 3}, 5))
	r = compared(t, twoModels("mrr"), compare.Options{}, b)
	wantDetails(t, r.Results[1], map[string]any{"delta": 0.125, "delta_ci_high": 0.125 + studentNine*math.Sqrt(100./9)*3/160})
}

var methods = []compare.Method{compare.Auto, compare.Blocks, compare.Bootstrap}

func TestHolmAndNotices(t *testing.T) {
	b := world{users: 450, rows: 1, lift: 0.3}.draw(rand.New(rand.NewPCG(1, 1)))
	site := make([]int, 450)
	for i := range site {
		site[i] = i / 140
	}
	site[0] = 4
	b.Columns = []assay.Column{assay.Col(site).Named("site")}
	for _, method := range methods {
		cfg := twoModels("auc,ece")
		cfg.Blocks = true
		whole := compared(t, cfg, compare.Options{Method: method}, b).Results[1]
		cfg.By = []string{"site"}
		cfg.MinRows = 2
		b.Keep = slices.Repeat([]bool{true}, 450)
		r := compared(t, cfg, compare.Options{Method: method}, b)
		if !reflect.DeepEqual(r.Results[1], whole) {
			t.Errorf("%s: slicing moves all rows from %v to %v", method, whole, r.Results[1])
		}
		cfg.Where = must(filter.Parse("site != 3"))
		checkHolm(t, compared(t, cfg, compare.Options{Method: method}, b), "1 of 4 slices have fewer than 2 rows", "ece: noise alone")
	}
}

// checkHolm takes a report whose first three slices are all that can be tested.
func checkHolm(t *testing.T, r *assay.Report, notices ...string) {
	t.Helper()
	tests := []map[string]any{r.Results[5].Details, r.Results[9].Details, r.Results[13].Details}
	slices.SortFunc(tests, func(a, b map[string]any) int {
		return cmp.Compare(a["p_value_unadjusted"].(float64), b["p_value_unadjusted"].(float64))
	})
	floor := 0.0
	for i, d := range tests {
		floor = max(floor, min(d["p_value_unadjusted"].(float64)*float64(3-i), 1))
		if d["p_value"] != floor {
			t.Errorf("test %d: %v, want a p-value of %v", i, d, floor)
		}
	}
	for _, want := range append(notices, "Holm's method for up to 3 tests") {
		if !strings.Contains(strings.Join(r.Notices, "\n"), want) {
			t.Errorf("the notices %q lack %q", r.Notices, want)
		}
	}
}

func TestASliceWithFewPositivesGetsNoTest(t *testing.T) {
	b := world{users: 900, rows: 1, lift: 0.3}.draw(rand.New(rand.NewPCG(1, 1)))
	site, user := make([]int, 900), make([]int, 900)
	positives := 0
	for i, y := range column.As[float64](column.Unwrap(b.Label)) {
		site[i], user[i] = i%3, i/6
		positives += int(y)
		if y == 1 && positives <= 2 || y == 0 && i%4 == 0 { // Of its hundred rows, two are positive.
			site[i] = 3
		}
	}
	b.Columns = []assay.Column{assay.Col(site).Named("site")}
	b.Group = assay.Col(user)
	for _, method := range methods {
		cfg := twoModels("auc,logloss,gauc,ndcg,pnpair,f1")
		cfg.Blocks = true
		cfg.By = []string{"site"}
		for _, res := range compared(t, cfg, compare.Options{Method: method}, b).Results {
			tested := res.Details["p_value"] != nil
			if res.Model == "new" && (res.Slice["site"] == "3") != (res.Details["verdict"] == "too_few" && !tested) {
				t.Errorf("%s: got %+v", method, res)
			}
		}
		cfg.Metrics = []string{"auc,logloss"}
		checkHolm(t, compared(t, cfg, compare.Options{Method: method}, b), "4 results of slices rest on too little")
	}
}

func TestVerdictsFollowTheMetricsDirection(t *testing.T) {
	const n = 20_000
	label := make([]float64, n)
	for i := range n / 5 {
		label[i] = 1
	}
	for _, tc := range []struct {
		spec     string
		old, new float64 // the copc of each
		wanted   string
	}{
		{"copc", 1, 1.2, "worse"}, {"copc", 1, 0.8, "worse"}, {"copc", 1.2, 1, "better"}, {"copc", 0.8, 1.05, "better"}, {"copc", 0.95, 1.3, "worse"},
		{"copc", 0.9, 1.101, "unclear"}, {"copc", 1.1, 1.1, "unclear"},
		{"logloss", 1, 2, "worse"}, {"logloss", 2, 1, "better"}, {"predicted_ctr", 1, 2, "changed"}, {"predicted_ctr", 1, 1, "unclear"},
	} {
		b := rows(label, slices.Repeat([]float64{0.2 / tc.old}, n), slices.Repeat([]float64{0.2 / tc.new}, n))
		for _, method := range methods[:2] {
			cfg := twoModels(tc.spec)
			cfg.Blocks = true
			if res := compared(t, cfg, compare.Options{Method: method, Replicates: 50}, b).Results[1]; res.Details["verdict"] != tc.wanted {
				t.Errorf("%+v, by %s: got %v", tc, method, res.Details)
			}
		}
	}
}

func TestAutoKeepsRowsUpToALimit(t *testing.T) {
	b := world{users: 1000, rows: 1}.draw(rand.New(rand.NewPCG(1, 1)))
	for _, tc := range []struct {
		limit, memory int64
		method        string
	}{{1000, 1 << 30, "delong"}, {999, 1 << 30, "blocks"}, {1000, 1 << 16, "blocks"}} {
		cfg := twoModels("auc")
		cfg.Blocks, cfg.KeepRowsUpTo, cfg.Memory = true, tc.limit, &assay.Memory{Bytes: tc.memory}
		parts := []*assay.Evaluator{must(assay.New(cfg)), must(assay.New(cfg))}
		must(0, errors.Join(parts[0].Add(b.Slice(0, 600)), parts[1].Add(b.Slice(600, 1000)), parts[0].Merge(parts[1])))
		for _, r := range []*assay.Report{compared(t, cfg, compare.Options{}, b), must(compare.Models(t.Context(), parts[0], compare.Options{}))} {
			wantDetails(t, r.Results[1], map[string]any{"method": tc.method})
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
				if ok && (p != 1.0 || res.Details["delta"] != 0.0 || res.Details["verdict"] != "unclear") || res.Reason == "" && res.Details["method"] == "" {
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
