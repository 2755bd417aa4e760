package assay_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/testrows"
	"github.com/assay-eval/assay/metric"
)

var nan, inf = math.NaN(), math.Inf(1)

func floats(x ...float64) assay.Column { return assay.Col(x) }
func texts(x ...string) assay.Column   { return assay.Col(x) }

func batch(label, pred assay.Column) assay.Batch {
	return assay.Batch{Label: label, Pred: []assay.Column{pred}}
}

func config(metrics string) assay.Config { return assay.Config{Metrics: []string{metrics}} }

func asJSON(t *testing.T, ev *assay.Evaluator) string {
	return string(must(json.Marshal(must(ev.Report(t.Context())))))
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

func TestRefusedBatchLeavesTheStateAsItWas(t *testing.T) {
	y, p := floats(1, 0, 1), floats(.1, .2, .3)
	with := func(weight, group assay.Column) assay.Batch {
		return assay.Batch{Label: y, Pred: []assay.Column{p}, Weight: weight, Group: group}
	}
	long := slices.Repeat([]float64{.5}, 200_000)
	long[140_000], long[190_000] = 7, nan
	for _, tc := range []struct {
		metrics string
		batch   assay.Batch
		want    string
	}{
		{"auc", batch(y, floats(.1, nan, .3)), `row 2: column "pred": the score is missing`},
		{"auc", batch(floats(1, 0, 2), floats(.1, nan, .3)), `row 2: column "pred"`},
		{"auc", batch(floats(2, 0, 1), floats(.1, nan, .3)), `row 1: column "label": label 2 is not from 0 to 1`},
		{"auc", batch(assay.Col([]int8{1, 0, 0}).WithMissing([]bool{false, false, true}).Named("y"), p), `row 3: column "y": the label is missing`},
		{"auc", batch(floats(1, -1, 0), p), `row 3: column "label": a label from 0 to 1 comes after label -1`},
		{"logloss", batch(floats(0, -1, 1), floats(.1, 7, .3)), `row 2: column "pred": score 7`},
		{"auc", batch(floats(.5, 1, -1), p), `row 3: column "label": label -1 comes after`},
		{"auc", batch(texts("1", "yes", "0"), p), `row 2: column "label": label "yes" is not a number; if the column names classes`},
		{"auc", batch(y, assay.Col([]int64{0, 1 << 53, 1<<53 + 1})), `row 3: column "pred": score 9007199254740993 has more digits`},
		{"ks", batch(floats(1, .5, 0), p), `row 2: column "label": label 0.5 is not 0 or 1, as ks needs`},
		{"auc,logloss", batch(y, floats(0, 1, 1.5)), `row 3: column "pred": score 1.5 is not from 0 to 1, as logloss needs`},
		{"rmse", batch(y, floats(0, -inf, 1)), `row 2: column "pred": score -Inf is not finite`},
		{"rmse", batch(floats(0, 1, inf), p), `row 3: column "label": label +Inf is not finite`},
		{"ndcg", batch(floats(1, -1, 1), p), `row 2: column "label": label -1 is negative`},
		{"cox-nloglik", batch(y, floats(1, 0, 1)), `row 2: column "pred": score 0 is not a finite ratio`},
		{"rankauc", assay.Batch{Label: floats(1, 3, 0), Pred: []assay.Column{p}, Group: y, Shows: floats(1, 2, 3)}, `row 2: column "label": 3 clicks are not from 0 to the 2 shows`},
		{"rankauc", assay.Batch{Label: floats(1, 3, 0), Pred: []assay.Column{p}, Group: y}, `row 2: column "label": label 3 is not from 0 to 1, and rankauc`},
		{"auc", with(floats(1, -1, 1), assay.Column{}), `row 2: column "weight": weight -1 is negative`},
		{"auc", with(floats(1, 1, inf), assay.Column{}), `row 3: column "weight"`},
		{"gauc", with(assay.Column{}, floats(1, 2.5, 3)), `row 2: column "group": group id 2.5 is a float`},
		{"gauc", with(assay.Column{}, floats(1, 2, 1<<53)), `row 3: column "group"`},
		{"gauc", with(assay.Column{}, texts("a", strings.Repeat("x", 20_000), "b")), `row 2: column "group": the group id is longer`},
		{"gauc", batch(y, p), "no group ids, which gauc needs"},
		{"auc", batch(y, floats(1)), `column "pred" has 1 rows and the longest 3`},
		{"auc", batch(y.WithMissing([]bool{true}), p), "1 marks of missing"},
		{"auc", assay.Batch{Label: y}, "0 score columns and the models have 1"},
		{"auc", batch(assay.Column{}, p), "no labels"},
		{"auc", batch(y, assay.Column{}), "is absent"},
		{"logloss", batch(assay.Col(make([]bool, len(long))), assay.Col(long)), `row 140001: column "pred": score 7`},
	} {
		ev := must(assay.New(config(tc.metrics + ",count")))
		before := asJSON(t, ev)
		wantError(t, ev.Add(tc.batch), tc.want)
		if after := asJSON(t, ev); after != before {
			t.Errorf("%s: the refused batch changed the report to %s", tc.want, after)
		}
		// Nor may it settle how negatives are written.
		err := ev.Add(assay.Batch{Label: floats(0), Pred: []assay.Column{floats(1)}, Group: texts("g")})
		if err != nil {
			t.Errorf("%s: a good batch afterwards: %v", tc.want, err)
		}
	}
}

func TestErrorsCarryThePosition(t *testing.T) {
	b := batch(floats(nan, 1, 3).Named("click"), floats(.1, .2, .3))
	b.Position = assay.Position{File: "day1.csv", Row: 810}
	_, err := assay.Evaluate(t.Context(), assay.Config{Metrics: []string{"auc"}, SkipMissing: true}, b)
	var bad *assay.InputError
	if !errors.As(err, &bad) || bad.Row != 812 || !strings.HasPrefix(err.Error(), `day1.csv:812: column "click": label 3`) {
		t.Errorf("got %v", err)
	}
}

func TestLabelSpellings(t *testing.T) {
	for _, tc := range []struct {
		positive string
		label    assay.Column
	}{
		{"", assay.Col([]bool{true, false, true, false})},
		{"", assay.Col([]int16{1, -1, 1, -1})},
		{"", assay.Col([]int8{1, -1, 1, -1})},
		{"", assay.Col([]uint{1, 0, 1, 0})},
		{"", assay.Col([]float32{1, 0, 1, 0})},
		{"", texts("True", " 0", "1.0", "false")},
		{"yes", texts("yes", "no", " yes", "no")},
		{"2", texts("2", "1", "2.0", "1.0")},
		{"2.0", assay.Col([]int{2, 1, 2, 1})},
		{"0", assay.Col([]bool{false, true, false, true})},
		{"-1", floats(-1, 0, -1, 0)},
		{"9007199254740993", assay.Col([]int64{1<<53 + 1, 1 << 53, 1<<53 + 1, 1 << 53})},
	} {
		r, err := assay.Evaluate(t.Context(), assay.Config{Metrics: []string{"auc,brier"}, Positive: tc.positive}, batch(tc.label, floats(1, .5, .25, 0)))
		if err != nil || r.Results[0].Value != .75 || r.Results[1].Value != (.25+.5625)/4 {
			t.Errorf("%+v: got %+v, %v", tc, r, err)
		}
	}
}

func TestMinusOneStaysRealForRealMetrics(t *testing.T) {
	r := must(assay.Evaluate(t.Context(), config("mse,brier,mse:labels=sign,count:labels=sign"), batch(floats(-1, 1), floats(0, .5))))
	for i, want := range []float64{.625, .125, .25, 1} {
		if r.Results[i].Value != want {
			t.Errorf("%s = %v, want %v", r.Results[i].Metric, r.Results[i].Value, want)
		}
	}
}

func TestSkipMissingDropsTheRowForEveryModel(t *testing.T) {
	cfg := assay.Config{Metrics: []string{"sum"}, Models: []assay.Model{{Name: "a"}, {Name: "b"}}, SkipMissing: true}
	r := must(assay.Evaluate(t.Context(), cfg, assay.Batch{
		Pred:  []assay.Column{floats(1, 2, 4, 8), floats(10, nan, 40, 80)},
		Group: texts("", "g", "g", "g").WithMissing([]bool{false, false, false, true}),
	}))
	if r.Rows != 2 || r.Results[0].Value != 2.5 || r.Results[1].Value != 25 || !slices.Equal(r.Notices, []string{"skipped 2 of 4 rows for a missing or NaN value"}) {
		t.Errorf("got %+v", r)
	}
}

func TestAddKeepsNoReference(t *testing.T) {
	for _, n := range []int{100, 100_000} {
		rows := testrows.Awkward(rand.New(rand.NewPCG(1, 1)), metric.Needs{Label: metric.Binary, Score: metric.Probability}, n, 1)
		rows.Weight = slices.Repeat([]float64{2}, n)
		cfg := config("auc,gauc,ndcg,ctr,ece")
		cfg.Threads = 1
		want := must(json.Marshal(must(assay.Evaluate(t.Context(), cfg, rows.Batch(nil, 0, n)))))
		ev := must(assay.New(cfg))
		if err := ev.Add(rows.Batch(nil, 0, n)); err != nil {
			t.Fatal(err)
		}
		clear(rows.Label)
		clear(rows.Scores[0])
		clear(rows.Weight)
		clear(rows.Group)
		if got := asJSON(t, ev); got != string(want) {
			t.Errorf("after the caller reused its memory, got %s, want %s", got, want)
		}
	}
}

func TestFixedStatesAllocateNothingPerBatch(t *testing.T) {
	ev := must(assay.New(config("ctr:bins=100,logloss,ece")))
	b := batch(assay.Col(make([]int8, 512)), assay.Col(make([]float32, 512)))
	n := testing.AllocsPerRun(50, func() { _ = ev.Add(b) })
	if n != 0 || must(ev.Report(t.Context())).Rows != 51*512 {
		t.Errorf("Add allocates %v times, or refused the batch", n)
	}
}

func TestReportStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := assay.Evaluate(ctx, config("auc"), batch(floats(0, 1), floats(0, 1)))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want cancellation", err)
	}
}

