package assay

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math"

	"github.com/assay-eval/assay/internal/pergroup"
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

// ListedGroups is PerGroup as a part of a report. Its JSON has null for NaN.
type ListedGroups PerGroup

type groupsJSON struct {
	IDs     []string          `json:"ids"`
	Columns []groupValuesJSON `json:"columns"`
}

type groupValuesJSON struct {
	Metric string     `json:"metric"`
	Model  string     `json:"model"`
	Values []*float64 `json:"values"`
}

// MarshalJSON implements json.Marshaler.
func (g *ListedGroups) MarshalJSON() ([]byte, error) {
	out := groupsJSON{IDs: g.IDs}
	for _, c := range g.Columns {
		values := make([]*float64, len(c.Values))
		for i, v := range c.Values {
			if !math.IsNaN(v) {
				values[i] = &c.Values[i]
			}
		}
		out.Columns = append(out.Columns, groupValuesJSON{c.Metric, c.Model, values})
	}
	return json.Marshal(out)
}

// UnmarshalJSON implements json.Unmarshaler.
func (g *ListedGroups) UnmarshalJSON(data []byte) error {
	var in groupsJSON
	err := json.Unmarshal(data, &in)
	*g = ListedGroups{IDs: in.IDs}
	for _, c := range in.Columns {
		own := GroupValues{Metric: c.Metric, Model: c.Model}
		for _, v := range c.Values {
			own.Values = append(own.Values, *cmp.Or(v, new(math.NaN())))
		}
		g.Columns = append(g.Columns, own)
	}
	return err
}

// PerGroup reports on each group of the rows so far, or of the window. It ignores slices.
// With Config.Run, each metric also has each later model's difference from the first, named as "new - old".
// The table that it returns is outside the memory cap.
func (e *Evaluator) PerGroup(ctx context.Context) (*PerGroup, error) {
	table, err := insider{e}.GroupTable(ctx)
	if err != nil {
		return nil, err
	}
	all := &PerGroup{IDs: []string{}}
	for _, c := range table.Columns {
		all.Columns = append(all.Columns, GroupValues{c.Metric, c.Model, []float64{}})
	}
	err = table.Read(ctx, func(b pergroup.Block) error {
		all.IDs = append(all.IDs, b.IDs...)
		for i, values := range b.Values {
			all.Columns[i].Values = append(all.Columns[i].Values, values...)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

// GroupTable is PerGroup within the memory cap.
func (e insider) GroupTable(ctx context.Context) (*pergroup.Table, error) {
	if e.gathered != nil {
		return nil, errGathered
	}
	set, ledger := e.snapshot()
	if err := e.checkGroupValues(ledger); err != nil {
		return nil, err
	}
	table, err := report.New(e.plan, nil).PerGroup(ctx, set, e.threads)
	if err == nil && e.plan.Run != "" {
		table.AddDifferences()
	}
	return table, err
}

// HasGroupValues reports whether GroupTable has any to give.
func (e insider) HasGroupValues() bool {
	return e.gathered == nil && e.checkGroupValues(e.copyLedger(false)) == nil
}

func (e *Evaluator) checkGroupValues(l ledger) error {
	switch {
	case !e.plan.ReadsGroups || l.ungrouped:
		return errors.New("values per group need group ids and a metric by group, such as gauc or ndcg; add what is missing")
	case e.plan.AdjacentGroups:
		return errors.New("sealed groups leave only their totals; leave out --adjacent-groups for values per group")
	case e.plan.DeviceOnly:
		return errors.New("the GPU lacks values per group; use --device auto or cpu")
	}
	return nil
}
