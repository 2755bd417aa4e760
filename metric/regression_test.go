package metric_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/testrows"
	"github.com/assay-eval/assay/metric"
)

func TestLossesOfErrors(t *testing.T) {
	r := weighted(pairs(f{1, 4, 2}, f{1.5, 1, 2}), 2, 1, 1) // errors of -0.5, 3 and 0
	check(t, r, want{
		"huber": (2*.125 + 2.5) / 4, "huber:delta=4": (2*.125 + 4.5) / 4,
		"mphe:delta=4": (2*16*(math.Sqrt(1+1./64)-1) + 4) / 4,
		"fair:c=3":     (2*(1.5-9*math.Log(7./6)) + 9 - 9*math.Ln2) / 4,
		"quantile":     .5, "quantile@0.9": (.1 + 2.7) / 4, "quantile@0": .25, "expectile@0.9": (.05 + 8.1) / 4,
		"mape": 1.75 / 4, "mape:floor=2": 1.25 / 4,
		"msle":      (2*math.Pow(math.Log(1.25), 2) + math.Pow(math.Log(2.5), 2)) / 4,
		"max_error": 3, "median_ae": .5, "explained_variance": 1 - (9.5/4-.25)/1.5,
	})
	check(t, pairs(f{0, 3}, f{math.E - 1, 3}), want{"rmsle": math.Sqrt(.5), "mape": undefined, "mape:floor=1": (math.E - 1) / 2})
	check(t, weighted(pairs(f{0, 2}, f{9, 1}), 0, 1), want{"mape": .5, "max_error": 1, "median_ae": 1})
	check(t, pairs(f{}, f{}), want{"max_error": undefined, "median_ae": undefined, "d2_pinball": undefined, "d2_tweedie": undefined, "xauc": undefined})
	check(t, pairs(f{0}, f{1e200}), want{"mphe": 1e200, "huber": 1e200})
	check(t, pairs(f{1e9 + 1, 1e9 + 3}, f{0, 1}), want{"explained_variance": .75})
	targets := rows{Label: f{0, 0}, Labels: []f{{0, 2}, {-4, 4}}, Scores: []f{{1, 1}, {-1, 1}}}
	check(t, targets, want{"max_error": 3, "median_ae": 2, "quantile": 1, "d2_pinball": (0 + .25) / 2})
}

// A loss keeps its digits where the score is nearly right.
func TestSmallLosses(t *testing.T) {
	const e = 0x1p-20
	for spec, want := range (want{
		"mphe": e * e / 2, "fair": e * e / 2, "msle": e * e / 4,
		"poisson-deviance": e * e, "gamma-deviance": e * e, "tweedie-deviance": e * e, "tweedie-deviance@3": e * e,
	}) {
		got := evaluate(t, spec, pairs(f{1 + e}, f{1})).Results[0].Value
		if math.Abs(got/want-1) > 2*e {
			t.Errorf("%s = %v, want about %v", spec, got, want)
		}
	}
}

func TestMedian(t *testing.T) {
	r := pairs(f{0, 0, 0, 0}, f{1, -2, 4, 8})
	check(t, r, want{"median_ae": 3})
	check(t, weighted(r, 1, 0, 0, 1), want{"median_ae": 4.5})
	check(t, weighted(r, .1, .2, .3, 0), want{"median_ae": 3})
	check(t, weighted(r, 1, 1, 1, 4), want{"median_ae": 8})
}

func TestLossesOfCounts(t *testing.T) {
	check(t, pairs(f{0, 4}, f{1, 1}), want{
		"poisson-nloglik": 1 + math.Log(24)/2, "poisson-nloglik:constant=drop": 1, "tweedie-nloglik": 6,
		"poisson-deviance": 8*math.Ln2 - 2, "tweedie-deviance@1": 8*math.Ln2 - 2, "tweedie-deviance": 4, "tweedie-deviance@0": 5,
		"d2_tweedie@1": 1 - (8*math.Ln2-2)/(4*math.Ln2), "d2_tweedie@0": -.25, "d2_tweedie": 1 - 4/(8*math.Sqrt2-8),
	})
	check(t, pairs(f{1, 4}, f{2, 2}), want{
		"gamma-nloglik": 1.25 + math.Ln2, "gamma-deviance": .5, "gamma-deviance:reduce=sum": 1, "tweedie-deviance@3": .25,
		"gamma-deviance:shift=2": .25 - math.Log(9./8), "d2_tweedie@2": 1 - .5/(2*math.Log(1.25)),
	})
	check(t, pairs(f{.5}, f{0}), want{"poisson-nloglik:eps=0.25": .25 + math.Ln2 + math.Log(math.SqrtPi/2)})
	check(t, pairs(f{.3, .3, .3}, f{1, 2, 3}), want{"d2_tweedie": undefined, "d2_tweedie@1": undefined, "d2_pinball": undefined})
	check(t, pairs(f{1}, f{5e-324}), want{"poisson-deviance": undefined}) // The ratio overflows.
}