func TestNewRefuses(t *testing.T) {
	custom := func(d metric.Def) assay.Config {
		return assay.Config{Metrics: []string{"mine"}, Custom: []metric.Def{d}}
	}
	for want, cfg := range map[string]assay.Config{
		"no metric":                    {},
		"column=1 is out of range":     config("auc:column=1"),
		"column=-2 is out of range":    config("auc:column=-2"),
		`model "a" is given twice`:     {Metrics: []string{"auc"}, Models: []assay.Model{{Name: "a"}, {Name: "a"}}},
		"cannot use -1 threads":        {Metrics: []string{"auc"}, Threads: -1},
		"class=2 is out of range":      config("f1:class=2"),
		"it takes one label column":    {Metrics: []string{"auc"}, LabelColumns: 2},
		"give a score for each label":  {Metrics: []string{"f1"}, LabelColumns: 2},
		`did you mean "sklearn"?`:      {Metrics: []string{"auc"}, Like: "sklaern"},
		"the name is taken":            {Metrics: []string{"auc"}, Custom: []metric.Def{{Name: "a"}, {Name: "b", Aliases: []string{"a"}}}},
		"has no formula":               custom(metric.Def{Name: "mine"}),
		"needs a Binary or Soft label": custom(metric.Def{Name: "mine", Read: metric.OverPairs(func(metric.Pairs) float64 { return 0 })}),
	} {
		_, err := assay.New(cfg)
		wantError(t, err, want)
	}
}

