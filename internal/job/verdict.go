package job

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/compare"
	"github.com/assay-eval/assay/metric"
)

// Judging is the part of a request that asks for intervals, tests and gates.
type Judging struct {
	Compare    bool     `json:"compare"`
	CI         bool     `json:"ci"`
	Level      *float64 `json:"level"`
	Seed       *uint64  `json:"seed"`
	Replicates *int     `json:"replicates"`
	Require    []string `json:"require"`
}

// A Judge is a Judging that has been checked.
type Judge struct {
	Gates             []compare.Gate
	options           compare.Options
	intervals, paired bool
}

// Judge checks the settings.
func (j *Judging) Judge() (*Judge, error) {
	out := &Judge{intervals: j.CI || j.Compare, paired: j.Compare}
	if !out.intervals && (j.Level != nil || j.Seed != nil || j.Replicates != nil) {
		return nil, errors.New("--level, --seed and --replicates are about intervals; add --ci")
	}
	if j.Level != nil {
		out.options.Level = *j.Level
		if *j.Level == 0 {
			return nil, errors.New("--level cannot be 0; give a share such as 0.95")
		}
	}
	if j.Replicates != nil {
		out.options.Replicates = *j.Replicates
		if *j.Replicates == 0 {
			return nil, errors.New("--replicates cannot be 0; give 2 or more")
		}
	}
	if j.Seed != nil {
		out.options.Seed = *j.Seed
	}
	for _, text := range j.Require {
		g, err := compare.ParseGate(text)
		switch {
		case err != nil:
			return nil, err
		case g.Paired() && !out.paired:
			return nil, fmt.Errorf("--require %q is about the difference between models; use assay compare", text)
		case g.Figure != "" && !out.intervals:
			return nil, fmt.Errorf("--require %q is about an interval; add --ci", text)
		}
		out.Gates = append(out.Gates, g)
	}
	return out, out.options.Check()
}

// fit makes cfg keep what intervals need, and adds any metric that only a gate names.
func (j *Judge) fit(cfg *assay.Config, monitors bool) error {
	cfg.KeepRows = j.intervals
	if j.paired && len(cfg.Models) < 2 {
		return compare.ErrOneModel
	}
	if monitors { // They name their own metrics.
		return nil
	}
	for _, g := range j.Gates {
		if !computes(cfg, g.Metric) {
			cfg.Metrics = append(slices.Clip(cfg.Metrics), g.Metric)
		}
	}
	return nil
}

// computes reports whether cfg has a spec, as such or as the member of a set, which spells out options that nobody typed.
func computes(cfg *assay.Config, spec string) bool {
	specs, _ := cfg.Specs() // Any fault is reported later.
	typed := strings.Split(strings.Join(cfg.Metrics, ","), ",")
	return slices.ContainsFunc(specs, func(s *metric.Spec) bool {
		fromSet := !slices.Contains(typed, s.Text)
		return s.Text == spec || fromSet && strings.HasPrefix(s.Text, spec+":")
	})
}

func (j *Judge) report(ctx context.Context, ev *assay.Evaluator) (*assay.Report, error) {
	switch {
	case j.paired:
		return compare.Models(ctx, ev, j.options)
	case j.intervals:
		return compare.Intervals(ctx, ev, j.options)
	}
	return ev.Report(ctx)
}

// Check holds a report to the gates. A baseline need not pass them.
func (j *Judge) Check(r *assay.Report) {
	baseline := ""
	if j.paired && len(r.Results) > 0 {
		baseline = r.Results[0].Model
	}
	compare.Check(r, baseline, j.Gates...)
}
