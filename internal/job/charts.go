package job

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/curve"
)

// A chart is an evaluator of curves that is fed beside the real one. It is apart so
// that rows which suit the metrics but not a curve cost that curve, and not the run.
type chart struct {
	ev      *assay.Evaluator
	refused atomic.Bool
}

func newCharts(cfg assay.Config) (charts []*chart) {
	cfg.By = nil
	cfg.Window = nil
	cfg.KeepRows = false
	cfg.AdjacentGroups = false
	cfg.Like = ""
	cfg.Custom = curve.Defs()
	cfg.Device = assay.CPU
	for _, specs := range []string{"roc:error=0.004,pr:error=0.004", "calibration:bins=20", "distribution:bins=100"} {
		cfg.Metrics = []string{specs}
		ev, err := assay.New(cfg)
		if err != nil { // The curve does not suit this shape of rows.
			continue
		}
		charts = append(charts, &chart{ev: ev})
	}
	return charts
}

func (c *chart) extend(b assay.Batch) {
	if c.refused.Load() {
		return
	}
	if err := c.ev.Extend(b); err != nil {
		c.refused.Store(true)
	}
}

func addCharts(ctx context.Context, r *assay.Report, charts []*chart) error {
	for _, c := range charts {
		if c.refused.Load() {
			continue
		}
		curves, err := c.ev.Report(ctx)
		if err != nil {
			return err
		}
		r.Curves = append(r.Curves, curves.Results...)
	}
	return nil
}

// curveSpec returns the spec of the curve that the request asks for.
func (r *Request) curveSpec() (string, error) {
	binned := r.Curve == "calibration"
	switch {
	case !slices.Contains([]string{"roc", "pr", "calibration", "lift"}, r.Curve):
		return "", fmt.Errorf("there is no curve %q; choose from roc, pr, calibration and lift", r.Curve)
	case binned && r.Error != nil || !binned && r.Bins != nil:
		return "", errors.New("calibration takes --bins, and the other curves --error; leave out the other")
	case r.Error != nil:
		return fmt.Sprint(r.Curve, ":error=", *r.Error), nil
	case r.Bins != nil:
		return fmt.Sprint(r.Curve, ":bins=", *r.Bins), nil
	}
	return r.Curve, nil
}
