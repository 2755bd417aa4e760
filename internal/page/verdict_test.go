package page

import (
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/curve"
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
		{change("auc", "better", nil), nil, "Ship it? Yes: it is better, and no harm shows. new is better than old on auc.", "good"},
		{change("copc", "worse", nil), nil, "Ship it? No: it is worse. new is worse than old on copc.", "bad"},
		{change("auc", "unclear", nil), nil, "Ship it? No clear gain, and no clear harm. new is not clearly better or worse than old overall.", ""},
		{change("auc", "too_few", nil), nil, "Ship it? There is too little data to tell. new is not clearly better or worse than old overall.", ""},
		{change("sum", "changed", nil), nil,
			"Ship it? It differs, with no clear gain or harm. new is not clearly better or worse than old overall. Its sum changed.", ""},
		{append(change("auc", "worse", nil), change("mae", "better", nil)...), nil,
			"Ship it? It is a trade-off. new is better than old on mae, and worse than old on auc.", ""},
		{append(change("auc", "better", nil), change("auc", "worse", map[string]string{"site": "a"})...), nil,
			"Ship it? Not yet: it is worse in places. new is better than old on auc. It is clearly worse where site = a.", "bad"},
		{change("auc", "worse", nil)[1:], nil, "Is it worse than before? Yes. new is worse than its baseline on auc.", "bad"},
		{change("auc", "better", nil), []string{"g: a", "g: b"}, "Ship it? No: a requirement fails in 2 places. new is better than old on auc.", "bad"},
	} {
		p, err := newPage(&assay.Report{Results: tc.results, Failures: tc.failures, Level: .95}, 10)
		if err != nil {
			t.Fatal(err)
		}
		d := p.Decision
		if got := d.Question + " " + d.Answer + " " + d.Models[0].Text; got != tc.want || d.Tone != tc.tone {
			t.Errorf("got %q in tone %q; want %q in tone %q", got, d.Tone, tc.want, tc.tone)
		}
	}
}

func TestShortNames(t *testing.T) {
	const start = "ranker_2026_12_deep_and_wide_"
	long := strings.Repeat("é", 40)
	for _, tc := range []struct{ names, want []string }{
		{[]string{"old", "older"}, []string{"old", "older"}},
		{[]string{start + "seed1", start + "seed2", "old"}, []string{"…seed1", "…seed2", "old"}},
		{[]string{long + "a", long + "b"}, []string{"…a", "…b"}},
		{[]string{long + "é", long + "è"}, []string{"…é", "…è"}},
		{[]string{"a\x1b", `a\x1b`}, []string{`a\x1b`, `a\x1b #2`}},
	} {
		short := shortNames(tc.names)
		for i, name := range tc.names {
			if short[name] != tc.want[i] {
				t.Errorf("%q is %q, want %q", name, short[name], tc.want[i])
			}
		}
	}
}

func TestThinningKeepsSpikesAndGaps(t *testing.T) {
	var points [][]curve.Float
	for step := range 5000 {
		points = append(points, []curve.Float{curve.Float(step), 1})
	}
	points[1234][1], points[1235][1], points[1236] = 9, -9, points[1236][:1]
	kept := extremes(points, 100)
	for _, step := range []int{0, 1234, 1235, 1236, 4999} {
		if !slices.ContainsFunc(kept, func(point []curve.Float) bool { return slices.Equal(point, points[step]) }) {
			t.Errorf("step %d is lost", step)
		}
	}
	if len(kept) > 110 {
		t.Errorf("%d points are kept", len(kept))
	}
}
