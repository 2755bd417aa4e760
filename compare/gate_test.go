package compare_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/compare"
)

func TestGatesOfTasks(t *testing.T) {
	results := []assay.Result{
		{Name: "click", Metric: "auc", Model: "a", Value: 0.1}, {Name: "click", Metric: "auc", Model: "b", Value: 0.8},
		{Name: "buy now", Metric: "auc:bins=9", Model: "b", Value: 0.1}, {Name: "buy now", Metric: "auc:bins=9", Model: "a", Value: 0.6},
	}
	for text, want := range map[string]string{
		"click:auc>0.7":                   "",
		"click: whole: auc>0.9":           "it is 0.8 for b of click",
		"whole:buy now:auc>0.7":           "it is 0.6 for a of buy now",
		"buy now:auc:bins=9>0.5":          "",
		"auc:bins=9>0.7":                  "it is 0.6 for a of buy now",
		"clock:auc>0":                     `the report has no task "clock"; did you mean "click"?`,
		"ci_low(buy now:auc:bins=9)>=0.5": "undefined for a of buy now",
	} {
		r := &assay.Report{Results: results}
		compare.Check(r, "a", must(compare.ParseGate(text)))
		if got := strings.TrimPrefix(strings.Join(r.Failures, "\n"), text+": "); got != want {
			t.Errorf("%s: %q, want %q", text, got, want)
		}
	}
}

func TestGates(t *testing.T) {
	site := map[string]string{"site": "web"}
	results := []assay.Result{
		{Metric: "auc", Model: "old", Value: 0.5}, {Metric: "auc", Model: "new", Value: 0.75, Details: map[string]any{"delta": 0.25}},
		{Metric: "auc", Model: "new", Slice: site, Value: 0.7499999999}, {Metric: "f1:class=1", Model: "new", Slice: site, Value: math.NaN(), Reason: "none"},
		{Metric: "ks", Model: "new", Value: math.NaN(), Reason: "one class"},
	}
	for text, want := range map[string]string{
		"auc>=0.7":           "[]",
		"auc >= 0.75":        "[auc >= 0.75: it is 0.7499999999 for new on site=web]",
		"auc<0.75":           "[auc<0.75: it is 0.75 for new]",
		"delta(auc)>0.25":    "[delta(auc)>0.25: it is 0.25 for new]",
		"delta(auc)>=-0.001": "[]",
		"f1<=0":              "[]",
		"f1:class=1>=1":      "[]",
		"ks>=0":              "[ks>=0: undefined for new: one class]",
		"whole:auc>=0.75":    "[]",
		"slices: auc<0.75":   "[]",
		"slices:ks>0":        "[slices:ks>0: the report has no result for ks on a slice; add --by, or lower --min-rows]",
		"ap>0":               "[ap>0: the report has no result for ap]",
	} {
		r := &assay.Report{Results: results}
		compare.Check(r, "old", must(compare.ParseGate(text)))
		if fmt.Sprint(r.Failures) != want || (want == "[]") != slices.Equal(r.Passed, []string{text}) {
			t.Errorf("%s: %q, want %s", text, r.Failures, want)
		}
	}
	for _, text := range []string{"auc", "auc=0.5", "auc>=", "auc>=nan", ">1", "auc,ap>1", "auc>=0,5", "dlta(auc)>1",
		"verdict(auc)>0", "verdict(auc)!=wrose", "verdict(auc)!='worse", "verdict(auc,ap)!=worse", "verdict(auc, margin=-1)!=worse", "verdict(auc, margin=)!=worse", "auc==better"} {
		if _, err := compare.ParseGate(text); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}

func TestGatesOnVerdicts(t *testing.T) {
	// The challenger is better on the whole, loses about 0.1 of AUC on site 0, and many sites are too small to judge.
	b := world{users: 30_000, rows: 1, offset: -2, lift: 0.6, sites: 500, harm: 1.6}.draw(rand.New(rand.NewPCG(1, 1)))
	cfg := twoModels("auc,predicted_ctr")
	cfg.KeepRows, cfg.Blocks, cfg.By = false, true, []string{"site"}
	all := compared(t, cfg, compare.Options{}, b)
	for text, want := range map[string]string{
		"verdict(auc)!=worse":                    "it is worse for new on site=0",
		"slices:verdict(auc) != 'worse'":         "it is worse for new on site=0",
		"whole:verdict(auc)!=worse":              "",
		`whole:verdict(auc)=="better"`:           "",
		"whole:verdict(auc)==unclear":            "it is better for new",
		"verdict(auc, margin=0.01)!=worse":       "it is worse for new on site=0",
		"verdict(auc, margin=0.15)!=worse":       "",
		"whole:verdict(auc,margin=0.01)==better": "",
		"whole:verdict(auc)!=too_few":            "",
		"whole:verdict(predicted_ctr)==changed":  "",
		"verdict(predicted_ctr)!=worse":          "predicted_ctr is best neither high nor low; test for the verdict changed, with no margin",
		"verdict(auc)!=changed":                  "auc has a direction, so it is never changed; test for better, worse or unclear",
	} {
		r := &assay.Report{Results: all.Results, Level: all.Level}
		compare.Check(r, "old", must(compare.ParseGate(text)))
		if got := strings.TrimPrefix(strings.Join(r.Failures, "\n"), text+": "); got != want {
			t.Errorf("%s: %q, want %q", text, got, want)
		}
	}
}