// A release that adds a name must not break a program that already has it.
func TestACustomMetricHidesABuiltInOne(t *testing.T) {
	for _, name := range []string{"auc", "gauc", "ctr"} {
		mine := metric.Def{Name: name, Needs: metric.Needs{Label: metric.Binary, Score: metric.Ordered}, Read: metric.OverPairs(func(metric.Pairs) float64 { return 7 })}
		b := assay.Batch{Label: assay.Col([]int{0, 1}), Pred: []assay.Column{assay.Col([]float64{.1, .2})}}
		got, _ := must(assay.Evaluate(t.Context(), assay.Config{Metrics: []string{name}, Custom: []metric.Def{mine}}, b)).Value(name)
		if got != 7 {
			t.Errorf("%s = %v, want the custom metric's 7", name, got)
		}
	}
}

func TestLibraryLinksOnlyTheStandardLibraryAndX(t *testing.T) {
	out := must(exec.Command("go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", ".", "./metric").Output())
	paths := strings.Fields(string(out))
	if len(paths) < 2 {
		t.Fatalf("go list printed %q", out)
	}
	for _, path := range paths {
		if !strings.HasPrefix(path, "github.com/assay-eval/assay") && !strings.HasPrefix(path, "golang.org/x/") {
			t.Errorf("the library links %s", path)
		}
	}
}

