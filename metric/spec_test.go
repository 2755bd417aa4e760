package metric_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay/metric"
)

func TestParse(t *testing.T) {
	specs, err := metric.Parse("ndcg@10-:gain=linear, precision@3,ctr:column=0")
	if err != nil {
		t.Fatal(err)
	}
	s := specs[0]
	if s.Int("k") != 10 || s.Option("empty") != "zero" || s.Option("gain") != "linear" || s.Option("ties") != "input" || s.Typed("ties") {
		t.Errorf("%s has the wrong options", s.Text)
	}
	var texts []string
	for _, s := range specs[1:4] {
		texts = append(texts, s.Def.Name+" "+s.Text)
	}
	want := []string{"pre precision@3", "auc auc:bins=1000000:column=0", "bucket_error bucket_error:column=0"}
	if len(specs) != 10 || !slices.Equal(texts, want) {
		t.Errorf("got %d specs with %q, want 10 with %q", len(specs), texts, want)
	}
}

func TestParseRefuses(t *testing.T) {
	for spec, want := range map[string]string{
		"aucc":                    `did you mean "auc"?`,
		"gacu":                    `did you mean "gauc"?`,
		"zzzzzzzz":                `"assay metrics" lists them`,
		"auc,":                    "the name is empty",
		"auc:bims=10":             `no option "bims"; did you mean "bins"?`,
		"auc:bins":                "bins has no value",
		"auc:bins=0":              "a whole number from 1",
		"auc:bins=1.5":            "a whole number from 1",
		"auc:bins=nan":            "a whole number from 1",
		"auc:thresholds=16777216": "to 16777215",
		"auc:bins=2:thresholds=2": "do not go together",
		"auc@3":                   `takes nothing after "@"`,
		"auc-":                    "means empty=zero",
		"ndcg-:empty=one":         "empty is set twice",
		"ndcg:k=3":                "write ndcg@k",
		"ndcg@0":                  "a whole number from 1",
		"ndcg:ties=avrage":        `did you mean "average"?`,
		"binary_logloss":          "add --like lightgbm",
		"hit":                     "write hit@k",
		"sum:column=0":            `no option "column"`,
	} {
		_, err := metric.Parse(spec)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", spec, err, want)
		}
	}
}
