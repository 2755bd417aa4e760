package report

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/assay-eval/assay/internal/exact"
	"github.com/assay-eval/assay/internal/groups"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

// NotByGroup is why a count of items gets no estimate from blocks or groups.
const NotByGroup = "it counts items over all lists together, and moves with their number, so it has no sound interval"

// itemTally is one worker's, for one score column or one output.
type itemTally map[float64]int64

// readItems counts each item's places in the top of the lists. The counts are outside the memory cap.
func readItems(ctx context.Context, n *plan.Node, g *groups.Groups, resources state.Resources, values []metric.Value) error {
	f := n.Formulas
	listed := newItemTallies(resources.Threads, len(n.Outputs))
	present := newItemTallies(resources.Threads, len(n.Columns))
	_, err := WalkGroups(ctx, n, g, resources, func(worker, score int, group *groups.Group, _ []exact.Sum) {
		group.Parts(func(part *groups.Group) { present[score][worker].add(part.Label) })
		for _, i := range f.ByColumn[score] {
			f.All[i].OfItems.Top(group, listed[i][worker].add)
		}
	})
	if err != nil {
		return err
	}
	for i, out := range n.Outputs {
		counts := slices.Sorted(maps.Values(joinTallies(listed[i])))
		values[out.Slot], err = f.All[i].OfItems.Value(counts, len(joinTallies(present[out.Column])))
		if err != nil {
			return fmt.Errorf("%s: %w", out.Spec.Text, err)
		}
	}
	return nil
}

func newItemTallies(workers, count int) [][]itemTally {
	all := make([][]itemTally, count)
	for i := range all {
		for range workers {
			all[i] = append(all[i], itemTally{})
		}
	}
	return all
}

func (t itemTally) add(items []float64) {
	for _, item := range items {
		t[item]++
	}
}

// joinTallies empties the others into the first, and returns that.
func joinTallies(all []itemTally) itemTally {
	for _, other := range all[1:] {
		for item, count := range other {
			all[0][item] += count
		}
		clear(other)
	}
	return all[0]
}
