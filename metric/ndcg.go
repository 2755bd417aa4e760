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
		gain := exponentialGain
		if s.Option("gain") == "linear" {
			gain = func(y, best float64) float64 { return y / best }
		}
		return func(l list) float64 { return ndcg(l, gain) }
	})
}

// ndcg takes a gain that may be scaled by any function of the group's best
// label, which cancels, so that no label overflows.
func ndcg(l list, gain func(y, best float64) float64) float64 {
	var dcg, most float64
	ideal := l.Ideal()
	best, _, ok := ideal.Next()
	for i, y := 0, best; ok && i < l.k; i++ {
		most += float64(gain(y, best) * discount(i))
		y, _, ok = ideal.Next()
	}
	for t := range l.tiers(func(y float64) float64 { return gain(y, best) }) {
		if t.gain == 0 {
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

func exponentialGain(y, best float64) float64 {
	switch {
	case best > 62:
		return math.Exp2(y-best) - math.Exp2(-best)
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
