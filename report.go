package assay

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/metric"
)

// A Report is the value of every metric. It marshals to the command's JSON.
type Report struct {
	// Rows counts the rows evaluated, not those dropped as missing.
	Rows int64 `json:"rows"`
	// Results are in the order of Config.Metrics, and within a metric of Config.Models.
	Results []Result `json:"results"`
	// Notices say what a reader of the values should know.
	Notices []string `json:"notices"`
}

// A Result is one metric for one model.
type Result struct {
	Metric string `json:"metric"` // the spec, as typed
	Model  string `json:"model"`
	// Slice gives the column values that the result is limited to. It is empty for all rows.
	Slice map[string]string `json:"slice"`
	// Value is NaN, and null in JSON, if the metric is undefined. Reason then says why.
	Value   float64        `json:"value"`
	Reason  string         `json:"reason,omitempty"`
	Details map[string]any `json:"details"`
}

// Value returns the first result for a spec, written as in Config.Metrics. ok is
// false if there is none, or it is undefined.
func (r *Report) Value(spec string) (value float64, ok bool) {
	i := slices.IndexFunc(r.Results, func(res Result) bool { return res.Metric == spec })
	if i < 0 {
		return math.NaN(), false
	}
	return r.Results[i].Value, r.Results[i].Reason == ""
}

// MarshalJSON writes an undefined value as null.
func (r Result) MarshalJSON() ([]byte, error) {
	var value *float64
	if r.Reason == "" {
		value = &r.Value
	}
	return json.Marshal(struct {
		Metric  string            `json:"metric"`
		Model   string            `json:"model"`
		Slice   map[string]string `json:"slice"`
		Value   *float64          `json:"value"`
		Reason  string            `json:"reason,omitempty"`
		Details map[string]any    `json:"details"`
	}{r.Metric, r.Model, r.Slice, value, r.Reason, r.Details})
}

func newReport(p *plan.Plan, rows, dropped int64, values []metric.Value) *Report {
	r := &Report{Rows: rows, Notices: []string{}}
	if dropped > 0 {
		r.Notices = append(r.Notices, fmt.Sprintf("skipped %d of %d rows for a missing or NaN value", dropped, rows+dropped))
	}
	for i, v := range values {
		res := Result{Metric: p.Specs[i/len(p.Models)].Text, Model: p.Models[i%len(p.Models)].Name,
			Slice: map[string]string{}, Value: v.Number, Reason: v.Reason, Details: v.Details}
		if v.Reason != "" {
			res.Value = math.NaN()
		}
		if res.Details == nil {
			res.Details = map[string]any{}
		}
		subject := res.Metric
		if len(p.Models) > 1 {
			subject += " of " + res.Model
		}
		for _, notice := range v.Notices {
			r.Notices = append(r.Notices, subject+": "+notice)
		}
		r.Results = append(r.Results, res)
	}
	return r
}
