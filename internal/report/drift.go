package report

import (
	"context"

	"github.com/assay-eval/assay/internal/fill"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/scores"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

const noBaseline = "it compares the scores with those of other rows; name those with assay compare --baseline"

// Scores holds, by result, the state that a drift reads.
type Scores map[int]*scores.Scores

// ScoresOf returns copies of those of s, which outlast it.
func (r *Reporter) ScoresOf(s *fill.Set) Scores {
	kept := Scores{}
	work := &state.Work{Store: r.Store}
	for node, n := range r.Nodes {
		if n.Drifts == nil {
			continue
		}
		own := scores.New(0)
		own.Merge(s.State(node), 0, work)
		own.Flush(work)
		for _, out := range n.Drifts {
			kept[out.Result] = own
		}
	}
	return kept
}

// ReadDrifts gives a part the values that compare its scores with a baseline's. baseline returns those for a result, or why there are none.
func (r *Reporter) ReadDrifts(ctx context.Context, s *fill.Set, part *Part, resources state.Resources, baseline func(result int) (*scores.Scores, string)) error {
	for node, n := range r.Nodes {
		if n.Drifts == nil {
			continue
		}
		before, why := baseline(n.Drifts[0].Result) // Those of one node are of one model.
		if before != nil {
			var err error
			why, err = readDrifts(ctx, n, s.State(node).(*scores.Scores), before, resources, part.Values)
			if err != nil {
				return err
			}
		}
		for _, out := range n.Drifts {
			if why != "" {
				part.Values[out.Result] = metric.Undefined(why)
			}
			sanitize(&part.Values[out.Result])
		}
	}
	return nil
}

// readDrifts reads the two sets of scores as the classes of one curve. It returns why there are no values, if so.
func readDrifts(ctx context.Context, n *plan.Node, now, before *scores.Scores, resources state.Resources, values []metric.Value) (why string, err error) {
	sides := [2]*scores.Scores{before, now}
	var both [2]scores.Scores
	err = parallel.For(ctx, min(resources.Threads, 2), 2, func(_, class int) error {
		return both[class].AddAs(uint8(class), sides[class], &state.Work{Store: resources.Store})
	})
	if err != nil {
		return "", err
	}
	both[0].Merge(&both[1], 0, &state.Work{Store: resources.Store})
	curve, err := both[0].Read(ctx, resources)
	if err != nil {
		return "", err
	}
	if !curve.Total.Both() {
		return "these rows, or the baseline's, have no weight", nil
	}
	drifts := n.WithOutputs(n.Drifts)
	markOverflow(drifts, values)
	return "", readCurve(ctx, drifts, curve, values)
}
