package assay_test

import (
	"bytes"
	"math"
	"os"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/compare"
	"github.com/assay-eval/assay/metric"
)

// doubled is a custom metric: twice the mean score. Its term has the name that the built-in ones give the label.
func doubled(name string) metric.Def {
	term := metric.Term{Name: "label", Of: func(r *metric.Rows, out []float64) []float64 {
		for i, score := range r.Score {
			out[i] = 2 * score
		}
		return out
	}}
	value := func(weight float64, totals []float64) metric.Value { return metric.Value{Number: totals[0] / weight} }
	needs := metric.Needs{Label: metric.Binary, Score: metric.Probability}
	return metric.Def{Name: name, Needs: needs, Read: metric.OverRows{Terms: []metric.Term{term}, Value: value}}
}

func valueOf(t *testing.T, ev *assay.Evaluator, spec string) float64 {
	t.Helper()
	value, _ := must(ev.Report(t.Context())).Value(spec)
	return value
}

func TestACustomMetricsNameChangesNothing(t *testing.T) {
	for _, name := range []string{"mine", "mae", "mbrier", "l1", "logloss"} {
		cfg := assay.Config{Metrics: []string{"copc", name}, Like: "lightgbm", Custom: []metric.Def{doubled(name)}}
		ev := must(assay.LoadWith(saved(filled(cfg, small)), cfg))
		if got := valueOf(t, ev, name); got != 1 {
			t.Errorf("%s = %v, want 1", name, got)
		}
		if got := valueOf(t, ev, "copc"); got != 1 {
			t.Errorf("beside %s, copc = %v, want 1", name, got)
		}
	}
}

func TestABuiltInDoesNotStandInForASavedCustomMetric(t *testing.T) {
	pairs := metric.OverPairs(func(p metric.Pairs) float64 { return p.All })
	mine := metric.Def{Name: "auc", Needs: metric.Needs{Label: metric.Binary, Score: metric.Ordered}, Read: pairs}
	_, err := assay.Load(saved(filled(assay.Config{Metrics: []string{"auc"}, Custom: []metric.Def{mine}}, small)))
	wantError(t, err, `its metric "auc" is a custom one`)
}

func TestOnlyTheBuiltInAUCGetsDeLongsInterval(t *testing.T) {
	mine := must(metric.Lookup("auc"))
	rows := assay.Batch{Label: small.Label, Pred: small.Pred}
	for method, custom := range map[string][]metric.Def{"delong": nil, "bootstrap-rows": {mine}} {
		ev := filled(assay.Config{Metrics: []string{"auc"}, Custom: custom, KeepRows: true}, rows)
		report := must(compare.Intervals(t.Context(), ev, compare.Options{}))
		if got := report.Results[0].Details["method"]; got != method {
			t.Errorf("the method is %v, want %s", got, method)
		}
	}
}

// The files hold the rows of small, saved in format version 1 with doubled under some name.
func TestCustomMetricsOfFormatOneOpen(t *testing.T) {
	for _, tc := range []struct {
		file, name string
		want       float64
		merges     bool
	}{
		{"own-name", "mine", 1, true},
		{"built-in-name", "mae", 1, true},
		{"later-built-in", "mbrier", 1, true},
		{"shared-total", "mae", .5, false}, // That version gave it the total of copc.
		{"tools-name", "l1", .35, true},    // That version took LightGBM's.
	} {
		local := assay.Config{Custom: []metric.Def{doubled(tc.name)}}
		file := must(os.ReadFile("testdata/v1-custom-" + tc.file + ".assay"))
		ev := must(assay.LoadWith(bytes.NewReader(file), local))
		ev = must(ev.Restore(saved(ev)))
		if got := valueOf(t, ev, tc.name); math.Abs(got-tc.want) > 1e-15 {
			t.Errorf("%s: got %v, want %v", tc.file, got, tc.want)
		}
		old := ev.Config()
		err := ev.Merge(filled(assay.Config{Metrics: old.Metrics, Like: old.Like, Custom: old.Custom}, small))
		if tc.merges != (err == nil) {
			t.Errorf("%s: merging with new rows gives %v", tc.file, err)
		}
	}
}
