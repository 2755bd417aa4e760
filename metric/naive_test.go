package metric_test

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assay-eval/assay/internal/testrows"
	"github.com/assay-eval/assay/metric"
)

// This file restates definitions in the plainest way, sharing no code with the engine.

type row struct{ y, p, w float64 }

func asRows(r rows) (all []row, groups map[string][]row) {
	groups = map[string][]row{}
	for i, y := range r.Label {
		all = append(all, row{y, r.Scores[len(r.Scores)-1][i], 1})
		if r.Weight != nil {
			all[i].w = r.Weight[i]
		}
		groups[r.Group[i]] = append(groups[r.Group[i]], all[i])
	}
	return all, groups
}

func byScore(a, b row) int { return cmp.Compare(b.p, a.p) }

// steps returns the class weights at each distinct score that has weight, from the highest, and their totals.
func steps(all []row) (list []metric.Mass, total metric.Mass) {
	all = slices.DeleteFunc(slices.SortedFunc(slices.Values(all), byScore), func(r row) bool { return r.w == 0 })
	for i, r := range all {
		if i == 0 || r.p != all[i-1].p {
			list = append(list, metric.Mass{})
		}
		for _, m := range []*metric.Mass{&list[len(list)-1], &total} {
			m.Pos, m.Neg = m.Pos+r.w*r.y, m.Neg+r.w*(1-r.y)
		}
	}
	return list, total
}

func naiveCurve(name string, all []row) float64 {
	list, total := steps(all)
	if !total.Both() {
		return undefined
	}
	var tp, fp, v float64
	for _, s := range list {
		switch name {
		case "auc":
			v += s.Neg / total.Neg * (tp + s.Pos/2) / total.Pos
		case "ap":
			v += s.Pos / total.Pos * (tp + s.Pos) / (tp + fp + s.Total())
		case "ks":
			v = max(v, math.Abs((tp+s.Pos)/total.Pos-(fp+s.Neg)/total.Neg))
		case "aucpr": // the integral of x/(a·x+b) from tp to tp+s.Pos
			if s.Pos == 0 {
				break
			}
			a, b := s.Total()/s.Pos, fp-s.Neg/s.Pos*tp
			v += s.Pos / a / total.Pos
			if b != 0 {
				v -= b / a / a * math.Log1p(s.Total()/(tp+fp)) / total.Pos
			}
		}
		tp, fp = tp+s.Pos, fp+s.Neg
	}
	return v
}

func binOf(s *metric.Spec, p float64) int {
	if s.Typed("thresholds") {
		return int(float32(p) * float32(s.Int("thresholds")))
	}
	return min(int(p*s.Float("bins")), s.Int("bins")-1)
}

func naiveBucketError(s *metric.Spec, all []row) float64 {
	bins := make([]metric.Mass, s.Int("bins"))
	for _, r := range all {
		bins[binOf(s, r.p)].Pos += r.w * r.y
		bins[binOf(s, r.p)].Neg += r.w * (1 - r.y)
	}
	var anchor, shows, clicks, expected, sum, weight, total float64
	open := false
	for i, b := range bins {
		c := float64(i) / float64(len(bins))
		if !open || c-anchor > 0.01 {
			open, anchor, shows, clicks, expected = true, c, 0, 0, 0
		}
		total += b.Total()
		shows += b.Total()
		clicks += b.Pos
		expected += c * b.Total()
		if e := expected / shows; math.Sqrt((1-e)/(e*shows)) < 0.05 {
			open, sum, weight = false, sum+math.Abs(clicks/shows/e-1)*shows, weight+shows
		}
	}
	if weight == 0 {
		return 0 / total
	}
	return sum / weight
}

func naiveList(s *metric.Spec, list []row) float64 {
	k := len(list)
	if s.Typed("k") {
		k = s.Int("k")
	}
	dcg := func(list []row) (sum float64) {
		for i, r := range list[:min(k, len(list))] {
			if s.Option("gain") != "linear" {
				r.y = math.Pow(2, r.y) - 1
			}
			sum += r.y / math.Log2(float64(i+2))
		}
		return sum
	}
	var relevant, hits, precisions, reciprocal float64
	for i, r := range list {
		if r.y > 0 {
			relevant++
			if i < k {
				hits++
				precisions, reciprocal = precisions+hits/float64(i+1), max(reciprocal, 1/float64(i+1))
			}
		}
	}
	capped := s.Option("denominator") == "min"
	name := s.Def.Name
	switch {
	case name == "ndcg":
		return dcg(list) / dcg(slices.SortedFunc(slices.Values(list), func(a, b row) int { return cmp.Compare(b.y, a.y) }))
	case name == "map" && capped:
		return precisions / min(relevant, float64(k))
	case name == "pre" && capped:
		return hits / float64(min(k, len(list)))
	default:
		return map[string]float64{"map": precisions / relevant, "pre": hits / float64(k), "recall": hits / relevant, "mrr": reciprocal, "hit": min(hits, 1)}[name]
	}
}

// overTieOrders is the mean of f over every order of the tied rows from position i on.
func overTieOrders(list []row, i int, f func() float64) float64 {
	if i == len(list) {
		return f()
	}
	sum, j := 0.0, i
	for ; j < len(list) && list[j].p == list[i].p; j++ {
		list[i], list[j] = list[j], list[i]
		sum += overTieOrders(list, i+1, f)
		list[i], list[j] = list[j], list[i]
	}
	return sum / float64(j-i)
}

