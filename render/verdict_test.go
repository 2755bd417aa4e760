package render

import (
	"testing"

	"github.com/assay-eval/assay"
)

func TestVerdict(t *testing.T) {
	type results = []assay.Result
	change := func(spec, verdict string, slice map[string]string) results {
		return results{{Metric: spec, Model: "old", Slice: slice}, {Metric: spec, Model: "new", Slice: slice, Details: map[string]any{"delta": .1, "verdict": verdict}}}
	}
	for _, tc := range []struct {
		results    results
		failures   []string
		want, tone string
	}{
		{change("auc", "better", nil), nil, "new is better than old on auc.", "good"},
		{change("logloss", "worse", nil), nil, "new is worse than old on logloss.", "bad"},
		{change("auc", "unclear", nil), nil, "new is not clearly better or worse than old.", ""},
		{change("sum", "changed", nil), nil, "new is not clearly better or worse than old.", ""},
		{append(change("auc", "worse", nil), change("mae", "better", nil)...), nil, "new is better than old on mae, and worse than old on auc.", ""},
		{append(change("auc", "better", nil), change("auc", "worse", map[string]string{"site": "a"})...), nil,
			"new is better than old on auc. It is clearly worse on 1 slice.", ""},
		{change("auc", "worse", nil)[1:], nil, "new is worse than its baseline on auc.", "bad"},
		{change("auc", "better", nil), []string{"a", "b"}, "A requirement fails in 2 places. new is better than old on auc.", "bad"},
	} {
		p, err := newPage(&assay.Report{Results: tc.results, Failures: tc.failures, Level: .95}, 10)
		if err != nil || p.Verdict != tc.want || p.Tone != tc.tone {
			t.Errorf("got %q in tone %q, %v; want %q in tone %q", p.Verdict, p.Tone, err, tc.want, tc.tone)
		}
	}
}
