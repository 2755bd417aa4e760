package report

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/exact"
	"github.com/assay-eval/assay/internal/groups"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/scores"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/wire"
)

// A Partial is what the formulas of a node that scatters have made of some of its parts.
type Partial struct {
	totals []exact.Sum // of the formulas over groups, or the sum of each over cuts
	best   []float64   // of each formula over cuts
	mass   state.Mass  // of all parts
	pairs  state.PairCounter

	// With blocks, one of these is set too.
	byBlock   *groupTotals
	stretches []*scores.Stretch // in no order, since only all of them together are adjacent
}

func newPartial(n *plan.Node) *Partial {
	if n.Kind == plan.GroupsState {
		return &Partial{totals: make([]exact.Sum, n.Formulas.Totals())}
	}
	return &Partial{totals: make([]exact.Sum, len(n.Outputs)), best: make([]float64, len(n.Outputs))}
}

// PartialOfGroups reads some whole groups, and if asked their blocks too.
func PartialOfGroups(ctx context.Context, n *plan.Node, g *groups.Groups, resources state.Resources, byBlock bool) (p *Partial, err error) {
	p = new(Partial)
	if byBlock {
		p.totals, p.byBlock, err = foldByBlock(ctx, n, g, resources)
	} else {
		p.totals, err = foldGroups(ctx, n, g, resources)
	}
	return p, err
}

// PartialOfCurve reads a stretch of a curve, and if asked its blocks too.
func PartialOfCurve(ctx context.Context, n *plan.Node, curve *scores.Curve, byBlock bool) (p *Partial, err error) {
	p = newPartial(n)
	p.mass = curve.Total
	if !curve.Total.Both() || !finite(curve.Total.Total()) {
		return p, nil
	}
	var outputs []*cutOutput
	for _, out := range n.Outputs {
		outputs = append(outputs, &cutOutput{Output: out})
	}
	p.pairs, err = walkCurve(ctx, curve, false, outputs)
	for i, c := range outputs {
		all := c.merged()
		p.totals[i] = all.sum
		p.best[i] = all.best
	}
	if err != nil || !byBlock || curve.Rows == 0 {
		return p, err
	}
	stretch, err := pullCurve(ctx, n, curve)
	if stretch != nil {
		p.stretches = append(p.stretches, stretch)
	}
	return p, err
}

// Merge adds other parts of the same rows.
func (p *Partial) Merge(o *Partial) error {
	if p.mass != o.mass && finite(p.mass.Total()) {
		return errors.New("two parts saw different rows, as when a source that is not repeatable is read again; store the rows first")
	}
	for i := range o.totals {
		p.totals[i].Merge(&o.totals[i])
	}
	for i, best := range o.best {
		p.best[i] = max(p.best[i], best)
	}
	p.pairs.Merge(&o.pairs)
	p.stretches = append(p.stretches, o.stretches...)
	if p.byBlock != nil {
		p.byBlock.merge(o.byBlock)
	}
	return nil
}

// Save writes the totals.
func (p *Partial) Save(w *wire.Writer) {
	for _, total := range p.totals {
		total.Save(w)
	}
	if p.byBlock != nil {
		p.byBlock.save(w)
	}
	if p.best == nil {
		return
	}
	for _, best := range p.best {
		w.Float(best)
	}
	p.mass.Save(w)
	p.pairs.Save(w)
	w.Count(len(p.stretches))
	for _, stretch := range p.stretches {
		stretch.Save(w)
	}
}

// LoadPartial reads what Save wrote.
func LoadPartial(r *wire.Reader, n *plan.Node, byBlock bool) *Partial {
	p := newPartial(n)
	for i := range p.totals {
		p.totals[i].Load(r)
	}
	if byBlock && n.ByGroup {
		p.byBlock = newGroupTotals(n)
		p.byBlock.load(r)
	}
	if p.best == nil {
		return p
	}
	for i := range p.best {
		p.best[i] = r.Float()
	}
	p.mass = state.LoadMass(r)
	p.pairs.Load(r, p.mass)
	for left := r.Count(math.MaxInt); left > 0 && r.Err() == nil; left-- {
		p.stretches = append(p.stretches, scores.LoadStretch(r, len(gradientsOf(n, p.mass))))
	}
	return p
}

func (p *Partial) read(n *plan.Node, part *Part) {
	if n.Kind == plan.GroupsState {
		readGroupTotals(n, p.totals, part.Values)
		if part.knives != nil {
			p.byBlock.read(n, part)
		}
		return
	}
	if !finite(p.mass.Total()) {
		return
	}
	for i, out := range n.Outputs {
		c := cutOutput{Output: out}
		part.Values[out.Slot] = c.finish(cutFold{sum: p.totals[i], best: p.best[i]}, p.mass, p.pairs.Pairs())
	}
	if part.knives != nil {
		readStretch(n, scores.Join(slices.Clone(p.stretches)), p.mass, part)
	}
}
