// Package compare answers whether one model is better than another, or than it was on
// other rows: with intervals, paired tests, verdicts, and gates for continuous integration.
package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/resample"
)

// A Method is a way to estimate how far values would move on other rows.
type Method string

// The methods. The zero Method is Auto.
const (
	// Auto works from the rows if the evaluator has kept them all, in the way that suits each metric, and else as Blocks.
	// With Config.Run it is the paired t-test.
	Auto Method = resample.Auto
	// Blocks leaves out one block of rows at a time. It needs Config.Blocks.
	Blocks Method = resample.Blocks
	// Bootstrap resamples the rows, or the groups, for every metric. It needs Config.KeepRows.
	Bootstrap Method = resample.Bootstrap
	// DeLong is Auto on kept rows, but refuses rows and metrics among which DeLong's test has no use.
	DeLong Method = resample.DeLong
	// Randomization tests metrics by group by swapping two models' values in each. Its intervals are those of the paired t-test.
	Randomization Method = resample.Randomization
)

// Options are the settings of intervals. The zero value has the defaults.
type Options struct {
	// Level is the share of samples on which an interval holds the true value. 0 means 0.95.
	Level float64
	// Seed and Replicates are those of Bootstrap and Randomization. 0 replicates means 200 and 10,000.
	Seed       uint64
	Replicates int
	Method     Method
	// Metrics, if set, are reported in place of the evaluator's own, as by its ReportOn.
	Metrics []string
	// NoDrift keeps Against from adding psi and ks_distance.
	NoDrift bool
}

const maxReplicates = 100_000

// Check refuses options that are out of range.
func (o Options) Check() error {
	switch {
	case o.Level != 0 && !(o.Level >= 0.01 && o.Level < 1):
		return fmt.Errorf("--level cannot be %v; give a share from 0.01 to below 1, such as 0.95", o.Level)
	case o.Replicates != 0 && (o.Replicates < 2 || o.Replicates > maxReplicates):
		return fmt.Errorf("--replicates cannot be %d; give 2 to %d", o.Replicates, maxReplicates)
	case !slices.Contains([]Method{"", Auto, Blocks, Bootstrap, DeLong, Randomization}, o.Method):
		return fmt.Errorf("--method cannot be %q; choose from auto, blocks, bootstrap, delong, randomization", string(o.Method))
	}
	return nil
}

// Intervals reports on an evaluator that has Config.Blocks or Config.KeepRows. The details of each
// defined result gain "method", "ci_low" and "ci_high", and under DeLong's method "variance".
func Intervals(ctx context.Context, ev *assay.Evaluator, opt Options) (*assay.Report, error) {
	j, err := estimate(ctx, ev, opt)
	if err != nil {
		return nil, err
	}
	return j.finish(opt), nil
}

// Models is Intervals, with the first model as the baseline. Each other model's details also gain "verdict", and
// unless that is TooFew "delta_ci_low", "delta_ci_high" and "p_value" beside "delta". Holm's method adjusts "p_value" over
// a metric's tests of all rows, and apart from those over its tests of slices. "p_value_unadjusted" then keeps the test's own.
func Models(ctx context.Context, ev *assay.Evaluator, opt Options) (*assay.Report, error) {
	if len(ev.Config().Models) < 2 {
		return nil, ErrOneModel
	}
	j, err := estimate(ctx, ev, opt)
	if err != nil {
		return nil, err
	}
	for i := range j.Results {
		if model := i % j.Models; model > 0 {
			j.test(i, j.sideOf(i-model))
		}
	}
	return j.finish(opt), nil
}

// Against is Models for two sets of rows, such as this week's and the last's: each model of ev is tested against itself in
// baseline. Both need Config.Blocks. Details also gain "baseline_value" and "baseline_rows", and if both have kept
// their scores, the report gains psi and ks_distance.
func Against(ctx context.Context, ev, baseline *assay.Evaluator, opt Options) (*assay.Report, error) {
	if err := opt.Check(); err != nil {
		return nil, err
	}
	if opt.Method == Bootstrap || opt.Method == DeLong || opt.Method == Randomization {
		return nil, ErrOneSetOfRows
	}
	r, estimates, err := inner.Of(ev).ReportAgainst(ctx, opt.Metrics, baseline, !opt.NoDrift)
	if err != nil {
		return nil, err
	}
	j := newJudging(r, estimates, opt)
	for i := range j.Results {
		j.test(i, j.baselineOf(i))
	}
	return j.finish(opt), nil
}

var (
	// ErrOneModel refuses a comparison of fewer than two models.
	ErrOneModel = errors.New("a comparison needs a baseline and another model; name each with --pred, " +
		"or give a file for each and --key, or name other rows with --baseline")
	// ErrOneSetOfRows refuses a method that cannot compare two sets of rows.
	ErrOneSetOfRows = errors.New("the bootstrap, randomization and DeLong's test compare models on the same rows; with --baseline, use --method blocks")
)

func estimate(ctx context.Context, ev *assay.Evaluator, opt Options) (*judging, error) {
	if err := opt.Check(); err != nil {
		return nil, err
	}
	how := resample.Request{Method: string(cmp.Or(opt.Method, Auto)), Seed: opt.Seed, Replicates: cmp.Or(opt.Replicates, 200)}
	if opt.Method == Randomization {
		how.Replicates = cmp.Or(opt.Replicates, 10_000)
	}
	r, estimates, err := inner.Of(ev).ReportWithUncertainty(ctx, opt.Metrics, how)
	if err != nil {
		return nil, err
	}
	return newJudging(r, estimates, opt), nil
}
