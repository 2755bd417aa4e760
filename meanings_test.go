package assay_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/compare"
	"github.com/assay-eval/assay/internal/testrows"
)

// A reading is some rows, and how they are to be read.
type reading struct {
	cfg  assay.Config
	rows assay.Batch
}

// A twins is two ways to say the same thing: with a setting, and by rewriting the columns.
type twins struct{ set, rewritten reading }

const twinRows = 400

func draw[T any](next func(i int) T) []T {
	values := make([]T, twinRows)
	for i := range values {
		values[i] = next(i)
	}
	return values
}

func models(columns int) []assay.Model { return []assay.Model{{Name: "pred", Columns: columns}} }

func predictedClasses(rng *rand.Rand) twins {
	names := []string{"cat", "dog", "owl"}
	is := draw(func(int) int { return rng.IntN(3) })
	said := draw(func(int) int { return rng.IntN(3) })
	metrics := []string{"accuracy", "accuracy:match=all", "f1:absent=skip", "recall:class=2", "mcc", "balanced_accuracy", "confusion", "seq_classification_error"}
	w := twins{reading{cfg: assay.Config{Metrics: metrics, PredIs: assay.Class}}, reading{cfg: assay.Config{Metrics: metrics, Models: models(3)}}}
	w.set.rows = batch(assay.Col(draw(func(i int) string { return names[is[i]] })), assay.Col(draw(func(i int) string { return names[said[i]] })))
	w.rewritten.rows.Label = assay.Col(is)
	for class := range names {
		w.rewritten.rows.Pred = append(w.rewritten.rows.Pred, assay.Col(draw(func(i int) bool { return said[i] == class })))
	}
	return w
}

func ranks(rng *rand.Rand) twins {
	label := assay.Col(draw(func(int) int { return rng.IntN(2) }))
	rank := draw(func(int) float32 { return float32(rng.IntN(50)) })
	metrics := []string{"auc", "ap", "ks", "gauc", "ndcg@3:ties=average", "pnpair", "tpr_at_fpr@0.3"}
	return twins{reading{assay.Config{Metrics: metrics, PredIs: assay.Rank}, batch(label, assay.Col(rank))},
		reading{assay.Config{Metrics: metrics}, batch(label, assay.Col(draw(func(i int) float32 { return -rank[i] })))}}
}

func events(rng *rand.Rand) twins {
	time := draw(func(int) int { return rng.IntN(9) })
	happened := draw(func(int) bool { return rng.IntN(3) > 0 })
	risk := assay.Col(draw(func(int) float64 { return 1 + rng.Float64() }))
	signed := draw(func(i int) int { // Only the order of times counts, so all may be moved away from 0.
		if happened[i] {
			return time[i] + 1
		}
		return -time[i] - 1
	})
	metrics := []string{"cindex", "cox-nloglik"}
	w := twins{reading{assay.Config{Metrics: metrics, Event: "event"}, batch(assay.Col(time), risk)}, reading{assay.Config{Metrics: metrics}, batch(assay.Col(signed), risk)}}
	w.set.rows.Columns = []assay.Column{assay.Col(happened).Named("event")}
	return w
}

func ignoredLabels(rng *rand.Rand) twins {
	label := draw(func(int) int { return testrows.Pick(rng, 0, 1, -100) })
	score := assay.Col(draw(func(i int) float64 { return rng.Float64() * math.Sqrt(float64(label[i]+1)) / 2 })) // NaN where it is padding
	metrics := []string{"auc", "logloss", "count", "gauc"}
	w := twins{reading{assay.Config{Metrics: metrics, IgnoreLabel: "-100.0"}, batch(assay.Col(label), score)}, reading{assay.Config{Metrics: metrics}, batch(assay.Col(label), score)}}
	w.rewritten.rows.Keep = draw(func(i int) bool { return label[i] != -100 })
	return w
}

func positiveFirst(rng *rand.Rand) twins {
	yes := draw(func(int) bool { return rng.IntN(2) == 0 })
	p := draw(func(int) float64 { return rng.Float64() })
	no := assay.Col(draw(func(i int) float64 { return 1 - p[i] }))
	text := assay.Col(draw(func(i int) string { return map[bool]string{true: "yes", false: "no"}[yes[i]] }))
	metrics := []string{"auc", "ap", "logloss", "mlogloss", "f1", "confusion", "auc:multi=ovr", "ap:multi=ovr", "gauc", "copc"}
	return twins{
		reading{assay.Config{Metrics: metrics, Models: models(2), Positive: "yes", ScoreNames: []string{"p_yes", "p_no"}, NegativeRate: .5}, assay.Batch{Label: text, Pred: []assay.Column{assay.Col(p), no}}},
		reading{assay.Config{Metrics: metrics, Models: models(2), NegativeRate: .5}, assay.Batch{Label: assay.Col(yes), Pred: []assay.Column{no, assay.Col(p)}}}}
}

