package compare_test

import (
	"slices"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/compare"
)

func TestGroupsAreTallied(t *testing.T) {
	ev := must(assay.New(twoModels("mrr,logloss,gauc")))
	must(0, ev.Add(assay.Batch{
		Group: assay.Col([]string{"win", "win", "tie", "tie", "loss", "loss", "rout", "rout", "rout", "empty"}),
		Label: assay.Col([]int{1, 0, 1, 0, 1, 0, 1, 0, 0, 0}),
		Pred: []assay.Column{
			assay.Col([]float64{.1, .9, .9, .1, .9, .1, .9, .2, .1, .5}),
			assay.Col([]float64{.9, .1, .8, .2, .1, .9, .1, .8, .9, .5}),
		},
	}))
	tallies := must(compare.Groups(t.Context(), ev))
	if len(tallies) != 2 {
		t.Fatalf("got %+v", tallies)
	}
	mrr, gauc := tallies[0], tallies[1]
	worst := []assay.GroupLoss{{ID: "rout", Value: 1.0 / 3, BaselineValue: 1}, {ID: "loss", Value: 0.5, BaselineValue: 1}}
	if mrr.Wins != 1 || mrr.Losses != 2 || !slices.Equal(mrr.Worst, worst) {
		t.Errorf("got %+v", mrr)
	}
	if gauc.Wins != 1 || gauc.Ties != 1 || gauc.Losses != 2 { // The group without a click has no AUC.
		t.Errorf("got %+v", gauc)
	}
}
