package job

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/compare"
	"github.com/assay-eval/assay/find"
	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/metric"
)

// Judging is the part of a request that asks for intervals, tests and gates.
type Judging struct {
	Compare    bool     `json:"compare"`
	CI         bool     `json:"ci"`
	Method     string   `json:"method"`
	Level      *float64 `json:"level"`
	Seed       *uint64  `json:"seed"`
	Replicates *int     `json:"replicates"`
	Require    []string `json:"require"`

	// Baseline names other rows to compare with, in files or saved states. BaselineWhere takes the place of Where for them.
	Baseline      []string `json:"baseline"`
	BaselineWhere string   `json:"baseline_where"`
	// BaselineHandle is the C interface's name for Before, which takes the place of Baseline.
	BaselineHandle uint64    `json:"baseline_handle"`
	Before         *Baseline `json:"-"`
	// AsBaseline asks the C interface for such a handle, and no report.
	AsBaseline bool `json:"as_baseline"`

	// Find names the columns to search for segments.
	Find []string `json:"find"`
}

func (j *Judging) hasIntervals() bool { return j.CI || j.Compare }

func (j *Judging) hasBaseline() bool {
	return j.Baseline != nil || j.BaselineWhere != "" || j.BaselineHandle != 0 || j.Before != nil || j.AsBaseline
}

// A Judge is a Judging that has been checked.
type Judge struct {
	gates             []compare.Gate
	options           compare.Options
	intervals, paired bool
	against           bool // other rows, and not the first model
	baseline          Baseline
	bootstrapTyped    bool
}

// Judge checks the settings.
func (j *Judging) Judge() (*Judge, error) {
	out := &Judge{
		intervals:      j.hasIntervals(),
		paired:         j.Compare,
		against:        j.hasBaseline(),
		bootstrapTyped: j.Seed != nil || j.Replicates != nil,
	}
	switch {
	case !out.intervals && (j.Level != nil && j.Find == nil || out.bootstrapTyped || j.Method != ""):
		return nil, errors.New("--method, --level, --seed and --replicates are about intervals; add --ci")
	case out.against && !out.paired:
		return nil, errors.New("--baseline is about a comparison; use assay compare")
	}
	if j.Before != nil {
		out.baseline = *j.Before
	}
	var err error
	out.options, err = j.options()
	if err != nil {
		return nil, err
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
		out.gates = append(out.gates, g)
	}
	return out, nil
}

func (j *Judging) options() (compare.Options, error) {
	opt := compare.Options{Method: compare.Method(j.Method)}
	if j.Level != nil {
		opt.Level = *j.Level
		if *j.Level == 0 {
			return opt, errors.New("--level cannot be 0; give a share such as 0.95")
		}
	}
	if j.Replicates != nil {
		opt.Replicates = *j.Replicates
		if *j.Replicates == 0 {
			return opt, errors.New("--replicates cannot be 0; give 2 or more")
		}
	}
	if j.Seed != nil {
		opt.Seed = *j.Seed
	}
	return opt, opt.Check()
}

// fit makes cfg keep what intervals need, and adds any metric that only a gate names.
func (j *Judge) fit(cfg *assay.Config, r *Request) error {
	monitors := r.HasTasks()
	if j.paired && !j.against && !monitors && len(cfg.Models) < 2 {
		return compare.ErrOneModel
	}
	if err := j.keep(cfg, monitors, r.Saves); err != nil {
		return err
	}
	if cfg.Blocks && r.Group == "" {
		cfg.Key = r.rowID()
	}
	if !monitors { // They name their own metrics.
		cfg.Metrics = j.withDrifts(cfg, j.withGated(cfg))
	}
	return nil
}

var errMonitorsAlone = errors.New("a monitor has one model, which is compared with itself on other rows; name those with --baseline")

// mostKept is the most rows on which the method auto works from the rows themselves.
const mostKept = 1_000_000