func TestSpansOfTimes(t *testing.T) {
	r := pairs(f{1, 1, 0}, f{1, 1, 2})
	r.Upper = f{1, inf, 1}
	check(t, r, want{
		"interval-regression-accuracy":      2. / 3,
		"aft-nloglik:distribution=logistic": math.Log(4*2*3) / 3,
		"aft-nloglik:distribution=extreme":  (2 - math.Log(1-math.Exp(-.5))) / 3,
		"aft-nloglik:sigma=1e-9":            (math.Log(1e-9*math.Sqrt(2*math.Pi)) + math.Ln2 + 12*math.Ln10) / 3,
	})
}

func TestLossesOfProbabilities(t *testing.T) {
	check(t, pairs(f{.5, 1}, f{.5, .5}), want{"kldiv": math.Ln2 / 2})
	check(t, weighted(pairs(f{1, 0}, f{math.Ln2 / 2, 3}), 2, .5), want{"xentlambda": (math.Ln2 + 1.5) / 2})
	check(t, pairs(f{0}, f{1e9}), want{"xentlambda": 12 * math.Ln10})
	check(t, pairs(f{1, 0}, f{.75, .25}), want{"d2_brier": .75, "d2_logloss": 1 - math.Log2(4./3)})
	check(t, pairs(f{1, 1}, f{.75, .25}), want{"d2_brier": undefined, "d2_logloss": undefined})
}

func TestXAUC(t *testing.T) {
	r := pairs(f{1, 2, 2, 5}, f{.3, .3, .1, .9})
	check(t, r, want{"xauc": 3.5 / 5})
	check(t, weighted(r, 2, 1, 3, 1), want{"xauc": 7. / 14})
	check(t, weighted(r, 2e200, 1e200, 3e200, 1e200), want{"xauc": 7. / 14})
	check(t, grouped(r, "aabb"), want{"xauc:per=group": .75})
	check(t, grouped(r, "abba"), want{"xauc:per=group": 1, "xauc:per=group skipped_groups": 1})
}

func TestDomains(t *testing.T) {
	for _, tc := range []struct {
		spec string
		rows rows
		want string
	}{
		{"msle", pairs(f{0, -1}, f{0, 0}), "label -1 is not a finite number above -1"},
		{"poisson-nloglik", pairs(f{0, 0}, f{0, -2}), "score -2 is not a finite number at least 0"},
		{"gamma-deviance:shift=1", pairs(f{0, 0}, f{0, -1}), "score -1 is not a finite number above -1"},
		{"tweedie-deviance@2", pairs(f{1, 0}, f{1, 1}), "label 0 is not a finite number above 0"},
		{"tweedie-deviance@0.5", pairs(f{1}, f{1}), "give 0, or at least 1"},
		{"tweedie-nloglik@2", pairs(f{1}, f{1}), "gamma-nloglik"},
		{"xentlambda", weighted(pairs(f{1}, f{1}), 0), "weight 0 is not an exposure"},
		{"aft-nloglik", pairs(f{1}, f{1}), "--label-upper"},
		{"lrap", pairs(f{1}, f{1}), "several labels"},
		{"auc:multi=ovo:average=micro", pairs(f{1}, f{1}), "multi=ovr"},
	} {
		_, err := assay.Evaluate(t.Context(), tc.rows.Config(tc.spec), tc.rows.Batch(nil, 0, tc.rows.Len()))
		if err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s: got %v, want %q", tc.spec, err, tc.want)
		}
	}
}

func naiveXAUC(all []row) float64 {
	var right, total float64
	for _, a := range all {
		for _, b := range all {
			if a.y > b.y {
				right += a.w * b.w * float64(1+cmp.Compare(a.p, b.p)) / 2
				total += a.w * b.w
			}
		}
	}
	return right / total
}

// naivePinballSaved tries every label as the constant.
func naivePinballSaved(all []row, level float64) float64 {
	loss := func(predict func(row) float64) (sum float64) {
		for _, r := range all {
			sum += r.w * max(level*(r.y-predict(r)), (level-1)*(r.y-predict(r)))
		}
		return sum
	}
	least := inf
	for _, constant := range all {
		least = min(least, loss(func(row) float64 { return constant.y }))
	}
	return 1 - loss(func(r row) float64 { return r.p })/least
}

func TestOrderOfAmountsAgainstPlainDefinitions(t *testing.T) {
	for seed := range uint64(40) {
		r := testrows.Awkward(rand.New(rand.NewPCG(seed, 0)), metric.Needs{Label: metric.Real, Score: metric.Finite}, 300, 1)
		all, _ := asRows(r)
		check(t, r, want{"xauc": naiveXAUC(all), "d2_pinball@0.3": naivePinballSaved(all, .3)})
	}
}

// With this many rows, the ranges that the median passes over are apart from its own.
func TestMedianOfManyRows(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	r := pairs(make(f, 50_000), make(f, 50_000))
	for i := range r.Label {
		r.Label[i] = rng.ExpFloat64()
	}
	sorted := slices.Sorted(slices.Values(r.Label))
	check(t, r, want{"median_ae": (sorted[24_999] + sorted[25_000]) / 2})
}
