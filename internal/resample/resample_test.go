package resample_test

import (
	"math"
	"slices"
	"testing"

	"github.com/assay-eval/assay/internal/column"
	e "github.com/assay-eval/assay/internal/enginetest"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/resample"
)

func uncertaintyOf(t *testing.T, spec string, rows e.Rows) resample.Uncertainty {
	p := e.Plan(t, spec, plan.Config{KeepRows: true})
	set := rows.Set(t, p)
	r := report.New(p, nil)
	parts, _, err := r.Report(t.Context(), set, 1)
	e.Must(t, err)
	all, err := resample.FromRows(t.Context(), r, set, parts, resample.Request{Replicates: 2000}, false, 2)
	e.Must(t, err)
	return all.All[0]
}

func TestDeLong(t *testing.T) {
	// Each class has the placements 1 and 1/2, whose variance is 1/8.
	u := uncertaintyOf(t, "auc", e.Rows{Label: e.Of(1., 0, 1, 0), Score: e.Of(.9, .8, .3, .1)})
	e.Expect(t, []any{u.Method, u.Variance}, []any{"delong", 0.125})
}

func TestAMeanOverGroupsGetsTheTTest(t *testing.T) {
	// The groups give 1 and 1/2.
	u := uncertaintyOf(t, "mrr", e.Rows{Label: e.Of(1., 0, 0, 1), Score: e.Of(.9, .8, .3, .1), Group: e.Of("a", "a", "b", "b")})
	e.Expect(t, []any{u.Method, u.Variance, u.Degrees}, []any{"paired-groups", 0.0625, 1})
}

func TestTheBootstrapFindsTheVarianceOfAShare(t *testing.T) {
	labels := slices.Repeat([]float64{0, 0, 0, 1}, 100)
	u := uncertaintyOf(t, "mae", e.Rows{Label: column.Of(labels), Score: column.Of(make([]float64, 400))})
	if ratio := u.Variance / (.25 * .75 / 400); u.Method != "bootstrap-rows" || math.Abs(ratio-1) > .1 {
		t.Errorf("%s gave %v times the variance", u.Method, ratio)
	}
}
