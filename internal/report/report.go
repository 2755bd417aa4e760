// Package report runs the formulas over filled states, and gives their values.
package report

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/assay-eval/assay/internal/blocks"
	"github.com/assay-eval/assay/internal/fill"
	"github.com/assay-eval/assay/internal/groups"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/scores"
	"github.com/assay-eval/assay/internal/slicing"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/totals"
	"github.com/assay-eval/assay/metric"
)

const overflow = "a total is beyond the range of float64; scale the weights or values down"

// A Part is the values of all rows or of one slice, by spec and then by model.
type Part struct {
	Slice  slicing.Name // zero for all rows
	Rows   int64
	Values []metric.Value

	fallbacks []string           // by spec, why it was kept off the device
	knives    []blocks.Jackknife // by slot, while the part is read by block
}

// A Reporter reads the sets of one plan.
type Reporter struct {
	*plan.Plan
	// Partials holds, by node, what stands for the states that were scattered from a set.
	Partials map[*fill.Set][]*Partial

	// ByBlock, if set, gets each part with its states, and a jackknife for each result. Those
	// last only as long as the call. Workers call it at once. The plan must keep blocks.
	ByBlock func(part *Part, s *fill.Set, knives []blocks.Jackknife, resources state.Resources) error

	// Coarse, if not nil, has every spec.
	Coarse  map[*metric.Spec]Coarseness
	classes classOrder
	knives  *sync.Pool // of *[]blocks.Jackknife
}

// New returns a reporter on rows in which some classes were seen, if the predictions are classes.
func New(p *plan.Plan, seen []plan.Class) *Reporter {
	r := &Reporter{Plan: p, knives: new(sync.Pool)}
	if p.LabelsAs == plan.AsCodes {
		r.classes = newClassOrder(p, seen)
	}
	return r
}

// Report runs every formula over s, which was made by merging, and then over each slice that has
// at least MinRows, in the order of their names. It also returns how many slices have fewer.
func (r *Reporter) Report(ctx context.Context, s *fill.Set, threads int) (parts []Part, hidden int, err error) {
	all, err := r.ReportOne(ctx, s, r.Resources(threads))
	if err != nil || len(r.By) == 0 {
		return []Part{all}, 0, err
	}
	list := s.Slices()
	hidden = len(list)
	list = slices.DeleteFunc(list, func(slice fill.Slice) bool { return slice.Rows < r.MinRows })
	hidden -= len(list)
	names, ranks := r.By.Ranked(len(list), func(i int) string { return list[i].Key })
	parts = make([]Part, 1+len(list))
	parts[0] = all
	values := make([]metric.Value, len(list)*r.Results)
	err = fill.EachSlice(ctx, r.Plan, s, list, threads, func(i int, states *fill.Set, resources state.Resources) error {
		part := &parts[1+ranks[i]]
		part.Slice = names[i]
		part.Values = values[ranks[i]*r.Results:][:r.Results:r.Results]
		return r.read(ctx, states, resources, part)
	})
	return parts, hidden, err
}

// ReportOne is Report without the slices.
func (r *Reporter) ReportOne(ctx context.Context, s *fill.Set, resources state.Resources) (Part, error) {
	part := Part{Values: make([]metric.Value, r.Results)}
	err := parallel.Guard(func() error { return r.read(ctx, s, resources, &part) }) // A custom formula may panic.
	return part, err
}

// read fills in a part, which has room for the results.
func (r *Reporter) read(ctx context.Context, s *fill.Set, resources state.Resources, part *Part) error {
	part.Rows = s.Rows
	results := part.Values
	if r.Slots > r.Results {
		part.Values = make([]metric.Value, r.Slots)
	}
	if r.ByBlock != nil {
		defer r.lendKnives(part)()
	}
	for node := range r.Nodes {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := r.readNode(ctx, s, node, resources, part); err != nil {
			return err
		}
	}
	r.combine(part)
	copy(results, part.Values)
	part.Values = results
	for i := range results {
		sanitize(&results[i])
	}
	if r.ByBlock == nil {
		return nil
	}
	return r.ByBlock(part, s, part.knives[:r.Results], resources)
}

