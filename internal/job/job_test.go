package job

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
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
	report, err := j.Run(t.Context(), r.FileRows())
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
