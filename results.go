package assay

import (
	"fmt"
	"maps"

	"github.com/assay-eval/assay/internal/doubt"
	"github.com/assay-eval/assay/internal/fill"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/report"
)

// reportOfSet words the parts that r reported of a set.
func reportOfSet(r *report.Reporter, set *fill.Set, parts []report.Part, hidden int, l ledger, threads int) *Report {
	evidence := doubt.Evidence{
		Clues:      l.clues,
		All:        parts[0],
		Ranges:     set.Ranges(),
		Seen:       l.classes.list(),
		LabelNames: l.sources.labelNames(),
	}
	out := newReport(r, parts, l, evidence, threads)
	if hidden > 0 {
		out.notice("%d of %d slices have fewer than %d rows, and are hidden", hidden, hidden+len(parts)-1, r.MinRows)
	}
	return out
}

func newReport(r *report.Reporter, parts []report.Part, l ledger, evidence doubt.Evidence, threads int) *Report {
	out := &Report{Rows: parts[0].Rows, Notices: l.notices(r.Plan), Results: resultsOf(r.Plan, parts, l.next.Step, threads)}
	l.period.stamp(out.Results)
	out.Notices = append(out.Notices, doubt.Notices(r.Plan, evidence)...)
	out.Notices = append(out.Notices, r.Fallbacks(parts)...)
	for _, res := range out.Results[:r.Results] {
		out.repeatNotices(res, len(r.Models) > 1)
	}
	for _, by := range r.ByColumns {
		out.Notices = append(out.Notices, sliceNotices(r.By, by, parts[1:])...)
	}
	inSlices := 0
	for _, res := range out.Results[r.Results:] {
		if len(res.Notices) > 0 {
			inSlices++
		}
	}
	if inSlices > 0 {
		out.notice("%d results of slices have notices of their own, which the JSON shows", inSlices)
	}
	return out
}

func resultsOf(p *plan.Plan, parts []report.Part, steps int64, threads int) []Result {
	const partsInTask = 1024
	options := make([]map[string]any, len(p.Specs))
	for i, spec := range p.Specs {
		options[i] = spec.InForce()
	}
	results := make([]Result, len(parts)*p.Results)
	parallel.Spans(threads, len(parts), partsInTask, func(from, to int) {
		for i := from * p.Results; i < to*p.Results; i++ {
			results[i] = resultOf(p, &parts[i/p.Results], i%p.Results, options)
			if steps > 0 {
				results[i].Step = new(steps - 1)
			}
		}
	})
	return results
}

// resultOf words the i-th value of a part. options holds those in force for each spec.
func resultOf(p *plan.Plan, part *report.Part, i int, options []map[string]any) Result {
	v := part.Values[i]
	spec := i / len(p.Models)
	res := Result{
		Metric:  p.Specs[spec].Text,
		Model:   p.Models[i%len(p.Models)].Name,
		Slice:   map[string]string{},
		Rows:    part.Rows,
		Value:   report.NumberOf(v),
		Reason:  v.Reason,
		Details: maps.Clone(options[spec]),
		Notices: v.Notices,
	}
	for facet, value := range part.Slice.Values {
		res.Slice[p.By[part.Slice.Slicing][facet].Column] = value
	}
	maps.Copy(res.Details, v.Details)
	byClass := v.Details["matrix"] != nil || v.Details["support"] != nil
	if byClass && len(p.ClassNames()) > 0 {
		res.Details["classes"] = p.ClassNames()
	}
	return res
}

func (r *Report) notice(format string, args ...any) {
	r.Notices = append(r.Notices, fmt.Sprintf(format, args...))
}

func (r *Report) repeatNotices(res Result, nameModel bool) {
	subject := res.Metric
	if nameModel {
		subject += " of " + res.Model
	}
	for _, text := range res.Notices {
		r.notice("%s: %s", subject, text)
	}
}
