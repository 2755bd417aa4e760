package curve_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/curve"
)

func points(t *testing.T, spec string, b assay.Batch) [][]curve.Float {
	r, err := assay.Evaluate(t.Context(), assay.Config{Metrics: []string{spec}, Custom: curve.Defs()}, b)
	if err != nil {
		t.Fatal(err)
	}
	return r.Results[0].Details["points"].(curve.Points).Rows
}

func TestByHand(t *testing.T) {
	b := assay.Batch{Label: assay.Col([]int{1, 0, 1, 0}), Pred: []assay.Column{assay.Col([]float64{1, .5, .5, .25})}, Weight: assay.Col([]int{1, 2, 1, 4})}
	for spec, want := range map[string]string{
		"roc":                 "[[inf 0 0] [1 0 0.5] [0.5 0.3333333333333333 1] [0.25 1 1]]",
		"pr":                  "[[1 0.5 1] [0.5 1 0.5] [0.25 1 0.25]]",
		"lift":                "[[1 0.125 4] [0.5 0.5 2] [0.25 1 1]]",
		"calibration:bins=2":  "[[4 0.625 0.5] [4 0.25 0]]",
		"distribution:bins=2": "[[0.625 0.3333333333333333 1] [0.25 0.6666666666666666 0]]",
	} {
		if got := fmt.Sprint(points(t, spec, b)); got != want {
			t.Errorf("%s = %s, want %s", spec, got, want)
		}
	}
}

func TestThinningKeepsItsError(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	const n, tolerance = 30000, 0.01
	label, score, weight := make([]bool, n), make([]float64, n), make([]float64, n)
	for i := range n {
		score[i], weight[i] = rng.Float64(), rng.ExpFloat64()*float64(rng.IntN(3))
		label[i] = rng.Float64() < score[i]*score[i]/2
	}
	b := assay.Batch{Label: assay.Col(label), Pred: []assay.Column{assay.Col(score)}, Weight: assay.Col(weight)}
	for _, name := range []string{"roc", "pr"} {
		exact := points(t, name+":error=0", b)
		kept := points(t, fmt.Sprint(name, ":error=", tolerance), b)
		if len(exact) < n/2 || len(kept) > 1000 || !slices.Equal(kept[len(kept)-1], exact[len(exact)-1]) {
			t.Errorf("%s: %d points of %d, or another last one", name, len(kept), len(exact))
		}
		for _, p := range exact {
			if !slices.ContainsFunc(kept, func(q []curve.Float) bool {
				return max(math.Abs(float64(p[1]-q[1])), math.Abs(float64(p[2]-q[2]))) <= tolerance
			}) {
				t.Fatalf("%s: no point is near %v", name, p)
			}
		}
	}
}