func TestHeavyRowsLeaveNoTraceInAWindow(t *testing.T) {
	ev := must(assay.New(assay.Config{Metrics: []string{"count,auc:bins=4,ece,accuracy"}, Window: &assay.Window{Steps: 3}}))
	for step := range 50 {
		b := batch(floats(0, 1, 0), floats(.1, .6, .6))
		b.Weight = floats(.25, .25, .5)
		if step%10 == 0 {
			b.Weight = floats(1e30, 3e29, 7e29)
		}
		if err := ev.Add(b); err != nil {
			t.Fatal(err)
		}
		r := must(ev.Report(t.Context())).Results
		if step%10 >= 3 && (r[0].Value != 3 || r[1].Value != 2./3 || r[3].Value != .5) {
			t.Fatalf("step %d: %+v", step, r)
		}
	}
}

func TestClassNames(t *testing.T) {
	scores := []assay.Column{floats(1, 0, 0), floats(0, 1, 1), floats(0, 0, 0)}
	evaluate := func(label assay.Column, classes ...string) (*assay.Report, error) {
		cfg := assay.Config{Metrics: []string{"accuracy"}, Models: []assay.Model{{Name: "m", Columns: 3}}, Classes: classes}
		return assay.Evaluate(t.Context(), cfg, assay.Batch{Label: label, Pred: scores})
	}
	for _, r := range []*assay.Report{
		must(evaluate(texts("cat", " dog", "eel"), "cat", "dog", "eel")),
		must(evaluate(texts("0", "1", "2"), "cat", "dog", "eel")),
		must(evaluate(assay.Col([]int{3, 2, 1}), "3", "2", "1")),
	} {
		if !testrows.Close(r.Results[0].Value, 2./3) {
			t.Errorf("got %+v", r)
		}
	}
	_, err := evaluate(texts("cat", "dgo", "eel"), "cat", "dog", "eel")
	wantError(t, err, `row 2: column "label": label "dgo" is not one of the classes`)
	_, err = evaluate(floats(3, 2, 0), "3", "2", "1")
	wantError(t, err, `row 3: column "label": label "0" is not one of the classes`)
	_, err = evaluate(floats(0, 1, 2), "a", "b")
	wantError(t, err, "2 classes are named")
}

func TestTooManySlicesAreRefused(t *testing.T) {
	ids := make([]int, 1_000_001)
	for i := range ids {
		ids[i] = i
	}
	_, err := assay.Evaluate(t.Context(), assay.Config{Metrics: []string{"count"}, By: []string{"id"}}, assay.Batch{Columns: []assay.Column{assay.Col(ids).Named("id")}})
	wantError(t, err, `row 1000001: column "id": slicing gives more than the limit`)
}

func TestLookalikeSlicesStayApartWithANotice(t *testing.T) {
	for _, other := range []string{"É", "e\u0301", " é", "é."} {
		r := must(assay.Evaluate(t.Context(), assay.Config{Metrics: []string{"count"}, By: []string{"x"}}, assay.Batch{Columns: []assay.Column{texts("é", other).Named("x")}}))
		if len(r.Results) != 3 || len(r.Notices) != 1 || !strings.Contains(r.Notices[0], "look alike") {
			t.Errorf("%q: got %+v", other, r)
		}
	}
}

func TestWindowsAllocateNothingPerBatch(t *testing.T) {
	for _, rows := range []int{256, 4096} {
		cfg := config("auc,auc:thresholds=4095,ctr:bins=100000,f1")
		cfg.Window = &assay.Window{Steps: 20}
		ev := must(assay.New(cfg))
		b := batch(assay.Col(make([]int8, rows)), assay.Col(make([]float32, rows)))
		turns := func() { // Several whole turns, since the count is rounded down.
			for range 100 {
				must(0, ev.Add(b))
			}
		}
		// Go fills the cache of each type assertion once, at a random call. Enough runs round those few away.
		n := testing.AllocsPerRun(40, turns)
		if n != 0 || must(ev.Report(t.Context())).Rows != int64(20*rows) {
			t.Errorf("100 batches of %d rows allocate %v times", rows, n)
		}
	}
}

func TestCancelledAddChangesNothing(t *testing.T) {
	ev := must(assay.New(config("auc")))
	b := batch(assay.Col(make([]int8, 200_000)), assay.Col(make([]float32, 200_000)))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for rows := int64(0); rows <= 200_000; rows += 200_000 {
		err := ev.AddContext(ctx, b)
		if !errors.Is(err, context.Canceled) || must(ev.Report(t.Context())).Rows != rows {
			t.Errorf("after %d rows: %v, and then %d rows", rows, err, ev.Rows())
		}
		must(0, ev.Add(b))
	}
}
