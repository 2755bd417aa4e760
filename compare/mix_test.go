package compare_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/compare"
)

// A site has some rows, of which the first few are clicks.
type site struct {
	name         string
	rows, clicks int
}

func traffic(cfg assay.Config, sites ...site) *assay.Evaluator {
	var labels, parities []int
	var names []string
	for _, s := range sites {
		for row := range s.rows {
			labels = append(labels, min(max(s.clicks-row, 0), 1))
			parities = append(parities, row%2)
			names = append(names, s.name)
		}
	}
	cfg.Blocks = true
	ev := must(assay.New(cfg))
	must(0, ev.Add(assay.Batch{
		Label:   assay.Col(labels),
		Pred:    []assay.Column{assay.Col(slices.Repeat([]float64{0.5}, len(labels)))},
		Columns: []assay.Column{assay.Col(names).Named("site"), assay.Col(parities).Named("parity")},
	}))
	return ev
}

func TestMixAndWithin(t *testing.T) {
	before := []site{{"a", 80, 40}, {"b", 20, 2}}
	for _, tc := range []struct {
		name        string
		now         []site
		mix, within float64
	}{
		{"shares move", []site{{"a", 50, 25}, {"b", 50, 5}}, -0.12, 0},
		{"rates move", []site{{"a", 80, 20}, {"b", 20, 2}}, 0, -0.2},
		{"both move", []site{{"a", 50, 20}, {"b", 50, 10}}, -0.3*0.45 + 0.3*0.15, 0.65*-0.1 + 0.35*0.1},
		{"one appears", []site{{"a", 40, 20}, {"b", 10, 1}, {"c", 50, 0}}, -0.21, 0},
		{"one vanishes", []site{{"a", 100, 50}}, 0.08, 0},
	} {
		for _, minRows := range []int64{0, 60} { // Slices that are not shown still count.
			cfg := assay.Config{Metrics: []string{"actual_ctr"}, By: []string{"site", "parity"}, MinRows: minRows}
			r := must(compare.Against(t.Context(), traffic(cfg, tc.now...), traffic(cfg, before...), compare.Options{}))
			t.Run(tc.name, func(t *testing.T) {
				wantDetails(t, r.Results[0], map[string]any{"mix": tc.mix, "within": tc.within, "delta": tc.mix + tc.within, "mix_by": "site"})
				if !slices.Contains(r.Notices, "mix and within split each change by site, the first --by") {
					t.Errorf("got the notices %q", r.Notices)
				}
			})
		}
	}
}

func TestSlicesAddUpToTheChange(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	const metrics = "logloss,gauc,ndcg@3,accuracy,mae,auc,rmse"
	draw := func(sites int) *assay.Evaluator {
		return withBlocks(metrics, world{users: 400, rows: 6, cluster: 1, sites: sites}.draw(rng))
	}
	r := must(compare.Against(t.Context(), draw(3), draw(5), compare.Options{}))
	for _, whole := range r.Results[:7] {
		if whole.Metric == "auc" || whole.Metric == "rmse" { // These are no means.
			wantDetails(t, whole, map[string]any{"mix": nil, "within": nil})
			continue
		}
		var mix, within float64
		for _, res := range r.Results {
			if res.Metric == whole.Metric && len(res.Slice) > 0 {
				mix += res.Details["mix"].(float64)
				within += res.Details["within"].(float64)
			}
		}
		wantDetails(t, whole, map[string]any{"mix": mix, "within": within, "delta": mix + within})
	}
}