func oneAgainstRest(rng *rand.Rand) twins {
	class := draw(func(int) string { return testrows.Pick(rng, "cat", "dog", "owl") })
	var scores []assay.Column
	for range 3 {
		scores = append(scores, assay.Col(draw(func(int) float64 { return rng.Float64() })))
	}
	metrics := []string{"auc", "logloss", "gauc", "ndcg@2", "mae"}
	// With a metric of all classes the labels are read in another way, which must change nothing for the others.
	all := append(slices.Clone(metrics), "accuracy")[:len(metrics)+rng.IntN(2)]
	return twins{
		reading{assay.Config{Metrics: all, Models: models(3), Positive: "dog", ScoreNames: []string{"p_cat", "p_dog", "p_owl"}}, assay.Batch{Label: assay.Col(class), Pred: scores}},
		reading{assay.Config{Metrics: metrics}, batch(assay.Col(draw(func(i int) bool { return class[i] == "dog" })), scores[1])}}
}

func softmaxOrder(rng *rand.Rand) twins {
	var logits [4][]float64
	w := twins{set: reading{cfg: assay.Config{Metrics: []string{"auc", "ap:column=3", "gauc"}, Models: models(4), Logits: true}}}
	for k := range logits {
		logits[k] = draw(func(int) float64 { return float64(rng.IntN(4)) }) // so that many rows tie
		w.set.rows.Pred = append(w.set.rows.Pred, assay.Col(logits[k]))
	}
	odds := draw(func(i int) float64 {
		gaps := []float64{logits[0][i] - logits[3][i], logits[1][i] - logits[3][i], logits[2][i] - logits[3][i]}
		slices.Sort(gaps)
		return -(math.Exp(gaps[0]) + math.Exp(gaps[1]) + math.Exp(gaps[2]))
	})
	w.set.rows.Label = assay.Col(draw(func(int) int { return rng.IntN(2) }))
	w.rewritten = reading{assay.Config{Metrics: []string{"auc", "ap", "gauc"}}, batch(w.set.rows.Label, assay.Col(odds))}
	return w
}

// inParts adds the rows to three evaluators, and merges them through saved states.
func (r reading) inParts(t *testing.T) *assay.Report {
	all := must(assay.New(r.cfg))
	for from := 0; from < twinRows; from += 150 {
		must(0, all.Merge(must(all.Restore(saved(filled(r.cfg, r.rows.Slice(from, min(from+150, twinRows))))))))
	}
	return must(all.Report(t.Context()))
}

func (r reading) inWindow(t *testing.T) *assay.Report {
	r.cfg.Window = &assay.Window{Steps: 3}
	ev := must(assay.New(r.cfg))
	for from := 0; from < twinRows; from += 50 {
		must(0, ev.Add(r.rows.Slice(from, from+50)))
	}
	return must(ev.Report(t.Context()))
}

func (r reading) scattered(t *testing.T) *assay.Report {
	var pieces [2][][]byte
	for i := range pieces {
		pieces[i] = must(filled(r.cfg, r.rows.Slice(i*twinRows/2, (i+1)*twinRows/2)).Scatter(t.Context(), []float64{-1, .5}, i))
	}
	var g assay.Gathering
	for part := range 3 {
		for _, own := range pieces {
			if own[part] != nil {
				must(0, g.Add(t.Context(), bytes.Clone(own[part])))
			}
		}
	}
	return must(g.Report(t.Context()))
}

func (r reading) withIntervals(t *testing.T) *assay.Report {
	r.cfg.KeepRows = true
	return must(compare.Intervals(t.Context(), filled(r.cfg, r.rows), compare.Options{Replicates: 5}))
}

func (r reading) spilled(t *testing.T) *assay.Report {
	r.cfg.Memory = &assay.Memory{Bytes: 16 << 10}
	return must(assay.Evaluate(t.Context(), r.cfg, r.rows))
}

// sameValues holds got to want, in each slice. got may have further metrics at the end.
func sameValues(t *testing.T, what string, got, want *assay.Report) {
	t.Helper()
	bySlice := map[string][]assay.Result{}
	for _, res := range got.Results {
		bySlice[fmt.Sprint(res.Slice)] = append(bySlice[fmt.Sprint(res.Slice)], res)
	}
	for _, w := range want.Results {
		g := bySlice[fmt.Sprint(w.Slice)][0]
		bySlice[fmt.Sprint(w.Slice)] = bySlice[fmt.Sprint(w.Slice)][1:]
		if !testrows.Close(g.Value, w.Value) || w.Reason != "" || g.Rows != w.Rows ||
			!testrows.SameDetail(g.Details["ci_low"], w.Details["ci_low"]) || !testrows.SameDetail(g.Details["matrix"], w.Details["matrix"]) {
			t.Errorf("%s: got %+v, want %+v", what, g, w)
		}
	}
}

