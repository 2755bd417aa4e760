package metric

import (
	"math"

	"github.com/assay-eval/assay/internal/groups"
)

func init() {
	registerRanking(Def{
		Name:    "ndcg",
		Family:  ofLists,
		Summary: "Normalised discounted cumulative gain.",
		Help:    "The sum of each row's gain over log2(1 + its position), divided by the same sum for the ideal order. Labels may have fractions.",
		Options: []Option{{
			Name:    "gain",
			Choices: []string{"exponential", "linear"},
			Default: "exponential",
			Help:    "A row's gain is 2^label - 1, or the label.",
		}},
	}, optionalK, "one", func(s *Spec) ranked {
		linear := s.Option("gain") == "linear"
		return func(l list) float64 { return ndcg(l, linear) }
	})
}

func ndcg(l list, linear bool) float64 {
	top, ideal := groups.Grades(l.Group, l.ties)
	if top == nil {
		return ndcgOfAnyLabels(l, linear)
	}
	gain := &powersOf2Less1
	if linear {
		gain = &sharesOf[int(ideal[0])]
	}
	var sum, idealSum float64
	for i, discount := range discounts[:min(len(top), l.k)] {
		sum += float64(gain[int(top[i])] * discount)
		idealSum += float64(gain[int(ideal[i])] * discount)
	}
	return sum / idealSum
}

// The gains of the usual labels: exponential, and linear by the best label.
var powersOf2Less1, sharesOf = func() (powers [groups.FewGrades + 1]float64, shares [groups.FewGrades + 1][groups.FewGrades + 1]float64) {
	for y := range powers {
		powers[y] = float64(int(1)<<y - 1)
		for best := range shares {
			shares[best][y] = float64(y) / float64(best)
		}
	}
	return powers, shares
}()

func ndcgOfAnyLabels(l list, linear bool) float64 {
	ideal := l.Ideal()
	labels, _, _ := ideal.Next()
	if len(labels) == 0 {
		return math.NaN() // Reading a group from disk failed, which is reported.
	}
	g := newGains(linear, labels[0])
	idealDCG := 0.0
	for at := 0; len(labels) > 0 && at < l.k; {
		idealDCG = g.addDiscounted(idealDCG, labels[:min(len(labels), l.k-at)], at)
		at += len(labels)
		labels, _, _ = ideal.Next()
	}
	return dcg(l, &g) / idealDCG
}

// dcg returns the discounted gain of the top k, in the list's own order.
func dcg(l list, g *gains) float64 {
	top := l.Top(l.ties)
	sum := 0.0
	for at := 0; at < l.k; {
		labels, tied, ends := top.Next()
		if len(labels) == 0 {
			break
		}
		if !tied {
			sum = g.addDiscounted(sum, labels[:min(len(labels), l.k-at)], at)
			at += len(labels)
			continue
		}
		// Each of the tier's positions has its mean gain.
		t := l.readTier(&top, labels, ends, g.of)
		tierDiscount := 0.0
		for i := range min(t.size, l.k-at) {
			tierDiscount += discount(at + i)
		}
		sum += float64(t.gain / float64(t.size) * tierDiscount)
		at += t.size
	}
	return sum
}

// addDiscounted adds to sum the gains of some labels, the first of which is at a position.
func (g *gains) addDiscounted(sum float64, labels []float64, at int) float64 {
	for i := 0; i < len(labels); i++ {
		// For speed, the usual grades and positions have a loop with no call, which stays in registers.
		for usual := g.usual; i < len(labels) && uint(at+i) < uint(len(discounts)); i++ {
			grade := int(labels[i])
			if uint(grade) >= uint(len(usual)) || float64(grade) != labels[i] {
				break
			}
			sum += float64(usual[grade] * discounts[at+i])
		}
		if i < len(labels) {
			sum += float64(g.of(labels[i]) * discount(at+i))
		}
	}
	return sum
}

// gains may be scaled by any function of the group's best label, which cancels, so that no label overflows.
type gains struct {
	linear bool
	best   float64
	usual  []float64 // of the whole labels from 0
}

func newGains(linear bool, best float64) gains {
	if linear || best > 62 {
		return gains{linear: linear, best: best}
	}
	return gains{best: best, usual: powersOf2Less1[:]}
}

func (g *gains) of(y float64) float64 {
	switch {
	case y < 0: // not judged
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
