package plan

import (
	"fmt"
	"slices"

	"github.com/assay-eval/assay/internal/blocks"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

// Scores keep each row's block beside it, and a group's id tells its own. Any other state gets
// a second node that keeps it apart by block, so that the values are those of a run without blocks.

// smallState bytes can be kept, and read, once for each block.
const smallState = 8 << 10

func (p *Plan) addNodesByBlock() {
	for _, n := range p.Nodes {
		holdsBlocks := n.Kind == ScoresState || n.Kind == ClassScoresState || n.ByGroup
		if holdsBlocks || n.Parts > 0 || n.ByBlock > 0 {
			continue
		}
		own := n.WithOutputs(nil)
		own.Parts = blocks.FewParts
		if bytes := n.BoundedBytes(); bytes > 0 && bytes <= smallState {
			own.Parts = blocks.Count
		}
		n.ByBlock = len(p.Nodes)
		p.Nodes = append(p.Nodes, own)
	}
}

func (n *Node) newStateByBlock() state.State {
	if n.OnlyTotals() {
		return blocks.NewSums(n.Scores.Columns(), n.terms)
	}
	return blocks.NewParted(n.Parts, n.ScoresRead(), n.newPlainState, n.Kind == GroupsState)
}

// Rarity returns which rows of a node an output's value rests on.
func (n *Node) Rarity(out Output) blocks.Rarity {
	manyClasses := n.multiLabel && n.Target == 0 || n.Scores.Len > 2 || n.Pooled
	switch {
	case out.Spec.Label == metric.NoLabel || manyClasses || n.Derived.Of != nil:
		return blocks.AnyRows
	case n.ByGroup: // The formula tells which of those groups count.
		return blocks.Relevant
	}
	return blocks.EitherClass
}

// KeptBytes returns about the most memory that a row takes with Config.KeepRows, with its work.
func (p *Plan) KeptBytes() int64 {
	return int64((1+len(p.By))*(24+8*(p.LabelColumns+p.ScoreColumns())) + 128)
}

// MostKept returns how many rows Config.KeepRows has room for.
func (p *Plan) MostKept() int64 {
	most := min(p.Store.Limit()/p.KeptBytes(), 1<<31)
	if p.KeepRowsUpTo > 0 {
		return min(most, p.KeepRowsUpTo)
	}
	return most
}

// CheckRoomForBlocks refuses to give each of some slices its own totals by block if the cap cannot hold them.
func (p *Plan) CheckRoomForBlocks(slices int) error {
	var each int64
	for _, n := range p.Nodes {
		if n.Parts > 0 {
			each += min(n.BoundedBytes(), 64<<10) // The larger states are lists while they have few rows.
		}
	}
	return p.CheckRoomForSlices(slices, each)
}

// CheckRoomForSlices refuses to hold some more bytes for each of some slices if they are past half of the cap.
func (p *Plan) CheckRoomForSlices(slices int, each int64) error {
	need := int64(slices) * each
	if need <= max(p.Store.Limit()/2, slicesRoom) {
		return nil
	}
	return fmt.Errorf("the blocks of %d slices do not fit in the memory cap; give --memory %dMiB, or slice by a coarser column", slices, 2*need>>20+1)
}

// MissingDrifts returns those of the metrics that a comparison with other rows gets unasked which are not among some specs.
func MissingDrifts(specs []*metric.Spec) []string {
	return slices.DeleteFunc([]string{"psi", "ks_distance"}, func(name string) bool {
		return slices.ContainsFunc(specs, func(s *metric.Spec) bool { return s.Def.Name == name })
	})
}