// Each setting that says what a column means gives what rewriting the column would, whichever way the rows come.
func TestMeaningsHoldEverywhere(t *testing.T) {
	ways := map[string]func(reading, *testing.T) *assay.Report{
		"in parts": reading.inParts, "in a window": reading.inWindow, "scattered": reading.scattered, "with intervals": reading.withIntervals, "spilled": reading.spilled,
	}
	for name, newTwins := range map[string]func(*rand.Rand) twins{"predicted classes": predictedClasses, "ranks": ranks, "events": events, "ignored labels": ignoredLabels,
		"positive first": positiveFirst, "one against the rest": oneAgainstRest, "softmax": softmaxOrder} {
		for seed := range uint64(6) {
			rng := rand.New(rand.NewPCG(seed, 1))
			w := newTwins(rng)
			group := draw(func(int) int { return rng.IntN(12) })
			weight := draw(func(int) float64 { return rng.Float64() })
			site := draw(func(int) int { return rng.IntN(2) })
			for _, r := range []*reading{&w.set, &w.rewritten} {
				r.rows.Group = assay.Col(group)
				r.rows.Columns = append(r.rows.Columns, assay.Col(site).Named("site"))
				r.cfg.By = []string{"site"}
				if seed%2 == 1 {
					r.rows.Weight = assay.Col(weight)
				}
			}
			for way, report := range ways {
				sameValues(t, fmt.Sprintf("%s %s, seed %d", name, way, seed), report(w.set, t), report(w.rewritten, t))
			}
		}
	}
}

// With some labels missing, a mean over labels is that of each label's value on its own rows.
func TestEachLabelHasItsOwnRows(t *testing.T) {
	alone := map[string]string{"auc:multi=ovr": "auc", "ap:multi=ovr": "ap", "f1": "f1", "logloss": "logloss", "rmse:average=macro": "rmse", "r2": "r2"}
	for seed := range uint64(4) {
		rng := rand.New(rand.NewPCG(seed, 2))
		r := reading{cfg: assay.Config{Models: models(3), LabelColumns: 3, SkipMissing: seed < 2, IgnoreLabel: "9"}}
		r.rows.Weight = assay.Col(draw(func(int) float64 { return rng.Float64() }))
		negative := float64(-int(seed % 2))
		gap := map[bool]float64{true: math.NaN(), false: 9}[r.cfg.SkipMissing]
		for range 3 {
			r.rows.Labels = append(r.rows.Labels, assay.Col(draw(func(int) float64 { return testrows.Pick(rng, negative, 1, gap) })))
			r.rows.Pred = append(r.rows.Pred, assay.Col(draw(func(int) float64 { return rng.Float64() })))
		}
		for spec, single := range alone {
			want := 0.0
			for k, label := range r.rows.Labels {
				own := assay.Batch{Label: label, Pred: r.rows.Pred[k : k+1], Weight: r.rows.Weight}
				want += must(assay.Evaluate(t.Context(), assay.Config{Metrics: []string{single}, SkipMissing: true, IgnoreLabel: "9"}, own)).Results[0].Value / 3
			}
			r.cfg.Metrics = []string{spec}
			for _, report := range []*assay.Report{r.inParts(t), r.scattered(t), r.spilled(t), r.withIntervals(t)} {
				if got := report.Results[0].Value; !testrows.Close(got, want) {
					t.Errorf("%s, seed %d: got %v, want %v", spec, seed, got, want)
				}
			}
		}
	}
}

func TestLogitsMayBeInfinite(t *testing.T) {
	inf := math.Inf(1)
	// The last class has the chances 0, 1/3, 1/2 and 1.
	b := assay.Batch{Label: floats(0, 1, 0, 1), Pred: []assay.Column{floats(0, -inf, inf, -inf), floats(1, -inf, 0, -inf), floats(-inf, -inf, inf, 5)}}
	got, _ := must(assay.Evaluate(t.Context(), assay.Config{Metrics: []string{"auc"}, Models: models(3), Logits: true}, b)).Value("auc")
	if got != .75 {
		t.Errorf("auc = %v, want 0.75", got)
	}
}

func TestTooManyClassesAreRefused(t *testing.T) {
	ids := make([]int, 70_000)
	for i := range ids {
		ids[i] = i
	}
	ev := must(assay.New(assay.Config{Metrics: []string{"accuracy"}, PredIs: assay.Class}))
	wantError(t, ev.Add(batch(assay.Col(ids), assay.Col(ids))), "limit of 65536 classes")
	must(0, ev.Add(batch(floats(3, 4), floats(3, 3))))
	if got, _ := must(ev.Report(t.Context())).Value("accuracy"); got != .5 {
		t.Errorf("after the refusal, accuracy = %v, want 0.5", got)
	}
}
