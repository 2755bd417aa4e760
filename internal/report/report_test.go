package report_test

import (
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/column"
	e "github.com/assay-eval/assay/internal/enginetest"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/report"
)

func TestEachKindOfStateIsRead(t *testing.T) {
	rows := e.Rows{Label: e.Of(1., 0, 1, 0), Score: e.Of(.9, .8, .3, .1), Group: e.Of[int64](1, 1, 2, 2)}
	p := e.Plan(t, "mae,accuracy,auc,auc:bins=2,gauc", plan.Config{})
	e.Expect(t, e.Report(t, report.New(p, nil), rows.Set(t, p)), "4 rows: 0.425 0.5 0.75 0.5 1")
}

func TestSlicesComeInOrderWithoutTheSmallOnes(t *testing.T) {
	rows := e.Rows{
		Label: e.Of(1., 0, 1, 1, 0, 0, 1),
		Score: e.Of(.9, .8, .3, .1, .2, .4, .5),
		By:    []column.Column{e.Of("10", "10", "x", "9", "9", "x", "2")},
	}
	p := e.Plan(t, "auc", plan.Config{MinRows: 2}, "c")
	e.Expect(t, e.Report(t, report.New(p, nil), rows.Set(t, p)), "7 rows: 0.5; 9 2 rows: 0; 10 2 rows: 1; x 2 rows: 0")
}

func TestAnOverflowHasAReason(t *testing.T) {
	p := e.Plan(t, "mse", plan.Config{})
	set := e.Rows{Label: e.Of(1e200), Score: e.Of(-1e200)}.Set(t, p)
	parts, _, err := report.New(p, nil).Report(t.Context(), set, 1)
	e.Must(t, err)
	if reason := parts[0].Values[0].Reason; !strings.Contains(reason, "float64") {
		t.Errorf("got the reason %q", reason)
	}
}
