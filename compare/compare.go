// Package compare answers whether one model is better than another: with
// intervals, paired tests, and gates for continuous integration.
package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/resample"
	"github.com/assay-eval/assay/metric"
)

// Options are the settings of intervals. The zero value has the defaults.
type Options struct {
	// Level is the share of samples on which an interval holds the true value. 0 means 0.95.
	Level float64
	// Seed and Replicates are the bootstrap's. 0 replicates means 200.
	Seed       uint64
	Replicates int
}

const maxReplicates = 100_000

// Check refuses options that are out of range.
func (o Options) Check() error {
	if o.Level != 0 && !(o.Level >= 0.01 && o.Level < 1) {
		return fmt.Errorf("--level cannot be %v; give a share from 0.01 to below 1, such as 0.95", o.Level)
	}
	if o.Replicates != 0 && (o.Replicates < 2 || o.Replicates > maxReplicates) {
		return fmt.Errorf("--replicates cannot be %d; give 2 to %d", o.Replicates, maxReplicates)
	}
	return nil
}

// Intervals reports on an evaluator that has Config.KeepRows. The details of each
// defined result gain "method", "ci_low" and "ci_high", and under DeLong's method "variance".
// A plain share of rows, such as accuracy without weights or groups, has Wilson's interval.
func Intervals(ctx context.Context, ev *assay.Evaluator, opt Options) (*assay.Report, error) {
	return report(ctx, ev, opt, false)
}

// Models is Intervals, with the first model as the baseline. Each other model's details also gain
// "delta", "delta_ci_low", "delta_ci_high" and "p_value", and under DeLong's method "z". Where a metric
// is tested more than once, Holm's method adjusts "p_value", and "p_value_unadjusted" keeps the test's own.
func Models(ctx context.Context, ev *assay.Evaluator, opt Options) (*assay.Report, error) {
	if len(ev.Config().Models) < 2 {
		return nil, ErrOneModel
	}
	return report(ctx, ev, opt, true)
}

// ErrOneModel refuses a comparison of fewer than two models.
var ErrOneModel = errors.New("a comparison needs a baseline and another model; name each with --pred, or give a file for each and --key")

func report(ctx context.Context, ev *assay.Evaluator, opt Options, paired bool) (*assay.Report, error) {
	if err := opt.Check(); err != nil {
		return nil, err
	}
	resampling := resample.Resampling{Seed: opt.Seed, Replicates: cmp.Or(opt.Replicates, 200)}
	r, spreads, err := inner.Of(ev).ReportWithUncertainty(ctx, resampling)
	if err != nil {
		return nil, err
	}
	level := cmp.Or(opt.Level, 0.95)
	models := max(len(ev.Config().Models), 1)
	doubtful := 0
	specs, _ := ev.Config().Specs() // The evaluator was made from them.
	for i, u := range spreads {
		res := &r.Results[i]
		if res.Reason != "" {
			continue
		}
		// Results come by slice, then by spec, then by model.
		spec := specs[i/models%len(specs)]
		model := i % models
		addInterval(res, u, level, spec.Def.Range)
		base := r.Results[i-model]
		if paired && model > 0 && base.Reason == "" {
			addTest(res, res.Value-base.Value, u, level)
		}
		if u.Notice == "" || u.Trials > 0 && !paired { // Wilson's interval holds on few rows too.
			continue
		}
		res.Notices = append(res.Notices, u.Notice)
		if len(res.Slice) > 0 {
			doubtful++
		} else if model == 0 {
			r.Notices = append(r.Notices, res.Metric+": "+u.Notice)
		}
	}
	if doubtful > 0 {
		const notice = "%d results of slices rest on too little to trust their intervals; --min-rows hides small slices"
		r.Notices = append(r.Notices, fmt.Sprintf(notice, doubtful))
	}
	noteBias(r, specs)
	adjust(r, len(specs), models)
	r.Level = level
	return r, nil
}

