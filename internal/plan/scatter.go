package plan

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/exact"
	"github.com/assay-eval/assay/internal/groups"
	"github.com/assay-eval/assay/internal/scores"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/wire"
	"github.com/assay-eval/assay/metric"
)

// scatters reports whether a node's state can be cut into parts that are folded alone.
func (n *node) scatters() bool {
	return n.kind == GroupsState && !n.whole || n.kind == ScoresState && !slices.ContainsFunc(n.readers, func(r reader) bool {
		_, best := r.formula.(metric.AtBestCut)
		_, collects := r.formula.(metric.CollectCuts)
		return best || collects
	})
}

// Scatters reports whether any state does, and whether any of those is cut by score.
func (p *Plan) Scatters() (some, byScore bool) {
	for _, n := range p.nodes {
		some = some || n.scatters()
		byScore = byScore || n.scatters() && n.kind == ScoresState
	}
	return some, byScore
}

// withSlices returns s and its slices, under names that tell them apart.
func (s *Set) withSlices() map[string]*Set {
	all := map[string]*Set{"": s}
	for value, slice := range s.slices {
		all["="+value] = slice
	}
	return all
}

// Scatter moves the states that can be cut from s, which was made by merging, to some parts.
func (p *Plan) Scatter(ctx context.Context, s *Set, bounds []float64, parts []*wire.Writer) (err error) {
	sets := s.withSlices()
	for _, w := range parts {
		w.Count(len(sets))
	}
	for name, set := range sets {
		for _, w := range parts {
			w.Bytes([]byte(name))
		}
		for i, n := range p.nodes {
			if !n.scatters() || err != nil {
				continue
			}
			if n.kind == GroupsState {
				err = set.states[i].(*groups.Groups).Scatter(ctx, parts)
			} else {
				err = set.states[i].(*scores.Scores).Scatter(ctx, p.means(1), bounds, parts)
			}
			set.states[i] = n.newState()
		}
	}
	return err
}

// A Gatherer takes what was scattered to a part, and folds it into a few totals.
type Gatherer struct {
	plan   *Plan
	work   state.Work
	pieces int64
	open   map[string][]gathered // by set, then by node
	folds  map[string][]*fold
}

type gathered struct {
	scores *scores.ScoreRange
	groups *groups.Groups
}

// A fold is what a node's formulas have made of some parts.
type fold struct {
	totals []exact.Sum // of each formula over groups, or the sum of each over cuts
	best   []float64   // of each formula over cuts
	mass   state.Mass  // of all parts
	pairs  state.PairCounter
}

// NewGatherer returns one with no rows.
func (p *Plan) NewGatherer() *Gatherer {
	return &Gatherer{plan: p, work: state.Work{Store: p.Store}, open: map[string][]gathered{}, folds: map[string][]*fold{}}
}

// eachNode reads a list of sets, and calls read for each of their states that scatters.
func (g *Gatherer) eachNode(r *wire.Reader, read func(set string, i int, n *node)) {
	for sets := r.Count(math.MaxInt); sets > 0 && r.Err() == nil; sets-- {
		name := string(r.Bytes(1 << 30))
		for i, n := range g.plan.nodes {
			if n.scatters() {
				read(name, i, n)
			}
		}
	}
}

// Load adds what Scatter wrote to the open part. Its rows follow those before.
func (g *Gatherer) Load(r *wire.Reader) {
	g.pieces++
	g.eachNode(r, func(set string, i int, n *node) {
		if g.open[set] == nil {
			g.open[set] = make([]gathered, len(g.plan.nodes))
		}
		own := &g.open[set][i]
		if n.kind == ScoresState {
			if own.scores == nil {
				own.scores = new(scores.ScoreRange)
			}
			own.scores.Load(r, &g.work)
			return
		}
		piece := n.newState().(*groups.Groups)
		piece.Load(r, &g.work)
		if own.groups == nil {
			own.groups = piece
		} else {
			own.groups.Merge(piece, g.pieces, &g.work)
		}
	})
	r.Fail(g.plan.Store.Err())
}

