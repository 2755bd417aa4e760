package doubt_test

import (
	"testing"

	"github.com/assay-eval/assay/internal/check"
	"github.com/assay-eval/assay/internal/doubt"
	e "github.com/assay-eval/assay/internal/enginetest"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/metric"
)

func TestAValueFarBelowChanceIsDoubtedOnlyOnEnoughRows(t *testing.T) {
	p := e.Plan(t, "auc", plan.Config{})
	for _, c := range []struct {
		auc     float64
		rows    int64
		notices int
	}{{.1, 1000, 1}, {.1, 4, 0}, {.45, 1e6, 0}, {.9, 1000, 0}} {
		evidence := doubt.Evidence{
			Clues:  check.NoClues,
			All:    report.Part{Rows: c.rows, Values: []metric.Value{{Number: c.auc}}},
			Ranges: []plan.ValueRange{{Hi: 1}, {Hi: 1}},
		}
		if got := doubt.Notices(p, evidence); len(got) != c.notices {
			t.Errorf("%v: got %q", c, got)
		}
	}
}

func TestClassesThatAreWrittenApartAreDoubted(t *testing.T) {
	p := e.Plan(t, "accuracy", plan.Config{PredIs: plan.Classes})
	seen := []plan.Class{{Name: "cat", Labelled: true}, {Name: "Cat", Predicted: true}}
	e.Expect(t, len(doubt.Notices(p, doubt.Evidence{Seen: seen})), 1)
	e.Expect(t, len(doubt.Notices(p, doubt.Evidence{Seen: seen[:1]})), 0)
}
