package assay_test

import (
	"errors"
	"reflect"
	"testing"
	"time"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/filter"
	"github.com/assay-eval/assay/metric"
)

func TestMergeRefuses(t *testing.T) {
	filled := func(cfg assay.Config, label, group assay.Column) *assay.Evaluator {
		ev := must(assay.New(cfg))
		if err := ev.Add(assay.Batch{Label: label, Pred: []assay.Column{floats(.2, .8)}, Group: group}); err != nil {
			t.Fatal(err)
		}
		return ev
	}
	y := floats(0, 1)
	none := assay.Column{}
	yes := assay.Config{Metrics: []string{"auc"}, Positive: "yes"}
	self := filled(config("auc"), y, none)
	for want, pair := range map[string][2]*assay.Evaluator{
		`Metrics is ["auc"] here and ["auc" "ks"] there`: {self, filled(config("auc,ks"), y, none)},
		`Positive is "" here and "yes" there`:            {self, filled(yes, texts("no", "yes"), none)},
		"label -1 comes after":                           {self, filled(config("auc"), floats(-1, 1), none)},
		`label "nope" is a third value`:                  {filled(yes, texts("no", "yes"), none), filled(yes, texts("nope", "yes"), none)},
		"some rows have group ids":                       {filled(config("ndcg"), y, none), filled(config("ndcg"), y, texts("a", "b"))},
		"with itself":                                    {self, self},
	} {
		before := asJSON(t, pair[0])
		wantError(t, pair[0].Merge(pair[1]), want)
		if after := asJSON(t, pair[0]); after != before {
			t.Errorf("%s: the refused merge changed the report to %s", want, after)
		}
	}
}

func TestTiesFollowMergesAndLaterAdds(t *testing.T) {
	one := func(label float64) *assay.Evaluator {
		ev := must(assay.New(config("mrr")))
		b := batch(floats(label), floats(.5))
		b.Position.Row = int64(100 - 99*label)
		if err := ev.Add(b); err != nil {
			t.Fatal(err)
		}
		return ev
	}
	a, b := one(0), one(0)
	err := errors.Join(b.Merge(one(1)), a.Merge(b), a.Add(batch(floats(0), floats(.5))))
	got, _ := must(a.Report(t.Context())).Value("mrr")
	if err != nil || got != 1./3 {
		t.Errorf("mrr = %v, %v; want 1/3", got, err)
	}
	if got, _ := must(b.Report(t.Context())).Value("mrr"); got != 1./2 {
		t.Errorf("after being merged from, mrr = %v, want 1/2", got)
	}
}

func TestWindowsRefuseToMergeOutOfStep(t *testing.T) {
	window := func(size, steps int) *assay.Evaluator {
		ev := must(assay.New(assay.Config{Metrics: []string{"auc"}, Window: &assay.Window{Steps: size}}))
		for range steps {
			ev.EndStep()
		}
		return ev
	}
	wantError(t, window(3, 5).Merge(window(3, 4)), "have had 5 and 4 steps")
	wantError(t, window(3, 5).Merge(window(2, 5)), "Window is 3 steps here and 2 steps there")
	open := window(3, 1)
	wantError(t, errors.Join(open.Extend(batch(floats(1), floats(1))), window(3, 1).Merge(open)), "within a step")
}

// A new field of Config fails here until it is put on one side or the other.
func TestMergeComparesEveryFieldThatChangesAValue(t *testing.T) {
	differs := assay.Config{Metrics: []string{"mae"}, Models: []assay.Model{{Name: "other", Columns: 2}}, LabelColumns: 2, Classes: []string{"a", "b"},
		Positive: "yes", SkipMissing: true, Like: "sklearn", Ties: "best", Logits: true, NegativeRate: .5, RelevantFrom: 2, Where: must(filter.Parse("x > 1")),
		By: []string{"x"}, Blocks: true, Key: "x", KeepRows: true, KeepRowsUpTo: 5, Window: &assay.Window{}, AdjacentGroups: true, KeepOrder: true,
		PredIs: assay.Rank, Event: "x", LabelUpper: "x", Popularity: "x", Item: "x", Items: 5, JudgedOnly: true, Run: "x", IgnoreLabel: "-100", TrainNegativeRate: .5,
		Clock:  &assay.Clock{Column: "x", Step: time.Hour},
		Custom: []metric.Def{{Name: "accuracy", Needs: metric.Needs{Label: metric.Binary, Score: metric.Ordered}, Read: metric.OverPairs(func(metric.Pairs) float64 { return 0 })}}}
	harmless := assay.Config{MinRows: 5, Memory: &assay.Memory{Bytes: 1 << 30}, Threads: 3, Device: assay.Auto, ScoreNames: []string{"a", "b"}}
	base := assay.Config{Metrics: []string{"accuracy"}, Models: []assay.Model{{Name: "pred", Columns: 2}}}
	for field, value := range reflect.ValueOf(differs).Fields() {
		if !field.IsExported() {
			continue
		}
		base := base
		if field.Name == "Run" { // It takes only metrics of lists.
			base = assay.Config{Metrics: []string{"mrr"}}
		}
		other, refused := base, !value.IsZero()
		if !refused {
			value = reflect.ValueOf(harmless).FieldByName(field.Name)
		}
		reflect.ValueOf(&other).Elem().FieldByName(field.Name).Set(value)
		if err := filled(base).Merge(filled(other)); refused {
			wantError(t, err, field.Name)
		} else if err != nil || value.IsZero() {
			t.Errorf("%s is harmless or untried: %v", field.Name, err)
		}
	}
}

func TestMergeCountsTheRowsLeftOut(t *testing.T) {
	cfg := assay.Config{Metrics: []string{"auc"}, SkipMissing: true, Where: must(filter.Parse("x > 0"))}
	b := batch(floats(1, 0, 1, 0, 1), floats(.9, .1, nan, .5, .5))
	b.Columns = []assay.Column{floats(1, 1, 1, nan, nan).Named("x")}
	ev := filled(cfg, b)
	must(0, ev.Merge(must(assay.Load(saved(filled(cfg, b, b))))))
	got, want := asJSON(t, ev), asJSON(t, filled(cfg, b, b, b))
	if got != want || len(must(ev.Report(t.Context())).Notices) != 2 {
		t.Errorf("got %s, want %s with two notices", got, want)
	}
}
