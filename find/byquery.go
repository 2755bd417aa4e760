package find

import (
	"context"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/segment"
	"github.com/assay-eval/assay/metric"
)

// isByQuery reports whether the rows are those of runs. They cannot be paired, and most say nothing of their query's value.
func (q *question) isByQuery() bool { return q.views[0].rows.config.Run != "" }

// ofRuns renumbers the runs as the view's models, and drops the rows of the others.
func (v *view) ofRuns(b assay.Batch) assay.Batch {
	at := slices.Index(v.rows.keptNames(), v.config.Run)
	runs := column.Unwrap(b.Columns[at])
	numbers := make([]uint16, b.Len())
	keep := make([]bool, b.Len())
	for row := range numbers {
		model := slices.Index(v.preds, int(runs.Float(row)))
		numbers[row] = uint16(max(model, 0))
		keep[row] = model >= 0
	}
	b.Keep = both(keep, b.Keep)
	b.Columns = slices.Clone(b.Columns)
	b.Columns[at] = assay.Col(numbers).Named(v.config.Run)
	return b
}

// querySignals gives the first row of each query the query's loss, and the other rows no weight.
func (m *sample) querySignals(ctx context.Context, q *question, out *segment.Sample) error {
	out.Contrast = segment.Contrast{FromZero: q.against != againstRest, EitherWay: q.anyChange(), Periods: q.against == againstBaseline}
	for period, v := range q.views {
		losses, err := m.lossesOf(ctx, q, period, v)
		if err != nil {
			return err
		}
		firsts, err := m.firstRows(ctx, period)
		if err != nil {
			return err
		}
		for id, row := range firsts {
			loss, known := losses[id]
			if !known || math.IsNaN(loss) {
				continue
			}
			out.Signal[row] = float32(loss)
			out.Weight[row] = 1
			out.Stratum[row] = uint8(period * segment.Baseline)
		}
	}
	return nil
}

// lossesOf returns each sampled query's value, or its difference between two models, turned so that higher is worse.
func (m *sample) lossesOf(ctx context.Context, q *question, period int, v *view) (map[string]float64, error) {
	ev, err := v.newEvaluator(false)
	if err != nil {
		return nil, err
	}
	err = m.lots[period].each(ctx, m.threads, func(_ int, b assay.Batch, _ *column.Scratch) error { return ev.Add(v.of(b)) })
	if err != nil {
		return nil, err
	}
	groups, err := ev.PerGroup(ctx)
	if err != nil {
		return nil, err
	}
	sign := 1.0
	if q.def.Better == metric.Higher {
		sign = -1
	}
	losses := make(map[string]float64, len(groups.IDs))
	for i, value := range groups.Columns[len(groups.Columns)-1].Values {
		losses[groups.IDs[i]] = sign * value
	}
	return losses, nil
}

// firstRows returns the number in the sample of each query's first row.
func (m *sample) firstRows(ctx context.Context, period int) (map[string]int, error) {
	var mu sync.Mutex
	firsts := map[string]int{}
	err := m.lots[period].each(ctx, m.threads, func(i int, b assay.Batch, _ *column.Scratch) error {
		ids := column.Unwrap(b.Group)
		mu.Lock()
		defer mu.Unlock()
		for row := range b.Len() {
			at := m.firsts[period][i] + row
			if first, seen := firsts[ids.Text(row)]; !seen || at < first {
				firsts[strings.Clone(ids.Text(row))] = at
			}
		}
		return nil
	})
	return firsts, err
}
