package plan

import (
	"fmt"
	"math"

	"github.com/assay-eval/assay/internal/column"
	"github.com/assay-eval/assay/internal/kernel"
	"github.com/assay-eval/assay/internal/state"
	"github.com/assay-eval/assay/metric"
)

// A combination is a result that joins a formula's values for each label, or each class.
type combination struct {
	result   int
	from, to int // slots
	combine  func([]float64) float64
}

// byTarget reports whether a spec's formula runs once for each of a model's columns.
func (p *Plan) byTarget(spec *metric.Spec, m model) bool {
	if p.LabelColumns > 1 {
		return spec.EachLabel
	}
	return spec.EachClass && m.Columns > 1
}

func (p *Plan) addTargets(spec *metric.Spec, m model, k key, r reader) {
	p.combinations = append(p.combinations, combination{r.result, p.slots, p.slots + m.Columns, spec.Combine})
	for target, c := range m.byClass().columns() {
		k.target = target + 1
		k.scores = span{from: c, n: 1}
		r.slot = p.slots
		p.slots++
		p.addReader(spec, m, k, r)
	}
}

// combine returns the results alone, given the values of all slots.
func (p *Plan) combine(values []metric.Value) []metric.Value {
	for _, c := range p.combinations {
		values[c.result] = p.joined(c, values[c.from:c.to])
	}
	return values[:p.results]
}

func (p *Plan) joined(c combination, parts []metric.Value) metric.Value {
	numbers := make([]float64, len(parts))
	for i, part := range parts {
		if part.Reason != "" && p.LabelColumns > 1 {
			return metric.Undefined(fmt.Sprintf("for label %d, %s", i, part.Reason))
		}
		if part.Reason != "" {
			return metric.Undefined(fmt.Sprintf("for class %d, %s", i, part.Reason))
		}
		numbers[i] = part.Number
	}
	if c.combine != nil {
		return metric.Value{Number: c.combine(numbers)}
	}
	return metric.Value{Number: exactSum(numbers, 1) / float64(len(numbers))}
}

// targetInput returns in as a node that has a target sees it.
func (w *Worker) targetInput(n *node, in *state.Input) *state.Input {
	s, target := &w.work.Scratch, n.target-1
	own := &w.targeted
	*own = *in
	own.Labels = nil
	if in.Labels == nil {
		isTarget := column.Take[uint8](s, in.Len)
		for i, y := range w.widen(in.Label) {
			isTarget[i] = uint8(kernel.Bit(y == float64(target)))
		}
		own.Label = column.Of(isTarget)
		return own
	}
	own.Label = in.Labels[target]
	if own.Label.Missing == nil {
		return own
	}
	rows := state.Labelled(own.Label, s)
	w.targetScores = column.Resize(w.targetScores, len(in.Scores))
	w.targetScores[n.scores.from] = s.Pick(in.Scores[n.scores.from], rows)
	own.Len = len(rows)
	own.Label = s.Pick(own.Label, rows)
	own.Scores = w.targetScores
	own.Weight = state.PickWeights(in.Weight, rows, s)
	return own
}

// censoredTimes returns each time, negated where there was no event. A time of 0 becomes the least there is, so that it has a sign.
func (w *Worker) censoredTimes(times, events column.Column) column.Column {
	signed := column.Take[float64](&w.work.Scratch, times.Len())
	happened := w.widen(events)
	for i, time := range w.widen(times) {
		signed[i] = math.Copysign(max(time, math.SmallestNonzeroFloat64), happened[i]-0.5)
	}
	return column.Of(signed)
}