func naiveGroup(s *metric.Spec, list []row) (value, weight float64) {
	if s.Label == metric.Binary {
		_, m := steps(list)
		if !m.Both() {
			return 0, 0
		}
		return naiveCurve("auc", list), map[string]float64{"": 1, "shows": m.Total(), "clicks": m.Pos}[s.Option("by")]
	}
	for _, r := range list {
		weight += r.w / float64(len(list))
	}
	if !slices.ContainsFunc(list, func(r row) bool { return r.y > 0 }) {
		return map[string]float64{"one": 1}[s.Option("empty")], map[string]float64{"one": weight, "zero": weight}[s.Option("empty")]
	}
	sign := map[string]float64{"best": -1, "worst": 1}[s.Option("ties")]
	slices.SortStableFunc(list, func(a, b row) int { return cmp.Or(byScore(a, b), cmp.Compare(sign*a.y, sign*b.y)) })
	if s.Option("ties") == "average" {
		return overTieOrders(list, 0, func() float64 { return naiveList(s, list) }), weight
	}
	return naiveList(s, list), weight
}

func naive(s *metric.Spec, r rows) float64 {
	all, groups := asRows(r)
	switch s.Read.(type) {
	case metric.OverGroups:
		var sum, total float64
		for _, id := range slices.Sorted(maps.Keys(groups)) {
			v, w := naiveGroup(s, groups[id])
			sum, total = sum+v*w, total+w
		}
		return sum / total
	case metric.OverBins:
		if s.Def.Name == "bucket_error" {
			return naiveBucketError(s, all)
		}
		for i := range all {
			all[i].p = float64(binOf(s, all[i].p))
		}
	}
	return naiveCurve(s.Def.Name, all)
}

func TestAgainstPlainDefinitions(t *testing.T) {
	for i, text := range []string{"auc", "ap", "aucpr", "ks", "auc:bins=37", "auc:bins=100000", "auc:thresholds=4095",
		"bucket_error:bins=100", "bucket_error:bins=5000", "uauc", "gauc", "gauc:by=clicks",
		"ndcg", "ndcg@10", "ndcg@70:gain=linear:ties=worst", "ndcg@2:ties=average", "map-", "map@5:denominator=min:ties=best", "map@4:ties=average",
		"pre@3", "pre@20:denominator=min:empty=skip", "pre@2:ties=average", "recall@7", "recall@3:ties=average",
		"mrr", "mrr@3:ties=average", "hit@1:empty=one", "hit@2:ties=average"} {
		t.Run(text, func(t *testing.T) {
			t.Parallel()
			specs, err := metric.Parse(text)
			if err != nil {
				t.Fatal(err)
			}
			for trial := range 60 {
				rng, n := rand.New(rand.NewPCG(uint64(i), uint64(trial))), []int{7, 60, 2500}[trial%3]
				if specs[0].Option("ties") == "average" {
					n = 7
				} else if trial == 0 && !testing.Short() {
					n = 280_000
				}
				r := testrows.Awkward(rng, specs[0].Needs, n, 1)
				got := evaluateAs(t, text, r.Batch(rng, 0, n)).Results[0].Value
				want := naive(specs[0], r)
				if math.Abs(got-want) > 1e-9*max(1, want) || math.IsNaN(got) != math.IsNaN(want) {
					t.Errorf("trial %d, %d rows: got %v, want %v", trial, n, got, want)
				}
			}
		})
	}
}

// pairByPair restates the metrics that the engine counts with a tree.
func pairByPair(name string, all []row, groups map[string][]row) float64 {
	var above, below float64
	if name != "pnpair" {
		groups = map[string][]row{"": all}
	}
	for _, list := range groups {
		for _, a := range list {
			risk := 0.0
			for _, b := range list {
				sign := float64(cmp.Compare(a.p, b.p))
				switch {
				case name == "pnpair" && a.y > b.y:
					above, below = above+max(sign, 0)*(a.w+b.w)/2, below+max(-sign, 0)*(a.w+b.w)/2
				case name == "cindex" && a.y > 0 && (math.Abs(b.y) > a.y || b.y == -a.y):
					above, below = above+(sign+1)/2, below+1
				case name == "cox-nloglik" && math.Abs(b.y) >= a.y:
					risk += b.p
				}
			}
			if name == "cox-nloglik" && a.y > 0 {
				above, below = above+math.Log(risk/a.p), below+1
			}
		}
	}
	if below == 0 {
		return undefined
	}
	return above / below
}

func TestAgainstEveryPair(t *testing.T) {
	for i, name := range []string{"pnpair", "cindex", "cox-nloglik"} {
		for trial := range 60 {
			rng := rand.New(rand.NewPCG(uint64(i), uint64(trial)))
			r := testrows.Awkward(rng, metric.Needs{Label: metric.Real, Score: metric.Probability}, 5*trial, 1)
			for j := range r.Scores[0] {
				r.Scores[0][j] += 0.01
			}
			all, groups := asRows(r)
			got := evaluateAs(t, name, r.Batch(rng, 0, r.Len())).Results[0].Value
			want := pairByPair(name, all, groups)
			if math.Abs(got-want) > 1e-9*max(1, want) || math.IsNaN(got) != math.IsNaN(want) {
				t.Errorf("%s, trial %d: got %v, want %v", name, trial, got, want)
			}
		}
	}
}
