package metric_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/testrows"
	"github.com/assay-eval/assay/metric"
)

func TestTopClasses(t *testing.T) {
	r := rows{Label: f{2, 1, 2, 0}, Scores: []f{{.5, .25, .25, .1}, {.2, .25, .25, .2}, {.3, .5, .25, .7}}}
	check(t, r, want{"accuracy@1": 0, "accuracy@2": .25, "classification_error@2": .75, "accuracy@3": 1})
	check(t, pairs(f{0, 1}, f{.9, .9}), want{"accuracy@1": .5, "accuracy@2": 1})
}

func TestRatesOfOutcomes(t *testing.T) {
	r := weighted(pairs(f{1, 1, 0, 0}, f{.9, .1, .8, .2}), 3, 1, 2, 4) // TP, FN, FP and TN
	check(t, r, want{
		"fbeta@2": 15. / 21, "fbeta@1": 2. / 3, "jaccard": .5, "jaccard:class=0": 4. / 7, "kappa": .4, "kappa:weights=quadratic": .4,
		"positive_likelihood_ratio": 2.25, "negative_likelihood_ratio": .375, "positive_likelihood_ratio:threshold=0.85": undefined,
		"classification_report": (2./3 + 8./11) / 2, "classification_report weighted_recall": .7, "classification_report accuracy": .7,
	})
	grades := rows{Label: f{0, 1, 2}, Scores: []f{{1, 0, 1}, {0, 1, 0}, {0, 0, 0}}}
	check(t, grades, want{"kappa": .5, "kappa:weights=linear": .25, "kappa:weights=quadratic": 0, "positive_likelihood_ratio": undefined})
	check(t, pairs(f{1, 1}, f{1, 1}), want{"kappa": undefined, "kappa:weights=linear": undefined})
}

func TestAveragesOfCurves(t *testing.T) {
	r := rows{Label: f{0, 1, 2, 0}, Scores: []f{{.5, .25, .25, .375}, {.25, .5, .25, .5}, {.25, .25, .5, .125}}}
	check(t, r, want{"ap:average=weighted": 3.5 / 4, "auc:average=micro": (3*7.5 + 7) / 32, "ap:average=micro": .75*.75 + .25*.8, "auc_mu": 1})
	r.Label = f{0, 1, 1, 0}
	check(t, r, want{"auc_mu": undefined, "ap:average=weighted": undefined})
}

func TestSetsOfLabels(t *testing.T) {
	r := rows{
		Label:  f{0, 0, 0},
		Labels: []f{{1, 0, 1}, {0, 0, 1}, {1, 0, 1}},
		Scores: []f{{.9, .1, .6}, {.4, .7, .6}, {.4, .2, .1}},
	}
	check(t, r, want{
		"coverage_error": 2, "lrap": (5./6 + 2) / 3, "ranking_loss": .5 / 3,
		"precision:average=samples": 2. / 3, "recall:average=samples": (.5 + 2./3) / 3, "jaccard:average=samples": (.5 + 2./3) / 3,
	})
}

func TestChoosingAThreshold(t *testing.T) {
	r := pairs(f{1, 0, 1, 0, 0, 1}, f{.9, .8, .7, .6, .5, .4})
	check(t, r, want{
		"cost": 2. / 6, "cost threshold": .9, "cost:fn=5": .5, "cost:fn=5 threshold": .4, "cost:fn=5 false_positives": 3, "cost:fp=9 true_negatives": 3,
		"best_f1": 2. / 3, "best_f1 threshold": .7, "best_f1 true_positives": 2, "best_f1 false_negatives": 1,
		"precision_at_recall@0.5": 2. / 3, "precision_at_recall@1": .5, "precision_at_recall@1 threshold": .4,
	})
	check(t, pairs(f{0, 1}, f{.9, .1}), want{"cost:fp=3": .5, "cost:fp=3 true_positives": 0})
	check(t, pairs(f{0, 0}, f{.9, .1}), want{"cost": 0, "best_f1": undefined})
	if notices := evaluate(t, "best_f1", r).Notices; len(notices) != 1 || !strings.Contains(notices[0], "flatters") {
		t.Errorf("got the notices %q", notices)
	}
}

func TestMiscalibration(t *testing.T) {
	r := pairs(f{1, 0, 1, 0}, f{.75, .5, .25, .25}) // The map gives 1, and then a third.
	check(t, r, want{
		"miscalibration:loss=brier": (.0625+.25+.5625+.0625)/4 - 2./3/4,
		"miscalibration":            (-math.Log(.75*.5*.25*.75) + math.Log(4./27)) / 4,
	})
	check(t, pairs(f{1, 0}, f{.5, .5}), want{"miscalibration": 0})
}

func TestBestThresholdsAgainstTryingAll(t *testing.T) {
	for seed := range uint64(40) {
		r := testrows.Awkward(rand.New(rand.NewPCG(seed, 0)), metric.Needs{Label: metric.Binary, Score: metric.Ordered}, 300, 1)
		all, _ := asRows(r)
		list, total := steps(all)
		var tp, fp, f1 float64
		cost := 7 * total.Pos
		for _, step := range list {
			tp += step.Pos
			fp += step.Neg
			f1 = max(f1, 2*tp/(tp+fp+total.Pos))
			cost = min(cost, 2*fp+7*(total.Pos-tp))
		}
		check(t, r, want{"best_f1": f1, "cost:fp=2:fn=7": cost / total.Total()})
	}
}

func TestNegatedScorers(t *testing.T) {
	r := pairs(f{0, 0}, f{1, 3})
	cfg := r.Config("neg_mean_squared_error,neg_max_error,neg_median_absolute_error")
	cfg.Like = "sklearn"
	report, err := assay.Evaluate(t.Context(), cfg, r.Batch(nil, 0, 2))
	if err != nil {
		t.Fatal(err)
	}
	specs, _ := cfg.Specs()
	for i, want := range []float64{-5, -3, -2} {
		if got := report.Results[i].Value; got != want || specs[i].Def.Better != metric.Higher {
			t.Errorf("%s = %v, better %v; want %v, higher", specs[i].Text, got, specs[i].Def.Better, want)
		}
	}
}

func TestEveryMetricIsListed(t *testing.T) {
	for _, d := range metric.All() {
		if !slices.Contains(metric.Families(), d.Family) {
			t.Errorf("%s has no family, so the reference page lacks it", d.Name)
		}
	}
}
