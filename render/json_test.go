package render_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/render"
)

func randomReport(rng *rand.Rand, results int) *assay.Report {
	text := func() string {
		return []string{"", "auc", `a"b\`, "<é>", "\xff\n", "[", "\u2028\x7f"}[rng.IntN(7)]
	}
	number := func() float64 { return float64(rng.IntN(21)-10) * math.Pow(10, float64(rng.IntN(50)-25)) }
	r := &assay.Report{Rows: 7, Notices: []string{text()}, Level: number()}
	for range results {
		res := assay.Result{Name: text(), Metric: text(), Model: text(), Rows: rng.Int64(), Value: number(), Reason: text()}
		switch rng.IntN(3) {
		case 0:
			res.Slice = map[string]string{}
			res.Details = map[string]any{}
		case 1:
			res.Slice = map[string]string{text(): text(), "b": text()}
			res.Details = map[string]any{text(): number(), "k": 3, "n": int64(-1), "m": [][]float64{{1, 2}, {}}, "t": text(), "b": true, "z": nil}
			res.Step = new(rng.Int64N(9))
			res.Notices = []string{text(), text()}
		}
		r.Results = append(r.Results, res)
	}
	return r
}

func TestJSONIsThatOfTheStandardLibrary(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, results := range []int{0, 1, 2, 5000} {
		r := randomReport(rng, results)
		var got, want bytes.Buffer
		encoder := json.NewEncoder(&want)
		err := render.JSONLines(&got, r)
		for _, res := range r.Results {
			err = errors.Join(err, encoder.Encode(res))
		}
		encoder.SetIndent("", "  ")
		err = errors.Join(err, render.JSON(&got, r), encoder.Encode(r))
		compact, failure := json.Marshal(r)
		want.Write(compact)
		err = errors.Join(err, failure, render.CompactJSON(&got, r))
		if err != nil || got.String() != want.String() {
			t.Fatalf("%d results: %v\ngot  %.2000s\nwant %.2000s", results, err, &got, &want)
		}
	}
}

func TestAResultThatJSONCannotHoldIsAnError(t *testing.T) {
	r := randomReport(rand.New(rand.NewPCG(1, 2)), 5000)
	r.Results[1500] = assay.Result{Value: math.NaN()}
	if err := render.JSON(io.Discard, r); err == nil {
		t.Error("NaN was written")
	}
}
