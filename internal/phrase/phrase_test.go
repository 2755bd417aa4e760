package phrase

import (
	"strings"
	"testing"

	"github.com/assay-eval/assay"
)

func TestExplanations(t *testing.T) {
	split := map[string]any{"delta": -0.03, "mix": -0.025, "within": -0.005, "mix_by": "site"}
	found := assay.Finding{
		Segment: "site == 7", Metric: "auc", Model: "new", Against: "model", Verdict: "worse", Rows: 1200, Value: 0.61234, BaselineValue: 0.7,
		Delta: -0.08766, DeltaLow: -0.1, DeltaHigh: -0.07, PValue: 0.00123, DeltaOutside: new(0.002), Also: []string{"logloss"},
	}
	for _, tc := range []struct {
		report assay.Report
		want   string
	}{
		{assay.Report{}, ""},
		{assay.Report{Findings: []assay.Finding{}}, "found nothing: " + NothingFound},
		{assay.Report{Results: []assay.Result{{Model: "old"}}, Findings: []assay.Finding{found}}, "found: Where site == 7 (1,200 rows), new is worse than old: its auc is 0.6123 against 0.7. " +
			"On all other rows the change is +0.002. It shows in logloss too. Difference -0.0877 (-0.1 to -0.07), p = 0.0012."},
		{assay.Report{Results: []assay.Result{{Metric: "gauc", Model: "m", Details: split}}},
			"why: The gauc of m moved by -0.03: -0.025 because the rows are shared out differently by site, and -0.005 because it changed within each."},
	} {
		if got := strings.Join(Explanations(&tc.report), "\n"); got != tc.want {
			t.Errorf("got %q, want %q", got, tc.want)
		}
	}
}
