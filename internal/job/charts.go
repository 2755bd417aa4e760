package job

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/curve"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/metric"
)

// pageCharts returns those of an HTML report.
func pageCharts() []report.Chart {
	defs := curve.Defs()
	return []report.Chart{
		{Specs: "roc:error=0.004,pr:error=0.004", Defs: defs, Coarseness: withinError(0.004)},
		{Specs: "calibration:bins=20", Defs: defs, Coarseness: withinQuantile(20)},
		{Specs: "distribution:bins=100", Defs: defs, Coarseness: withinQuantile(100)},
	}
}

// withinError joins scores that move no rate, nor the precision, by more than the half of a curve's error that its first pass may use.
func withinError(allowed float64) report.Coarseness {
	step := allowed / 2
	return report.Coarseness{Whole: func(c *metric.Cut, total metric.Mass) bool {
		return c.At.Pos <= step*total.Pos && c.At.Neg <= step*total.Neg && c.At.Total() <= step*c.Above.Total()
	}}
}

// withinQuantile joins scores that lie well inside one of some bins of equal weight, so the bins stay exact.
func withinQuantile(bins float64) report.Coarseness {
	const margin = 1e-9 // of a bin, against rounding
	return report.Coarseness{AtMean: true, Whole: func(c *metric.Cut, total metric.Mass) bool {
		from := c.Above.Total() / total.Total() * bins
		to := from + c.At.Total()/total.Total()*bins
		return math.Floor(from-margin) == math.Floor(to+margin)
	}}
}

// A chartHost is an evaluator whose scores some charts are drawn from: the job's own if it keeps them anyway,
// and else one that is fed beside it. That one is apart so that rows which suit the metrics but not a curve
// cost that curve, and not the run.
type chartHost struct {
	ev      *assay.Evaluator
	charts  []report.Chart
	apart   bool
	refused atomic.Bool
}

func newChartHosts(own *assay.Evaluator) []*chartHost {
	cfg := own.Config()
	cfg.By = nil
	cfg.Window = nil
	cfg.Clock = nil
	cfg.KeepRows = false
	cfg.KeepRowsUpTo = 0
	cfg.Blocks = false
	cfg.AdjacentGroups = false
	cfg.Like = ""
	cfg.Device = assay.CPU
	hosts := []*chartHost{{ev: own}}
	if cfg.Items != 0 { // Only the top of each list has rows.
		return hosts
	}
	for _, c := range pageCharts() {
		cfg.Metrics = []string{c.Specs}
		cfg.Custom = c.Defs
		apart, err := assay.New(cfg)
		if err != nil { // The curve does not suit this shape of rows.
			continue
		}
		hosts = append(hosts, &chartHost{ev: apart, apart: true})
		first := slices.IndexFunc(hosts, func(h *chartHost) bool { return h.serves(c) || h.ev == apart })
		hosts[first].charts = append(hosts[first].charts, c)
		hosts = slices.DeleteFunc(hosts, func(h *chartHost) bool { return h.apart && h.charts == nil })
	}
	return hosts
}

// hostOfState returns one for the charts that an evaluator has the scores for.
func hostOfState(ev *assay.Evaluator) []*chartHost {
	host := &chartHost{ev: ev}
	for _, c := range pageCharts() {
		if host.serves(c) {
			host.charts = append(host.charts, c)
		}
	}
	return []*chartHost{host}
}

// serves reports whether a chart can be drawn from the host. One that is apart may refuse rows, so only
// that of the first chart, which asks the least of them, serves others.
func (h *chartHost) serves(c report.Chart) bool {
	asksLeast := !h.apart || len(h.charts) > 0 && !h.charts[0].AtMean
	return asksLeast && inner.Of(h.ev).Holds(c)
}

func (h *chartHost) extend(b assay.Batch) {
	if !h.apart || h.refused.Load() {
		return
	}
	if err := h.ev.Extend(b); err != nil {
		h.refused.Store(true)
	}
}

func addCharts(ctx context.Context, r *assay.Report, hosts []*chartHost) error {
	for _, h := range hosts {
		if h.refused.Load() || h.charts == nil {
			continue
		}
		curves, err := inner.Of(h.ev).Draw(ctx, h.charts)
		if err != nil {
			return err
		}
		r.Curves = append(r.Curves, curves...)
	}
	return nil
}

// curveSpec returns the spec of the curve that the request asks for.
func (r *Request) curveSpec() (string, error) {
	binned := r.Curve == "calibration"
	switch {
	case !slices.Contains([]string{"roc", "pr", "calibration", "lift", "threshold", "isotonic"}, r.Curve):
		return "", fmt.Errorf("there is no curve %q; choose from roc, pr, calibration, lift, threshold and isotonic", r.Curve)
	case r.Curve == "isotonic" && (r.Error != nil || r.Bins != nil):
		return "", errors.New("the isotonic curve is exact; leave out --error and --bins")
	case binned && r.Error != nil || !binned && r.Bins != nil:
		return "", errors.New("calibration takes --bins, and the other curves --error; leave out the other")
	case r.Error != nil:
		return fmt.Sprint(r.Curve, ":error=", *r.Error), nil
	case r.Bins != nil:
		return fmt.Sprint(r.Curve, ":bins=", *r.Bins), nil
	}
	return r.Curve, nil
}
