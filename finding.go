package assay

// A Finding is a segment of the rows in which a model does worse than another, than on the other rows, or differently than before.
type Finding struct {
	// Where is a filter for the segment's rows. It includes Config.Where, and Segment is the same without that.
	Where   string `json:"where"`
	Segment string `json:"segment"`
	Metric  string `json:"metric"`
	Model   string `json:"model"`
	// Against is what Value is compared with: "model" for the first model, "baseline" for the baseline's rows, or "rest" for the other rows.
	Against string `json:"against"`
	// Verdict is "worse", or against a baseline also "better". For a metric without a direction it is "changed".
	Verdict string `json:"verdict"`

	// These are of all the segment's rows.
	Rows          int64   `json:"rows"`
	Value         float64 `json:"value"`
	BaselineValue float64 `json:"baseline_value"`
	Delta         float64 `json:"delta"`
	DeltaLow      float64 `json:"delta_ci_low"`
	DeltaHigh     float64 `json:"delta_ci_high"`

	// PValue is of the rows that had no part in choosing the segment, and is adjusted for all segments that were tested.
	PValue float64 `json:"p_value"`
	// DeltaOutside is Delta for all other rows. It is nil against the rest, and where the metric is undefined.
	DeltaOutside *float64 `json:"delta_outside"`
	// Also lists other metrics that point to much the same rows.
	Also []string `json:"also,omitempty"`
}
