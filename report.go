package assay

import (
	"encoding/json"
	"math"
	"slices"
	"time"
)

// A Report is the value of every metric. It marshals to the command's JSON.
type Report struct {
	// Rows counts the rows evaluated: not those filtered out, dropped as missing, or out of the window.
	Rows int64 `json:"rows"`
	// Results are in the order of Config.Metrics, and within a metric of
	// Config.Models. Those of each slice follow those of all rows.
	Results []Result `json:"results"`
	// Notices say what a reader of the values should know.
	Notices []string `json:"notices"`
	// Level is that of the intervals, if package compare has added some.
	Level float64 `json:"level,omitempty"`
	// Failures lists the gates that were not met, if package compare has checked some.
	Failures []string `json:"failures,omitempty"`
	// Passed lists the gates that were met.
	Passed []string `json:"passed,omitempty"`
	// Findings are the segments that package find has found, the strongest first. It is nil if there was no search.
	Findings []Finding `json:"findings,omitzero"`
	// Tag is the name that a TREC run gives itself, if that was asked for.
	Tag string `json:"tag,omitempty"`
	// PerGroup has each group's own values, if they were asked for with the report.
	PerGroup *ListedGroups `json:"per_group,omitempty"`
	// Curves are results of package curve, over all rows, for an HTML report to draw.
	Curves []Result `json:"curves,omitempty"`
	// Tallies and Source are for an HTML report too.
	Tallies []Tally `json:"tallies,omitempty"`
	Source  *Source `json:"source,omitempty"`
}

// A Tally counts the groups on which a model does better than the first, the same, and worse.
type Tally struct {
	Name   string `json:"name,omitempty"` // of a task
	Metric string `json:"metric"`
	Model  string `json:"model"`
	Wins   int64  `json:"wins"`
	Ties   int64  `json:"ties"`
	Losses int64  `json:"losses"`
	// Worst holds the few greatest losses, in order.
	Worst []GroupLoss `json:"worst"`
}

// A GroupLoss is one group's value, and the first model's.
type GroupLoss struct {
	ID            string  `json:"id"`
	Value         float64 `json:"value"`
	BaselineValue float64 `json:"baseline_value"`
}

// A Source says what was evaluated. The fields are named for the command's flags.
type Source struct {
	Files         []string `json:"files,omitempty"`
	Where         string   `json:"where,omitempty"`
	Group         string   `json:"group,omitempty"`
	Weight        string   `json:"weight,omitempty"`
	Baseline      []string `json:"baseline,omitempty"`
	BaselineWhere string   `json:"baseline_where,omitempty"`
	// Command holds the words of one that reads the same files, without filters, slices or metrics. It is nil if the rows were not in files.
	Command []string `json:"command,omitempty"`
}

// A Result is one metric for one model.
type Result struct {
	Name   string `json:"name,omitempty"` // of a task or a monitor
	Metric string `json:"metric"`         // the spec, as typed
	Model  string `json:"model"`
	// Slice gives the column values that the result is limited to. It is empty for all rows.
	Slice map[string]string `json:"slice"`
	// Step is the window's newest step, from 0. It is nil without a window or a step.
	Step *int64 `json:"step,omitempty"`
	// Start and End bound the window's times, under a Clock. End is the first instant after it.
	Start *time.Time `json:"start,omitempty"`
	End   *time.Time `json:"end,omitempty"`
	// Empty says that the newest step of a Clock has no rows at all. Older steps of the window may have some.
	Empty bool  `json:"empty,omitempty"`
	Rows  int64 `json:"rows"` // in the slice and the window
	// Value is NaN, and null in JSON, if the metric is undefined. Reason then says why.
	Value  float64 `json:"value"`
	Reason string  `json:"reason,omitempty"`
	// Details holds further figures, and the options in force.
	Details map[string]any `json:"details"`
	// Notices are about this value. The report repeats those of results over all rows.
	Notices []string `json:"notices,omitempty"`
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
	type fields Result
	out := struct {
		fields
		Value *float64 `json:"value"`
	}{fields: fields(r)}
	if r.Reason == "" {
		out.Value = &r.Value
	}
	return json.Marshal(out)
}

// UnmarshalJSON reads what MarshalJSON wrote. A whole number among the details becomes an int64.
func (r *Result) UnmarshalJSON(data []byte) error {
	type fields Result
	r.Value = math.NaN() // null leaves it so
	err := json.Unmarshal(data, (*fields)(r))
	for key, detail := range r.Details {
		v, ok := detail.(float64)
		if ok && v == math.Trunc(v) && math.Abs(v) < 1<<53 {
			r.Details[key] = int64(v)
		}
	}
	return err
}