func (r *Reporter) readNode(ctx context.Context, s *fill.Set, node int, resources state.Resources, part *Part) error {
	n := r.Nodes[node]
	for _, out := range n.Drifts {
		part.Values[out.Slot] = metric.Undefined(noBaseline)
	}
	if len(n.Outputs) == 0 {
		return nil
	}
	markOverflow(n, part.Values)
	if partials := r.Partials[s]; partials != nil && partials[node] != nil {
		partials[node].read(n, part)
		return nil
	}
	if part.knives != nil {
		return r.readByBlock(ctx, s, node, resources, part)
	}
	return r.readValues(ctx, s, node, resources, part)
}

func (r *Reporter) readValues(ctx context.Context, s *fill.Set, node int, resources state.Resources, part *Part) error {
	n := r.Nodes[node]
	if counts := s.Counts(node); counts != nil && n.ReadsOnlyPairs() {
		readPairs(n, counts.Mass, counts.Pairs, part.Values)
		return nil
	}
	if r.Device != nil {
		done, err := r.tryDevice(ctx, n, s.State(node), resources, part)
		if done || err != nil {
			return err
		}
	}
	return r.readState(ctx, n, s.State(node), resources, part.Values)
}

func (r *Reporter) readState(ctx context.Context, n *plan.Node, st state.State, resources state.Resources, values []metric.Value) error {
	switch st := st.(type) {
	case *totals.Sums:
		readSums(n, st, values)
	case *totals.Histogram:
		readBins(n, st, values)
	case *totals.Confusion:
		outcomes := st.Read()
		if r.LabelsAs == plan.AsClasses {
			outcomes.Positive = r.PositiveClass
		}
		readOutcomes(n, outcomes, values)
	case *totals.PredictedClasses:
		r.readPredicted(n, st, values)
	case *scores.Scores:
		return r.readScores(ctx, n, st, resources, values)
	case *scores.ClassScores:
		return readClassPairs(ctx, n, st, resources, values)
	case *groups.Groups:
		if n.View == plan.OfItems {
			return readItems(ctx, n, st, resources, values)
		}
		sums, err := foldGroups(ctx, n, st, resources)
		readGroupTotals(n, sums, values)
		return err
	}
	return nil
}

func (r *Reporter) readScores(ctx context.Context, n *plan.Node, s *scores.Scores, resources state.Resources, values []metric.Value) error {
	if n.ReadsOnlyPairs() {
		mass, pairs, ok := s.DirectPairs()
		if ok {
			readPairs(n, mass, pairs, values)
			return nil
		}
	}
	curve, err := s.Read(ctx, resources)
	if err != nil {
		return err
	}
	if r.Coarse != nil {
		return r.readCoarse(ctx, n, curve, values)
	}
	return readCurve(ctx, n, curve, values)
}

// markOverflow gives a node's outputs the values that they have until their totals prove finite.
func markOverflow(n *plan.Node, values []metric.Value) {
	for _, out := range n.Outputs {
		values[out.Slot] = metric.Undefined(overflow)
	}
}

// sanitize makes sure that a value is a finite number or has a reason.
func sanitize(v *metric.Value) {
	if v.Reason == "" && !finite(v.Number) {
		v.Reason = overflow
	}
	v.Number += 0 // -0 becomes 0
	for key, detail := range v.Details {
		x, ok := detail.(float64)
		if ok && !finite(x) { // such as a threshold; JSON has no such number
			v.Details[key] = strings.ToLower(strings.TrimPrefix(fmt.Sprint(x), "+"))
		}
	}
}

func finite(values ...float64) bool {
	for _, v := range values {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return false
		}
	}
	return true
}

// NumberOf returns a value's number, or NaN if it has none.
func NumberOf(v metric.Value) float64 {
	if v.Reason != "" || !finite(v.Number) {
		return math.NaN()
	}
	return v.Number
}
