package assay_test

import (
	"math"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/testrows"
)

func TestLogitsAndNegativeRate(t *testing.T) {
	ln := math.Log
	logits, sampled := assay.Config{Logits: true}, assay.Config{NegativeRate: .25}
	trained := assay.Config{TrainNegativeRate: .25}
	both := assay.Config{Logits: true, NegativeRate: .25}
	for _, tc := range []struct {
		spec  string
		cfg   assay.Config
		label []float64
		score [][]float64
		want  float64
	}{
		{"auc", logits, []float64{0, 1}, [][]float64{{50, 60}}, 1},
		{"logloss", logits, []float64{0, 1}, [][]float64{{800, -200}}, 500},
		{"logloss", logits, []float64{1, 0}, [][]float64{{math.Inf(1), 0}}, ln(2) / 2},
		{"logloss", logits, []float64{.25}, [][]float64{{ln(3)}}, -.25*ln(.75) - .75*ln(.25)},
		{"logloss:eps=0.01", logits, []float64{0}, [][]float64{{800}}, ln(100)},
		{"predicted_ctr", logits, []float64{0, 1}, [][]float64{{0, ln(3)}}, .625},
		{"accuracy", logits, []float64{1, 0}, [][]float64{{.1, -.1}}, 1},
		{"mlogloss", logits, []float64{0, 2, 1}, [][]float64{{0, 900, 0}, {ln(2), 0, ln(2)}, {ln(5), 0, 0}}, (ln(8) + 900 + ln(2)) / 3},
		{"logloss", logits, []float64{1}, [][]float64{{7}, {7 + ln(3)}}, -ln(.75)},
		{"sum", logits, []float64{0}, [][]float64{{1}, {-4}, {3}}, 1},
		{"count", sampled, []float64{0, 1, 0}, [][]float64{{.5, .5, .5}}, 9},
		{"actual_ctr", sampled, []float64{-1, 1}, [][]float64{{.5, .5}}, .2},
		{"predicted_ctr", sampled, []float64{0, 1}, [][]float64{{.5, 1}}, (4*.2 + 1) / 5},
		{"ap", sampled, []float64{0, 1}, [][]float64{{9, 7}}, .2},
		{"accuracy", sampled, []float64{0, 1}, [][]float64{{.75, .75}}, .8},
		{"mlogloss", sampled, []float64{0}, [][]float64{{.5}, {.5}}, -ln(.8)},
		{"predicted_ctr", trained, []float64{0, 1}, [][]float64{{.5, 1}}, (.2 + 1) / 2},
		{"count", trained, []float64{0, 1}, [][]float64{{.5, 1}}, 2},
		{"copc", assay.Config{TrainNegativeRate: .25, NegativeRate: .5}, []float64{0, 1}, [][]float64{{.5, .5}}, 1 / (3 * .2)},
		{"auc", logits, []float64{0, 1}, [][]float64{{-50, -90}, {10, 5}}, 1},
		{"logloss", both, []float64{0, 1}, [][]float64{{0, 0}}, -.8*ln(.8) - .2*ln(.2)},
	} {
		b := assay.Batch{Label: assay.Col(tc.label)}
		for _, score := range tc.score {
			b.Pred = append(b.Pred, assay.Col(score))
		}
		tc.cfg.Metrics = []string{tc.spec}
		tc.cfg.Models = []assay.Model{{Name: "p", Columns: len(b.Pred)}}
		ev := must(assay.New(tc.cfg))
		must(0, ev.Add(b))
		got, _ := must(must(assay.Load(saved(ev))).Report(t.Context())).Value(tc.spec)
		if !testrows.Close(got, tc.want) {
			t.Errorf("%s of %v, %v = %v, want %v", tc.spec, tc.label, tc.score, got, tc.want)
		}
	}
}

func TestNegativeRateMultipliesTheWeights(t *testing.T) {
	b := batch(floats(0, 1, 0), floats(.5, .5, .5))
	b.Weight = floats(2, 3, .5)
	got, _ := must(assay.Evaluate(t.Context(), assay.Config{Metrics: []string{"count"}, NegativeRate: .25}, b)).Value("count")
	if got != 8+3+2 {
		t.Errorf("count = %v, want 13", got)
	}
}

func TestScalesRefuseWhatTheyCannotRead(t *testing.T) {
	for want, cfg := range map[string]assay.Config{
		"label 0.5 is not 0 or 1, as --negative-rate": {Metrics: []string{"auc"}, NegativeRate: .5},
		"score 3 is not from 0 to 1, as mae with":     {Metrics: []string{"mae"}, NegativeRate: .5, Positive: "1"},
		"ratios and not probabilities":                {Metrics: []string{"cox-nloglik"}, Logits: true},
		"--negative-rate cannot be 2":                 {Metrics: []string{"auc"}, NegativeRate: 2},
	} {
		_, err := assay.Evaluate(t.Context(), cfg, assay.Batch{Label: assay.Col([]float64{.5}), Pred: []assay.Column{assay.Col([]float64{3})}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