func addInterval(res *assay.Result, u resample.Uncertainty, level float64, within metric.Range) {
	if u.Trials > 0 {
		res.Details["method"] = "wilson"
		res.Details["ci_low"], res.Details["ci_high"] = wilson(res.Value, u.Trials, quantile(level, 0))
		return
	}
	res.Details["method"] = u.Method
	half := quantile(level, u.Degrees) * math.Sqrt(u.Variance)
	low, high := res.Value-half, res.Value+half
	if !finite(high - low) {
		return
	}
	if u.Method == "delong" {
		within = metric.Range{Low: 0, High: 1}
		res.Details["variance"] = u.Variance
	}
	if within != (metric.Range{}) {
		low = max(low, within.Low)
		high = min(high, within.High)
	}
	res.Details["ci_low"] = low
	res.Details["ci_high"] = high
}

// wilson returns the shares from which one seen in n trials is at most z of their own standard errors away.
func wilson(share, n, z float64) (low, high float64) {
	pull := z * z / n
	// This form of the lower end does not cancel, and is exactly 0 for a share of 0.
	lowerEnd := func(p float64) float64 {
		return p * p / (p + pull/2 + math.Sqrt(float64(pull*p*(1-p))+pull*pull/4))
	}
	return lowerEnd(share), 1 - lowerEnd(1-share)
}

func addTest(res *assay.Result, delta float64, u resample.Uncertainty, level float64) {
	if !finite(delta) {
		return
	}
	res.Details["delta"] = delta
	if u.Trials > 0 {
		res.Details["delta_method"] = u.Method
	}
	spread := math.Sqrt(u.DeltaVariance)
	half := quantile(level, u.Degrees) * spread
	z := delta / spread
	if !finite(2*half + delta) {
		return
	}
	if delta == 0 { // also for two models that agree on every row
		z = 0
	}
	res.Details["delta_ci_low"] = delta - half
	res.Details["delta_ci_high"] = delta + half
	res.Details["p_value"] = twoSided(z, u.Degrees)
	if u.Method == "delong" && finite(z) {
		res.Details["z"] = z
	}
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// normalFrom is the degrees of freedom from which Student's t is the normal distribution to seven digits.
const normalFrom = 1e7

// quantile returns the t, or with 0 degrees the z, within plus and minus which a share of the distribution lies.
func quantile(level, degrees float64) float64 {
	if degrees < 1 || degrees >= normalFrom {
		return math.Sqrt2 * math.Erfinv(level)
	}
	x := mathext.InvRegIncBeta(0.5, degrees/2, level)
	return math.Sqrt(degrees * x / (1 - x))
}

// twoSided returns the chance of a statistic at least as far from 0.
func twoSided(t, degrees float64) float64 {
	if degrees < 1 || degrees >= normalFrom {
		return math.Erfc(math.Abs(t) / math.Sqrt2)
	}
	return mathext.RegIncBeta(degrees/2, 0.5, degrees/(degrees+t*t))
}

func noteBias(r *assay.Report, specs []*metric.Spec) {
	const notice = "noise alone moves this estimate one way, more so on fewer rows, and its interval does not allow for that"
	for _, s := range specs {
		if !s.Def.Biased {
			continue
		}
		r.Notices = append(r.Notices, s.Text+": "+notice)
		for i := range r.Results {
			res := &r.Results[i]
			if res.Metric == s.Text && res.Reason == "" {
				res.Notices = append(res.Notices, notice)
			}
		}
	}
}

// adjust applies Holm's step-down method to each metric's tests, over all models and slices.
func adjust(r *assay.Report, specs, models int) {
	families := make([][]map[string]any, specs)
	for i, res := range r.Results {
		if _, ok := res.Details["p_value"]; ok {
			spec := i / models % specs
			families[spec] = append(families[spec], res.Details)
		}
	}
	most := 0
	for _, tests := range families {
		holm(tests)
		most = max(most, len(tests))
	}
	if most > 1 {
		const notice = "p-values are adjusted by Holm's method for the up to %d tests of each metric; intervals are not"
		r.Notices = append(r.Notices, fmt.Sprintf(notice, most))
	}
}

// holm adjusts the p-values in the details of one family of tests.
func holm(tests []map[string]any) {
	if len(tests) < 2 {
		return
	}
	pValue := func(details map[string]any) float64 { return details["p_value"].(float64) }
	slices.SortStableFunc(tests, func(a, b map[string]any) int { return cmp.Compare(pValue(a), pValue(b)) })
	floor := 0.0
	for i, details := range tests {
		own := pValue(details)
		floor = max(floor, min(float64(len(tests)-i)*own, 1))
		details["p_value"] = floor
		details["p_value_unadjusted"] = own
	}
}
