package assay_test

import (
	"testing"

	"github.com/assay-eval/assay"
)

func TestColumnsOfNamedTypes(t *testing.T) {
	type (
		click  bool
		score  float32
		scores []score
		user   string
		count  int
	)
	b := assay.Batch{
		Label:  assay.Col([]click{true, false, true, false}),
		Pred:   []assay.Column{assay.Col(scores{0.9, 0.1, 0.2, 0.8})},
		Group:  assay.Col([]user{"a", "a", "b", "b"}),
		Weight: assay.Col([]count{3, 3, 1, 1}),
	}
	report := must(assay.Evaluate(t.Context(), assay.Config{Metrics: []string{"mrr"}}, b))
	if got := report.Results[0].Value; got != (3*1+0.5)/4 {
		t.Errorf("got %v", got)
	}
}