// Fold seals the open part: its rows are dropped, and only their totals stay.
func (g *Gatherer) Fold(ctx context.Context, threads int) error {
	defer clear(g.open)
	for set, states := range g.open {
		for i, own := range states {
			n := g.plan.nodes[i]
			f := new(fold)
			var err error
			switch {
			case own.groups != nil:
				f.totals, err = n.foldGroups(ctx, own.groups, g.plan.means(threads))
			case own.scores != nil:
				var curve *scores.Curve
				curve, err = own.scores.Read(ctx, g.plan.means(threads), &g.work)
				if err == nil {
					f, err = n.foldCurve(ctx, curve)
				}
			default:
				continue
			}
			err = cmp.Or(err, g.add(set, i, f))
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (n *node) foldCurve(ctx context.Context, curve *scores.Curve) (f *fold, err error) {
	f = &fold{totals: make([]exact.Sum, len(n.readers)), best: make([]float64, len(n.readers)), mass: curve.Total}
	if !curve.Total.Both() || !finite(curve.Total.Total()) {
		return f, nil
	}
	var readers []*cutReader
	for _, r := range n.readers {
		readers = append(readers, &cutReader{reader: r})
	}
	f.pairs, err = walkCurve(ctx, curve, false, readers)
	for i, r := range readers {
		all := r.merged()
		f.totals[i], f.best[i] = all.sum, all.best
	}
	return f, err
}

func (g *Gatherer) add(set string, i int, f *fold) error {
	if g.folds[set] == nil {
		g.folds[set] = make([]*fold, len(g.plan.nodes))
	}
	all := g.folds[set][i]
	if all == nil {
		g.folds[set][i] = f
		return nil
	}
	if all.mass != f.mass && finite(all.mass.Total()) {
		return errors.New("two parts saw different rows, as when a source that is not repeatable is read again; store the rows first")
	}
	for k := range f.totals {
		all.totals[k].Merge(&f.totals[k])
	}
	for k, best := range f.best {
		all.best[k] = max(all.best[k], best)
	}
	all.pairs.Merge(&f.pairs)
	return nil
}

// SaveFolds writes the totals of the parts that are folded.
func (g *Gatherer) SaveFolds(w *wire.Writer) {
	w.Count(len(g.folds))
	for _, set := range slices.Sorted(maps.Keys(g.folds)) {
		w.Bytes([]byte(set))
		for _, f := range g.folds[set] {
			if f == nil {
				continue
			}
			for _, total := range f.totals {
				total.Save(w)
			}
			for _, best := range f.best {
				w.Float(best)
			}
			if f.best != nil {
				f.mass.Save(w)
				f.pairs.Save(w)
			}
		}
	}
}

// LoadFolds adds what SaveFolds wrote.
func (g *Gatherer) LoadFolds(r *wire.Reader) {
	g.eachNode(r, func(set string, i int, n *node) {
		f := &fold{totals: make([]exact.Sum, len(n.readers)), best: make([]float64, len(n.readers))}
		if n.kind == GroupsState {
			f = &fold{totals: make([]exact.Sum, n.newFolder().starts[len(n.readers)])}
		}
		for k := range f.totals {
			f.totals[k].Load(r)
		}
		for k := range f.best {
			f.best[k] = r.Float()
		}
		if f.best != nil {
			f.mass = state.LoadMass(r)
			f.pairs.Load(r, f.mass)
		}
		if r.Err() == nil {
			r.Fail(g.add(set, i, f))
		}
	})
}

// Complete gives s, which Scatter left, the totals in place of the states that it lost.
func (g *Gatherer) Complete(s *Set) {
	for name, set := range s.withSlices() {
		set.folds = g.folds[name]
	}
}

func (n *node) readFold(f *fold, values []metric.Value) {
	if n.kind == GroupsState {
		n.readGroupTotals(f.totals, values)
		return
	}
	for i, r := range n.readers {
		if finite(f.mass.Total()) {
			values[r.slot] = (&cutReader{reader: r}).finish(cutFold{sum: f.totals[i], best: f.best[i]}, f.mass, f.pairs.Pairs())
		}
	}
}
