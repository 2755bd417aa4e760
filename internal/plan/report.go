package plan

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/groups"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/scores"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/internal/totals"
	"github.com/assay-eval/assay/metric"
)

const overflow = "a total is beyond the range of float64; scale the weights or values down"

// A Part is the values of all rows or of one slice, by spec and then by model.
type Part struct {
	Slice  map[string]string // by column; nil for all rows
	Rows   int64
	Values []metric.Value

	fallbacks []string // by spec, why it was kept off the device
}

// Report runs every formula over s, which was made by merging, and then over each of its slices.
func (p *Plan) Report(ctx context.Context, s *Set, threads int) ([]Part, error) {
	all, err := p.report(ctx, s, p.means(threads))
	if err != nil || len(s.slices) == 0 {
		return []Part{all}, err
	}
	values := p.shown(s)
	parts := append([]Part{all}, make([]Part, len(values))...)
	across := 1 // Many slices keep the threads busier than the work within each.
	resources := p.means(threads)
	if len(values) >= 4*threads {
		across = threads
		resources = state.Resources{Threads: 1, Sharing: threads, Store: p.Store}
	}
	return parts, parallel.For(ctx, across, len(values), func(_, i int) (err error) {
		parts[1+i], err = p.report(ctx, s.slices[values[i].key], resources)
		parts[1+i].Slice = map[string]string{}
		for k, f := range p.By[values[i].slicing] {
			parts[1+i].Slice[f.Column] = values[i].values[k]
		}
		return err
	})
}

func (p *Plan) report(ctx context.Context, s *Set, resources state.Resources) (Part, error) {
	values := make([]metric.Value, p.slots)
	part := Part{Rows: s.Rows, Values: values}
	err := parallel.For(ctx, 1, len(s.states), func(_, i int) error {
		n := p.nodes[i]
		if len(n.readers) == 0 {
			return nil
		}
		for _, r := range n.readers {
			values[r.slot] = metric.Undefined(overflow) // until the totals prove finite
		}
		if s.folds != nil && s.folds[i] != nil {
			n.readFold(s.folds[i], values)
			return nil
		}
		if p.Device != nil {
			done, err := p.tryDevice(ctx, n, s.states[i], resources, &part)
			if done || err != nil {
				return err
			}
		}
		switch st := s.states[i].(type) {
		case *totals.Sums:
			n.readSums(st, values)
		case *totals.Histogram:
			n.readBins(st, values)
		case *totals.Confusion:
			outcomes := st.Read()
			if p.labelsAs == asClasses {
				outcomes.Positive = p.positive
			}
			n.readOutcomes(outcomes, values)
		case *totals.PredictedClasses:
			p.readPredicted(n, st, values)
		case *scores.Scores:
			curve, err := st.Read(ctx, resources)
			if err != nil {
				return err
			}
			return n.readCurve(ctx, curve, values)
		case *scores.ClassScores:
			return n.readClassPairs(ctx, st, resources, values)
		case *groups.Groups:
			totals, err := n.foldGroups(ctx, st, resources)
			n.readGroupTotals(totals, values)
			return err
		}
		return nil
	})
	part.Values = p.combine(values)
	for i := range part.Values {
		settle(&part.Values[i])
	}
	return part, err
}

// settle makes sure that a value is a finite number or has a reason.
func settle(v *metric.Value) {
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

func (n *node) readSums(s *totals.Sums, values []metric.Value) {
	for _, r := range n.readers {
		totals := make([]float64, len(r.terms))
		for i, term := range r.terms {
			totals[i] = s.Total(term)
		}
		f := r.formula.(metric.OverRows)
		if f.LabelSpread {
			totals = append(totals, s.LabelSpread())
		}
		if finite(s.Weight()) && finite(totals...) {
			values[r.slot] = f.Value(s.Weight(), totals)
		}
	}
}

func (n *node) readBins(h *totals.Histogram, values []metric.Value) {
	bins := h.Read()
	for _, r := range n.readers {
		if finite(bins.Total.Total()) {
			values[r.slot] = r.formula.(metric.OverBins).Value(bins)
		}
	}
}

func (n *node) readOutcomes(outcomes *totals.Outcomes, values []metric.Value) {
	for _, r := range n.readers {
		f := r.formula.(metric.OverOutcomes)
		switch {
		case f.Class >= len(outcomes.Class):
			values[r.slot] = metric.Undefined(fmt.Sprintf("it reads class %d, and there are only %d", f.Class, len(outcomes.Class)))
		case finite(outcomes.Weight * float64(2*len(outcomes.Class))):
			values[r.slot] = f.Value(outcomes)
		}
	}
}

func (n *node) readClassPairs(ctx context.Context, s *scores.ClassScores, resources state.Resources, values []metric.Value) error {
	pairs, err := s.Read(ctx, resources)
	if err != nil || slices.ContainsFunc(pairs, func(p scores.ClassPairs) bool { return !finite(p.Total()) }) {
		return err
	}
	for _, r := range n.readers {
		values[r.slot] = r.formula.(metric.OverClassPairs).Value(pairs)
	}
	return nil
}
