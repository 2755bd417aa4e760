package compare_test

import (
	"math"
	"slices"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/compare"
)

func TestSharesHaveWilsonsInterval(t *testing.T) {
	// One of the 26 negatives is taken for a positive, and all 14 positives are found.
	label := slices.Concat(slices.Repeat([]int{1}, 14), make([]int, 26))
	pred := slices.Concat(slices.Repeat([]float64{.9}, 15), slices.Repeat([]float64{.1}, 25))
	intervals := func(change func(*assay.Batch)) []assay.Result {
		ev, _ := assay.New(assay.Config{Metrics: []string{"accuracy", "recall", "error", "f1"}, KeepRows: true})
		b := assay.Batch{Label: assay.Col(label), Pred: []assay.Column{assay.Col(pred)}}
		change(&b)
		if err := ev.Add(b); err != nil {
			t.Fatal(err)
		}
		r, err := compare.Intervals(t.Context(), ev, compare.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return r.Results
	}
	plain := intervals(func(*assay.Batch) {})
	// These are what SciPy's binomtest gives.
	for i, want := range [][2]float64{{0.8711863103652591, 0.9955731684973186}, {0.7846891972623642, 1}, {0.0044268315026814, 0.1288136896347409}} {
		d := plain[i].Details
		if d["method"] != "wilson" || math.Abs(d["ci_low"].(float64)-want[0]) > 1e-12 || math.Abs(d["ci_high"].(float64)-want[1]) > 1e-12 {
			t.Errorf("%s: got %v, want %v", plain[i].Metric, d, want)
		}
	}
	weighted := intervals(func(b *assay.Batch) { b.Weight = assay.Col(pred) })
	grouped := intervals(func(b *assay.Batch) { b.Group = assay.Col(slices.Repeat([]int{1, 2, 3, 4, 5, 6, 7, 8}, 5)) })
	for _, res := range slices.Concat(plain[3:], weighted, grouped) {
		d := res.Details
		if d["method"] == "wilson" || d["ci_low"].(float64) < 0 || d["ci_high"].(float64) > 1 {
			t.Errorf("%s: got %v", res.Metric, d)
		}
	}
}
