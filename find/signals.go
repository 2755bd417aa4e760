package find

import (
	"context"
	"math"
	"sync"

	"github.com/assay-eval/assay/internal/check"
	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/fill"
	"github.com/assay-eval/assay/internal/inner"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/parallel"
	"github.com/assay-eval/assay/internal/rowloss"
	"github.com/assay-eval/assay/internal/segment"
	"github.com/assay-eval/assay/internal/state"
)

// signals returns what the search needs of each row for a question. It lasts until the next call.
func (m *sample) signals(ctx context.Context, q *question) (*segment.Sample, error) {
	recipe := q.views[0].recipes[0]
	paired := q.against == againstModel
	out := &m.reused
	out.Signal = column.Zeroed(out.Signal, m.len)
	out.Weight = column.Zeroed(out.Weight, m.len)
	out.Stratum = column.Zeroed(out.Stratum, m.len)
	if q.isByQuery() {
		return out, m.querySignals(ctx, q, out)
	}
	m.other = column.Zeroed(m.other, m.len)
	out.Contrast = segment.Contrast{
		Classes:   recipe.Ordered,
		Scaled:    recipe.Ordered && !paired,
		Periods:   q.against == againstBaseline,
		FromZero:  q.against != againstRest,
		EitherWay: q.anyChange() || q.def.Best != nil,
	}
	mean, err := m.meansOf(ctx, q)
	if err != nil {
		return nil, err
	}
	slopes := []float64{1}
	if !recipe.Ordered {
		slopes = recipe.Slopes(mean.terms)
	}
	byModel := [][]float32{out.Signal, m.other}[:len(q.views[0].recipes)]
	err = m.eachTerms(ctx, q, len(byModel), func(at piece, model int, t rowloss.Terms) {
		combine(byModel[model][at.first:], t, slopes)
		if model == 0 {
			m.setStrata(at, t, mean)
		}
	})
	if err != nil {
		return nil, err
	}
	if recipe.Ordered {
		parallel.Spans(m.threads, len(byModel), 1, func(model, _ int) { rowloss.ToRanks(byModel[model], out.Weight) })
	}
	if paired {
		for row, first := range out.Signal {
			out.Signal[row] = m.other[row] - first
		}
	}
	return out, nil
}

// eachTerms visits the terms of the first few models, on several goroutines.
func (m *sample) eachTerms(ctx context.Context, q *question, models int, visit func(at piece, model int, t rowloss.Terms)) error {
	return m.each(ctx, func(at piece, _ *column.Scratch) error {
		v := q.views[at.period]
		work := works.Get().(*state.Work)
		defer works.Put(work)
		return inner.Of(v.checker).Look(v.of(at.Batch), func(rows *check.Rows, filler *fill.Filler) {
			for model, recipe := range v.recipes[:models] {
				work.Scratch.Reset()
				visit(at, model, recipe.Read(rows, filler, work))
			}
		})
	})
}

var works = sync.Pool{New: func() any { return new(state.Work) }}

// means are of the first model, over all periods.
type means struct {
	weight, label float64
	terms         []float64
}

func (m *sample) meansOf(ctx context.Context, q *question) (means, error) {
	var mu sync.Mutex
	var rows float64
	var weight, label kernel.Sum
	terms := make([]kernel.Sum, q.views[0].recipes[0].Len())
	err := m.eachTerms(ctx, q, 1, func(_ piece, _ int, t rowloss.Terms) {
		mu.Lock()
		defer mu.Unlock()
		rows += float64(len(t.Rows))
		weight.Merge(state.TotalWeight(t.Weight, len(t.Rows)))
		label.Add(weightedSum(t.Label, t.Weight))
		for k, values := range t.Values {
			terms[k].Add(weightedSum(values, t.Weight))
		}
	})
	out := means{weight: weight.Value() / rows, label: label.Value() / weight.Value()}
	for _, total := range terms {
		out.terms = append(out.terms, total.Value()/weight.Value())
	}
	return out, err
}

func weightedSum(values, weights []float64) (total float64) {
	for i, v := range values {
		total += v * state.WeightAt(weights, i)
	}
	return total
}

// combine keeps each signal finite, so that one wild row cannot spoil the totals of all others.
func combine(dst []float32, t rowloss.Terms, slopes []float64) {
	const largest = 1e15
	for i, row := range t.Rows {
		total := 0.0
		for k, values := range t.Values {
			total += slopes[k] * values[i]
		}
		if !math.IsNaN(total) {
			dst[row] = float32(min(max(total, -largest), largest))
		}
	}
}

// setStrata also sets the weights. Of grades, those above the mean are the positives.
func (m *sample) setStrata(at piece, t rowloss.Terms, mean means) {
	out := &m.reused
	for i, row := range t.Rows {
		stratum := at.period * segment.Baseline
		if out.Classes {
			stratum += segment.Positive * kernel.Bit(t.Label[i] > mean.label)
		}
		out.Stratum[at.first+int(row)] = uint8(stratum)
		out.Weight[at.first+int(row)] = float32(state.WeightAt(t.Weight, i) / mean.weight)
	}
}
