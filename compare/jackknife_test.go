package compare_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/compare"
	"github.com/assay-eval/assay/internal/blocks"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/metric"
)

// jackknife evaluates the rows again without each part of the blocks, and returns the standard error of a difference between two models.
func jackknife(t *testing.T, cfg assay.Config, b assay.Batch, parts int) float64 {
	block := make([]uint8, b.Len())
	blocks.OfIDs(block, column.Unwrap(b.Group), new(column.Scratch))
	var deltas []float64
	mean := 0.0
	for left := range parts {
		b.Keep = make([]bool, len(block))
		for i := range block {
			b.Keep[i] = int(block[i])%parts != left
		}
		results := must(assay.Evaluate(t.Context(), cfg, b)).Results
		deltas = append(deltas, results[1].Value-results[0].Value)
		mean += deltas[left] / float64(parts)
	}
	squares := 0.0
	for _, delta := range deltas {
		squares += (delta - mean) * (delta - mean)
	}
	return math.Sqrt(squares * float64(parts-1) / float64(parts))
}

var cubedError = metric.Def{
	Name:   "cubed",
	Better: metric.Lower,
	Needs:  metric.Needs{Label: metric.Real, Score: metric.Finite},
	Read: metric.OverRows{
		Terms: []metric.Term{{Name: "cube", Of: func(r *metric.Rows, out []float64) []float64 {
			for i := range out {
				out[i] = math.Pow(math.Abs(r.Score[i]-r.Label[i]), 3)
			}
			return out
		}}},
		Value: func(weight float64, totals []float64) metric.Value {
			return metric.Value{Number: math.Cbrt(totals[0] / weight)}
		},
	},
}

var strictAUC = metric.Def{
	Name:   "strict",
	Better: metric.Higher,
	Needs:  metric.Needs{Label: metric.Binary, Score: metric.Ordered},
	Read:   metric.OverPairs(func(p metric.Pairs) float64 { return p.Right / p.All }),
}

// Totals give the very jackknife. Curves give their slopes, which come within a few percent of it.
func TestBlocksGiveTheJackknife(t *testing.T) {
	b := world{users: 2500, rows: 2, offset: -1, cluster: 1, lift: 0.3, weighted: true}.draw(rand.New(rand.NewPCG(5, 5)))
	for i, old := range column.As[float64](column.Unwrap(b.Pred[0])) { // Ties take their own path.
		column.As[float64](column.Unwrap(b.Pred[0]))[i] = math.Ceil(old*20) / 20
	}
	for _, tc := range []struct {
		spec      string
		parts     int
		tolerance float64
	}{
		{"logloss", 256, 1e-9}, {"ne", 256, 1e-9}, {"r2", 256, 1e-9}, {"f1", 256, 1e-9}, {"ece", 256, 1e-9}, {"cubed", 256, 1e-9},
		{"ndcg@2", 256, 1e-9}, {"pnpair", 256, 0.01}, {"gauc", 256, 0.01}, // These do not count the few blocks with no pair.
		{"auc:bins=1000", 32, 1e-9}, {"cox-nloglik", 32, 1e-9},
		{"auc", 256, 0.01}, {"strict", 256, 0.01}, {"auc:multi=ovr", 256, 0.01}, {"ap", 256, 0.05}, {"aucpr", 256, 0.05}, {"auc:max_fpr=0.2", 256, 0.05},
	} {
		cfg := twoModels(tc.spec)
		cfg.KeepRows = false
		cfg.Custom = []metric.Def{cubedError, strictAUC}
		want := jackknife(t, cfg, b, tc.parts)
		cfg.Blocks = true
		details := compared(t, cfg, compare.Options{}, b).Results[1].Details
		if got, _ := details["gain_error"].(float64); !(math.Abs(got/want-1) <= tc.tolerance) {
			t.Errorf("%s: the standard error is %v, want %v", tc.spec, got, want)
		}
	}
}

func TestBlocksOfSeveralClassesAndLabels(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	const n = 4000
	var label, user [n]int
	var flags, scores [6][n]float64
	for i := range n {
		label[i], user[i] = rng.IntN(3), rng.IntN(2000)
		flags[label[i]][i] = 1
		for k := range scores {
			scores[k][i] = sigmoid(flags[k%3][i] + rng.NormFloat64())
		}
	}
	b := assay.Batch{Label: assay.Col(label[:]), Group: assay.Col(user[:])}
	for k := range scores {
		b.Pred = append(b.Pred, assay.Col(scores[k][:]))
	}
	several := b
	several.Label = assay.Column{}
	several.Labels = []assay.Column{assay.Col(flags[0][:]), assay.Col(flags[1][:]), assay.Col(flags[2][:])}
	for spec, rows := range map[string]assay.Batch{"auc:multi=ovo": b, "auc:average=weighted": b, "ap:multi=ovr": b, "f1": b, "rmse": several, "auc:multi=ovr": several} {
		cfg := assay.Config{Metrics: []string{spec}, Models: []assay.Model{{Name: "old", Columns: 3}, {Name: "new", Columns: 3}}, LabelColumns: len(rows.Labels)}
		want := jackknife(t, cfg, rows, blocks.Count)
		cfg.Blocks = true
		if got, _ := compared(t, cfg, compare.Options{}, rows).Results[1].Details["gain_error"].(float64); !(math.Abs(got/want-1) <= 0.02) {
			t.Errorf("%s: the standard error is %v, want %v", spec, got, want)
		}
	}
}

func TestAThresholdGetsNoIntervalFromBlocks(t *testing.T) {
	b := world{users: 500, rows: 1, lift: 0.5}.draw(rand.New(rand.NewPCG(1, 1)))
	for _, spec := range []string{"ks", "tpr_at_fpr@0.1", "ece:binning=quantile"} {
		cfg := twoModels(spec)
		cfg.Blocks = true
		r := compared(t, cfg, compare.Options{Method: compare.Blocks}, b)
		wantDetails(t, r.Results[1], map[string]any{"ci_low": nil, "p_value": nil, "verdict": "unclear"})
		compare.Check(r, "old", must(compare.ParseGate("verdict("+spec+")!=worse")))
		if len(r.Failures) != 1 || !strings.Contains(r.Failures[0], "--method bootstrap") {
			t.Errorf("%s: the failures are %q", spec, r.Failures)
		}
		if cured := compared(t, cfg, compare.Options{Method: compare.Bootstrap}, b); cured.Results[1].Details["p_value"] == nil {
			t.Errorf("%s: the cure gives %v", spec, cured.Results[1])
		}
	}
}
