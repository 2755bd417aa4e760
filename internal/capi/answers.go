package live

import (
	"context"
	"encoding/binary"
	"math"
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
		return map[string]any{"kind": "evaluator", "metrics": describeSpecs(specs), "columns": job.NamedColumns(&cfg), "window": cfg.Window != nil,
			"by_score": inner.Of(e.ev).ScattersByScore()}, err
	case "empty":
		ev, err := assay.New(cfg)
		return &evaluator{ev: ev, classes: e.classes}, err
	case "end_step":
		e.ev.EndStep()
		return nil, nil
	case "per_group":
		return perGroup(ctx, e.ev)
	case "scatter":
		return scatter(ctx, e.ev, data, q.Home)
	}
	return nil, errNoQuestion(q)
}

// describeSpecs says what an adapter must know of each metric.
func describeSpecs(specs []*metric.Spec) (all []map[string]any) {
	for _, s := range specs {
		reads := "probabilities"
		_, outcomes := s.Read.(metric.OverOutcomes)
		switch {
		case (outcomes || s.Option("match") == "all") && !s.Typed("threshold") && !s.Typed("t"):
			reads = "classes"
		case !outcomes && s.Score == metric.Ordered && !s.AllScores && !s.EachClass:
			reads = "order"
		}
		keepsRows, smallSummary := true, false
		switch f := s.Read.(type) {
		case metric.OverRows:
			keepsRows, smallSummary = false, true
		case metric.OverBins, metric.OverOutcomes:
			keepsRows = false
		case metric.OverPairs, metric.SumOverCuts, metric.MaxOverCuts:
			smallSummary = true
		case metric.OverGroups:
			smallSummary = !f.Whole
		}
		all = append(all, map[string]any{"metric": s.Text, "better": s.Def.Better.String(), "reads": reads, "keeps_rows": keepsRows, "small_summary": smallSummary})
	}
	return all
}

// perGroup writes an undefined value as null.
func perGroup(ctx context.Context, ev *assay.Evaluator) (any, error) {
	groups, err := ev.PerGroup(ctx)
	if err != nil {
		return nil, err
	}
	var columns []map[string]any
	for _, c := range groups.Columns {
		values := make([]*float64, len(c.Values))
		for i, v := range c.Values {
			if !math.IsNaN(v) {
				values[i] = &c.Values[i]
			}
		}
		columns = append(columns, map[string]any{"metric": c.Metric, "model": c.Model, "values": values})
	}
	return map[string]any{"ids": groups.IDs, "columns": columns}, nil
}

// scatter takes bounds as float64s, and returns where each piece starts and the last ends, as int64s, and then the pieces.
func scatter(ctx context.Context, ev *assay.Evaluator, data []byte, home int) ([]byte, error) {
	bounds := make([]float64, len(data)/8)
	if _, err := binary.Decode(data, binary.NativeEndian, bounds); err != nil {
		return nil, err
	}
	pieces, err := ev.Scatter(ctx, bounds, home)
	offsets := make([]byte, 8)
	end := 0
	for _, piece := range pieces {
		end += len(piece)
		offsets = binary.NativeEndian.AppendUint64(offsets, uint64(end))
	}
	return slices.Concat(append([][]byte{offsets}, pieces...)...), err
}
