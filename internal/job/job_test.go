package job

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/curve"
)

// Three of the four pairs are in order, and the absolute errors are 1/4, 1/2, 3/4 and 0.
const fourRows = "label,pred\n0,0.25\n1,0.5\n0,0.75\n1,1\n"

func runOn(t *testing.T, csv string, r Request) *assay.Report {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rows.csv")
	if err := os.WriteFile(path, []byte(csv), 0o600); err != nil {
		t.Fatal(err)
	}
	r.Files = []string{path}
	j, err := New(&r)
	if err != nil {
		t.Fatal(err)
	}
	report, err := j.Run(t.Context(), r.FileRows(t.Context()))
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func valuesOf(r *assay.Report) (values []float64) {
	for _, res := range r.Results {
		values = append(values, res.Value)
	}
	return values
}

func TestRunReportsValues(t *testing.T) {
	mae := []string{"mae"}
	for _, tc := range []struct {
		name    string
		request Request
		want    []float64
	}{
		{"all rows", Request{Metrics: []string{"auc", "mae"}}, []float64{.75, .375}},
		{"filtered", Request{Metrics: mae, Where: "pred < 0.5"}, []float64{.25}},
		{"steps, the last one short", Request{Metrics: mae, StepRows: new(int64(3))}, []float64{.5, .375}},
		{"a window of one step", Request{Metrics: mae, StepRows: new(int64(3)), Window: new(1)}, []float64{.5, 0}},
	} {
		if got := valuesOf(runOn(t, fourRows, tc.request)); !slices.Equal(got, tc.want) {
			t.Errorf("%s: got %v, want %v", tc.name, got, tc.want)
		}
	}
}

func TestRunSaysWhatItTookLabelsFor(t *testing.T) {
	report := runOn(t, "label,pred\n2,5\n7,4\n", Request{})
	if rmse, _ := report.Value("rmse"); rmse != 3 {
		t.Errorf("rmse = %v, want 3", rmse)
	}
	if !slices.Contains(report.Notices, "the labels were taken to be real numbers; choose other metrics with -m") {
		t.Errorf("notices are %q", report.Notices)
	}
}

func TestGateAddsItsMetric(t *testing.T) {
	report := runOn(t, fourRows, Request{Metrics: []string{"mae"}, Judging: Judging{Require: []string{"auc>0.8", "mae<0.5"}}})
	if got := valuesOf(report); !slices.Equal(got, []float64{.375, .75}) {
		t.Errorf("values are %v, want those of mae and auc", got)
	}
	if !slices.Equal(report.Failures, []string{"auc>0.8: it is 0.75 for pred"}) {
		t.Errorf("failures are %q", report.Failures)
	}
}

func TestNewRefusesMisuse(t *testing.T) {
	for want, r := range map[string]Request{
		"--window counts steps":                 {Window: new(2)},
		"--group-file does not go with --group": {Group: "user", GroupFile: "sizes"},
		"--negative-rate cannot be 2":           {NegativeRate: new(2.0)},
		"--memory cannot be":                    {Resources: Resources{Memory: "lots"}},
		"are about intervals; add --ci":         {Judging: Judging{Level: new(.9)}},
		"gauc is computed per group":            {Metrics: []string{"gauc"}},
		"there is no curve":                     {Curve: "det"},
	} {
		_, err := New(&r)
		if !errors.As(err, &Misuse{}) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a misuse with %q", err, want)
		}
	}
}

// The page's curves come from a coarse walk, and from whichever evaluator has the scores.
func TestChartsAreTheExactCurves(t *testing.T) {
	const n = 150_000
	for seed, metrics := range []string{"auc", "logloss", "ks"} {
		rng := rand.New(rand.NewPCG(uint64(seed), 2))
		labels := make([]float64, n)
		narrow := make([]float32, n)
		wide := make([]float64, n)
		for i := range n {
			wide[i] = 0.5 + rng.Float64()/2
			narrow[i] = float32(wide[i])
			labels[i] = math.Floor(rng.Float64() + wide[i]/2)
		}
		b := assay.Batch{Label: assay.Col(labels), Pred: []assay.Column{assay.Col(narrow)}}
		if seed > 0 {
			b.Pred[0] = assay.Col(wide)
		}
		if seed > 1 {
			b.Weight = assay.Col(narrow)
		}
		drawn := chartsOf(t, metrics, b)
		exact, err := assay.Evaluate(t.Context(), assay.Config{Custom: curve.Defs(), Metrics: []string{"roc:error=0,pr:error=0,calibration:bins=20,distribution:bins=100"}}, b)
		if err != nil || len(drawn) != 4 {
			t.Fatal(err, len(drawn))
		}
		for i, res := range exact.Results {
			got, _ := curve.Of(drawn[i].Details)
			want, _ := curve.Of(res.Details)
			if i < 2 {
				checkTrace(t, got.Rows, want.Rows)
			} else if !slices.EqualFunc(got.Rows, want.Rows, samePoint) {
				t.Errorf("%s: got %v, want %v", res.Metric, got, want)
			}
		}
	}
}

func chartsOf(t *testing.T, metrics string, b assay.Batch) []assay.Result {
	p := pending{config: assay.Config{Metrics: []string{metrics}}, request: &Request{Charts: true}}
	var r assay.Report
	if err := p.Extend(b); err != nil {
		t.Fatal(err)
	}
	if err := addCharts(t.Context(), &r, p.charts); err != nil {
		t.Fatal(err)
	}
	return r.Curves
}

func samePoint(a, b []curve.Float) bool {
	return slices.EqualFunc(a, b, func(x, y curve.Float) bool { return x == y || math.Abs(float64(x-y)) <= 1e-12*max(1, float64(y)) })
}

// checkTrace holds each drawn point to being an exact one, and each exact one to being near the drawn one before or after it.
func checkTrace(t *testing.T, drawn, exact [][]curve.Float) {
	near := func(a, b []curve.Float) bool { return max(a[1]-b[1], b[1]-a[1], a[2]-b[2], b[2]-a[2]) <= 0.004 }
	next := 0
	for _, point := range exact {
		if samePoint(drawn[next], point) {
			next++
		} else if !near(point, drawn[next]) && (next == 0 || !near(point, drawn[next-1])) {
			t.Fatalf("%v is far from %v", point, drawn[next])
		}
	}
	if next != len(drawn) {
		t.Errorf("%v is not on the curve", drawn[next])
	}
}
