package plan_test

import (
	"testing"

	e "github.com/assay-eval/assay/internal/enginetest"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/metric"
)

func TestMetricsShareStates(t *testing.T) {
	for specs, want := range map[string]int{
		"auc,ap,ks":           1,
		"ndcg@5,map,gauc":     1,
		"mae,rmse":            1,
		"auc,auc:labels=sign": 2,
		"auc,gauc,logloss":    3,
	} {
		if got := e.Plan(t, specs, plan.Config{}).Describe(); len(got) != want {
			t.Errorf("%s: got %q, want %d states", specs, got, want)
		}
	}
}

func TestModelsShareGroupsAndNotScores(t *testing.T) {
	p := e.Plan(t, "auc,gauc", plan.Config{Models: []plan.Model{{Name: "a", Columns: 1}, {Name: "b", Columns: 1}}})
	e.Expect(t, p.Describe(), []string{
		"scores, labels unsigned, score columns [0]",
		"scores, labels unsigned, score columns [1]",
		"groups, labels unsigned, score columns [0], score columns [1]",
	})
}

func TestRulesFollowTheMetrics(t *testing.T) {
	logits := plan.ValueRange{Lo: -3, Hi: 3}
	e.Expect(t, plan.AllAllow(e.Plan(t, "auc", plan.Config{}).ScoreRules[0], logits, false), true)
	e.Expect(t, plan.AllAllow(e.Plan(t, "auc,logloss", plan.Config{}).ScoreRules[0], logits, false), false)
	e.Expect(t, plan.AllAllow(e.Plan(t, "logloss", plan.Config{Logits: true}).ScoreRules[0], logits, false), true)
}

func TestReuseAnswersOnlyWhatTheStatesHold(t *testing.T) {
	p := e.Plan(t, "auc", plan.Config{})
	ranges := []plan.ValueRange{{Hi: 1}, {Hi: 1}}
	for text, want := range map[string]bool{"ap,ks": true, "logloss": false, "gauc": false} {
		specs, err := metric.Parse(text)
		e.Must(t, err)
		_, err = p.Reuse(specs, ranges, false)
		if (err == nil) != want {
			t.Errorf("%s: %v", text, err)
		}
	}
}
