package metric_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/like"
	"github.com/assay-eval/assay/internal/testrows"
	"github.com/assay-eval/assay/metric"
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
	cfg := assay.Config{Metrics: []string{spec}, Models: []assay.Model{{Name: "pred", Columns: len(b.Pred)}}, LabelColumns: len(b.Labels)}
	if len(b.Columns) > 0 {
		cfg.LabelUpper = "upper"
	}
	report, err := assay.Evaluate(t.Context(), cfg, b)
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
	// A span closes at bin 128, so the next starts at 129 and still reaches 131. It closes there, with no clicks.
	check(t, weighted(pairs(f{1, 0, 0, 0}, f{.5, .5, 129. / 256, 131. / 256}), 600, 400, 300, 300), want{"bucket_error:bins=256": (200. + 600) / 1600})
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
	check(t, pairs(f{0, 2, 1, 0, 2}, f{5, 4, 3, 2, 1}), want{"rprec": 2. / 3, "bpref": (.5 + .5 + 0) / 3,
		"rprec:relevant_from=2": .5, "map:relevant_from=2": (.5 + .4) / 2, "bpref:relevant_from=2": .25, "map:relevant_from=3": 1})
	check(t, pairs(f{1, 0, 0}, f{1, 1, 1}), want{"bpref": 1, "bpref:ties=worst": 0, "bpref:ties=average": 1. / 3})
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

func TestR2(t *testing.T) {
	check(t, pairs(f{1, 2, 3}, f{1, 2, 4}), want{"r2": .5})
	check(t, pairs(f{1e15 + 1, 1e15 + 2, 1e15 + 3}, f{1e15 + 1, 1e15 + 2, 1e15 + 4}), want{"r2": .5})
	check(t, weighted(pairs(f{7, .1, .1, .1}, f{1, 2, 3, 4}), 0, .3, .7, 1.1), want{"r2": undefined})
}

func TestAMS(t *testing.T) {
	ams := func(s, b float64) float64 { return math.Sqrt(2 * ((s+b+10)*math.Log(1+s/(b+10)) - s)) }
	r := weighted(pairs(f{1, 1, 0, 0, 1}, f{inf, 4, 4, 2, 1}), 1, 4, 2, 0, 50)
	check(t, r, want{"ams@0.2": ams(1, 0), "ams@0.4": ams(3, 1), "ams@0.8": ams(5, 2),
		"ams@0": ams(5, 2), "ams@1 best_ratio": .6, "ams@0.1 threshold": 4})
	check(t, weighted(pairs(f{1, 0}, f{2, 1}), 1e-9, 1), want{"ams@0.5": 1e-9 / math.Sqrt(10)})
	check(t, pairs(f{0, 0}, f{2, 1}), want{"ams@0": 0, "ams@0 threshold": 2})
	check(t, pairs(f{0, 1}, f{1, 1}), want{"ams@0": undefined})
	if got := evaluate(t, "ams@0", pairs(f{1, 0}, f{inf, 0})).Results[0].Details["threshold"]; got != "inf" {
		t.Errorf("an infinite threshold is %v, want text that JSON can hold", got)
	}
}

func TestOperatingPoints(t *testing.T) {
	r := pairs(f{1, 0, 1, 0, 0, 1}, f{6, 5, 4, 3, 2, 1})
	check(t, r, want{"recall_at_precision@0.6": 2. / 3, "recall_at_precision@0.6 threshold": 4, "recall_at_precision@0.5": 1,
		"tpr_at_fpr@0": 1. / 3, "tpr_at_fpr@0.34": 2. / 3, "tpr_at_fpr@0.9 threshold": 4, "tpr_at_fpr@1": 1,
		"auc:max_fpr=1": 5. / 9, "auc:max_fpr=0.5": (1 + (2./9-.125)/.375) / 2})
	check(t, pairs(f{0, 1}, f{1, 1}), want{"tpr_at_fpr@0.5": 0, "recall_at_precision@0.9": 0, "auc:max_fpr=0.2": .5})
	check(t, pairs(f{1}, f{1}), want{"tpr_at_fpr@0.5": undefined})
}

func TestSurvival(t *testing.T) {
	// Two events at time 2, a row censored then, and an event at time 5.
	r := pairs(f{2, 2, -2, 5}, f{4, 1, 2, 1})
	check(t, r, want{"cox-nloglik": (math.Log(8./4) + math.Log(8)) / 3, "cindex": 2.5 / 4})
	check(t, pairs(f{1, 1, 2}, f{1e308, 1e308, 5e-324}), want{"cox-nloglik": 2 * math.Ln2 / 3})
	check(t, pairs(f{2, 1}, f{0x1p899, 0x1p901}), want{"cox-nloglik": math.Log(1.25) / 2}) // The risk is rescaled between the two.
	check(t, pairs(f{0, -1}, f{1, 2}), want{"cox-nloglik": undefined, "cindex": undefined})
}

