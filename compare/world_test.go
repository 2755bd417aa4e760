package compare_test

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/assay-eval/assay"
)

// A world is a population of users and two models. A user's clicks, and each model's errors on them, share a part of size cluster.
type world struct {
	users, rows int     // rows is a user's mean; with 1 there are no group ids
	offset      float64 // of the log-odds of a click: 0 is balanced, -4 gives 3% and -5.8 gives 0.5%
	cluster     float64
	lift        float64 // how much less noise the challenger has; with 0 the two are equally good
	dominant    float64 // the share of all rows that one user has
	weighted    bool
	sites       int     // each user has one, and the n-th is 1/n as common as the first
	harm        float64 // more noise for the challenger, on site 0
	firstUser   int
}

func sigmoid(z float64) float64 { return 1 / (1 + math.Exp(-z)) }

func (w world) draw(rng *rand.Rand) assay.Batch {
	var label, old, challenger, weight []float64
	var user, site []int
	var siteEnds []float64
	for n, total := 1, 0.0; n <= max(w.sites, 1); n++ {
		total += 1 / float64(n)
		siteEnds = append(siteEnds, total)
	}
	for u := range w.users {
		unseen := w.cluster * rng.NormFloat64()
		biases := [2]float64{w.cluster * rng.NormFloat64() / 2, w.cluster * rng.NormFloat64() / 2}
		own, _ := slices.BinarySearch(siteEnds, rng.Float64()*siteEnds[len(siteEnds)-1])
		noise := 0.7 - w.lift
		if own == 0 {
			noise += w.harm
		}
		n := 1 + rng.IntN(2*w.rows-1)
		if u == 0 && w.dominant > 0 {
			n = int(w.dominant / (1 - w.dominant) * float64(w.users*w.rows))
		}
		for range n {
			z := rng.NormFloat64() + w.offset
			label = append(label, math.Floor(rng.Float64()+sigmoid(z+unseen)))
			old = append(old, sigmoid(z+biases[0]+0.7*rng.NormFloat64()))
			challenger = append(challenger, sigmoid(z+biases[1]+noise*rng.NormFloat64()))
			user, site = append(user, w.firstUser+u), append(site, own)
			if w.weighted {
				weight = append(weight, rng.ExpFloat64())
			}
		}
	}
	b := rows(label, old, challenger)
	b.Columns = []assay.Column{assay.Col(site).Named("site")}
	if w.rows > 1 {
		b.Group = assay.Col(user)
	}
	if w.weighted {
		b.Weight = assay.Col(weight)
	}
	return b
}
