package metric

import "math"

func init() {
	registerRanking(Def{
		Name:    "ndcg",
		Summary: "Normalised discounted cumulative gain.",
		Help:    "The sum of each row's gain over log2(1 + its position), divided by the same sum for the ideal order. Labels may have fractions.",
		Options: []Option{{Name: "gain", Choices: []string{"exponential", "linear"}, Default: "exponential",
			Help: "A row's gain is 2^label - 1, or the label."}},
	}, optionalK, "one", func(s *Spec) ranked {
		linear := s.Option("gain") == "linear"
		return func(l list) float64 { return ndcg(l, linear) }
	})
}

func ndcg(l list, linear bool) float64 {
	var dcg, most float64
	ideal := l.Ideal()
	labels, _, _ := ideal.Next()
	if len(labels) == 0 {
		return math.NaN() // Reading a group from disk failed, which is reported.
	}
	g := newGains(linear, labels[0])
	for i := 0; len(labels) > 0 && i < l.k; labels, _, _ = ideal.Next() {
		for _, y := range labels[:min(len(labels), l.k-i)] {
			gain, ok := g.quick(y)
			if !ok {
				gain = g.of(y)
			}
			most += float64(gain * discount(i))
			i++
		}
	}
	for t := range l.tiers(&g) {
		if t.size == 1 {
			dcg += float64(t.gain * discount(t.start))
			continue
		}
		discounts := 0.0
		for i := range t.shown {
			discounts += discount(t.start + i)
		}
		dcg += float64(t.gain / float64(t.size) * discounts)
	}
	return dcg / most
}

// gains may be scaled by any function of the group's best label, which cancels, so that no label overflows.
type gains struct {
	linear bool
	best   float64
	usual  []float64 // of the whole labels from 0
}

var powersOf2Less1 = []float64{0, 1, 3, 7, 15, 31, 63, 127}

func newGains(linear bool, best float64) gains {
	if linear || best > 62 {
		return gains{linear: linear, best: best}
	}
	return gains{best: best, usual: powersOf2Less1}
}

// quick returns the gain of a usual label, without a call.
func (g *gains) quick(y float64) (float64, bool) {
	if i := int(y); uint(i) < uint(len(g.usual)) && float64(i) == y {
		return g.usual[i], true
	}
	return 0, false
}

func (g *gains) of(y float64) float64 {
	switch {
	case g == nil || y < 0: // not judged
		return 0
	case g.linear:
		return y / g.best
	case g.best > 62:
		return math.Exp2(y-g.best) - math.Exp2(-g.best)
	case y == float64(int64(y)):
		return float64(int64(1)<<(uint(int64(y))&63) - 1)
	}
	return math.Expm1(y * math.Ln2)
}

var discounts = func() (d [256]float64) {
	for i := range d {
		d[i] = 1 / math.Log2(float64(i+2))
	}
	return d
}()

// discount is that of a position counted from 0.
func discount(i int) float64 {
	if i < len(discounts) {
		return discounts[i]
	}
	return 1 / math.Log2(float64(i+2))
}
