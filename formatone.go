package assay

import (
	"slices"

	"github.com/assay-eval/assay/internal/like"
	"github.com/assay-eval/assay/metric"
)

// evaluatorOfFormatOne is evaluator for a state of format version 1. It keeps one of that
// version's readings only where the states cannot be read in today's.
func (d *description) evaluatorOfFormatOne(local Config) (*Evaluator, error) {
	cfg, err := d.config(local)
	if err != nil {
		return nil, err
	}
	for _, custom := range [][]metric.Def{cfg.Custom, notHiddenByTool(cfg)} {
		for _, oldColumns := range []bool{false, true} {
			cfg.Custom = custom
			cfg.formatOne = oldColumns
			var e *Evaluator
			e, err = d.fittingOldTerms(cfg)
			if err == nil {
				return e, nil
			}
		}
	}
	return nil, err
}

// notHiddenByTool returns the custom metrics that version 1 could reach: a name in Config.Like's tool came first there.
func notHiddenByTool(cfg Config) []metric.Def {
	toolNames, _ := like.Conventions(cfg.Like)
	return slices.DeleteFunc(slices.Clone(cfg.Custom), func(d metric.Def) bool { return toolNames[d.Name] != "" })
}

// fittingOldTerms is fitting for a state in which a custom metric's terms may have kept their names.
func (d *description) fittingOldTerms(cfg Config) (*Evaluator, error) {
	today, err := New(cfg)
	if err != nil {
		return nil, err
	}
	cfg.sharedTerms = today.plan.UnownedIn(d.States)
	old, err := d.fitting(cfg)
	if err != nil {
		return nil, err
	}
	if today.plan.SameTerms(old.plan) {
		return today, nil
	}
	return old, nil
}
