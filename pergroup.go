package assay

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/assay-eval/assay/internal/report"
)

// PerGroup is what each group scores alone, on the metrics that are computed by group.
type PerGroup struct {
	IDs     []string // numbers in order, then texts
	Columns []GroupValues
}

// GroupValues is one metric for one model.
type GroupValues struct {
	Metric, Model string
	// Values has one for each id. It is NaN where the metric is undefined or leaves the group out.
	Values []float64
}

// PerGroup reports on each group of the rows so far, or of the window. It ignores slices.
func (e *Evaluator) PerGroup(ctx context.Context) (*PerGroup, error) {
	set, ledger := e.snapshot()
	if !e.plan.ReadsGroups || ledger.ungrouped {
		return nil, errors.New("values per group need group ids and a metric by group, such as gauc or ndcg; add what is missing")
	}
	if e.plan.AdjacentGroups {
		return nil, errors.New("sealed groups leave only their totals; leave out --adjacent-groups for values per group")
	}
	if e.plan.DeviceOnly {
		return nil, errors.New("the GPU lacks values per group; use --device auto or cpu")
	}
	ids, values, err := report.New(e.plan, nil).PerGroup(ctx, set, e.threads)
	if err != nil {
		return nil, err
	}
	table := &PerGroup{IDs: ids}
	models := e.plan.Models
	for _, i := range slices.Sorted(maps.Keys(values)) {
		table.Columns = append(table.Columns, GroupValues{e.plan.Specs[i/len(models)].Text, models[i%len(models)].Name, values[i]})
	}
	return table, nil
}
