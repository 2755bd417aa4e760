package compare_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/compare"
)

// A world is a population of users, whose clicks and whose models' errors share a part of size cluster.
type world struct {
	users, rows   int // rows is a user's mean
	cluster, lift float64
}

func (w world) draw(rng *rand.Rand) assay.Batch {
	var label, old, challenger []float64
	var user []int
	sigmoid := func(z float64) float64 { return 1 / (1 + math.Exp(-z)) }
	for u := range w.users {
		unseen, bias := w.cluster*rng.NormFloat64(), w.cluster*rng.NormFloat64()/2
		for range 1 + rng.IntN(2*w.rows-1) {
			z := rng.NormFloat64() - 0.5
			label, user = append(label, math.Floor(rng.Float64()+sigmoid(z+unseen))), append(user, u)
			old, challenger = append(old, sigmoid(z+bias+0.7*rng.NormFloat64())), append(challenger, sigmoid(z+(0.7-w.lift)*rng.NormFloat64()))
		}
	}
	b := rows(label, old, challenger)
	if w.rows > 1 {
		b.Group = assay.Col(user)
	}
	return b
}

func TestCoverage(t *testing.T) {
	if testing.Short() {
		t.Skip("2,000 trials")
	}
	for name, tc := range map[string]struct {
		world
		metrics string
	}{
		"rows":            {world{400, 1, 0, 0.3}, "auc,logloss"},
		"users":           {world{100, 8, 0, 0.3}, "gauc,ndcg@10"},
		"clustered users": {world{100, 8, 1, 0.3}, "auc,logloss,gauc,ndcg@10"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const trials = 2000
			rng := rand.New(rand.NewPCG(1, uint64(len(name))))
			cfg := twoModels(tc.metrics)
			all := tc.world
			all.users, cfg.KeepRows, cfg.Threads = 3000*tc.users, false, 1
			truth := must(assay.Evaluate(t.Context(), cfg, all.draw(rng))).Results
			covered := make([]int, len(truth)) // for each metric, the baseline's value and then the difference
			for trial := range uint64(trials) {
				cfg.KeepRows = true
				for i, res := range compared(t, cfg, compare.Options{Seed: trial}, tc.draw(rng)).Results {
					want, key := truth[i].Value, "ci"
					if i%2 == 1 {
						want, key = want-truth[i-1].Value, "delta_ci"
					}
					if res.Details[key+"_low"].(float64) <= want && want <= res.Details[key+"_high"].(float64) {
						covered[i]++
					}
				}
			}
			for i, n := range covered {
				share := 100 * float64(n) / trials
				t.Logf("%s%s: %.1f%%", truth[i].Metric, []string{"", ", difference"}[i%2], share)
				if share < 93 || share > 97 {
					t.Fail()
				}
			}
		})
	}
}
