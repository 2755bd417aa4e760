package metric_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/testrows"
)

type (
	f    = []float64
	rows = testrows.Rows
	want = map[string]float64
)

var undefined, inf = math.NaN(), math.Inf(1)

func evaluate(t *testing.T, spec string, r rows) *assay.Report {
	t.Helper()
	return evaluateAs(t, spec, r.Batch(nil, 0, r.Len()))
}

func evaluateAs(t *testing.T, spec string, b assay.Batch) *assay.Report {
	t.Helper()
	report, err := assay.Evaluate(t.Context(), assay.Config{Metrics: []string{spec}, Models: []assay.Model{{Name: "pred", Columns: len(b.Pred)}}}, b)
	if err != nil {
		t.Fatalf("%s: %v", spec, err)
	}
	return report
}

// check compares values worked by hand. A key is a spec, or "spec detail".
func check(t *testing.T, r rows, wants want) {
	t.Helper()
	for key, want := range wants {
		spec, detail, _ := strings.Cut(key, " ")
		res := evaluate(t, spec, r).Results[0]
		got := res.Value
		switch v := res.Details[detail].(type) {
		case int64:
			got = float64(v)
		case float64:
			got = v
		default:
			if detail != "" {
				t.Errorf("%s is absent", key)
			}
		}
		if !testrows.Close(got, want) || math.IsNaN(res.Value) != (res.Reason != "") {
			t.Errorf("%s = %v (%s), want %v", key, got, res.Reason, want)
		}
	}
}

func pairs(label, score f) rows { return rows{Label: label, Scores: []f{score}} }

func weighted(r rows, weight ...float64) rows {
	r.Weight = weight
	return r
}

func grouped(r rows, ids string) rows {
	r.Group = strings.Split(ids, "")
	return r
}

func TestSums(t *testing.T) {
	r := weighted(pairs(f{1, 0, 0}, f{.5, .25, 0}), 2, 1, 1)
	loss := (2*math.Ln2 - math.Log(.75)) / 4
	check(t, r, want{"count": 4, "actual_ctr": .5, "predicted_ctr": 1.25 / 4, "copc": 1.6, "mae": 1.25 / 4, "mse": .5625 / 4,
		"brier": .5625 / 4, "rmse": .375, "logloss": loss, "mlogloss": loss, "ne": loss / math.Ln2, "sum total": 1.25, "sum:of=label": .5})
	check(t, pairs(f{1, 0}, f{0, 1}), want{"logloss": 16 * math.Ln10, "logloss:eps=0.01": 2 * math.Ln10})
	check(t, pairs(f{.25}, f{.1}), want{"logloss": -.25*math.Log(.1) - .75*math.Log(.9)})
	check(t, pairs(f{1, 1}, f{0, 0}), want{"copc": undefined, "ne": undefined})
	check(t, pairs(f{}, f{}), want{"count": 0, "mae": undefined, "copc": undefined, "sum": undefined, "sum total": 0})
	check(t, pairs(f{0, 0, 0}, f{1e17, 3, -1e17}), want{"sum": 1})
	check(t, pairs(f{0}, f{1e200}), want{"mse": undefined, "mae": 1e200})
	check(t, weighted(pairs(f{0, 0}, f{0, 0}), 1<<40, 1), want{"count": 1<<40 + 1})
	check(t, rows{Label: f{2, 0}, Scores: []f{{.1, .5}, {.2, .3}, {.25, .1}}},
		want{"mlogloss": 1.5 * math.Ln2, "sum": .725, "last-column-sum": .175, "last-column-sum:column=0": .3, "last-column-sum:column=-2": .25})
}

func TestHistograms(t *testing.T) {
	r := pairs(f{0, 1, 0, 1}, f{0, .4, .6, 1})
	check(t, r, want{"auc:bins=1": .5, "auc:bins=2": .5, "auc:bins=2 error_bound": .25, "auc:thresholds=2": .625,
		"auc:bins=1000000000": .75, "last-column-auc": .75, "last-column-auc error_bound": 0, "ece:bins=2": (.6 + .6) / 4})
	check(t, r, want{"bucket_error:bins=10": 0, "bucket_error": 1. / 999999}) // Near rate 1, one row closes a span.
	// 0.29·100 is just under 29 in float64, and 29 in float32.
	check(t, pairs(f{0, 1}, f{.28, .29}), want{"auc:bins=100": .5, "auc:thresholds=100": 1})
	check(t, pairs(f{1, 1}, f{.2, .9}), want{"auc:bins=10": undefined, "ece": .45})
	// The first span closes with 1000 shows at rate 0.5 and 600 clicks; the last never does.
	check(t, weighted(pairs(f{1, 0, 1}, f{.5, .5, .7}), 600, 400, 1), want{"bucket_error:bins=10": .2})
	check(t, pairs(f{}, f{}), want{"bucket_error": undefined, "ece": undefined})
}

