package assay

import (
	"cmp"
	"context"
	"math"

	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/mix"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/resample"
)

// A splitting is the slices of the first --by in two periods.
type splitting struct {
	now, before []*report.Part // by slice; nil where a period lacks it
	shown       []int          // the slice's place among the report's parts, or 0
	index       map[string]int // by the slice's key
}

func (s *splitting) placeOf(key string) int {
	i, ok := s.index[key]
	if !ok {
		i = len(s.now)
		s.index[key] = i
		s.now = append(s.now, nil)
		s.before = append(s.before, nil)
		s.shown = append(s.shown, 0)
	}
	return i
}

// eachOfFirst visits the slices of the first slicing.
func (s *splitting) eachOfFirst(parts []report.Part, visit func(slice, part int)) {
	for i := 1; i < len(parts); i++ {
		if parts[i].Slice.Slicing == 0 {
			visit(s.placeOf(parts[i].Slice.Key), i)
		}
	}
}

// splitChanges gives each weighted mean the details "mix" and "within". It adds the slices that only the baseline has to the report, and to the parts.
func (r reading) splitChanges(ctx context.Context, out *Report, parts, before []report.Part, reader *resample.BlockReader) ([]report.Part, error) {
	var means []int
	for result := range r.Results {
		if meanOf(&parts[0], result).Weight > 0 && meanOf(&before[0], result).Weight > 0 {
			means = append(means, result)
		}
	}
	if means == nil {
		return parts, nil
	}
	every, err := r.withHidden(ctx, parts)
	if err != nil {
		return parts, err
	}
	s := splitting{index: map[string]int{}}
	s.eachOfFirst(every, func(slice, part int) { s.now[slice] = &every[part] })
	s.eachOfFirst(before, func(slice, part int) { s.before[slice] = &before[part] })
	had := len(parts)
	for slice, part := range s.before {
		if s.now[slice] == nil && part.Rows >= r.MinRows {
			parts = append(parts, reader.Vanished(part.Slice))
		}
	}
	out.Results = append(out.Results, resultsOf(r.Plan, parts[had:], r.ledger.next.Step, r.ev.threads)...)
	s.eachOfFirst(parts, func(slice, part int) { s.shown[slice] = part })
	for _, result := range means {
		delta := parts[0].Values[result].Number - before[0].Values[result].Number
		r.splitChange(out, &s, result, delta)
	}
	if len(r.By) > 1 {
		out.notice("mix and within split each change by %s, the first --by", r.ev.config.By[0])
	}
	return parts, nil
}

// withHidden returns the parts of all slices, however small.
func (r reading) withHidden(ctx context.Context, shown []report.Part) ([]report.Part, error) {
	if r.MinRows <= 1 {
		return shown, nil
	}
	everySlice := *r.Plan
	everySlice.MinRows = 0
	reporter := *r.Reporter
	reporter.Plan = &everySlice
	reporter.ByBlock = nil
	parts, _, err := reporter.Report(ctx, r.set, r.ev.threads)
	return parts, err
}

// meanOf has no weight for a value that is undefined or no mean. part may be nil.
func meanOf(part *report.Part, result int) mix.Mean {
	if part == nil || part.Values[result].Reason != "" {
		return mix.Mean{}
	}
	v := part.Values[result]
	return mix.Mean{Value: v.Number, Weight: cmp.Or(v.Weight, v.Trials)}
}

func (r reading) splitChange(out *Report, s *splitting, result int, delta float64) {
	now, before := make([]mix.Mean, len(s.now)), make([]mix.Mean, len(s.now))
	for slice := range now {
		now[slice] = meanOf(s.now[slice], result)
		before[slice] = meanOf(s.before[slice], result)
	}
	parts := mix.Split(now, before)
	var mixed, within kernel.Sum
	for _, p := range parts {
		mixed.Add(p.Mix)
		within.Add(p.Within)
	}
	whole := &out.Results[result]
	left := delta - mixed.Value() - within.Value()
	if math.IsNaN(left) || math.IsInf(left, 0) { // No slice has a value in one of the periods.
		return
	}
	whole.Details["mix"] = mixed.Value()
	whole.Details["within"] = within.Value()
	whole.Details["mix_by"] = r.ev.config.By[0]
	if math.Abs(left) > 1e-9*max(math.Abs(whole.Value), math.Abs(delta)) {
		whole.Details["within"] = delta - mixed.Value()
		const text = "%s of %s: the slices cut through groups, so the whole is not their mean; within includes %.3g that belongs to no slice"
		out.notice(text, whole.Metric, whole.Model, left)
	}
	for slice, p := range parts {
		if s.shown[slice] > 0 {
			details := out.Results[s.shown[slice]*r.Results+result].Details
			details["mix"] = p.Mix
			details["within"] = p.Within
			details["share"] = p.Share
			details["baseline_share"] = p.BaselineShare
		}
	}
}
