// Package resample estimates how far each value would move on another sample of rows.
package resample

import "github.com/assay-eval/assay/metric"

// The ways to estimate. Auto uses the rows if all were kept, and else the blocks.
const (
	Auto          = "auto"
	Blocks        = "blocks"
	Bootstrap     = "bootstrap"
	DeLong        = "delong"
	Randomization = "randomization"
)

// A Request says how to estimate.
type Request struct {
	Method     string
	Seed       uint64
	Replicates int
}

// An Uncertainty says how far one value would move on another sample.
type Uncertainty struct {
	// Method is "blocks", "delong", "paired-groups", "randomization", "bootstrap-groups" or "bootstrap-rows".
	Method string
	// Variance is that of the value, and DeltaVariance that of its difference from the baseline's. Either may be NaN.
	Variance, DeltaVariance float64
	// Units is how many blocks, groups or rows hold the rarer class, and AllUnits how many hold any row.
	Units, AllUnits int
	// Degrees of freedom, for Student's t; 0 for the normal distribution.
	Degrees float64
	// Trials is set if the value is a share: the weight of the rows that it is a share of. Plain says that each is one independent trial.
	Trials float64
	Plain  bool
	// P, if not 0, is the p-value of the difference, in place of the one that its variance gives.
	P float64
	// Groups, if set, counts those on which the value is above the first model's, the same, and below.
	Groups *Contest
	// Why says why there is no estimate, if more rows would not give one.
	Why    string
	Notice string
	// Base is set if the baseline is other rows, and they have this slice.
	Base *Base
}

// A Contest counts groups by how a model stands to another.
type Contest struct{ Above, Same, Below int64 }

// A Base is a baseline's result.
type Base struct {
	Value    metric.Value
	Rows     int64
	Variance float64
	Units    int
}

// Estimates holds an Uncertainty for each result of a report. Results come by slice, then by spec, then by model.
type Estimates struct {
	Specs  []*metric.Spec
	Models int
	All    []Uncertainty
}

// Spec returns that of a result.
func (e *Estimates) Spec(result int) *metric.Spec { return e.Specs[result/e.Models%len(e.Specs)] }