func TestExactCurves(t *testing.T) {
	check(t, pairs(f{0, 1}, f{.2, .9}), want{"auc": 1, "ap": 1, "aucpr": 1, "ks": 1})
	check(t, pairs(f{1, 0}, f{-inf, inf}), want{"auc": 0, "ap": .5, "aucpr": 1 - math.Ln2, "ks": 1})
	check(t, pairs(f{0, 0, 1, 1}, f{.1, .5, .5, .9}), want{"auc": .875, "ap": .5 + 1./3, "aucpr": .75 + math.Log(3)/8, "ks": .5})
	check(t, pairs(f{0, 1}, f{math.Copysign(0, -1), 0}), want{"auc": .5})
	check(t, pairs(f{0, 1}, f{1, math.Nextafter(1, 2)}), want{"auc": 1})
	check(t, pairs(f{.25, .75}, f{0, 1}), want{"auc": .75})
	check(t, pairs(f{3, 0, -1}, f{.5, .2, .9}), want{"auc:labels=sign": 1})
	check(t, pairs(f{1, 1}, f{.2, .9}), want{"auc": undefined, "ap": undefined, "aucpr": undefined, "ks": undefined})
	check(t, weighted(pairs(f{0, 1}, f{.2, .9}), 0, 1), want{"auc": undefined})
	for _, w := range (f{1e-200, 1e200}) {
		check(t, weighted(pairs(f{1, 0, 1}, f{1, 2, 3}), w, w, 3*w), want{"auc": .75, "ap": .75 + .25*.8})
	}
	check(t, weighted(pairs(f{0, 0, 1}, f{1, 2, 3}), 1e308, 1e308, 1), want{"auc": undefined})
}

func TestGroupAUC(t *testing.T) {
	r := grouped(pairs(f{1, 1, 0, 0, 0, 0, 1}, f{.9, .2, .1, .2, .1, .3, .5}), "ababbbc")
	check(t, r, want{"uauc": .75, "gauc": 4. / 6, "wuauc:by=clicks": .75, "gauc groups": 2, "gauc rows": 6, "gauc skipped_groups": 1})
	check(t, weighted(r, 0, 1, 1, 0, 3, 1, 1), want{"uauc": .75, "uauc skipped_groups": 2})
	check(t, grouped(pairs(f{1, 0}, f{1, 0}), "ab"), want{"gauc": undefined, "gauc skipped_groups": 2})
}

func TestRanking(t *testing.T) {
	second := 1 / math.Log2(3)
	check(t, pairs(f{0, 2, 1, 1}, f{4, 3, 2, 1}), want{
		"ndcg@2": 3 * second / (3 + second), "ndcg@2:gain=linear": 2 * second / (2 + second),
		"map": (1./2 + 2./3 + 3./4) / 3, "map@2": 1. / 6, "map@2:denominator=min": .25,
		"pre": .75, "precision@2": .5, "pre@10": .3, "pre@10:denominator=min": .75,
		"recall@2": 1. / 3, "mrr": .5, "mrr@1": 0, "hit@1": 0, "hit@2": 1})
	check(t, pairs(f{0, 1, 0}, f{1, 1, 1}), want{"mrr": .5, "mrr:ties=best": 1, "mrr:ties=worst": 1. / 3, "mrr:ties=average": 11. / 18,
		"map:ties=average": 11. / 18, "hit@2:ties=average": 2. / 3, "ndcg@1:ties=average": 1. / 3})
	// Group a scores 0.5 and weighs 2; group b is empty and weighs 6.
	check(t, weighted(grouped(pairs(f{0, 1, 0}, f{2, 1, 0}), "aab"), 1, 3, 6),
		want{"map": 7. / 8, "map-": 1. / 8, "map:empty=skip": .5, "mrr": 1. / 8, "mrr:empty=one": 7. / 8, "map empty_groups": 1})
	check(t, pairs(f{1999, 2000}, f{2, 1}), want{"ndcg@1": .5})
	check(t, pairs(f{0}, f{1}), want{"ndcg:empty=skip": undefined})
}

func TestNotices(t *testing.T) {
	for _, tc := range []struct {
		spec string
		rows rows
		want string
	}{
		{"ndcg@1", pairs(f{0, 1}, f{1, 1}), "tied scores can move the value by 1;"},
		{"ndcg@1", pairs(f{1, 0, 1}, f{2, 1, 1}), ""},
		{"ndcg", grouped(pairs(f{0, 1}, f{1, 2}), "ab"), "1 of 2 groups have no relevant row"},
		{"ndcg", weighted(grouped(pairs(f{0, 1}, f{1, 2}), "ab"), 1, 2000), ""},
		{"bucket_error", pairs(f{1}, f{.5}), "no span"},
	} {
		notices := evaluate(t, tc.spec, tc.rows).Notices
		if (tc.want == "") != (len(notices) == 0) || tc.want != "" && !slices.ContainsFunc(notices, func(n string) bool { return strings.Contains(n, tc.want) }) {
			t.Errorf("%s: notices are %q, want %q", tc.spec, notices, tc.want)
		}
	}
}
