package rowloss_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/check"
	"github.com/assay-eval/assay/internal/fill"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/rowloss"
	"github.com/assay-eval/assay/internal/state"
)

// signalOf returns that of a hit, a false alarm, a miss and a right negative, or nil.
func signalOf(t *testing.T, spec string) (signal []float64) {
	ev, err := assay.New(assay.Config{Metrics: []string{spec}})
	if err != nil {
		t.Fatal(err)
	}
	recipe := rowloss.For(inner.Of(ev).Plan(), 0)
	if recipe == nil {
		return nil
	}
	b := assay.Batch{Label: assay.Col([]int{1, 0, 1, 0}), Pred: []assay.Column{assay.Col([]float64{0.75, 0.75, 0.25, 0.25})}}
	err = inner.Of(ev).Look(b, func(rows *check.Rows, filler *fill.Filler) {
		terms := recipe.Read(rows, filler, new(state.Work))
		var means []float64
		for _, v := range terms.Values {
			means = append(means, (v[0]+v[1]+v[2]+v[3])/4)
		}
		signal = make([]float64, 4)
		for k, slope := range recipe.Slopes(means) {
			for i, v := range terms.Values[k] {
				signal[i] += slope * v
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return signal
}

func TestSignalsAreHigherWhereItIsWorse(t *testing.T) {
	for spec, want := range map[string]string{
		"mae":       "[0.5 1.5 1.5 0.5]",
		"accuracy":  "[0.0 2.0 2.0 0.0]",
		"recall":    "[-2.0 0.0 2.0 0.0]",
		"precision": "[-2.0 2.0 0.0 0.0]",
		"auc":       "[1.5 1.5 0.5 0.5]",
		"ks":        "[]",
		"count":     "[]",
	} {
		if got := strings.ReplaceAll(fmt.Sprintf("%.1f", signalOf(t, spec)), "-0.0", "0.0"); got != want {
			t.Errorf("%s: got %s, want %s", spec, got, want)
		}
	}
}

func TestRanksOfTies(t *testing.T) {
	scores := []float32{5, 1, 5, 9}
	rowloss.ToRanks(scores, []float32{1, 1, 1, 1})
	if want := []float32{0.5, 0.125, 0.5, 0.875}; !slices.Equal(scores, want) {
		t.Errorf("got %v, want %v", scores, want)
	}
}
