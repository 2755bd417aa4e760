package render

import (
	"testing"

	"github.com/assay-eval/assay"
)

func TestVerdict(t *testing.T) {
	type results = []assay.Result
	change := func(spec string, delta, p float64, slice map[string]string) results {
		return results{{Metric: spec, Model: "old", Slice: slice}, {Metric: spec, Model: "new", Slice: slice, Details: map[string]any{"delta": delta, "p_value": p}}}
	}
	for _, tc := range []struct {
		results    results
		failures   []string
		want, tone string
	}{
		{change("auc", .1, .01, nil), nil, "new is better than old on auc.", "good"},
		{change("logloss", .1, .01, nil), nil, "new is worse than old on logloss.", "bad"},
		{change("auc", .1, .06, nil), nil, "new is not clearly better or worse than old.", ""},
		{change("sum", .1, .01, nil), nil, "new is not clearly better or worse than old.", ""},
		{append(change("auc", -.1, .01, nil), change("mae", -.1, .01, nil)...), nil, "new is better than old on mae, and worse than old on auc.", ""},
		{append(change("auc", .1, .01, nil), change("auc", -.1, .01, map[string]string{"site": "a"})...), nil,
			"new is better than old on auc. It is clearly worse on 1 slice.", ""},
		{change("auc", .1, .01, nil), []string{"a", "b"}, "A requirement fails in 2 places. new is better than old on auc.", "bad"},
	} {
		p, err := newPage(&assay.Report{Results: tc.results, Failures: tc.failures, Level: .95}, 10)
		if err != nil || p.Verdict != tc.want || p.Tone != tc.tone {
			t.Errorf("got %q in tone %q, %v; want %q in tone %q", p.Verdict, p.Tone, err, tc.want, tc.tone)
		}
	}
}
