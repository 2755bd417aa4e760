package capi

import (
	"context"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/job"
	"github.com/assay-eval/assay/metric"
)

func (e *evaluator) ask(ctx context.Context, q *Question, data []byte) (any, error) {
	e.mu.RLock()
	defer e.mu.RUnlock()
	cfg := e.ev.Config()
	switch q.Ask {
	case "describe":
		specs, err := cfg.Specs()
		return map[string]any{
			"kind":     "evaluator",
			"metrics":  describeSpecs(specs),
			"columns":  slices.Concat(job.NamedColumns(&cfg), job.ItemColumns(&cfg)),
			"window":   cfg.Window != nil,
			"time":     clockColumn(&cfg),
			"blocks":   cfg.Blocks,
			"by_score": inner.Of(e.ev).ScattersByScore(),
		}, err
	case "empty":
		ev, err := assay.New(cfg)
		return &evaluator{ev: ev, classes: e.classes}, err
	case "end_step":
		e.ev.EndStep()
		return nil, nil
	case "per_group":
		return job.ListGroups(ctx, e.ev)
	case "scatter":
		return scatter(ctx, e.ev, data, q.Home)
	}
	return nil, errNoQuestion(q)
}

// describeSpecs says what an adapter must know of each metric.
func describeSpecs(specs []*metric.Spec) (all []map[string]any) {
	for _, s := range specs {
		keepsRows, smallSummary := footprint(s)
		all = append(all, map[string]any{
			"metric":        s.Text,
			"better":        s.Def.Better.String(),
			"best":          s.Def.Best,
			"reads":         reads(s),
			"keeps_rows":    keepsRows,
			"small_summary": smallSummary,
		})
	}
	return all
}

// reads says what a metric takes from the scores: classes, their order, or probabilities.
func reads(s *metric.Spec) string {
	_, outcomes := s.Read.(metric.OverOutcomes)
	decides := outcomes || s.Option("match") == "all" || s.Option("average") == "samples"
	hasThreshold := s.Typed("threshold") || s.Typed("t")
	switch {
	case decides && !hasThreshold:
		return "classes"
	case !outcomes && s.Score == metric.Ordered && !s.AllScores && !s.EachClass:
		return "order"
	}
	return "probabilities"
}

// footprint says whether a metric's state grows with the rows, and whether a gathering's summary of it is small.
func footprint(s *metric.Spec) (keepsRows, smallSummary bool) {
	keepsRows, smallSummary = footprintOf(s.Read)
	if s.Beside == nil {
		return keepsRows, smallSummary
	}
	besideKeeps, besideIsSmall := footprintOf(s.Beside)
	return keepsRows || besideKeeps, smallSummary && besideIsSmall
}

func footprintOf(formula metric.Formula) (keepsRows, smallSummary bool) {
	switch f := formula.(type) {
	case metric.OverRows:
		return false, true
	case metric.OverBins, metric.OverOutcomes:
		return false, false
	case metric.OverPairs, metric.SumOverCuts, metric.MaxOverCuts:
		return true, true
	case metric.OverGroups:
		return true, !f.Whole
	}
	return true, false
}
