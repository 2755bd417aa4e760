package compare

import (
	"context"
	"math"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/pergroup"
	"github.com/assay-eval/assay/metric"
)

// worstGroups is how many a Tally lists.
const worstGroups = 10

// Groups compares each other model with the first, group by group, on the metrics that are computed by group and have a direction.
// A group counts if both models have a value on it.
func Groups(ctx context.Context, ev *assay.Evaluator) ([]assay.Tally, error) {
	table, err := inner.Of(ev).GroupTable(ctx)
	if err != nil {
		return nil, err
	}
	specs := inner.Of(ev).Plan().Specs
	var counters []*counter
	for i, c := range table.Columns {
		def := specs[slices.IndexFunc(specs, func(s *metric.Spec) bool { return s.Text == c.Metric })].Def
		first := slices.IndexFunc(table.Columns, func(other pergroup.Column) bool { return other.Metric == c.Metric })
		if first != i && !c.Difference && def.Better != metric.Neither {
			tally := assay.Tally{Metric: c.Metric, Model: c.Model, Worst: []assay.GroupLoss{}}
			counters = append(counters, &counter{Tally: tally, own: i, first: first, better: def.Better})
		}
	}
	err = table.Read(ctx, func(b pergroup.Block) error {
		for _, c := range counters {
			for row, id := range b.IDs {
				c.count(assay.GroupLoss{ID: id, Value: b.Values[c.own][row], BaselineValue: b.Values[c.first][row]})
			}
		}
		return nil
	})
	var tallies []assay.Tally
	for _, c := range counters {
		tallies = append(tallies, c.Tally)
	}
	return tallies, err
}

type counter struct {
	assay.Tally
	own, first int // among the table's columns
	better     metric.Direction
}

func (c *counter) gain(g assay.GroupLoss) float64 {
	if c.better == metric.Lower {
		return g.BaselineValue - g.Value
	}
	return g.Value - g.BaselineValue
}

func (c *counter) count(g assay.GroupLoss) {
	switch gain := c.gain(g); {
	case !finite(gain):
	case math.Abs(gain) <= rounding*math.Abs(g.Value):
		c.Ties++
	case gain > 0:
		c.Wins++
	default:
		c.Losses++
		c.rank(g)
	}
}

func (c *counter) rank(g assay.GroupLoss) {
	at := len(c.Worst)
	for at > 0 && c.gain(g) < c.gain(c.Worst[at-1]) {
		at--
	}
	if at < worstGroups {
		c.Worst = slices.Insert(c.Worst[:min(len(c.Worst), worstGroups-1)], at, g)
	}
}