// keep chooses between keeping rows, blocks, or both.
func (j *Judge) keep(cfg *assay.Config, monitors, saves bool) error {
	needsRows := j.options.Method == compare.Bootstrap || j.options.Method == compare.DeLong
	switch {
	case !j.intervals:
	case j.options.Method == compare.Randomization && j.against:
		return compare.ErrOneSetOfRows
	case j.options.Method == compare.Randomization || cfg.Run != "" && !needsRows && !j.against: // The groups' own states will do.
		cfg.Blocks = saves || j.options.Method == compare.Blocks
	case needsRows && j.against:
		return compare.ErrOneSetOfRows
	case needsRows && (monitors || cfg.Window != nil):
		return fmt.Errorf("--method %s needs every row, which steps, tasks and monitors do not keep; use --method blocks", j.options.Method)
	case j.options.Method == compare.Blocks || j.against || monitors || cfg.Window != nil:
		cfg.Blocks = true
	case needsRows || j.bootstrapTyped:
		cfg.KeepRows = true
		cfg.Blocks = saves
	default:
		cfg.KeepRows = true
		cfg.KeepRowsUpTo = mostKept
		cfg.Blocks = true
	}
	return nil
}

// withGated returns cfg's metrics, and those that only a gate names.
func (j *Judge) withGated(cfg *assay.Config) []string {
	own := *cfg
	for _, g := range j.gates {
		if !computes(&own, g.Metric) {
			own.Metrics = append(slices.Clip(own.Metrics), g.Metric)
		}
	}
	return own.Metrics
}

// withDrifts adds to some metrics those that make both sides of a comparison keep their scores. None stay none, to be chosen later.
func (j *Judge) withDrifts(cfg *assay.Config, metrics []string) []string {
	if !j.against || len(metrics) == 0 || cfg.PredIs == assay.Class {
		return metrics
	}
	own := *cfg
	own.Metrics = metrics
	specs, _ := own.Specs() // Any fault is reported later.
	return slices.Concat(metrics, plan.MissingDrifts(specs))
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

// Report reports on an evaluator, for some metrics or without any for its own.
func (j *Judge) Report(ctx context.Context, ev *assay.Evaluator, metrics []string) (*assay.Report, error) {
	if j.against && j.baseline.Evaluator == nil {
		return nil, errUnlikeBaseline
	}
	return j.report(ctx, ev, j.baseline.Evaluator, metrics)
}

var errUnlikeBaseline = Misused(errors.New("tasks and monitors cannot be compared with plain metrics; give both sides the same --config, or neither"))

// ReportMonitor reports on the evaluator of a monitor.
func (j *Judge) ReportMonitor(ctx context.Context, name string, ev *assay.Evaluator) (*assay.Report, error) {
	if !j.against {
		if j.paired && len(ev.Config().Models) < 2 {
			return nil, Misused(errMonitorsAlone)
		}
		return j.report(ctx, ev, nil, nil)
	}
	if j.baseline.Monitors == nil {
		return nil, errUnlikeBaseline
	}
	baseline, err := j.baseline.Monitors.Registry.Evaluator(name)
	if err != nil {
		return nil, fmt.Errorf("baseline: %w", err)
	}
	return j.report(ctx, ev, baseline, nil)
}

func (j *Judge) report(ctx context.Context, ev, baseline *assay.Evaluator, metrics []string) (*assay.Report, error) {
	opt := j.options
	opt.Metrics = metrics
	switch {
	case baseline != nil:
		return compare.Against(ctx, ev, baseline, opt)
	case j.paired:
		return compare.Models(ctx, ev, opt)
	case j.intervals:
		return compare.Intervals(ctx, ev, opt)
	case len(metrics) > 0:
		return ev.ReportOn(ctx, metrics...)
	}
	return ev.Report(ctx)
}

// Check holds a report to the gates. A model that is the baseline need not pass them.
func (j *Judge) Check(r *assay.Report) { j.check(r, j.gates) }

// checkedStep returns the report on one step, held to the gates of every step, or else to those of the last alone.
func (j *Judge) checkedStep(r assay.Report, last bool) *assay.Report {
	r.Notices = slices.Clip(r.Notices)
	j.check(&r, slices.DeleteFunc(slices.Clone(j.gates), func(g compare.Gate) bool { return g.Last != last }))
	return &r
}

func (j *Judge) check(r *assay.Report, gates []compare.Gate) {
	baseline := ""
	if j.paired && !j.against && len(r.Results) > 0 {
		baseline = r.Results[0].Model
	}
	compare.Check(r, baseline, gates...)
}

// search adds the findings among the rows that a report is of.
func (j *Judge) search(ctx context.Context, r *assay.Report, rows *find.Rows) error {
	opt := find.Options{Level: j.options.Level}
	switch {
	case j.against:
		return find.Against(ctx, r, rows, j.baseline.rows, opt)
	case j.paired:
		return find.Models(ctx, r, rows, opt)
	}
	return find.Worst(ctx, r, rows, opt)
}
