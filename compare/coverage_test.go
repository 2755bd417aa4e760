package compare_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/compare"
)

var full = flag.Bool("full", false, "run the simulations with the trials that the docs quote")

// trialsOf returns how many to run, given the full count and the quick one's share of it.
func trialsOf(t *testing.T, all, divisor int) int {
	if testing.Short() {
		t.Skip("a simulation")
	}
	if *full {
		return all
	}
	return all / divisor
}

// leeway is how far luck may move a share of 5% in the quick form. The full one has none.
func leeway(trials int) float64 {
	if *full {
		return 0
	}
	return 2.5 * math.Sqrt(0.05*0.95/float64(trials))
}

func (w world) config(metrics string, method compare.Method) assay.Config {
	cfg := twoModels(metrics)
	cfg.Threads = 1
	cfg.Blocks = method == compare.Blocks
	cfg.KeepRows = !cfg.Blocks
	if w.sites > 0 {
		cfg.By = []string{"site"}
	}
	return cfg
}

// truth returns each metric's value for the baseline, and then the challenger's difference from it.
func (w world) truth(t *testing.T, metrics string) (values []float64) {
	const rows, rounds = 1_000_000, 8
	w.users, w.dominant, w.sites = rows/w.rows, 0, 0
	cfg := w.config(metrics, compare.Auto)
	cfg.KeepRows = false
	ev := must(assay.New(cfg))
	rng := rand.New(rand.NewPCG(2, 2))
	for round := range trialsOf(t, rounds, rounds) {
		w.firstUser = round * w.users
		if err := ev.Add(w.draw(rng)); err != nil {
			t.Fatal(err)
		}
	}
	for i, res := range must(ev.Report(t.Context())).Results {
		values = append(values, res.Value)
		if i%2 == 1 {
			values[i] -= values[i-1]
		}
	}
	return values
}

var (
	independent = []compare.Method{compare.Blocks, compare.Bootstrap, compare.DeLong}
	clustered   = []compare.Method{compare.Blocks, compare.Bootstrap, compare.Auto}
	sites       = world{users: 10_000, rows: 6, offset: -4.3, cluster: 0.7, sites: 300}
)

func TestCoverage(t *testing.T) {
	for _, tc := range []struct {
		name string
		world
		metrics string
		methods []compare.Method
		trials  int
	}{
		{"balanced", world{users: 1000, rows: 1}, "auc,logloss,ap,f1", independent, 4000},
		{"rare", world{users: 20_000, rows: 1, offset: -5.8}, "auc,logloss,copc", independent, 2000},
		{"clustered", world{users: 150, rows: 8, cluster: 1}, "auc,logloss,gauc,ndcg@10", clustered, 4000},
		{"dominant", world{users: 300, rows: 8, cluster: 0.5, dominant: 0.1}, "auc,logloss,gauc", clustered, 4000},
		{"weights", world{users: 1000, rows: 1, weighted: true}, "auc,logloss,accuracy", clustered[:2], 4000},
		{"sites", sites, "auc,logloss,gauc", clustered, 100},
		{"sites of rows", world{users: 60_000, rows: 1, offset: -4, sites: 300}, "auc", independent, 100},
		{"rate near 0", world{users: 150, rows: 4, offset: -5.3, cluster: 0.3}, "actual_ctr", clustered[:2], 4000},
		{"rate near 1", world{users: 150, rows: 4, cluster: 0.3}, "recall:threshold=0.1", clustered[:2], 4000},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			tc.lift = 0.3
			truth := tc.truth(t, tc.metrics)
			for _, method := range tc.methods {
				coverage(t, tc.world, tc.metrics, method, truth, trialsOf(t, tc.trials, 20))
			}
		})
	}
}

