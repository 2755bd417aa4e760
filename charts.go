package assay

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/internal/plan"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/metric"
)

// Holds reports whether the states have all rows so far and what a chart needs of them.
func (e insider) Holds(c report.Chart) bool {
	specs, err := e.chartSpecs(c)
	if err != nil || e.window != nil || e.gathered != nil {
		return false
	}
	_, err = e.plan.Reuse(specs, slices.Repeat([]plan.ValueRange{plan.EmptyRange}, 1+e.plan.ScoreColumns()), false)
	return err == nil
}

func (e insider) chartSpecs(c report.Chart) ([]*metric.Spec, error) {
	cfg := e.config
	cfg.Like = ""
	cfg.Custom = c.Defs
	return cfg.parse([]string{c.Specs})
}

// Draw returns the curves of some charts that the evaluator Holds, from one pass over its scores.
// It leaves out a chart that the rows do not suit, as logits do not suit one of calibration.
func (e insider) Draw(ctx context.Context, charts []report.Chart) ([]Result, error) {
	set, l := e.allRows()
	onCPU := *e.plan
	onCPU.Device = nil
	var specs []*metric.Spec
	coarse := map[*metric.Spec]report.Coarseness{}
	for _, c := range charts {
		own, err := e.chartSpecs(c)
		if err != nil {
			return nil, err
		}
		if _, err := onCPU.Reuse(own, set.Ranges(), l.negative == "-1"); err != nil {
			continue
		}
		for _, spec := range own {
			specs = append(specs, spec)
			coarse[spec] = c.Coarseness
		}
	}
	p, err := onCPU.Reuse(specs, set.Ranges(), l.negative == "-1")
	if err != nil {
		return nil, err
	}
	reporter := report.New(p, l.classes.list())
	reporter.Coarse = coarse
	all, err := reporter.ReportOne(ctx, set, p.Resources(e.threads))
	if err != nil {
		return nil, err
	}
	return resultsOf(p, []report.Part{all}, 0, 1), nil
}
