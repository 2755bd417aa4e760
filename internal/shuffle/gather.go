package shuffle

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/fill"
	"github.com/assay-eval/assay/internal/groups"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/scores"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/wire"
)

// A Gatherer takes what was scattered to a part, and folds it into a few totals.
type Gatherer struct {
	plan     *plan.Plan
	work     state.Work
	pieces   int64
	open     map[string][]gathered // by set, then by node
	partials map[string][]*report.Partial
}

// gathered is one state of the open part.
type gathered struct {
	scores *scores.ScoreRange
	groups *groups.Groups
}

// NewGatherer returns one with no rows.
func NewGatherer(p *plan.Plan) *Gatherer {
	return &Gatherer{
		plan:     p,
		work:     state.Work{Store: p.Store},
		open:     map[string][]gathered{},
		partials: map[string][]*report.Partial{},
	}
}

// eachNode reads a list of sets, and calls read for each of their states that scatters.
func (g *Gatherer) eachNode(r *wire.Reader, read func(set string, node int)) {
	for sets := r.Count(math.MaxInt); sets > 0 && r.Err() == nil; sets-- {
		name := string(r.Bytes(1 << 30))
		for i, n := range g.plan.Nodes {
			if scatters(g.plan, n) {
				read(name, i)
			}
		}
	}
}

// Load adds what Scatter wrote to the open part. Its rows follow those before.
func (g *Gatherer) Load(r *wire.Reader) {
	g.pieces++
	g.eachNode(r, func(set string, node int) {
		if g.open[set] == nil {
			g.open[set] = make([]gathered, len(g.plan.Nodes))
		}
		g.loadState(r, g.plan.Nodes[node], &g.open[set][node])
	})
	r.Fail(g.plan.Store.Err())
}

func (g *Gatherer) loadState(r *wire.Reader, n *plan.Node, into *gathered) {
	if n.Kind == plan.ScoresState {
		if into.scores == nil {
			into.scores = new(scores.ScoreRange)
		}
		into.scores.Load(r, &g.work)
		return
	}
	piece := n.NewState().(*groups.Groups)
	piece.Load(r, &g.work)
	if into.groups == nil {
		into.groups = piece
		return
	}
	into.groups.Merge(piece, g.pieces, &g.work)
}

// Fold finishes the open part: its rows are dropped, and only their totals stay.
func (g *Gatherer) Fold(ctx context.Context, threads int) error {
	defer clear(g.open)
	for set, states := range g.open {
		for node, own := range states {
			if own == (gathered{}) {
				continue
			}
			partial, err := g.read(ctx, g.plan.Nodes[node], own, threads)
			if err != nil {
				return err
			}
			if err := g.add(set, node, partial); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g *Gatherer) read(ctx context.Context, n *plan.Node, own gathered, threads int) (*report.Partial, error) {
	resources := g.plan.Resources(threads)
	if own.groups != nil {
		return report.PartialOfGroups(ctx, n, own.groups, resources, g.plan.Blocks)
	}
	curve, err := own.scores.Read(ctx, resources, &g.work)
	if err != nil {
		return nil, err
	}
	return report.PartialOfCurve(ctx, n, curve, g.plan.Blocks)
}

func (g *Gatherer) add(set string, node int, partial *report.Partial) error {
	if g.partials[set] == nil {
		g.partials[set] = make([]*report.Partial, len(g.plan.Nodes))
	}
	if all := g.partials[set][node]; all != nil {
		return all.Merge(partial)
	}
	g.partials[set][node] = partial
	return nil
}

// SavePartials writes the totals of the parts that are folded.
func (g *Gatherer) SavePartials(w *wire.Writer) {
	w.Count(len(g.partials))
	for _, set := range slices.Sorted(maps.Keys(g.partials)) {
		w.Bytes([]byte(set))
		for _, partial := range g.partials[set] {
			if partial != nil {
				partial.Save(w)
			}
		}
	}
}

// LoadPartials adds what SavePartials wrote.
func (g *Gatherer) LoadPartials(r *wire.Reader) {
	g.eachNode(r, func(set string, node int) {
		partial := report.LoadPartial(r, g.plan.Nodes[node], g.plan.Blocks)
		if r.Err() == nil {
			r.Fail(g.add(set, node, partial))
		}
	})
}

// Partials returns what stands for the states that Scatter took from s and its slices.
func (g *Gatherer) Partials(s *fill.Set) map[*fill.Set][]*report.Partial {
	all := map[*fill.Set][]*report.Partial{}
	for name, set := range withSlices(s) {
		all[set] = g.partials[name]
	}
	return all
}