func TestGroupPairs(t *testing.T) {
	r := grouped(pairs(f{2, 1, 0, 0, 1}, f{3, 1, 2, 1, 1}), "aaabb")
	check(t, weighted(r, 1, 3, 5, 1, 2), want{"pnpair": 5. / 4, "pnpair concordant": 5, "pnpair discordant": 4, "pnpair tied": 1.5})
	r.Shows = f{2, 3, 1, 0, 1}
	check(t, r, want{"rankauc": 7. / 18, "rankauc:empty=skip": 7. / 9})
	check(t, grouped(pairs(f{1, 0, 1, 0, 1}, f{2, 1, 1, 2, 1}), "aabbc"), want{"aucpr:per=group": 1 - math.Ln2/2})
}

func TestClassification(t *testing.T) {
	// Predicted: 0 (the first of equals), 1, 1, 0.
	r := grouped(rows{Label: f{0, 1, 2, 1}, Scores: []f{{.4, .1, .2, .6}, {.4, .8, .5, .3}, {.2, .1, .3, .1}}}, "aabb")
	check(t, r, want{"accuracy": .5, "classification_error": .5, "confusion": .5, "seq_classification_error": .5, "balanced_accuracy": .5,
		"precision": 1. / 3, "recall": .5, "f1": (2./3 + .5) / 3, "f1:average=micro": .5, "precision:average=weighted": .375, "recall:class=0": 1,
		"precision_recall macro_precision": 2. / 3, "precision_recall": 4. / 7, "precision_recall:class=2 precision": 1,
		"mcc": 2 / math.Sqrt(80), "auc:multi=ovr": (2./3 + .5 + 1) / 3, "auc:multi=ovo": (.5 + 1 + .5 + .5 + 1 + 1) / 6})
	got := evaluate(t, "confusion", r).Results[0].Details["matrix"]
	if !testrows.SameDetail(got, []f{{1, 0, 0}, {1, 1, 0}, {0, 1, 0}}) {
		t.Errorf("the matrix is %v", got)
	}
	check(t, weighted(r, 1, 1, 0, 0), want{"seq_classification_error": 0, "auc:multi=ovo": undefined, "auc:multi=ovr": undefined})
	one := pairs(f{1, 0, 1}, f{.5, .5, .9})
	check(t, one, want{"accuracy": 2. / 3, "error": 1. / 3, "error@0.9": 2. / 3, "recall": 1, "recall:threshold=0.6": .5, "mcc": undefined, "auc:multi=ovo": .75})
	multi := rows{Label: f{0, 0}, Labels: []f{{1, 0}, {1, 1}}, Scores: []f{{.9, .5}, {.1, .7}}}
	check(t, multi, want{"classification_error": .5, "error": .5, "recall": .75, "precision:average=micro": 2. / 3, "sum:of=label": 1.5})
}

func TestLike(t *testing.T) {
	for _, tc := range []struct{ like, spec, want string }{
		{"sklearn", "ndcg_score@3:ties=best", "ndcg map[empty:zero gain:linear k:3 ties:best]"},
		{"sklearn", "f1_macro:average=micro", "f1 map[absent:skip average:micro threshold:0.5]"},
		{"xgboost", "map@3-", "map map[denominator:min empty:zero k:3 ties:input]"},
		{"xgboost1", "map", "map map[denominator:relevant empty:one ties:input]"},
		{"lightgbm", "binary_logloss", "logloss map[eps:1e-15]"},
		{"trec_eval", "ndcg_cut_10", "ndcg map[empty:zero gain:linear k:10 ties:doc]"},
		{"trec_eval", "P.5,10", "pre map[denominator:k empty:zero k:5 ties:doc]"},
		{"paddle", "auc", "auc map[labels:sign thresholds:4095]"},
		{"paddle", "auc:bins=10:labels=plain", "auc map[bins:10]"},
	} {
		specs, err := metric.Dialect{Like: tc.like}.Parse(tc.spec)
		if err != nil || fmt.Sprint(specs[0].Def.Name, " ", specs[0].InForce()) != tc.want {
			t.Errorf("%s like %s: got %v, %v; want %s", tc.spec, tc.like, specs[0].InForce(), err, tc.want)
		}
	}
	for _, tool := range metric.Tools() {
		names, defaults := like.Conventions(tool)
		list := strings.NewReplacer("iprec:", "iprec@0.5:", "judged:", "judged@5:", "IPrec", "IPrec@0.5", "Judged", "Judged@5", "Success", "Success@5", "fbeta_score", "fbeta_score@2", "fbeta:", "fbeta@2:", "hit:", "hit@1:", "recall:ties", "recall@1:ties").Replace(strings.Join(slices.Concat(slices.Collect(maps.Keys(names)), defaults), ","))
		if _, err := (metric.Dialect{Like: tool}).Parse(list); err != nil {
			t.Errorf("%s: %v", tool, err)
		}
	}
}