// coverage counts the intervals of the results that get a verdict: on slices if there are any, and else on all rows.
func coverage(t *testing.T, w world, metrics string, method compare.Method, truth []float64, trials int) {
	rng := rand.New(rand.NewPCG(1, uint64(w.users)))
	loneRate := metrics == "actual_ctr" || strings.HasPrefix(metrics, "recall") // Its own interval must hold on any count.
	covered, given := make([]int, len(truth)), make([]int, len(truth))
	for trial := range uint64(trials) {
		results := compared(t, w.config(metrics, method), compare.Options{Method: method, Seed: trial}, w.draw(rng)).Results
		if w.sites > 0 {
			results = results[len(truth):]
		}
		for i, res := range results {
			at, key := i%len(truth), []string{"ci", "delta_ci"}[i%2]
			if !loneRate && results[i|1].Details["verdict"] == compare.TooFew {
				continue
			}
			given[at]++
			if low, ok := res.Details[key+"_low"].(float64); ok && low <= truth[at] && truth[at] <= res.Details[key+"_high"].(float64) {
				covered[at]++
			}
		}
	}
	line := fmt.Sprintf("%s, %-9s", t.Name(), method)
	if loneRate {
		given = given[:1]
	}
	for i, n := range given {
		share := float64(covered[i]) / float64(n)
		line += fmt.Sprintf("  %s %.1f%% of %d", []string{strings.Split(metrics, ",")[i/2], "delta"}[i%2], 100*share, n)
		if math.Abs(share-0.95) > 0.02+leeway(n) {
			line += " (!)"
			t.Fail()
		}
	}
	t.Log(line)
}

func TestEqualModelsRaiseNoAlarm(t *testing.T) {
	for _, tc := range []struct {
		name string
		world
		metrics string
		methods []compare.Method
	}{
		{"clustered", sites, "auc,logloss,gauc", clustered},
		{"rows", world{users: 60_000, rows: 1, offset: -4, sites: 300}, "auc,logloss", independent},
		{"rare", world{users: 10_000, rows: 6, offset: -6.1, cluster: 0.7, sites: 300}, "auc,logloss", clustered[:2]},
		{"balanced", world{users: 2000, rows: 6, cluster: 0.7, sites: 300}, "auc,logloss,gauc", clustered},
		{"weights", world{users: 10_000, rows: 6, offset: -4.3, cluster: 0.7, sites: 300, weighted: true}, "auc,logloss", clustered[:2]},
		{"dominant", world{users: 10_000, rows: 6, offset: -4.3, cluster: 0.7, sites: 300, dominant: 0.1}, "auc,logloss", clustered[:2]},
	} {
		for _, method := range tc.methods {
			t.Run(tc.name+"/"+string(method), func(t *testing.T) {
				t.Parallel()
				falseAlarms(t, tc.world, tc.metrics, method)
			})
		}
	}
}

func falseAlarms(t *testing.T, w world, metrics string, method compare.Method) {
	runs := trialsOf(t, 200, 50)
	if method == compare.Blocks { // It is many times as quick.
		runs *= 5
	}
	rng := rand.New(rand.NewPCG(3, uint64(w.users)))
	alarms := map[string]int{}
	for run := range uint64(runs) {
		raised := map[string]bool{}
		for _, res := range compared(t, w.config(metrics, method), compare.Options{Method: method, Seed: run}, w.draw(rng)).Results {
			verdict := res.Details["verdict"]
			if len(res.Slice) > 0 && (verdict == compare.Better || verdict == compare.Worse) && !raised[res.Metric] {
				raised[res.Metric] = true
				alarms[res.Metric]++
			}
		}
	}
	t.Logf("alarms in %d runs: %v", runs, alarms)
	for metric, n := range alarms {
		if float64(n)/float64(runs) > 0.05+leeway(runs) {
			t.Errorf("%s: too many", metric)
		}
	}
}

func TestAHarmedSliceIsCaught(t *testing.T) {
	w := sites
	w.users, w.harm = 25_000, 1.4 // Site 0 then has 24,000 rows.
	for _, method := range clustered[:2] {
		t.Run(string(method), func(t *testing.T) {
			t.Parallel()
			rng := rand.New(rand.NewPCG(4, 4))
			runs := trialsOf(t, 100, 50)
			var rows, drop float64
			for run := range uint64(runs) {
				res := compared(t, w.config("auc", method), compare.Options{Method: method, Seed: run}, w.draw(rng)).Results[3]
				if res.Slice["site"] != "0" || res.Details["verdict"] != compare.Worse {
					t.Errorf("run %d: %+v", run, res)
				}
				rows += float64(res.Rows) / float64(runs)
				drop -= res.Details["delta"].(float64) / float64(runs)
			}
			t.Logf("in %d runs, %.0f rows lose %.3f", runs, rows, drop)
		})
	}
}
