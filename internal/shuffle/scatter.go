// Package shuffle cuts states into parts for the workers of a cluster, and puts together what they make of them.
package shuffle

import (
	"context"

	"github.com/assay-eval/assay/internal/fill"
	"github.com/assay-eval/assay/internal/groups"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/scores"
	"github.com/assay-eval/assay/internal/wire"
)

// Scatters reports whether any state can be cut into parts, and whether any of those is cut by score.
func Scatters(p *plan.Plan) (some, byScore bool) {
	for _, n := range p.Nodes {
		some = some || scatters(p, n)
		byScore = byScore || scatters(p, n) && n.Kind == plan.ScoresState
	}
	return some, byScore
}

// scatters is false under a clock, whose steps must meet whole to form windows.
func scatters(p *plan.Plan, n *plan.Node) bool { return n.Scatters && p.Time == "" }

// withSlices returns s, which is settled, and its slices, under names that tell them apart.
func withSlices(s *fill.Set) map[string]*fill.Set {
	all := map[string]*fill.Set{"": s}
	for key, slice := range s.Settled() {
		all["="+key] = slice
	}
	return all
}

// Scatter moves the states that can be cut from s, which was made by merging and is settled, to some parts.
func Scatter(ctx context.Context, p *plan.Plan, s *fill.Set, bounds []float64, parts []*wire.Writer) error {
	sets := withSlices(s)
	for _, w := range parts {
		w.Count(len(sets))
	}
	for name, set := range sets {
		for _, w := range parts {
			w.Bytes([]byte(name))
		}
		if err := scatterSet(ctx, p, set, bounds, parts); err != nil {
			return err
		}
	}
	return nil
}

func scatterSet(ctx context.Context, p *plan.Plan, s *fill.Set, bounds []float64, parts []*wire.Writer) error {
	for i, n := range p.Nodes {
		if !scatters(p, n) {
			continue
		}
		var err error
		switch st := s.State(i).(type) {
		case *groups.Groups:
			err = st.Scatter(ctx, parts)
		case *scores.Scores:
			err = st.Scatter(ctx, p.Resources(1), bounds, parts)
		}
		if err != nil {
			return err
		}
		s.Drop(p, i)
	}
	return nil
}