func TestSeveralClassesAndTargets(t *testing.T) {
	classes := rows{Label: f{0, 1, 2, 0}, Scores: []f{{.5, .25, .25, .375}, {.25, .5, .25, .5}, {.25, .25, .5, .125}}}
	check(t, classes, want{"auc:average=weighted": (2 + 2.5/3 + 1) / 4, "auc:multi=ovo:average=weighted": (3*(1+.75)/2 + 3 + 2) / 8.,
		"ap:multi=ovr": (1 + .5 + 1) / 3, "mbrier": (3*.375 + .625*.625 + .25 + .125*.125) / 4, "accuracy:match=all": .75})
	check(t, pairs(f{1, 0}, f{.75, .5}), want{"mbrier": .3125, "ap:multi=ovr": 1})
	absent := rows{Label: f{0, 1, 1}, Scores: []f{{1, 1, 0}, {0, 0, 1}, {0, 0, 0}}}
	check(t, absent, want{"recall": .5, "recall:absent=skip": .75, "ap:multi=ovr": undefined})
	tags := rows{Label: f{0, 0}, Labels: []f{{1, 0}, {1, 1}}, Scores: []f{{.5, .25}, {.25, 1}}}
	check(t, tags, want{"accuracy": .75, "accuracy:match=all": .5, "classification_error:match=all": .5, "error@0.4": .5, "error@0.4:reduce=mean": .25,
		"mlogloss": 1.5 * math.Ln2, "logloss": (3*math.Ln2 - math.Log(.75)) / 4, "mbrier": .875 / 2, "brier": .875 / 4})
	outputs := rows{Label: f{0, 0}, Labels: []f{{0, 2}, {-4, 4}}, Scores: []f{{1, 1}, {-1, 1}}}
	check(t, outputs, want{"mae": 2, "mse": 5, "rmse": math.Sqrt(5), "rmse:average=macro": 2, "r2": (0 + 7./16) / 2})
}

func TestMissingLabelsCountForNoClass(t *testing.T) {
	nan := math.NaN()
	r := rows{Label: f{0, 0, 0}, Labels: []f{{1, nan, nan}, {1, 0, nan}}, Scores: []f{{.75, .75, .5}, {.25, .25, .5}}, Group: []string{"a", "b", "c"}}
	for spec, want := range (want{"count": 2, "accuracy": 2. / 3, "accuracy:match=all": .5, "error": .5, "error:reduce=mean": 1. / 3,
		"seq_classification_error": .5, "sum:of=label": 1, "mbrier": (.0625 + .5625 + .0625) / 2}) {
		cfg := r.Config(spec, "f1")
		cfg.SkipMissing = true
		report, err := assay.Evaluate(t.Context(), cfg, r.Batch(nil, 0, 3))
		if err != nil || !testrows.Close(report.Results[0].Value, want) {
			t.Errorf("%s: got %+v, %v; want %v", spec, report, err, want)
		}
	}
}

func TestLikeFollowsTheShape(t *testing.T) {
	for _, tc := range []struct {
		like, spec     string
		labels, scores int
		want           string
	}{
		{"sklearn", "roc_auc", 1, 2, "auc map[]"},
		{"sklearn", "roc_auc", 1, 3, "auc map[multi:ovr]"},
		{"sklearn", "roc_auc_ovo", 1, 3, "auc map[multi:ovo]"},
		{"sklearn", "roc_auc:column=0", 1, 3, "auc map[column:0]"},
		{"sklearn", "log_loss:eps=0.1", 1, 3, "mlogloss map[eps:0.1]"},
		{"sklearn", "zero_one_loss", 2, 2, "classification_error map[match:all threshold:0.5]"},
		{"sklearn", "accuracy:match=each", 2, 2, "accuracy map[match:each threshold:0.5]"},
		{"xgboost", "auc", 1, 3, "auc map[average:weighted multi:ovr]"},
		{"xgboost", "error@0.7", 2, 2, "error map[reduce:mean t:0.7]"},
	} {
		specs, err := metric.Dialect{Like: tc.like, LabelColumns: tc.labels, ScoreColumns: tc.scores}.Parse(tc.spec)
		if err != nil || fmt.Sprint(specs[0].Def.Name, " ", specs[0].InForce()) != tc.want {
			t.Errorf("%+v: got %v, %v", tc, specs[0].InForce(), err)
		}
	}
}
